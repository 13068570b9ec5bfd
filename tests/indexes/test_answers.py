"""An index gives what its texts give."""

import json
import lzma
from pathlib import Path

import numpy as np
import pytest

import polyseme
from polyseme.base.products import unit_rows
from polyseme.formats.columns import ReadOptions
from polyseme.indexes.points import packed, products, rounded, unpacked
from polyseme.model import pipeline_of
from polyseme.uses.find import find
from polyseme.uses.indexed import IndexReader
from polyseme.uses.sources import sources_of
from polyseme.word_search.selection import Selection

SCHEME = [{"sense": "bank.n.01", "category": "land"}, {"sense": "bank.n.02", "category": "firm"}]
PARSED = """\
# newdoc id = {n}
1	The	the	DET	_	_	3	det	_	_
2	muddy	muddy	ADJ	_	_	3	amod	_	_
3	banks	bank	NOUN	_	_	4	nsubj	_	_
4	eroded	erode	VERB	_	_	0	root	_	_
5	{n}	{n}	NUM	_	_	4	obl	_	_

"""


def plain(value):
    """An index keeps chances at single precision."""
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 4))


@pytest.mark.parametrize(
    "options",
    [
        {"words": "bank,mouse,cafe,give up,hot dog", "by": "file"},
        {"words": "have,over,hand.n,ban*"},
        {"words": "bank", "by": "year", "scheme": SCHEME, "min_confidence": 0.9},
        {"words": "bank,hand", "multiwords": "fold", "coarse": "supersenses"},
        {"words": "bank", "multiwords": "omit"},
    ],
)
def test_counts_rates_examples_and_collocates_are_the_same(library, en_small, options):
    of_texts, of_index = (polyseme.count(data, model=en_small, **options) for data in library)
    assert plain(of_index.to_dict()) == plain(of_texts.to_dict())
    assert sum(row["count"] for row in of_index.rows()) > 3


def test_a_word_with_stored_answers_is_not_encoded_again(library, en_small, monkeypatch):
    monkeypatch.setattr(IndexReader, "_to_tag", None)
    assert len(polyseme.concordance(library[1], "river,mouse", model=en_small)) == 4


def test_tag_writes_the_same_lines(library, en_small):
    for options in ({"words": "bank,have", "sort": "right"}, {"sense": "noun.animal"}, {}):
        of_texts, of_index = (
            [line.to_dict() for line in en_small.stream_files(data, **options) if line.text]
            for data in library
        )
        assert plain(of_index) == plain(of_texts) != []


def test_points_and_context_are_those_of_the_texts(library, en_small):
    of_texts, of_index = (
        list(
            find(
                pipeline_of(en_small),
                sources_of(data, ReadOptions()),
                Selection(("bank", "over")),
                points=True,
                context=True,
            )
        )
        for data in library
    )
    assert [(u.source, u.span, u.context) for u in of_index] == [
        (u.source, u.span, u.context) for u in of_texts
    ]
    assert min(float(a.point @ b.point) for a, b in zip(of_texts, of_index, strict=True)) > 0.98


def test_induce_compare_and_annotate_take_an_index(library, en_small, cli):
    folder, index = library
    options = {"words": "bank", "clusters": 2, "model": en_small}
    of_texts, of_index = (list(polyseme.induce(data, **options).rows()) for data in (folder, index))
    assert len(of_index) == len(of_texts) > 1
    assert "1991" in str(polyseme.compare(index, words="bank", by="year", model=en_small))
    assert cli("annotate", "p", index, "--words", "bank", "--export", "out.csv").code == 0


def test_a_parse_is_kept_for_collocates_and_for_writing(en_small, tmp_path):
    (path := tmp_path / "a.conllu").write_text("".join(PARSED.format(n=n) for n in range(6)))
    index = polyseme.index(path, tmp_path / "a.index", model=en_small)
    of_text, of_index = (polyseme.count(d, words="bank", model=en_small) for d in (path, index))
    assert plain(of_index.to_dict()) == plain(of_text.to_dict())
    assert "amod" in str(of_index)
    for name, data in (("text", path), ("index", index)):
        en_small.tag_files(data, tmp_path / f"{name}.conllu")
    assert (tmp_path / "text.conllu").read_text() == (tmp_path / "index.conllu").read_text()


def test_the_index_brings_its_dictionary_and_refuses_another(cli, examples):
    Path("own.csv").write_bytes((examples / "dictionary.csv").read_bytes())
    Path("a.txt").write_text("We fished from the bank of the river.")
    assert (
        cli("index", "a.txt", "-o", "a.index", "--inventory", "own.csv", "-m", "en-small").code == 0
    )
    assert (
        cli("tag", "a.index", "--words", "bank", "-f", "jsonl").targets[0]["sense"] == "bank.river"
    )
    found = cli("search", "a.index", "--words", "bank", "--sense", "bank.river", "-f", "jsonl")
    assert found.targets[0]["text"] == "bank"
    refused = cli("count", "a.index", "--words", "bank", "--inventory", "wordnet")
    assert refused.refused("own.csv", "--inventory")
    Path("own.csv").write_text(Path("own.csv").read_text().replace("sloping", "steep"))
    assert cli("count", "a.index", "--words", "bank").refused("stale", "own.csv", "has changed")


def test_format_1_opens_whole(en_small, tmp_path):
    saved = Path(__file__).parents[1] / "fixtures" / "index-1" / "notes.index.xz"
    (path := tmp_path / "notes.index").write_bytes(lzma.decompress(saved.read_bytes()))
    lines = list(en_small.stream_files(path, words="driver"))
    assert [(line.source, line.start, line.targets[0].text) for line in lines] == [
        ("notes.txt", 0, "driver"),
        ("notes.txt", 88, "drivers"),
        ("notes.txt", 160, "driver"),
    ]
    assert lines[2].targets[0].sense == "driver%1:18:00::"
    best = polyseme.search(path, "The ship reached the [harbour].", any_word=True, model=en_small)[
        0
    ]
    assert (best.target.text, best.sentence.start) == ("port", 88)
    assert "38 words" in json.dumps(polyseme.count(path, words="port", model=en_small).to_dict())


@pytest.mark.parametrize("dim", [1, 7, 256])
def test_rounded_points_stay_near_and_do_not_move_again(dim):
    points = unit_rows(np.random.default_rng(dim).normal(size=(200, dim)).astype(np.float32))
    rows = packed(points)
    once = unpacked(rows, dim)
    assert np.vecdot(once, points).min() > 0.98
    assert (rounded(once) == once).all()
    assert products(rows, points[0]) == pytest.approx(once @ points[0], abs=1e-5)
