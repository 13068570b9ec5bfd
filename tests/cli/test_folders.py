"""Long runs over many files, and outputs that cannot be written."""

import json
import os
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

import polyseme
from polyseme.base.files import write_text
from polyseme.cli import with_patterns_expanded
from polyseme.corpora import many_files
from polyseme.corpora.reading import input_files
from polyseme.formats.writers.folder import JOURNAL, OutputFolder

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


def test_an_edit_is_known_by_content_and_not_by_time(tag):
    source = Path("in/a.txt")
    status = source.stat()
    for text, sense in [(SHORE, "shore"), (FIRM.replace(" .", "."), "firm"), (SHORE, "shore")]:
        source.write_text(text)
        os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
        tag("in", "-o", "out/")
        assert (source.stat().st_size, senses("out/a.txt.jsonl")) == (status.st_size, [sense])
    os.utime(source)
    assert "3 of 3 files are in" in tag("in", "-o", "out/").err


def run_into(folder, source, content):
    """Gives the inputs that were waiting."""
    with OutputFolder.opened(folder, {}, {source: Path("a.jsonl")}, []) as opened:
        for file in (waiting := opened.waiting()):
            with opened.writing(file) as path:
                path.write_text(content)
    return waiting


def test_an_orphan_is_kept_though_both_it_and_another_output_are_provisional(tmp_path):
    for name in ("a", "b"):
        (source := tmp_path / f"{name}.txt").write_text(name)
        with OutputFolder.opened(tmp_path / "out", {}, {source: Path(name)}, []) as folder:
            with folder.writing(source) as path:
                path.write_text("tagged")
            folder.redo_next_time(source)
        source.unlink()
    assert (tmp_path / "out/a").read_text() == "tagged"


def test_a_corrected_output_is_kept_even_when_its_input_changes(tmp_path, caplog):
    source, out = tmp_path / "a.txt", tmp_path / "out"
    source.write_text(SHORE)
    run_into(out, source, "tagged")
    (out / "a.jsonl").write_text("mended")
    source.write_text(FIRM)
    assert run_into(out, source, "tagged") == []
    assert (out / "a.jsonl").read_text() == "mended"
    assert "kept though out of date" in caplog.text
    (out / "a.jsonl").unlink()
    assert run_into(out, source, "tagged") == [source]


def test_a_run_that_is_stopped_between_an_output_and_its_record_is_resumed(tmp_path):
    source, out = tmp_path / "a.txt", tmp_path / "out"
    source.write_text(SHORE)
    opened = OutputFolder.opened(out, {}, {source: Path("a.jsonl")}, [])
    with suppress(KeyboardInterrupt), opened as folder, folder.writing(source) as path:
        path.write_text("tagged")
        raise KeyboardInterrupt
    assert run_into(out, source, "again") == [source]


def test_a_file_that_no_run_recorded_is_not_replaced(tag):
    Path("out").mkdir()
    Path("out/a.txt.jsonl").write_text("checked")
    assert tag("in", "-o", "out/").refused("a.txt.jsonl, would be replaced")
    assert Path("out/a.txt.jsonl").read_text() == "checked"
    assert not Path("out", JOURNAL).exists()


def folders_named_in(folder):
    lines = (json.loads(Path(name).read_text()) for name in outputs(folder))
    return {Path(line["metadata"]["folder"]).as_posix() for line in lines}


def test_a_folder_keeps_its_name_however_it_is_spelt_until_it_is_renamed(tag):
    tag("in", "-o", "out/")
    Path("in/new").mkdir()
    for name in ("in/c.txt", "in/new/d.txt"):
        Path(name).write_text(SHORE)
    assert "3 of 5 files are in" in tag(Path("in").resolve(), "-o", "out/").err
    assert folders_named_in("out") == {"in", "in/sub", "in/new"}
    assert "5 of 5 files are in" in tag("in", "-o", "out/").err
    Path("in").rename("1991")
    tag("1991", "-o", "out/")
    assert folders_named_in("out") == {"1991", "1991/sub", "1991/new"}


def test_whoever_reads_an_unfinished_folder_is_told(tag):
    Path("in/a.md").write_bytes(b"%PDF-1.7")
    tag("in", "-o", "out/")
    assert "has not finished" in tag("out").err
    Path("in/a.md").write_text(FIRM)
    tag("in", "-o", "out/")
    assert "has not finished" not in tag("out").err
    Path("out/_run.json").touch()
    assert "has not finished" in tag("out").err


def test_an_output_that_would_join_the_corpus_is_warned_of(tag):
    assert "will be read" not in tag("in", "-o", "all.jsonl").err
    assert "will be read as a text of in" in tag("in", "-o", "in/sub/all.jsonl").err


def test_an_edited_inventory_makes_every_output_stale(cli):
    Path("a.txt").write_text("They fished from the bank.")
    for synset in ("09213565-n", "08420278-n"):
        Path("own.tab").write_text(f"{synset}\teng:lemma\tbank\n")
        cli("tag", "a.txt", "--inventory", "own.tab", "-o", "out/")
        assert synset in Path("out/a.txt.jsonl").read_text()


def test_an_edit_to_an_included_file_makes_the_output_stale(tag):
    tei = 'xmlns="http://www.tei-c.org/ns/1.0"'
    include = '<include xmlns="http://www.w3.org/2001/XInclude" href="part.xml"/>'
    Path("book.xml").write_text(f"<TEI {tei}><text><body>{include}</body></text></TEI>")
    for text, sense in [(SHORE, "shore"), (FIRM, "firm")]:
        Path("part.xml").write_text(f"<p {tei}>{text}</p>")
        tag("book.xml", "-o", "out/")
        assert senses("out/book.xml.jsonl") == [sense]


def test_outputs_that_no_longer_match_an_input_are_reported(tag):
    tag("in", "-o", "out/")
    assert "output(s)" not in tag("in/a.md", "-o", "out/").err
    Path("in/a.txt").rename("in/c.txt")
    Path("in/a.md").write_bytes(b"%PDF-1.7")
    Path("in/sub/b.txt").unlink()
    err = tag("in", "-o", "out/").err
    assert re.search(r"were removed.*: a\.txt\.jsonl\n", err)
    assert re.search(r"have no input.*: sub/b\.txt\.jsonl\n", err)
    assert re.search(r"out of date.*: a\.md\.jsonl\n", err)
    assert set(outputs("out")) == {"out/c.txt.jsonl", "out/a.md.jsonl", "out/sub/b.txt.jsonl"}


def test_an_output_that_gets_another_name_is_not_left_to_count_twice(tag):
    assert tag("in/sub", "-o", "out/").code == 0
    assert "1 output(s) were removed" in tag("in", "-o", "out/").err
    assert set(outputs("out")) == {f"out/{name}.jsonl" for name in ("a.md", "a.txt", "sub/b.txt")}


def test_the_output_of_another_file_of_the_same_name_is_kept(tag):
    Path("in/sub/a.txt").write_text(FIRM)
    assert tag("in/a.txt", "-o", "out/").code == 0
    first = outputs("out")
    assert tag("in/sub", "-o", "out/").refused("out/a.txt.jsonl", "in/sub/a.txt would replace")
    assert outputs("out") == first


def test_only_the_scratch_files_of_its_own_outputs_are_removed(tag):
    Path("out/sub").mkdir(parents=True)
    ours, theirs = (Path(f"out/sub/.{name}.jsonl.1234abcd.partial") for name in ("b.txt", "z"))
    for path in (ours, theirs):
        path.touch()
    assert tag("in", "-o", "out/").code == 0
    assert theirs.exists() and not ours.exists()


def test_an_emptied_output_is_redone_and_an_edited_one_is_kept(tag):
    tag("in", "-o", "out/")
    Path("out/a.txt.jsonl").write_text("")
    Path("out/a.md.jsonl").write_text("corrected")
    assert re.search(r"were changed.*: a\.md\.jsonl\n", tag("in", "-o", "out/").err)
    assert senses("out/a.txt.jsonl") == ["shore"]
    assert Path("out/a.md.jsonl").read_text() == "corrected"


def test_a_run_whose_journal_has_no_digests_is_resumed(cli):
    source, journal = Path("a.txt"), Path("out", JOURNAL)
    source.write_text(SHORE)
    cli("tag", source, "-o", "out/")
    stamp = ["a.txt.jsonl", source.stat().st_size, source.stat().st_mtime_ns]
    journal.write_text(f"{journal.read_text().splitlines()[0]}\n{json.dumps(stamp)}")
    assert "1 of 1 files are in" in cli("tag", source, "-o", "out/").err


def test_a_second_run_into_a_folder_waits_for_the_first(tmp_path):
    source, is_told = tmp_path / "a.txt", threading.Event()
    source.write_text(SHORE)
    opened = partial(OutputFolder.opened, tmp_path / "out", {}, {source: Path("a.jsonl")}, [])

    def second():
        with opened() as folder:
            return folder.waiting()

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(1) as pool:
        patch.setattr("polyseme.formats.writers.folder.logger.warning", lambda *_: is_told.set())
        with opened() as first, first.writing(source) as path, write_text(path) as stream:
            left = pool.submit(second)
            assert is_told.wait(60)
            stream.write("tagged")
        assert left.result() == []
    assert (tmp_path / "out/a.jsonl").read_text() == "tagged"


def test_results_inside_an_input_folder_are_read_only_by_name(tag):
    assert tag("in", "-o", "in/sub/tagged/").code == 0
    again = tag("in", "-f", "jsonl")
    assert len(again.targets) == 3 and again.err.count("that tag wrote") == 1
    assert len(input_files([Path("in/sub/tagged")])) == 3


@pytest.mark.parametrize("record", [JOURNAL, "_run.json"], ids=["one machine", "Ray"])
def test_a_folder_of_several_runs_is_read_unless_it_has_texts_too(tmp_path, record):
    results = [tmp_path / year / "a.jsonl" for year in ("1990", "2000")]
    for result in results:
        result.parent.mkdir()
        result.touch()
        result.with_name(record).touch()
    assert input_files([tmp_path]) == results
    (tmp_path / "a.txt").touch()
    assert input_files([tmp_path]) == [tmp_path / "a.txt"]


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
