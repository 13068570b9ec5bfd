"""All that the command line does, from Python."""

import csv
import json
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.classifiers.methods import METHODS, Method

RIVER, MONEY = "She sat on the bank of the river.", "The bank raised its rates."


@pytest.fixture(scope="module")
def rows(examples):
    return list(csv.DictReader((examples / "senses.csv").read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def mine(rows):
    return polyseme.train(rows, encoder="en-small")


def test_words_and_confidence_select_as_the_commands_options_do(cli, en_small):
    text = f"{RIVER} It rained. {MONEY}"
    for options, flags in [
        ({"words": ["bank"]}, ["--words", "bank"]),
        ({"words": "bank,rate"}, ["--words", "bank,rate"]),
        ({"min_confidence": 0.9}, ["--min-confidence", 0.9]),
    ]:
        document = en_small(text, **options)
        assert (
            document.to_dict()["targets"] == cli("tag", "-t", text, "-f", "jsonl", *flags).targets
        )
        assert len(document.sentences) == 3
    assert [target.text for target in en_small(text, words=["bank"]).targets] == ["bank"] * 2
    unsure = [t for t in en_small(text, min_confidence=0.9).targets if t.sense is None]
    assert unsure and all(t.alternatives[0].confidence == t.confidence < 0.9 for t in unsure)
    with pytest.raises(polyseme.InputError, match="between 0 and 1"):
        en_small(text, min_confidence=50)


def test_missing_values_give_empty_documents(en_small):
    documents = list(en_small.stream([None, RIVER, float("nan"), np.nan, ""]))
    assert [len(document.targets) for document in documents] == [0, 3, 0, 0, 0]
    assert json.loads(json.dumps(documents[0].to_dict()))["text"] == ""


def test_tokens_are_taken_as_they_come(en_small):
    first, second = ["She", "sat", "on", "the", "bank", "."], ["They", "visited", "New", "York"]
    assert en_small(first + second) == en_small(" ".join(first + second))
    document = en_small([first[:-1], [], ["They", "visited", "New York"]])
    assert [sentence.text for sentence in document.sentences] == [
        "She sat on the bank",
        "They visited New York",
    ]
    assert (document.targets[-1].text, document.targets[-1].lemma) == ("New York", "new_york")
    for texts in ([RIVER, MONEY], ["It rained.", "We left."]):
        with pytest.raises(polyseme.InputError, match="stream"):
            en_small(texts)


@given(st.lists(st.lists(st.sampled_from(["bank", "the", ".", "", " ", "😀", "gave", "up"]))))
def test_offsets_of_given_tokens_slice_the_joined_text(en_small, sentences):
    document = en_small(sentences)
    assert document.text == " ".join(token for tokens in sentences for token in tokens)
    assert all(document.text[t.start : t.end] == t.text for t in document.targets)


def test_senses_are_listed_with_definitions_and_examples(en_small, mine):
    nouns = en_small.senses("bank", "NOUN")
    assert (len(nouns), len(en_small.senses("Bank"))) == (10, 18)
    assert nouns[0].definition.startswith("sloping land")
    assert nouns[0].examples[0] == "they pulled the canoe up on the bank"
    assert (nouns[1].sense, nouns[1].supersense) == ("bank%1:14:00::", "noun.group")
    assert en_small.senses("xyzzy") == []
    assert {sense.sense for sense in mine.senses("driver")} == {"software", "person"}


def test_points_have_length_one_and_lie_near_others_of_their_sense(en_small):
    uses = [(RIVER, 15, 19), (MONEY, 4, 8), ("We fished from the muddy bank.", 25, 29)]
    points = en_small.embed_many(uses)
    assert points.shape == (3, 256) and en_small.embed_many([]).shape == (0, 256)
    np.testing.assert_allclose(np.linalg.norm(points, axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(en_small.embed(*uses[1]), points[1])
    assert points[0] @ points[2] > points[0] @ points[1] + 0.2
    with pytest.raises(polyseme.InputError, match="outside the text"):
        en_small.embed(RIVER, 30, 90)


def test_rows_and_a_file_train_the_model_that_the_command_does(cli, mine, rows, examples):
    review = cli(
        "train", examples / "senses.csv", "--encoder", "en-small", "-o", "m", "--json"
    ).json
    from_file = polyseme.train(examples / "senses.csv", encoder="en-small")
    text = (examples / "notes.txt").read_text()
    assert mine(text) == from_file(text) == polyseme.load("m")(text)
    assert mine.review.accuracy == review["accuracy"] > 0.9
    assert sum(file.stat().st_size for file in Path("m").iterdir()) < 20_000
    report = cli("evaluate", examples / "senses.csv", "-m", "m", "--json").json
    assert polyseme.evaluate("m", examples / "senses.csv").to_dict() == report
    flipped = [row | {"sense": "person"} for row in rows if row["word"] == "driver"]
    assert (polyseme.evaluate(mine, rows).f1, polyseme.evaluate(mine, flipped).f1) == (1, 0.5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sense": None}, "it has no sense"),
        ({"sentence": float("nan")}, "it has no sentence"),
        ({"sentence": "Nothing here."}, "'driver' was not found in 'Nothing here.'"),
    ],
)
def test_a_bad_row_raises_what_the_command_prints(cli, rows, change, cause):
    bad = [*rows[:2], rows[2] | change, *rows[3:]]
    with pytest.raises(polyseme.InputError, match=f"row 3 is not used: {cause}"):
        polyseme.train(bad, encoder="en-small")
    cells = [{name: own if isinstance(own, str) else "" for name, own in r.items()} for r in bad]
    Path("s.jsonl").write_text("\n".join(map(json.dumps, cells)))
    printed = cli("train", "s.jsonl", "--encoder", "en-small", "-o", "m").err
    assert f"row 3 is not used: {cause}" in printed
    assert len(polyseme.train(bad, encoder="en-small", skip_bad_rows=True).review.unused) == 1


def test_wrong_data_and_options_are_explained(rows):
    for data, options, message in [
        ([], {}, "Name a corpus"),
        ([rows[0], ("bank", "x")], {}, "row 2: expected a dict"),
        ([{"a": 1}], {}, "Columns called word"),
        (rows, {"encoder": "en-small", "layers": "2"}, "--layers cannot be used"),
        (rows, {"atoms": 0}, "--atoms must be between"),
    ]:
        with pytest.raises(polyseme.InputError, match=message):
            polyseme.train(data, **options)
    with pytest.raises(TypeError, match="encodr"):
        polyseme.train(rows, encodr="en-small")


@pytest.mark.needs("pandas")
def test_data_frames_go_in_and_come_out(en_small, mine, rows):
    import pandas

    frame = pandas.DataFrame(rows).rename(columns={"sentence": "quote"})
    trained = polyseme.train(frame, encoder="en-small", text_column="quote")
    assert trained.review.accuracy == mine.review.accuracy
    texts = pandas.Series([RIVER, pandas.NA, MONEY], ["a", "b", "c"], "string")
    table = en_small.to_frame(texts, words=["bank"])
    assert table[["row", "name"]].to_numpy().tolist() == [
        ["a", "bank.n.01"],
        ["c", "depository_financial_institution.n.01"],
    ]
    assert list(en_small.to_frame([None]).columns) == list(table.columns)
    with pytest.raises(polyseme.InputError, match="one column"):
        en_small.to_frame(frame)


def test_a_model_can_be_sent_to_a_worker(en_small, mine):
    text = "The driver parked by the port."
    assert len(pickle.dumps(en_small)) < 1000
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        for model in (en_small, mine):
            assert pool.submit(model, text).result() == model(text)


def test_a_classifier_is_added_by_one_row_of_the_table(cli, tiny, monkeypatch):
    """The recipe of docs/architecture.md."""
    monkeypatch.setitem(METHODS, "sum", Method.of_sums(lambda own: own.sums, is_sparse=False))
    options = ["--encoder", tiny.encoder, "--language", "en", "--method", "sum", "--json"]
    assert cli("train", tiny.sheet, "-o", "m", *options).json["n"] == 24
    assert "method:sum|" in cli("crossval", tiny.sheet, *options).json["signature"]
    assert polyseme.load("m")("we see the money loan bank").targets[0].basis == "model"
