"""An index grows, resumes, and says when it is stale or damaged."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import polyseme
from polyseme.saved import storage


@pytest.fixture
def model(tiny):
    return polyseme.load(tiny.sheet_model)


def write(path, *numbers):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(f"We see {n} in the river bank.\n\n" for n in numbers))


def numbers_in(index, model):
    return [int(line.text.split()[2]) for line in model.stream_files(index, words="bank")]


def test_it_follows_its_folder_by_content(cli, model, caplog):
    for name, number in (("b", 2), ("c", 3), ("d", 4)):
        write(f"texts/{name}.txt", number)
    assert polyseme.index("texts", "a.index", model=model).n_read == 3
    write("texts/b.txt", 2)
    assert numbers_in("a.index", model) == [2, 3, 4]
    assert "stale" not in caplog.text
    write("texts/a.txt", 1)
    write("texts/c.txt", 5)
    Path("texts/d.txt").unlink()
    stale = cli("count", "a.index", "--words", "bank")
    assert "(changed: c.txt; new: a.txt; gone: d.txt)" in stale.err
    assert "have changed since a.index was made" in stale.out
    assert (
        "21 words in 3 file(s): 2 read now, and 1 dropped"
        in cli("index", "texts", "-o", "a.index").err
    )
    assert numbers_in("a.index", model) == [1, 2, 5]
    assert polyseme.index("texts", "a.index").n_read == 0


def test_it_warns_of_a_file_that_can_no_longer_be_read(cli, model, monkeypatch):
    def refuse(path):
        raise PermissionError(path)

    write("texts/a.txt", 1)
    polyseme.index("texts", "a.index", model=model)
    # A file's mode would not stop root.
    monkeypatch.setattr("polyseme.indexes.reading.remembered_digest", refuse)
    assert "(unreadable: a.txt)" in cli("count", "a.index", "--words", "bank").err


def test_files_are_added_renamed_and_pruned_and_all_can_move(cli, model, caplog):
    write("old/a.txt", 1)
    write("old/b.txt", 2)
    for name in "ba":
        polyseme.index(f"old/{name}.txt", "old/a.index", model=model)
    Path("old").rename("new")
    assert numbers_in("new/a.index", model) == [2, 1]
    assert "stale" not in caplog.text
    Path("new/b.txt").rename("new/c.txt")
    polyseme.index("new/c.txt", "new/a.index", model=model)
    assert numbers_in("new/a.index", model) == [1, 2]
    polyseme.index("new/a.txt", "new/a.index", model=model, prune=True)
    assert numbers_in("new/a.index", model) == [1]


def test_a_forgotten_or_mistyped_option_loses_nothing(cli, model):
    Path("a.csv").write_text("id,words\n1,We see 1 in the river bank.\n")
    polyseme.index("a.csv", "a.index", model=model, text_column="words")
    assert polyseme.index("a.csv", "a.index", model=model).n_read == 0
    Path("a.csv").write_text("id,words\n1,We see 2 in the river bank.\n")
    polyseme.index("a.csv", "a.index", model=model)
    assert cli("index", "a.csv", "-o", "a.index", "--input-format", "xlsx").refused("keeps what")
    assert numbers_in("a.index", model) == [2]


def test_a_folder_has_one_name_wherever_the_index_is_added_to(cli, model, monkeypatch):
    write("news/a.txt", 1)
    index = polyseme.index("news", "a.index", model=model).path.resolve()
    write("news/b.txt", 2)
    polyseme.index(Path("news").resolve(), index, model=model)
    write("news/c.txt", 3)
    monkeypatch.chdir("news")
    polyseme.index("c.txt", index, model=model)
    lines = list(model.stream_files(index, words="bank"))
    assert [Path(line.source) for line in lines] == [Path(f"news/{name}.txt") for name in "abc"]
    assert {line.metadata["folder"] for line in lines} == {"news"}


def test_a_file_that_may_not_be_read_is_left_out(cli, model, monkeypatch):
    def refuse(path):
        if path.name == "a.txt":
            raise PermissionError(13, "Permission denied")
        return "digest"

    write("a.txt", 1)
    write("b.txt", 2)
    monkeypatch.setattr("polyseme.indexes.reading.remembered_digest", refuse)
    with pytest.raises(polyseme.InputError, match=r"The rest were indexed. a.txt: Permission"):
        polyseme.index(["a.txt", "b.txt"], "a.index", model=model)
    assert numbers_in("a.index", model) == [2]


KILLED = """
import os, sys, polyseme
from polyseme.disambiguator import pipeline
from polyseme.indexes.writing import IndexWriter
pipeline.BATCH_TOKENS, row = 100, IndexWriter._row
IndexWriter._row = lambda self, s: os._exit(9) if b" 25 " in s.text else row(self, s)
polyseme.index("a.txt", "a.index", model=sys.argv[1])
"""


def test_it_goes_on_after_a_kill(cli, tiny, model):
    write("a.txt", *range(40))
    assert (
        subprocess.run([sys.executable, "-c", KILLED, tiny.sheet_model], check=False).returncode
        == 9
    )
    assert cli("count", "a.index", "--words", "bank").refused("not finished", "again")
    assert "after the 21 sentences" in cli("index", "a.txt", "-o", "a.index").err
    assert numbers_in("a.index", model) == list(range(40))
    of_text, of_index = (polyseme.count(d, words="bank", model=model) for d in ("a.txt", "a.index"))
    assert list(of_index.rows()) == list(of_text.rows())


def test_a_bad_file_is_left_out_and_reported(cli, tiny, model):
    write("a.txt", 1)
    Path("b.txt").write_bytes(b"%PDF-1.4")
    assert cli("index", "b.txt", "-o", "b.index", "-m", tiny.sheet_model).refused("b.txt", "PDF")
    assert not Path("b.index").exists()
    result = cli("index", "b.txt", "a.txt", "-o", "a.index", "-m", tiny.sheet_model)
    assert result.refused("1 of 2 files", "b.txt", "The rest were indexed")
    assert numbers_in("a.index", model) == [1]


def test_it_replaces_nothing_and_mixes_no_models(cli, tiny, model):
    write("a.txt", 1)
    write("b.txt", 2)
    assert cli("index", "a.txt", "-o", "a.txt").refused("also an input")
    assert cli("index", "a.txt", "-o", "b.txt").refused("b.txt", "not an index")
    assert "2" in Path("b.txt").read_text()
    polyseme.index("a.txt", "a.index", model=model)
    assert cli("index", "a.index", "-o", "b.index").refused("is an index")
    assert cli("tag", "a.index", "-o", "a.index", "-f", "jsonl").refused("also an input")
    for command in ("tag a.index -f kwic", "count a.index --words bank"):
        assert cli(*command.split(), "-o", "a.txt").refused("also an input")
    with pytest.raises(polyseme.InputError, match="also an input"):
        polyseme.count("a.index", "bank", model=model).save("a.txt")
    for command in ("index b.txt -o a.index", "count a.index --words bank"):
        assert cli(*command.split(), "-m", tiny.model).refused(model.name, "--model")
    with closing(sqlite3.connect("a.index")) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert cli("index", "b.txt", "-o", "a.index").refused("another run")


@pytest.mark.parametrize("option", ["base", "encoder"])
def test_the_upgrade_of_a_built_in_under_a_users_model_is_noted(cli, monkeypatch, option):
    write("a.txt", 1)
    write("b.txt", 2)
    rows = [
        {"word": "bank", "text": text, "sense": sense}
        for sense, text in {"shore": "The river bank.", "firm": "The bank lent money."}.items()
    ]
    polyseme.train(rows, **{option: "en-small"}).save("mine")
    polyseme.index("a.txt", "a.index", model="mine")
    Path("shipped").mkdir()
    for folder in storage.SHIPPED.glob("*/"):
        shutil.copytree(folder, Path("shipped", folder.name), copy_function=os.symlink)
    manifest = json.loads((path := Path("shipped/en-small/model.json")).read_text())
    path.unlink()
    path.write_text(json.dumps(dict(reversed(manifest.items()))))
    monkeypatch.setattr(storage, "SHIPPED", Path("shipped").resolve())
    (note, *_) = polyseme.count("a.index", "bank").notes
    assert re.search("with en-small@.*is now en-small@.*the earlier one", note)
    assert cli("index", "b.txt", "-o", "a.index").refused("is now en-small@", "new file")
    rows[0]["sense"] = "slope"
    polyseme.train(rows, **{option: "en-small"}).save("mine", overwrite=True)
    assert cli("count", "a.index", "--words", "bank").refused("made by the model mine@")


def flipped(content, sought):
    at = content.index(sought) + len(sought) // 2
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def stored(column, table):
    with closing(sqlite3.connect("a.index")) as db:
        return db.execute(f"SELECT {column} FROM {table}").fetchone()[0]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content[: len(content) // 2], "damaged or cut short"),
        (lambda content: b"", "not an index"),
        (lambda content: bytes(100) + content[100:], "its start is damaged"),
        (lambda content: content[:63] + b"\2" + content[64:], "format 2, of a newer"),
        (lambda content: flipped(content, stored("text", "sentences")), "checksum"),
        (lambda content: flipped(content, stored("points", "points")), "checksum"),
        (lambda content: flipped(content, stored("entry", "entries")), "checksum"),
        (lambda content: flipped(content, stored("stretch", "stretches")), "checksum"),
        (lambda content: flipped(content, stored("digest", "files").encode()), "checksum"),
        (lambda content: flipped(content, stored("block", "terms_data WHERE id > 10")), "checksum"),
    ],
)
def test_damage_is_named(cli, model, spoil, cause):
    write("a.txt", 1)
    path = polyseme.index("a.txt", "a.index", model=model).path
    path.write_bytes(spoil(path.read_bytes()))
    assert cli("search", path, "--like", "A [bank].").refused("a.index", cause)
