"""Users learn of `modern` where it would change an answer, and can make it their default."""

import pytest

import polyseme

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
