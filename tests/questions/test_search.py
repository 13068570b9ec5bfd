"""`search` finds the lines that mean what its examples do."""

import json
from pathlib import Path

import bank_lines
import numpy as np
import pytest
from bank_lines import MONEY, RIVER, SENSE_OF

import polyseme
from polyseme.base.products import unit_rows
from polyseme.questions import searching
from polyseme.questions.statistics import likeness

SHORE, LOAN = "We had a picnic on the [bank] of the Seine.", "The [bank] refused me a mortgage."


@pytest.fixture(scope="module")
def corpus(en_small, tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "banks.txt"
    path.write_text("\n\n".join([*list(SENSE_OF)[:24], bank_lines.OTHER]), "utf-8")
    return polyseme.index(path, path.with_suffix(".index"), model=en_small).path


@pytest.mark.parametrize(
    ("query", "sense"),
    [
        ({"like": SHORE}, RIVER),
        ({"like": [LOAN, "Two **banks** failed."]}, MONEY),
        ({"like": "The bank refused me a mortgage.", "words": "bank"}, MONEY),
        ({"sense": "bank.n.01"}, RIVER),
        ({"sense": MONEY}, MONEY),
        ({"definition": "the land beside a river", "words": "bank"}, RIVER),
        ({"like": "We swam to the [shore] of the lake.", "any_word": True, "top": 5}, RIVER),
    ],
)
def test_the_first_lines_have_the_meaning(corpus, en_small, query, sense):
    found = polyseme.search(corpus, model=en_small, **{"top": 10} | query)
    assert {(SENSE_OF[hit.sentence.text], hit.target.lemma) for hit in found} == {(sense, "bank")}
    similarities = [hit.similarity for hit in found]
    assert similarities == sorted(similarities, reverse=True)


def test_a_counter_example_puts_the_lines_that_are_like_it_lower(corpus, en_small):
    fees = next(text for text in SENSE_OF if "fees" in text)

    def rank(**more):
        found = polyseme.search(corpus, "The [bank] put up its charges.", model=en_small, **more)
        return [hit.sentence.text for hit in found].index(fees)

    assert rank(unlike=fees.replace("bank", "[bank]")) > rank()


@pytest.mark.parametrize("any_word", [False, True])
def test_an_index_gives_the_texts_hits_from_a_few_sentences(
    corpus, en_small, monkeypatch, any_word
):
    monkeypatch.setattr(searching, "POOL", 4)
    of_text, of_index = (
        [
            (hit.target.start, hit.similarity)
            for hit in polyseme.search(data, SHORE, any_word=any_word, top=4, model=en_small)
        ]
        for data in (corpus.with_suffix(".txt"), corpus)
    )
    assert of_index == of_text != []


def test_other_words_leave_out_the_examples_own(corpus, en_small):
    of_text, of_index = (
        [hit.target.text for hit in polyseme.search(data, SHORE, other_words=True, model=en_small)]
        for data in (corpus.with_suffix(".txt"), corpus)
    )
    assert of_index == of_text
    assert len(of_index) == 20
    assert not any("bank" in word for word in of_index)


def test_it_says_when_there_is_nothing_like_it(en_small):
    bills = ["They charge ten dollars an hour.", "We charge for delivery.", "Banks charge a fee."]
    rows, phone = [{"text": text} for text in bills], "I must [charge] my phone."
    assert "nothing like this" in str(polyseme.search(rows, phone, model=en_small))
    assert not polyseme.search(rows, "Lawyers [charge] a lot of money.", model=en_small).cautions()
    assert "'zebra' does not occur" in str(polyseme.search(rows, "A [zebra].", model=en_small))


@pytest.mark.parametrize("any_word", [False, True])
def test_a_near_miss_has_a_low_similarity_and_repeats_change_nothing(en_small, any_word):
    bills = ["They charge ten dollars an hour.", "We charge for delivery.", "Banks charge a fee."]

    def best(like, texts):
        rows = [{"text": text} for text in texts]
        return polyseme.search(rows, like, any_word=any_word, model=en_small)[0].similarity

    assert best("He was [charged] with murder.", bills) < likeness.LEAST_PRESENCE
    fee = "Lawyers [charge] a lot of money."
    assert best(fee, bills * 5) == best(fee, bills) > likeness.LEAST_PRESENCE


def test_the_command_writes_a_line_for_each_hit(cli, corpus, en_small):
    result = cli("search", corpus, "--like", SHORE, "--top", 3, "-f", "jsonl", "-o", "hits.csv")
    found = polyseme.search(corpus, SHORE, top=3, model=en_small)
    assert result.lines == json.loads(json.dumps(list(found.records())))
    assert all("banks.txt" in line[-26:] for line in str(found).splitlines())
    line = result.lines[0]
    (target,) = line["targets"]
    assert line["text"][target["start"] - line["start"] :].startswith("bank")
    assert 0.5 < target["similarity"] <= 1
    assert Path("hits.csv").read_text("utf-8-sig").startswith("similarity,source,left,word")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({}, "Say what to look for"),
        ({"like": "We sat on the bank."}, "put brackets round the word"),
        ({"like": "We [sat] on the [bank]."}, "just one word"),
        ({"sense": "bank.n.77"}, "'bank' has no such sense"),
        ({"definition": "a slope"}, "--words, or add --any-word"),
        ({"like": SHORE, "top": 0}, "--top must be at least 1"),
    ],
)
def test_a_bad_query_is_explained(corpus, en_small, query, cause):
    with pytest.raises(polyseme.InputError, match=cause):
        polyseme.search(corpus, model=en_small, **query)


@pytest.mark.parametrize("n", [0, 1, 2, 30, likeness.POOL + 5])
def test_the_order_has_every_point_once_whatever_their_own_order(n):
    rng = np.random.default_rng(n)
    points = unit_rows(rng.normal(size=(n + 2, 16)).astype(np.float32))
    meaning, points = likeness.Meaning(points[:1], points[1:2]), points[2:]
    order, shuffle = meaning.ranked(points)[0], rng.permutation(n)
    assert sorted(order) == list(range(n))
    assert (shuffle[meaning.ranked(points[shuffle])[0]] == order).all()
    assert (np.diff(meaning.ranked(points)[1]) <= 1e-6).all()


def test_any_word_crosses_languages(encoder_of_multi, tmp_path):
    texts = {
        "es": "El perro ladra en la casa de mis padres, que está cerca de la ciudad.",
        "zh": "我们的狗在房子里叫。",
    }
    for code, text in texts.items():
        (tmp_path / f"{code}.txt").write_text(text, "utf-8")
    wsd = polyseme.load("multi")
    index = polyseme.index(tmp_path.glob("*.txt"), tmp_path / "a.index", model=wsd)
    found = polyseme.search(index, "My [dog] barks.", any_word=True, top=2, model=wsd)
    assert {hit.target.text for hit in found} == {"perro", "狗"}
    assert len(polyseme.concordance(index, "房子,casa", model=wsd)) == 2
