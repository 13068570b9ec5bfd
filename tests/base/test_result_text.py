from dataclasses import fields

from hypothesis import given
from hypothesis import strategies as st

from polyseme.base.escaping import json_text
from polyseme.base.result_text import sentence_text
from polyseme.base.results import Alternative, Prediction, TaggedSentence

PIECES = ["a", '"', "\\", "\n", "\x7f", "é", "\u2028", "\ud800", ', "targets": [']
texts = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)


def with_every_field(kind, **special):
    others = {field.name: st.none() | texts for field in fields(kind)}
    synonyms = st.lists(texts, max_size=2).map(tuple)
    return st.builds(kind, **others | {"synonyms": synonyms, **special})


chances, offsets = st.floats(0, 1), st.integers(0, 99)
targets = with_every_field(
    Prediction,
    start=offsets,
    end=offsets,
    confidence=st.none() | chances,
    fit=st.none() | chances,
    alternatives=st.lists(with_every_field(Alternative, confidence=chances), max_size=2).map(tuple),
    basis=st.just("model"),
    spans=st.lists(st.tuples(offsets, offsets), max_size=2).map(tuple),
    guessed=st.booleans(),
)


@given(texts, st.lists(targets, max_size=2), st.dictionaries(texts, texts, max_size=1))
def test_the_quick_text_is_that_of_the_dictionary(text, own, metadata):
    sentence = TaggedSentence(text, text, 3, own, metadata)
    more = {"columns": {"a": 1, "targets": []}}
    assert sentence_text(sentence, more) == json_text(sentence.to_dict() | more)
