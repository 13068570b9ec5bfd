"""Users learn of `modern` where it would change an answer, and can make it their default."""

import subprocess
import sys

import pytest

import polyseme
from polyseme.inventories import MODERN_WORDS
from polyseme.inventories.shipped import modern_wordnet

NEW = "Her selfie went viral. They took more selfies."


def test_it_is_mentioned_once_in_the_terminal_and_on_the_page(cli):
    result = cli("tag", "-t", NEW, "-f", "html")
    assert result.err.count("--inventory modern") == result.out.count("--inventory modern") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["-t", "Dark clouds brought rain, and a viral infection."],
        ["-t", NEW, "--inventory", "wordnet"],
    ],
)
def test_it_is_not_mentioned_for_old_senses_or_to_whoever_chose(cli, arguments):
    result = cli("tag", *arguments)
    assert result.code == 0 and "modern" not in result.err


def test_the_short_list_has_the_words_of_the_table():
    words = {tuple(line.split("\t")[:2]) for line in modern_wordnet().tables.senses}
    listed = MODERN_WORDS.read_text("utf-8").split("\n")
    assert listed == sorted(map(" ".join, words))


def test_typed_text_imports_no_reader_and_no_table_that_it_does_not_need():
    script = (
        "import atexit, sys; from polyseme.cli import main;"
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    command = [sys.executable, "-c", script, "tag", "-t", "We swam in the river."]
    printed = set(subprocess.check_output(command, encoding="utf-8").split())
    assert {"river.n.01", "polyseme.disambiguator.modern"} <= printed
    assert not printed & {"lxml", "sqlite3", "polyseme.inventories.shipped"}


def test_the_environment_makes_it_the_default(monkeypatch):
    monkeypatch.setenv("POLYSEME_INVENTORY", "modern")
    assert polyseme.load().senses("selfie")
    assert not polyseme.load(inventory="wordnet").senses("selfie")
    monkeypatch.setenv("POLYSEME_INVENTORY", "modren")
    with pytest.raises(polyseme.InputError, match="POLYSEME_INVENTORY is modern or wordnet"):
        polyseme.load()


def test_a_project_keeps_its_inventory_whatever_the_environment_says(monkeypatch, tmp_path):
    from polyseme.annotation.opening import open_project
    from polyseme.disambiguator.settings import Loading

    def is_modern(name):
        with open_project(tmp_path / name, Loading()) as project:
            return bool(project.wsd.senses("selfie"))

    assert not is_modern("old")
    monkeypatch.setenv("POLYSEME_INVENTORY", "modern")
    assert not is_modern("old") and is_modern("new")
    monkeypatch.delenv("POLYSEME_INVENTORY")
    assert is_modern("new")
