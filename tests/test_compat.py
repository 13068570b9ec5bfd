import inspect

import pytest

from polyseme import ResourceError
from polyseme.base.interop import nltk_synset, wn_synset
from polyseme.compat import disambiguate, lesk

RIVER = ["She", "sat", "on", "the", "banks", "of", "the", "river", "."]
LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
<LexicalResource xmlns:dc="https://globalwordnet.github.io/schemas/dc/">
<Lexicon id="toy" label="Toy" language="en" email="" license="MIT" version="1">
<LexicalEntry id="a"><Lemma writtenForm="bank" partOfSpeech="n"/>
<Sense id="toy-bank__1.14.00.." synset="firm"/><Sense id="toy-bank__1.17.01.." synset="slope"/>
</LexicalEntry>
<LexicalEntry id="b"><Lemma writtenForm="river" partOfSpeech="n"/>
<Sense id="toy-7" synset="stream" dc:identifier="river%1:17:00::"/></LexicalEntry>
<LexicalEntry id="c"><Lemma writtenForm="jack-o'-lantern" partOfSpeech="n"/>
<Sense id="toy-jack-o-ap--lantern__1.06.00.." synset="firm"/>
<Sense id="toy-jack--o-apos---lantern__1.19.00.." synset="slope"/></LexicalEntry>
<Synset id="firm" ili="i81364"/><Synset id="slope" ili=""/><Synset id="stream" ili=""/>
</Lexicon></LexicalResource>
"""


def test_lesk_takes_nltks_arguments_and_gives_its_synsets(nltk_data):
    from nltk import wsd
    from nltk.corpus import wordnet

    assert list(inspect.signature(lesk).parameters) == list(inspect.signature(wsd.lesk).parameters)
    slope = wordnet.synset("bank.n.01")
    assert lesk(RIVER, "bank") == lesk(" ".join(RIVER), "banks", "n") == slope
    assert lesk(RIVER, "bank", wordnet.VERB).pos() == "v"
    others = [wordnet.synset("bank.n.03"), wordnet.synset("bank.n.10")]
    assert lesk(RIVER, "bank", synsets=others) == others[0]
    assert lesk(["a", "loan", "of", "money"], "bank") in wordnet.synsets("bank")
    assert lesk(RIVER, "the") is None


def test_lesk_has_no_answer_where_nltk_has_none(nltk_data):
    from nltk import wsd

    context = ["a", "huge", "hot", "bank"]
    for word, pos in [("", None), ("bank", "q"), ("bank", "NN"), ("huge", "a")]:
        assert lesk(context, word, pos) is wsd.lesk(context, word, pos) is None
    assert [lesk(context, "hot", pos).pos() for pos in "as"] == ["a", "s"]


def test_a_sense_of_another_wordnet_is_found_by_its_synset(nltk_data):
    assert nltk_synset("orilla#09213565-n", "09213565-n").name() == "bank.n.01"


def test_disambiguate_gives_pywsds_tuples(nltk_data):
    from nltk.corpus import wordnet

    pairs = disambiguate(" ".join(RIVER))
    assert [word for word, _ in pairs] == RIVER
    assert (pairs[0][1], pairs[4][1]) == (None, wordnet.synset("bank.n.01"))
    assert disambiguate(
        "the big zorblax", keepLemmas=True, prefersNone=False, tokenizer=str.split
    ) == [
        ("the", "the", "#STOPWORD/PUNCTUATION#"),
        ("big", "big", wordnet.synset("large.a.01")),
        ("zorblax", "zorblax", "#NOT_IN_WN#"),
    ]


@pytest.mark.needs("wn")
def test_a_result_finds_its_synset_in_wn_by_either_kind_of_id(en_small, tmp_path):
    import wn

    (tmp_path / "toy.xml").write_text(LMF)
    wn.config.data_directory = tmp_path / "wn"
    wn.add(tmp_path / "toy.xml", progress_handler=None)
    sat, bank, river = en_small(" ".join(RIVER)).targets
    assert (bank.to_wn().id, river.to_wn().id) == ("slope", "stream")
    old, new = (f"jack-o'-lantern%1:{number}:00::" for number in ("06", "19"))
    assert [wn_synset(key, "jack-o'-lantern", None).id for key in (old, new)] == ["firm", "slope"]
    assert wn_synset("banco#08420278-n", "banco", None, "i81364").id == "firm"
    pairs = dict(disambiguate(" ".join(RIVER), wordnet=wn.Wordnet("toy")))
    assert (pairs["banks"].id, pairs["sat"]) == ("slope", None)
    with pytest.raises(ResourceError, match="wn download"):
        sat.to_wn()
