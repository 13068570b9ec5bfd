"""Long runs over many files, and outputs that cannot be written."""

import json
import os
import sys
from pathlib import Path

import pytest

import polyseme
from polyseme.cli import with_patterns_expanded
from polyseme.corpora import many_files

SHORE, FIRM = "we see the river mud bank .", "we see the money loan bank ."


@pytest.fixture
def tag(cli, tiny):
    Path("in/sub").mkdir(parents=True)
    for name, text in {"a.txt": SHORE, "a.md": FIRM, "sub/b.txt": FIRM}.items():
        Path("in", name).write_text(text)
    return lambda *arguments: cli("tag", "-m", tiny.sheet_model, *arguments)


def senses(path):
    lines = map(json.loads, Path(path).read_text().splitlines())
    return [target["sense"] for line in lines for target in line["targets"]]


def outputs(folder):
    return {path.as_posix(): path.stat().st_ino for path in Path(folder).rglob("[!.]*.*")}


@pytest.mark.parametrize("folder", ["out", "in/out"])
def test_a_second_run_tags_only_what_is_missing_or_changed(tag, folder):
    assert tag("in", "-o", f"{folder}/").code == 0
    first = outputs(folder)
    kept, changed, lost = (f"{folder}/{name}.jsonl" for name in ("a.md", "a.txt", "sub/b.txt"))
    assert {name: senses(name) for name in first} == {
        kept: ["firm"],
        changed: ["shore"],
        lost: ["firm"],
    }
    Path("in/a.txt").write_text(FIRM)
    Path(lost).rename(f"{folder}/sub/.b.txt.jsonl.1234.partial")
    assert "1 of 3 files are in" in tag("in", "-o", folder).err
    assert (outputs(folder).keys(), outputs(folder)[kept]) == (first.keys(), first[kept])
    assert senses(changed) == senses(lost) == ["firm"]
    assert not list(Path(folder).rglob("*.partial"))
    assert tag("in", "-o", folder, "--words", "bank").refused("other options", "a new folder")


def test_a_folder_of_inputs_is_never_written_to(tag):
    assert tag("in", "-o", "in/").refused("holds the input")
    assert tag("in", "-o", "in/sub").refused("holds some of the input")
    assert tag("-t", SHORE, "-o", "out/").refused("Name a file")


def test_a_bad_file_is_reported_at_the_end_and_loses_no_other(tag):
    Path("in/a.jsonl").write_text(json.dumps({"text": SHORE}) + "\n{")
    Path("in/c.txt").write_bytes(b"%PDF-1.7")
    for output in ("all.jsonl", "out/"):
        result = tag("in", "-o", output)
        assert result.refused("2 of 5 files", "a.jsonl, line 2")
        assert "c.txt: this is a PDF" in result.err
    assert senses("all.jsonl") == ["firm", "shore", "firm"]
    assert len(outputs("out")) == 3
    Path("in/a.jsonl").write_text(json.dumps({"text": SHORE}))
    Path("in/c.txt").unlink()
    assert (tag("in", "-o", "out/").code, senses("out/a.jsonl")) == (0, ["shore"])


def test_a_long_file_that_fails_late_says_how_much_was_read(tag, monkeypatch):
    monkeypatch.setattr(many_files, "_HELD_SENTENCES", 2)
    Path("in/a.jsonl").write_text((json.dumps({"text": SHORE}) + "\n") * 3 + "{")
    assert tag("in", "-o", "all.jsonl").refused("Its first 3 sentences were read")


def test_if_nothing_can_be_read_the_old_output_stays(tag):
    for name in ("x.pdf", "y.pdf", "out.jsonl"):
        Path(name).write_text("%PDF-1.7")
    assert tag("x.pdf", "y.pdf", "-o", "out.jsonl").refused("Nothing was written")
    assert Path("out.jsonl").read_text() == "%PDF-1.7"


def test_a_protected_output_is_refused_before_the_model_is_opened(tag):
    Path("out.csv").write_text("old")
    Path("out.csv").chmod(0o444)
    assert tag("in", "-o", "out.csv", "-m", "no-such-model").refused("write-protected")
    assert Path("out.csv").read_text() == "old"


def test_an_output_that_excel_holds_open_is_kept_under_another_name(tag, monkeypatch):
    def refuse(source, destination):
        raise PermissionError(13, "Access is denied", source)

    for name in ("out.jsonl", "out-2.jsonl"):
        Path(name).write_text("old")
    tag("in")
    monkeypatch.setattr(os, "replace", refuse)
    assert tag("in/a.txt", "-o", "out.jsonl").refused("another program", "out-3.jsonl")
    assert (senses("out-3.jsonl"), Path("out.jsonl").read_text()) == (["shore"], "old")


def test_patterns_are_expanded_for_windows_but_text_is_not(tag):
    typed = ["tag", "in/*.txt", "--text", "in/*.txt", "none*.txt", "$HOME"]
    assert with_patterns_expanded(typed) == ["tag", str(Path("in/a.txt")), *typed[2:]]


def test_advice_is_quoted_for_the_shell_of_windows(monkeypatch):
    from polyseme.base.errors import missing_extra

    monkeypatch.setattr(sys, "platform", "win32")
    assert 'pip install ".[wn]"' in str(missing_extra("wn", "This"))


def test_python_does_what_the_command_does(tag, tiny):
    wsd = polyseme.load(tiny.sheet_model)
    assert [s.to_dict() for s in wsd.stream_files("in")] == tag("in", "-f", "jsonl").lines
    wsd.tag_files(["in/a.txt", Path("in/sub")], "out/", format="csv", words="bank")
    assert tag("in/sub/b.txt", "--words", "bank", "-o", "b.csv").code == 0
    assert Path("out/sub/b.txt.csv").read_bytes() == Path("b.csv").read_bytes()
    (sentence,) = wsd.stream_files("in/sub", input_format="lines", min_confidence=1)
    assert (sentence.targets[0].sense, sentence.metadata["folder"]) == (None, str(Path("in/sub")))
