import inspect

import pytest

from polyseme import ResourceError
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
<Synset id="firm" ili=""/><Synset id="slope" ili=""/><Synset id="stream" ili=""/>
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
    with pytest.raises(ResourceError, match="wn download"):
        sat.to_wn()
