"""The project's own file, and the files that go into it and come out of it."""

import csv
import shutil
from collections import Counter
from contextlib import closing
from pathlib import Path

import bank_lines
import openpyxl
import pytest

import polyseme
from polyseme.annotation.actions import Author
from polyseme.annotation.exports import COLUMNS, table_rows
from polyseme.annotation.imports import import_sheet
from polyseme.annotation.lines import read_uses
from polyseme.annotation.project import Project
from polyseme.annotation.saving import save_model
from polyseme.annotation.searching import Searcher
from polyseme.annotation.senses import ProjectSense, Senses
from polyseme.annotation.sources import add_upload, add_words
from polyseme.annotation.store import Store, StoreError
from polyseme.annotation.undoing import set_undone
from polyseme.formats.columns import ReadOptions
from polyseme.formats.writers.rows import write_rows
from polyseme.model import pipeline_of

ANN = Author("Ann")
FORMULA = '=HYPERLINK("x"),<b>'


def export(project, path, table="labelled"):
    write_rows(table_rows(project, table), path, columns=COLUMNS[table])
    return path


def labels_in(project, *columns):
    columns = columns or ("word", "sense", "text", "start", "status", "annotator", "definition")
    return [tuple(row[name] for name in columns) for row in table_rows(project, "labelled")]


@pytest.fixture
def labelled(project):
    truth = bank_lines.truth(project.word(1))
    for line in range(1, 9):
        project.label(ANN, 1, [line], truth[line])
    project.add_sense(Author("Bob"), 1, ProjectSense(FORMULA, "-a fee"), [12, 24])
    project.label(ANN, 1, [9], "not-word")
    return project


@pytest.fixture
def empty(tmp_path, en_small):
    with closing(Store.create(tmp_path / "empty.polyseme", {})) as store:
        yield Project(store, en_small)


def test_what_is_not_a_sound_project_is_refused_and_left_alone(cli, pristine):
    sound = pristine.read_bytes()
    for content, phrase in [
        (b"She sat on the bank.", "not a project"),
        (b"", "empty"),
        (sound[: len(sound) // 2], "damaged"),
        (sound[:8192] + b"\xff" * 40_000 + sound[48_192:], "damaged"),
        (sound[:60] + (3).to_bytes(4) + sound[64:], "Upgrade polyseme"),
        (sound[:68] + bytes(4) + sound[72:], "another program's"),
    ]:
        Path("p").write_bytes(content)
        assert cli("annotate", "p", "--export", "x.csv").refused("p ", phrase)
        assert Path("p").read_bytes() == content
    assert cli("annotate", "absent", "--export", "x.csv").refused("no such project")
    assert cli("annotate", "new", "absent.txt", "--export", "x.csv").refused("absent.txt")
    assert not Path("new").exists()


def test_a_full_disk_is_said_and_loses_nothing(project):
    project.label(ANN, 1, [1], 1)
    with project.store.reading() as db:
        (pages,) = db.execute("PRAGMA page_count").fetchone()
        db.execute(f"PRAGMA max_page_count = {pages + 5}")
    with pytest.raises(StoreError, match="disk is full"):
        for _ in range(100):
            project.add_sense(ANN, 1, ProjectSense(f"{_}", "long " * 390), [2])
    word = project.word(1)
    assert (word.labels.agreed[1], word.senses[word.labels.agreed[2]].name) == (1, f"{_ - 1}")
    with project.store.reading() as db:
        db.execute("PRAGMA max_page_count = 100000")
    project.label(ANN, 1, [3], 1)


def test_an_interrupted_search_goes_on_without_doubling(project):
    project.label(ANN, 1, [1], 1)
    with project.store.writing() as db:
        for statement in ("points WHERE line > 20", "lines WHERE id > 20", "searches"):
            db.execute(f"DELETE FROM {statement}")
    Searcher(project).search()
    word = project.word(1)
    assert ([line.text for line in word.lines.uses], word.labels.agreed) == (
        list(bank_lines.SENSE_OF),
        {1: 1},
    )


def test_a_later_word_is_found_in_earlier_files_with_its_neighbours(empty):
    for _ in "12":
        add_upload(empty.store, ANN, "cells.txt", ReadOptions(), bank_lines.OTHER.encode())
    add_words(empty.store, ANN, ["cells.n, CELLS.N"], "inventory")
    Searcher(empty).search()
    (word,) = map(empty.word, empty.every_word())
    assert [line.source for line in word.lines.uses] == ["cells.txt"] * 3
    with empty.store.reading() as db:
        use = read_uses(db, [2])[2]
    assert f" {use.text} ".join(use.context) == bank_lines.OTHER
    assert use.metadata["file"] == "cells.txt"
    assert "cell.n.02" in [sense.name for sense in word.senses.current.values()]


@pytest.mark.parametrize("words", ["station, power station", "power station, station.n, station"])
def test_a_words_lines_do_not_depend_on_the_other_words(empty, words):
    text = b"The power station shut. We met at the station. He was stationed abroad."
    add_upload(empty.store, ANN, "a.txt", ReadOptions(), text)
    add_words(empty.store, ANN, [words], "inventory")
    Searcher(empty).search()
    found = {word.text: len(word.lines) for word in map(empty.word, empty.every_word())}
    assert found.items() <= {"station": 3, "station.n": 2, "power station": 1}.items()


def test_two_words_with_the_same_lines_stay_apart_in_a_sheet_and_a_model(labelled, tmp_path):
    add_words(labelled.store, ANN, ["bank.n"], "inventory")
    Searcher(labelled).search()
    labelled.label(ANN, 2, [61], "unsure")
    sheet = export(labelled, tmp_path / "all.csv", "lines")
    assert Counter(row["word"] for row in table_rows(labelled, "lines")) == {
        "bank": 60,
        "bank.n": 60,
    }
    assert not import_sheet(labelled, ANN, sheet, ReadOptions()).is_change
    assert "an earlier word has their lines: bank.n" in save_model(labelled, tmp_path / "model")


def test_a_dictionary_that_numbers_each_part_of_speech_from_1_keeps_all_senses(cli):
    senses = [
        ("1", "noun", "the side of a river"),
        ("2", "noun", "a lender"),
        ("1", "verb", "to tilt"),
    ]
    header = "word", "sense", "pos", "definition"
    write_rows([dict(zip(header, ("bank", *s), strict=True)) for s in senses], Path("d.csv"))
    Path("a.txt").write_text("We sat on the bank of the river.")
    made = cli(
        "annotate", "p", "a.txt", "--words", "bank", "--inventory", "d.csv", "--export", "x.csv"
    )
    assert made.code == 0, made.err
    with closing(Store(Path("p"))) as store, store.reading() as db:
        assert {s.definition for s in Senses(db, 1).current.values()} == {s[2] for s in senses}


def test_a_named_file_that_has_changed_or_moved_is_noticed(cli, tmp_path):
    Path("a.txt").write_text("The bank has a cell.")
    run = ("annotate", "p", "--export", "x.csv", "--table", "lines")
    assert cli(*run, "a.txt", "--words", "bank").code == 0
    Path("moved").mkdir()
    shutil.copy("a.txt", "moved")
    Path("a.txt").write_text("Another text.")
    assert cli(*run, "a.txt").refused("a.txt has changed")
    Path("a.txt").unlink()
    assert cli(*run, "--words", "cell").refused("a.txt is gone")
    assert cli(*run, "moved/a.txt").code == 0
    assert [
        row["word"] for row in csv.DictReader(Path("x.csv").read_text("utf-8-sig").splitlines())
    ] == [
        "bank",
        "cell",
    ]


def test_a_change_to_a_file_that_a_corpus_includes_is_noticed(cli):
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="a.xml"/>'
    Path("all.xml").write_text(f"<teiCorpus><teiHeader/>{include}</teiCorpus>")
    Path("a.xml").write_text("<TEI><text><p>The bank has a cell.</p></text></TEI>")
    run = ("annotate", "p", "--export", "x.csv", "--table", "lines")
    assert cli(*run, "all.xml", "--words", "bank").code == 0
    Path("a.xml").write_text("<TEI><text><p>Another cell.</p></text></TEI>")
    assert cli(*run, "--words", "cell").refused("all.xml has changed")


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_an_export_comes_back_whole_and_only_once(labelled, empty, tmp_path, suffix):
    sheet = export(labelled, tmp_path / f"all.{suffix}", "lines")
    assert (
        "nothing that the project lacks"
        in import_sheet(labelled, ANN, sheet, ReadOptions()).summary
    )
    assert "60 new lines and 11 labels" in import_sheet(empty, ANN, sheet, ReadOptions()).summary
    assert labels_in(empty) == labels_in(labelled)
    assert empty.word(1).labels.agreed[9] == "not-word"
    with empty.store.writing() as db:
        set_undone(db, ANN, 1, True)
    assert empty.every_word() == []


def test_a_sheets_other_columns_are_carried_through_but_not_its_labels(empty, tmp_path):
    row = {"Term": "bank", "Label": "firm", "Example": "The bank shut.", "time": 1990}
    write_rows([row], tmp_path / "mine.csv")
    import_sheet(empty, ANN, tmp_path / "mine.csv", ReadOptions())
    (exported,) = table_rows(empty, "labelled")
    assert (exported["sense"], exported["input time"]) == ("firm", "1990")
    assert "Label" not in exported


def test_a_name_is_no_formula_in_a_spreadsheet(labelled, tmp_path):
    cells = [
        c
        for row in openpyxl.load_workbook(export(labelled, tmp_path / "a.xlsx")).active
        for c in row
    ]
    assert any(FORMULA in str(cell.value) for cell in cells)
    assert not any(cell.data_type == "f" for cell in cells)
    for table in COLUMNS:
        rows = csv.reader(export(labelled, tmp_path / "a.csv", table).open(encoding="utf-8-sig"))
        assert not any(cell.startswith(("=", "-a")) for row in rows for cell in row)


def test_a_sense_typed_over_a_suggestion_is_a_label_and_bad_rows_are_named(labelled, tmp_path):
    rows = list(table_rows(labelled, "lines"))
    rows[0]["sense"], rows[30]["sense"] = "BANK.N.03", "towpath"
    rows.append(rows[40] | {"text": "No such word.", "start": "", "end": ""})
    write_rows(rows, tmp_path / "edited.csv")
    imported = import_sheet(labelled, ANN, tmp_path / "edited.csv", ReadOptions())
    assert "0 new lines and 2 labels" in imported.summary
    assert "1 row (62)" in imported.notes[0]
    assert "1 earlier label" in imported.notes[-1]
    word = labelled.word(1)
    assert [word.senses[word.labels.agreed[line]].name for line in (1, 31)] == [
        "bank.n.03",
        "towpath",
    ]


def test_train_count_and_compare_read_an_export(labelled, cli):
    export(labelled, Path("labelled.csv"))
    export(labelled, Path("all.xlsx"), "lines")
    mine = polyseme.train(["labelled.csv"], encoder="en-small")
    assert {s.sense for s in mine.senses("bank")} == {bank_lines.RIVER, bank_lines.MONEY, FORMULA}
    counted = cli("count", "labelled.csv")
    assert (counted.code, FORMULA in counted.out) == (0, True)
    (compared,) = cli("compare", "all.xlsx", "--by", "status", "--json").json["words"]
    assert compared["word"] == "bank"


def test_the_saved_model_is_the_one_that_the_page_shows(labelled, tmp_path):
    assert "taught with 10 labelled lines" in save_model(labelled, tmp_path / "model")
    word = labelled.word(1)
    targets = polyseme.load(tmp_path / "model")(bank_lines.TEXT).targets
    assert [t.sense for t in targets] == [
        word.senses.code(s) for s in word.suggested(None).values()
    ]
    assert [t.confidence for t in targets] == pytest.approx(
        word.suggestions(None).confidences, abs=0.02
    )
    assert targets[0].supersense == "noun.object"
    assert sum(file.stat().st_size for file in (tmp_path / "model").iterdir()) < 100_000


def test_another_model_reads_the_lines_again_and_keeps_the_labels(labelled, cli, tiny):
    path = labelled.store.path
    result = cli("annotate", path, "-m", tiny.sheet_model, "--save-model", "model")
    assert "are now read by sheet-model" in result.err
    assert "read by" not in cli("annotate", path, "--export", "x.jsonl").err
    assert len(Path("x.jsonl").read_text("utf-8").splitlines()) == 10
    assert pipeline_of(polyseme.load("model")).parts.encoder.name == str(tiny.encoder)
