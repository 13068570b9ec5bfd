"""What `tag` wrote must not count a text twice, or count one that is gone, in silence."""

from pathlib import Path

import pytest

import polyseme


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("corpus").mkdir()
    for name in "ab":
        Path(f"corpus/{name}.txt").write_text(f"The bank in {name} is shut.", "utf-8")
    return Path("corpus")


def n_uses(model, data):
    (word,) = polyseme.count(data, words=["bank"], model=model).to_dict()["words"]
    return word["uses"]


def test_outputs_beside_their_sources_are_passed_over_even_after_a_move(corpus, en_small, caplog):
    suffixes = ("jsonl", "json", "csv", "xlsx", "html", "vrt", "conllu")
    for suffix in suffixes:
        en_small.tag_files(corpus / "a.txt", corpus / f"tagged.{suffix}")
    assert n_uses(en_small, corpus) == 2
    assert caplog.text.count("is not read, as tag made it from") == len(suffixes)
    Path("moved").mkdir()
    assert n_uses(en_small, corpus.rename("moved/corpus")) == 2


def test_an_index_passes_over_an_output_too(corpus, en_small):
    en_small.tag_files(corpus / "a.txt", corpus / "tagged.jsonl")
    assert n_uses(en_small, polyseme.index(corpus, "corpus.index", model=en_small)) == 2


@pytest.mark.parametrize(("name", "is_link"), [("talk #1.txt", False), ("link.txt", True)])
def test_a_source_is_known_by_the_name_that_tag_gave_it(corpus, en_small, name, is_link):
    moved = (corpus / "a.txt").rename("elsewhere.txt" if is_link else corpus / name)
    if is_link:
        (corpus / name).symlink_to(moved.resolve())
    en_small.tag_files(corpus / name, corpus / "tagged.jsonl")
    assert n_uses(en_small, corpus) == 2


def test_an_output_is_read_if_it_is_named_or_its_source_is_not(corpus, en_small):
    en_small.tag_files(corpus / "a.txt", corpus / "tagged.jsonl")
    assert n_uses(en_small, [corpus / "a.txt", corpus / "tagged.jsonl"]) == 2
    (corpus / "a.txt").unlink()
    assert n_uses(en_small, corpus) == 2


@pytest.mark.parametrize(("deleted", "is_noted"), [("", False), ("a", True), ("ab", False)])
def test_an_output_whose_input_is_gone_is_noted(corpus, en_small, caplog, deleted, is_noted):
    en_small.tag_files(corpus, "tagged/")
    for name in deleted:
        (corpus / f"{name}.txt").unlink()
    assert n_uses(en_small, "tagged") == 2
    assert ("1 output(s), such as a.txt.jsonl, are read though" in caplog.text) == is_noted


def test_the_method_speaks_of_one_use_in_the_singular(corpus, en_small):
    counts = polyseme.count(corpus / "a.txt", words=["bank"], model=en_small)
    assert "was given a sense by" in str(counts.to_dict())
