"""The model that reads definitions: its evidence, its `fit`, and its cache."""

import csv
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

import polyseme
from polyseme.definitions import scorer
from polyseme.definitions.cache import ProfileCache
from polyseme.definitions.weights import shipped_weights
from polyseme.model import pipeline_of

SEALS = [
    {"word": "seal", "sense": "stamp", "definition": "An emblem pressed into wax on a document."},
    {"word": "seal", "sense": "animal", "definition": "A sea mammal with flippers that eats fish."},
    {"word": "seal", "sense": "gasket", "definition": "A rubber ring that stops a joint leaking."},
]
USES = {
    "animal": "A seal swam past the boat and dived.",
    "gasket": "Oil leaked through the worn seal of the pump.",
    "stamp": "The letter bore the king's seal.",
}


@pytest.fixture
def load(tmp_path):
    def load(rows, model=None, language="en"):
        with (path := tmp_path / "dictionary.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list({key: None for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
        return polyseme.load(model, inventory=path, language=language)

    return load


@pytest.fixture
def encoded(monkeypatch):
    """The first words of each passage that has to be encoded."""
    passages, encode = [], ProfileCache._encoded

    def recorded(self, some):
        passages.extend(" ".join(passage.tokens[:4]) for passage in some)
        return encode(self, some)

    monkeypatch.setattr(ProfileCache, "_encoded", recorded)
    return passages


def answer(wsd, text, word):
    return wsd.disambiguate(text, text.index(word), text.index(word) + len(word))


def senses(wsd, word="seal", uses=USES):
    return [answer(wsd, text, word).sense for text in uses.values()]


@pytest.mark.parametrize("order", [1, -1])
def test_the_definition_decides_whatever_the_order(load, order):
    assert senses(load(SEALS[::order])) == list(USES)


def test_the_order_decides_between_definitions_that_say_the_same(load):
    twins = [SEALS[1] | {"sense": "first"}, SEALS[1] | {"sense": "second"}]
    found = answer(load(twins), USES["animal"], "seal")
    assert found.sense == "first" and 0.5 < found.confidence < 0.9


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("examples", ["He set his seal to the deed.", "Seals bask on rocks.", "The seal drips."]),
        ("translations", ["stamp, signet", "sea lion, walrus", "gasket, washer"]),
        ("subjects", ["law, heraldry", "zoology", "engineering, plumbing"]),
    ],
)
def test_the_rest_of_an_entry_counts_where_definitions_say_nothing(load, column, values):
    bare = [row | {"definition": "See the main entry."} for row in SEALS]
    full = [row | {column: value} for row, value in zip(bare, values, strict=True)]

    def chances(wsd):
        for sense, text in USES.items():
            found = answer(wsd, text, "seal")
            yield next(it.confidence for it in (found, *found.alternatives) if it.sense == sense)

    assert sum(chances(load(full))) > sum(chances(load(bare))) + 0.5


def test_an_abbreviation_is_told_by_its_topic(load):
    uses = {
        "automated teller machine": "She withdrew cash from her account at the ATM.",
        "air traffic management": "Airports and airlines depend on ATM to keep flights apart.",
    }
    rows = [{"word": "ATM", "sense": name, "definition": name} for name in uses]
    assert senses(load(rows), "ATM", uses) == list(uses)


def test_an_only_sense_that_is_not_meant_has_a_low_fit_and_is_dropped(load):
    wsd = load([{"word": "slack", "definition": "An app in which colleagues send messages."}])
    text = "I sent my team a message on slack. Take up the slack in the rope."
    meant, other = wsd(text).targets
    assert other.confidence == other.fit < 0.5 < meant.fit == meant.confidence
    assert [it.sense for it in wsd(text, min_fit=0.5).targets] == [meant.sense, None]


def test_a_whole_dictionarys_only_sense_is_doubted_less_than_a_glossarys(load, monkeypatch):
    wsd = load(SEALS[1:2])
    in_a_glossary = answer(wsd, USES["animal"], "seal").confidence
    monkeypatch.setattr(scorer, "_HEADWORDS_OF_A_WHOLE_DICTIONARY", 1)
    assert answer(wsd, USES["animal"], "seal").confidence > in_a_glossary


def test_fit_falls_when_the_right_sense_is_taken_out(load):
    whole = load(SEALS)
    for sense, text in USES.items():
        others = load([row for row in SEALS if row["sense"] != sense])
        assert answer(others, text, "seal").fit < answer(whole, text, "seal").fit


def test_foreign_words_are_matched_with_english_definitions(load, encoder_of_multi):
    uses = {"bench": "Se sentó en un banco del parque.", "bank": "El banco me negó el préstamo."}
    rows = [{"word": "banco", "sense": name, "definition": name} for name in sorted(uses)]
    assert senses(load(rows, language="es"), "banco", uses) == list(uses)


def test_a_model_with_no_weights_of_its_own_borrows_the_default_ones(load):
    wsd = load(SEALS)
    pipeline = pipeline_of(wsd)
    lexicon = pipeline.lexicons.of()
    borrowing = scorer.DefinitionScorer(lexicon.inventory, "en-large", None, 1)
    sentence, vectors, mention, _ = wsd._one_target(USES["animal"], 2, 6, None, None)
    (own,) = lexicon.definitions.judge([(sentence, mention, vectors)])
    (borrowed,) = borrowing.judge([(sentence, mention, np.zeros((len(vectors), 1024)))])
    np.testing.assert_allclose(borrowed.probabilities, own.probabilities)


def test_the_layer_beside_changes_no_point(load, en_small):
    use = USES["animal"], 2, 6
    np.testing.assert_allclose(load(SEALS).embed(*use), en_small.embed(*use), atol=1e-6)


def test_answers_depend_on_no_batch_thread_or_memory(load, monkeypatch):
    def figures(documents):
        return [(t.sense, t.confidence, t.fit) for it in documents for t in it.targets]

    rows = [*SEALS, {"word": "boat", "definition": "A vessel."}]
    texts = list(USES.values()) * 3
    together = figures(load(rows).stream(texts))
    monkeypatch.setattr(scorer, "_SENSES_REMEMBERED", 1)
    with ThreadPoolExecutor(3) as pool:
        assert figures(pool.map(load(rows), texts)) == together


def test_only_entries_that_are_needed_and_new_are_encoded(load, encoded):
    rows = [
        {"word": "otter", "definition": "A sleek river mammal."},
        {"word": "otter", "definition": "A board of a trawl."},
        {"word": "walrus", "definition": "A tusked mammal."},
    ]
    first = load(rows)("The otter swam.").targets
    assert encoded == ["otter", "otter - A sleek", "otter - A board"]
    encoded.clear()
    assert load(rows)("The otter swam.").targets == first and not encoded
    rows[1]["definition"] = "A kite for fishing."
    load(rows)("The otter swam.")
    assert encoded == ["otter - A kite"]


def test_a_damaged_cache_changes_no_answer(load, caplog):
    wsd = load(SEALS)
    expected = wsd(USES["gasket"]).targets
    path = ProfileCache(pipeline_of(wsd).encoder, shipped_weights("en-small").viewer).path
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute("UPDATE profiles SET content = zeroblob(length(content))").rowcount
    assert load(SEALS)(USES["gasket"]).targets == expected
    path.write_bytes(b"not a database" * 100)
    assert load(SEALS)(USES["gasket"]).targets == expected
    assert caplog.text.count(f"{path} is damaged") == 1
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT 1 FROM profiles").fetchone()


@pytest.mark.parametrize("definition", ["?", "x" * 50_000, "海 " * 5000, "\u200b…"], ids=len)
@pytest.mark.parametrize("text", ["seal", "seal " + "and so on " * 300], ids=["alone", "long"])
def test_odd_entries_and_texts_get_probabilities(load, definition, text):
    wsd = load([SEALS[0], SEALS[1] | {"definition": definition}])
    # With the lemma and tag given, no chance is left for another reading of the word.
    found = wsd.disambiguate(text, 0, 4, lemma="seal", pos="NOUN")
    assert found.confidence + found.alternatives[0].confidence == pytest.approx(1)
    assert 0 <= found.fit <= 1
