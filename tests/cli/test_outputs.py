"""No command replaces a file that it reads."""

import gzip
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import polyseme
from polyseme.base.files import write_text
from polyseme.disambiguator.settings import Loading

CORPUS = "text,year\nShe sat on the bank.,1990\nHe robbed the bank.,2005\n"
USES = "word,sense,text\nbank,shore,She sat on the bank.\nbank,firm,He robbed the bank.\n"
BANK = ["--words", "bank", "--text-column", "text"]


@pytest.fixture
def corpus(cli):
    path = Path("texts/corpus.csv")
    path.parent.mkdir()
    path.write_text(CORPUS)
    return path


def other_names(path):
    yield from (path, path.resolve(), path.parent / ".." / path)
    os.link(path, "hard.csv")
    yield Path("hard.csv")
    if sys.platform != "win32":
        Path("soft.csv").symlink_to(path)
        yield Path("soft.csv")


@pytest.mark.parametrize("source", ["texts/corpus.csv", "texts"])
@pytest.mark.parametrize(
    "command",
    [
        lambda source: ["tag", source, *BANK, "-o"],
        lambda source: ["count", source, *BANK, "-o"],
        lambda source: ["induce", source, *BANK, "-o"],
        lambda source: ["compare", source, *BANK, "--by", "year", "-o"],
        lambda source: ["lemmatize", source, "-o"],
        lambda source: ["annotate", "project", source, *BANK, "--export"],
    ],
)
def test_an_input_is_kept_under_any_of_its_names(cli, corpus, command, source):
    for name in other_names(corpus):
        assert cli(*command(source), name).refused(name, "also an input")
    assert corpus.read_text() == CORPUS
    assert not Path("project").exists()


def test_a_file_that_a_corpus_includes_is_an_input(tmp_path, en_small):
    corpus, text = tmp_path / "corpus.xml", tmp_path / "a.txt"
    include = '<include xmlns="http://www.w3.org/2001/XInclude" href="a.txt" parse="text"/>'
    corpus.write_text(f"<TEI><text><p>{include}</p></text></TEI>")
    text.write_text("She sat on the bank.")
    for write in (
        lambda: en_small.tag_files(tmp_path, text, format="csv"),
        lambda: polyseme.lemmatize(corpus).save(text),
        lambda: polyseme.count(corpus, words="bank", model=en_small).save(text),
    ):
        with pytest.raises(polyseme.InputError, match="also an input"):
            write()
    assert text.read_text() == "She sat on the bank."


def test_an_export_keeps_the_sheet_that_is_imported(cli):
    Path("uses.csv").write_text(USES)
    result = cli("annotate", "project", "--labels", "uses.csv", "--export", "uses.csv")
    assert result.refused("also an input")
    assert Path("uses.csv").read_text() == USES


def test_an_export_keeps_a_corpus_that_was_added_earlier(cli, corpus):
    assert cli("annotate", "project", corpus, *BANK, "--export", "lines.csv").code == 0
    assert cli("annotate", "project", "--export", corpus).refused("also an input")
    assert corpus.read_text() == CORPUS
    assert cli("annotate", "project", "--export", "lines.csv").code == 0


def test_an_export_keeps_the_texts_of_an_index(cli, corpus):
    assert cli("index", corpus, "-o", "a.index").code == 0
    annotate = ("annotate", "project", "a.index", "--words", "bank", "--export")
    assert cli(*annotate, corpus).refused("also an input")
    assert cli(*annotate, "lines.csv").code == 0
    assert cli("annotate", "project", "--export", corpus).refused("also an input")
    assert corpus.read_text() == CORPUS


def test_standard_input_counts_as_an_input(cli, corpus, monkeypatch):
    with corpus.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert cli("lemmatize", "-o", corpus).refused("also an input")
    assert corpus.read_text() == CORPUS


def test_the_model_and_the_inventory_are_inputs(cli, tiny, examples):
    shutil.copytree(tiny.model, "mine")
    shutil.copy(examples / "my-senses.toml", "senses.toml")
    tag = ["tag", "--text", "A bank.", "--format", "jsonl"]
    assert cli(*tag, "-m", "mine", "-o", "mine/model.json").refused("also an input")
    assert cli(*tag, "--inventory", "senses.toml", "-o", "senses.toml").refused("also an input")


def test_a_scheme_on_a_later_worksheet_is_an_input(cli, corpus):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("categories")
    for row in (["sense", "category"], ["bank.n.01", "land"]):
        sheet.append(row)
    book.save("s.xlsx")
    command = ("tag", corpus, "--words", "bank", "--scheme", "s.xlsx", "-o", "s.xlsx")
    assert cli(*command).refused("s.xlsx: this is also an input")


def test_standard_output_may_not_go_into_an_input_folder(tmp_path):
    (tmp_path / "a.txt").write_text("A bank.")
    command = [sys.executable, "-m", "polyseme", "tag", tmp_path]
    with (tmp_path / "z.txt").open("w") as output:
        result = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2 and "also an input" in result.stderr


def test_a_file_in_the_home_folder_is_known_by_its_short_name(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert Loading(inventory="~/d.csv").files == [tmp_path / "d.csv"]


def test_a_gzipped_output_holds_its_own_name_and_no_time(tmp_path):
    with write_text(path := tmp_path / "a.csv.gz") as stream:
        stream.write("bank")
    content = path.read_bytes()
    assert (content[4:8], content[10:16]) == (bytes(4), b"a.csv\0")
    assert gzip.decompress(content) == b"bank"


def test_python_is_guarded_too(corpus, en_small):
    with pytest.raises(polyseme.InputError, match="also an input"):
        en_small.tag_files(corpus.parent, corpus, text_column="text")
    assert corpus.read_text() == CORPUS


def test_a_figure_in_the_input_folder_can_be_drawn_again(cli, corpus):
    corpus.write_text("text\n" + "".join(f"She sat on the bank {n} times.\n" for n in range(9)))
    for _ in range(2):
        assert cli("count", "texts", *BANK, "-o", "texts/bank.svg").code == 0
