from pathlib import Path

import pytest

from polyseme.evaluation.scoring import score_files
from polyseme.experiments.berend2020 import paper
from polyseme.experiments.berend2020.results import read_results
from polyseme.experiments.berend2020.tables import tables

RECORDED = Path(__file__).parents[2] / "docs/papers/berend2020"


def test_the_manuals_tables_are_those_of_the_recorded_results():
    drawn = tables(read_results(RECORDED))
    assert (RECORDED / "tables.md").read_text("utf-8") == drawn
    page = RECORDED.with_suffix(".md").read_text("utf-8")
    quoted = [section for section in drawn.split("## ") if section.startswith("Table")]
    assert [section.partition("\n\n")[2].strip() in page for section in quoted] == [True, True]


def test_the_recorded_answers_earn_the_recorded_score(data):
    gold = data / "allwords/raganato/ALL/ALL.gold.key.txt"
    scored = score_files(gold, RECORDED / f"ALL.{paper.EVERYTHING}.nppmi.key.xz")
    mixes = read_results(RECORDED)["units"]["senses/layer-21-24/atoms-3000"]["mixes"]
    assert scored["f1"] == pytest.approx(mixes[paper.EVERYTHING][paper.SPARSE]["score"])
