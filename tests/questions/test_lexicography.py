"""Schemes, multiwords, wildcards, collocates, examples and figures."""

import csv
import json
import re
from math import log2
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.questions.examples import good_examples
from polyseme.questions.reports.figures import PENS, axis_ticks
from polyseme.uses.use import Use
from polyseme.word_search.scheme import Scheme

SCHEME = [
    {"sense": "bank.n.01", "category": "shore"},
    {"sense": "noun.group", "category": "money"},
    {"sense": "bank%1:06:00::", "category": "Money."},
]


def counts(word):
    return {sense.name: sense.count for sense in word.senses}


def texts(*sentences):
    return [{"text": text} for text in sentences]


@pytest.fixture
def stored(en_small, tmp_path):
    """Writes a line in which the shore is the likeliest sense, but money the likeliest category."""
    (line,) = [own.to_dict() for own in en_small("The bank.", words="bank").sentences]
    senses = {own.own_name: own for own in en_small.senses("bank")}

    def fields(name, confidence):
        kept = ("sense", "synset", "name", "definition", "supersense", "own_name")
        return {key: getattr(senses[name], key) for key in kept} | {"confidence": confidence}

    def write(**more):
        others = [fields("bank.n.02", 0.3), fields("bank.n.09", 0.25), fields("bank.n.03", 0.05)]
        line["targets"][0] |= fields("bank.n.01", 0.4) | {"alternatives": others, "fit": 0.5} | more
        (path := tmp_path / "stored.jsonl").write_text(json.dumps(line))
        return path

    return write


def test_a_category_has_the_sum_of_its_senses_probabilities(en_small, stored):
    options = {"scheme": SCHEME, "model": en_small, "min_confidence": 0.5}
    (row,) = polyseme.concordance(stored(), "bank", **options).rows()
    assert (row["sense"], row["confidence"]) == ("money", pytest.approx(0.55))
    counted = polyseme.count(stored(), **options)
    assert [row["sense"] for row in counted.rows()] == ["money"]
    assert "the model that wrote" in counted.method
    assert counts(polyseme.count(stored(), **options | {"min_confidence": 0.6})["bank"]) == {
        "no sense": 1
    }
    decided = polyseme.count(stored(decided_by="some-llm"), **options)
    assert counts(decided["bank"]) == {"shore": 1}
    assert "some-llm decided 1" in decided.method


@pytest.mark.parametrize("order", [1, -1])
def test_a_row_for_one_word_wins_over_a_row_for_all(order):
    rows = [
        {"word": word, "sense": "noun.artifact", "category": category}
        for word, category in [("", "thing"), ("bank", "building")]
    ]
    scheme = Scheme(rows[::order])
    found = [scheme.category(word, ["noun.artifact"]) for word in ("bank", "cell")]
    assert found == ["building", "thing"]


def test_a_written_scheme_can_be_edited_and_used_everywhere(cli, corpus):
    cli("tag", corpus, "--words", "bank", "-o", "bank.jsonl")
    assert cli("scheme", "bank.jsonl", "-o", "s.csv").code == 0
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["category"], rows[0]["uses"]) == (18, "bank.n.01", "24")
    assert "[bank]" in rows[0]["example"]
    Path("s.csv").write_text("word,sense,category\nbank,bank.n.01,shore\nbank,bank.n.02,\n")
    assert cli("scheme", "--words", "bank", "-o", "s.csv").refused("your categories")
    assert cli("search", corpus, "--like", "A [bank].", "-o", "s.csv").refused("your categories")
    answer = cli("count", "bank.jsonl", "--scheme", "s.csv", "--json").json
    assert [(s["sense"], s["count"]) for s in answer["words"][0]["senses"]] == [
        ("shore", 24),
        ("other", 12),
    ]
    assert "the model en-small" in answer["method"]
    assert "the categories “shore”, “other” (s.csv)" in answer["method"]
    assert not any("no row" in note for note in answer["notes"])
    Path("typo.csv").write_text("sense,category\ntank.n.01,shore\nbank.n.02,money\n")
    assert (
        "count as 'other': bank.n.01 (24)."
        in cli("count", "bank.jsonl", "--scheme", "typo.csv").out
    )
    options = ("--words", "bank", "--scheme", "s.csv")
    found = cli("tag", corpus / "new", *options, "--sense", "shore", "-f", "jsonl").targets
    assert [target["sense"] for target in found] == ["shore"] * 6
    assert cli("tag", corpus, *options, "-o", "s.csv").refused("also an input")


def test_a_scheme_gathers_a_sheets_own_labels(en_small, uses):
    rows = [use | {"sense": use["truth"]} for use in uses]
    scheme = [{"sense": "river", "category": "nature"}]
    found = polyseme.count(rows, scheme=scheme, model=en_small)["bank"]
    assert counts(found) == {"nature": 15, "other": 15}


@pytest.mark.parametrize(
    ("row", "said"),
    [
        ({"sense": "bank.n.99", "category": "x"}, "row 4: WordNet has no sense 'bank.n.99'"),
        ({"sense": "bank.n.01", "category": "x"}, "row 4: .* row 1 has put it in 'shore'"),
        ({"sense": "", "category": "x"}, "row 4: the category 'x' has no sense"),
    ],
)
def test_a_wrong_scheme_is_refused_by_row(en_small, stored, row, said):
    for data in (texts("The bank."), stored()):
        for question in (polyseme.count, polyseme.concordance):
            with pytest.raises(polyseme.InputError, match=said):
                question(data, "bank", scheme=[*SCHEME, row], model=en_small)


def test_multiwords_are_kept_folded_or_left_out(en_small):
    rows = texts("The central bank raised its rates.", "We fished from the bank of the river.")
    for how, names in (
        ("keep", ["central_bank.n.01", "bank.n.01"]),
        ("fold", ["bank.n.02", "bank.n.01"]),
        ("omit", ["bank.n.01"]),
    ):
        options = {"multiwords": how, "model": en_small}
        assert list(counts(polyseme.count(rows, "bank", **options)["bank"])) == names
        lines = polyseme.concordance(rows, "bank", **options).rows()
        assert [row["own_name"] for row in lines] == names


@pytest.mark.parametrize(
    ("words", "n_lines"), [("anti-*", 1), ("central b*.n", 1), ("central bank/n", 1), ("ban*", 0)]
)
def test_a_multiword_that_is_asked_for_whole_is_not_left_out(en_small, words, n_lines):
    rows = texts("The central bank raised its rates.", "They spoke against anti-Semitism.")
    lines = polyseme.concordance(rows, words, multiwords="omit", model=en_small).rows()
    assert len(list(lines)) == n_lines


def test_a_wildcard_finds_words_in_all_their_forms_and_counts_them_apart(en_small):
    rows = texts("Two bankers sat on the embankment.", "The banker knew the weaknesses of banks.")

    def found(words):
        return {word.word: word.uses for word in polyseme.count(rows, words, model=en_small)}

    assert found("bank*") == {"banker": 2, "bank": 1}
    assert found("*ness,s?t.v") == {"sit": 1, "weakness": 1}
    assert found("zz*") == {"zz*": 0}
    rows = texts("He did well in school.", "A well-known man.", "The great powers lost power.")
    assert found("well-*") == {"well-known": 1}
    assert found("power*") == found("power") == {"power": 2}


def test_collocates_have_their_counts_and_log_dice(en_small, lines):
    near = [f"They gave me one muddy bank per year {n}." for n in range(6)]
    rows = texts(*near, "It was muddy.", *lines["doctor"])
    (sense,) = polyseme.count(
        rows, "bank", scheme=[{"sense": "bank.v.01", "category": "x"}], model=en_small
    )["bank"].senses
    found = {own.word: (own.count, own.log_dice) for own in sense.collocations}
    assert found["muddy"] == (6, round(14 + log2(2 * 6 / (6 + 7)), 2))
    assert not {"they", "me", "per"} & found.keys()


def test_collocates_of_a_treebank_come_by_relation(en_small, tmp_path):
    words = (
        "We we PRON 2 nsubj|climbed climb VERB 0 root|steep steep ADJ 4 amod|banks bank NOUN 2 obj"
    )
    words += "|of of ADP 6 case|rivers river NOUN 4 nmod|{0} {0} NUM 2 obl"
    parse = "".join(
        "{}\t{}\t{}\t{}\t_\t_\t{}\t{}\t_\t_\n".format(n, *word.split())
        for n, word in enumerate(words.split("|"), 1)
    )
    (path := tmp_path / "a.conllu").write_text("\n".join(map(parse.format, range(3))))
    (sense,) = polyseme.count(path, "bank", model=en_small)["bank"].senses
    assert {(own.relation, own.word, own.count, own.log_dice) for own in sense.collocations} == {
        ("amod", "steep", 3, 14),
        ("nmod:of", "river", 3, 14),
        ("obj of", "climb", 3, 14),
    }


def test_examples_are_whole_short_and_clear():
    good = "We sat on the bank and watched the boats go by."
    poor = [
        "bank of the river, and then went",
        "The bank.",
        "This is why the bank (see http://a.b/1) gave way in 1999.",
        "The bank " + "and the water " * 20 + "rose.",
    ]
    uses = [Use("bank", text, (0, 4), "", document=text) for text in (*poor, good, good)]
    best = good_examples(uses, 2)
    assert best[0].text == good != best[1].text


@given(st.floats(1e-4, 1e6))
def test_an_axis_fits_its_figures(highest):
    ticks = axis_ticks(highest)
    assert ticks[0] == 0
    assert len(ticks) <= 6
    assert ticks[-2] < highest <= ticks[-1] * (1 + 1e-6)


def test_senses_can_be_told_apart_without_colour():
    assert len({(pen.marker, pen.is_hollow) for pen in PENS}) == len(PENS)
    assert len({pen.dashes for pen in PENS}) == len(PENS)


@pytest.mark.parametrize("groups", [["a", "b"], list("abcdef"), [1990, 1991, 1992]])
def test_a_figure_has_the_users_labels_senses_and_a_fitting_axis(en_small, tmp_path, groups):
    rows = [
        {"word": "bank", "text": f"Bank {n}.", "sense": "big" if n % 10 else "rare", "by": group}
        for group in groups
        for n in range(100)
    ]
    labels = f"rare=Seldom, if ever,{groups[0]}=First"
    options = {"by": "by", "title": "Banks", "labels": labels, "model": en_small}
    polyseme.count(rows, show="rare", **options).save(tmp_path / "a.svg")
    shown = [own.text for own in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]
    assert {"Banks", "Seldom, if ever", "20%"} <= {*shown}
    assert any(text.startswith("First") for text in shown)
    assert not {"big", "25%", "100%"} & {*shown}
    with pytest.raises(polyseme.InputError, match=r"--show: 'rear'.*big, rare"):
        polyseme.count(rows, show="rear", **options)


def test_a_page_links_its_words_and_defines_every_sense(en_small):
    senses = [*en_small.senses("bank"), *en_small.senses("shore")]
    rows = [{"word": own.lemma, "text": f"A {own.lemma}.", "sense": own.sense} for own in senses]
    page = polyseme.count(rows, model=en_small)._repr_html_()
    assert re.findall('href="#(word-.*?)"', page) == re.findall('<h2 id="(.*?)"', page) != []
    assert all(own.definition[:15] in page for own in senses)
