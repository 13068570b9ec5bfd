"""Projects that were saved in each format, and the conversion from format 1."""

import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from histories import query, view

import polyseme
from polyseme.annotation.actions import Author
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sources import add_upload, add_words
from polyseme.annotation.store import Store
from polyseme.formats.columns import ReadOptions

FIXTURES = Path(__file__).parents[1] / "fixtures"
# Enough that SQLite has to write to the file before it commits.
MANY_LINES = """
WITH RECURSIVE n(i) AS (SELECT 5 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
INSERT INTO lines SELECT i, word, file, i, source, text, start, "end", hex(zeroblob(2000)), after,
metadata, tagged, language FROM n, lines WHERE id = 1;
INSERT INTO points SELECT id, vector FROM lines, points WHERE id > 4 AND line = 1;
"""
KILLED_WHILE_CONVERTING = """
import contextlib, os, pathlib, signal, sys
from polyseme.annotation.store import Store
from polyseme.base.progress import shown_on

with shown_on(lambda *_: contextlib.nullcontext(lambda _: os.kill(os.getpid(), signal.SIGKILL))):
    Store(pathlib.Path(sys.argv[1]))
"""


def saved(path, version=1, more=""):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(
            (FIXTURES / f"project-{version}" / "project.sql").read_text("utf-8") + more
        )
    return Path(path)


def old_copy(folder, name):
    return saved(folder / name, more=(FIXTURES / "project-1" / f"{name}.sql").read_text("utf-8"))


@pytest.mark.parametrize("version", [1, 2])
def test_every_format_keeps_opening(cli, version):
    path = saved("old.polyseme", version)
    result = cli("annotate", path, "--words", "cell", "--export", "old.jsonl", "--table", "lines")
    assert (result.code, "now in project format 2" in result.err) == (0, version == 1), result.err
    rows = map(json.loads, Path("old.jsonl").read_text("utf-8").splitlines())
    columns = "form", "name", "status", "sample", "annotator"
    assert [tuple(map(row.get, columns)) for row in rows][:5] == [
        ("bank", "shore", "confirmed", "no", "Ann"),
        ("banks", "firm", "confirmed", "no", "Ann"),
        ("bank", "", "disputed", "no", "Ann; Bob"),
        ("bank", "", "unsure", "yes", "Ann"),
        ("cell", "cell.n.07", "suggested", "no", ""),
    ]
    polyseme.export_project(path, "log.json", table="decisions")
    log = json.loads(Path("log.json").read_text("utf-8"))
    assert [row["label"] for row in log if row["undone"] == "yes"] == ["not this word"]
    assert [row["label"] for row in log if row["blind"] == "yes"] == ["unsure"]


def test_todays_code_gives_things_the_uids_that_format_2_gave_them(tmp_path, copy_of):
    Store.create(tmp_path / "empty", {}).close()
    old, new = copy_of(saved(tmp_path / "saved", 2), "old"), copy_of(tmp_path / "empty", "new")
    ((content,),) = query(old, "SELECT content FROM uploads")
    add_upload(new.store, Author("Cy"), "other name.txt", ReadOptions(), content)
    add_words(new.store, Author("Cy"), ["Bank"], "nothing")
    Searcher(new).search()
    assert query(new, "SELECT uid FROM lines ORDER BY id") == query(
        old, "SELECT uid FROM lines ORDER BY id"
    )


def test_two_copies_from_before_the_conversion_merge(tmp_path, copy_of):
    paths = [old_copy(tmp_path, name) for name in ("ann", "bob")]
    ann, bob = (copy_of(path, f"{path.name}.polyseme") for path in paths)
    unconverted = paths[1].read_bytes()
    assert polyseme.merge_projects(ann, paths[1]).decisions == 3
    assert polyseme.merge_projects(bob, ann.store.path).decisions == 2
    assert (view(ann), paths[1].read_bytes()) == (view(bob), unconverted)
    word = ann.word(1)
    names = {id_: sense.name for id_, sense in word.senses.current.items()}
    assert {
        who: {n: names.get(x, x) for n, x in own.items()} for who, own in word.labels.by.items()
    } == {
        "Ann": {1: "shore", 2: "shore", 3: "slope"},
        "Bob": {1: "edge", 2: "lender", 3: "none", 4: "lender"},
    }
    assert (len(word.lines), len(names), word.senses.conflicts) == (4, 4, [])


def test_a_refused_merge_does_not_convert_the_project(cli, pristine):
    before = saved("old").read_bytes()
    assert cli("annotate", "old", "--merge", pristine).refused("is not a copy of")
    assert Path("old").read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_a_conversion_that_is_killed_loses_nothing(tmp_path, copy_of):
    path = saved(tmp_path / "old", more=MANY_LINES)
    before, unharmed = path.read_bytes(), copy_of(path, "unharmed")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_CONVERTING, path], check=False)
    assert (killed.returncode, path.read_bytes() != before) == (-signal.SIGKILL, True)
    Store(path).close()
    assert view(copy_of(path, "reopened")) == view(unharmed)
    assert len(unharmed.word(1).lines) == 1000


def test_a_word_that_lost_its_lines_to_another_is_searched_for_again(tmp_path, copy_of):
    starved = """
    INSERT INTO actions SELECT 14, annotator, time, tab, kind, word, summary, reverses, undone
    FROM actions WHERE id = 2;
    INSERT INTO words VALUES (2, 14, 'bank.n', NULL); INSERT INTO searches VALUES (1, 2);
    """
    project = copy_of(saved(tmp_path / "old", more=starved), "new")
    Searcher(project).search()
    assert [len(project.word(id_).lines) for id_ in (1, 2)] == [4, 4]


def test_a_dry_run_does_not_convert_the_project(cli):
    path = saved("old.polyseme")
    other = saved("other.polyseme")
    before = path.read_bytes()
    result = cli("annotate", path, "--merge", other, "--dry-run")
    assert (result.code, "now in project format" in result.err) == (0, False), result.err
    polyseme.merge_projects(path, other, dry_run=True)
    assert path.read_bytes() == before
