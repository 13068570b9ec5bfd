"""Shares when people go on labelling after the sample is drawn."""

import random

import bank_lines
import pytest

from polyseme.annotation.actions import Author
from polyseme.annotation.exports import table_rows
from polyseme.annotation.figures import figures

ANN = Author("Ann")


def label_truly(project, lines):
    truth = bank_lines.truth(project.word(1))
    for sense in set(truth.values()):
        if own := [line for line in lines if truth[line] == sense]:
            project.label(ANN, 1, own, sense)


@pytest.mark.parametrize("draws", [True, False])
def test_the_shares_are_exact_once_every_line_has_a_label(project, draws):
    if draws:
        project.draw(ANN, 1, 11)
    label_truly(project, range(1, 61))
    rows = [row for row in table_rows(project, "figures") if row["figure"] == "share"]
    assert [(row["low"], row["value"], row["high"]) for row in rows[:3]] == [
        *[(0.5, 0.5, 0.5)] * 2,
        (0, 0, 0),
    ]
    found = figures(project.word(1))
    assert (found.is_exact, "post-stratified" in found.method) == (True, False)


def test_later_labels_narrow_the_shares_and_choosing_them_adds_no_bias(pristine, copy_of):
    """The model takes every bank for a river's, and the user then seeks out the others."""
    rng, before, after = random.Random(0), [], []
    for n in range(12):
        project = copy_of(pristine, f"{n}")
        river, money = map(bank_lines.truth(project.word(1)).get, (1, 2))
        # Each further action changes the draw.
        for label in ["unsure", None] * n:
            project.label(ANN, 1, [1], label)
        project.draw(ANN, 1, 12)
        with project.store.writing() as db:
            db.execute("UPDATE frames SET suggested = ?", (river,))
        label_truly(project, project.word(1).sample.lines)
        for shares in (before, after):
            found = figures(project.word(1)).shares
            shares.append(next(share.corrected for share in found if share.label == money))
            assert sum(share.corrected.value for share in found) == pytest.approx(1)
            label_truly(project, rng.sample(range(2, 61, 2), 20))
    assert all(new.low >= max(old.low, 20 / 60) for old, new in zip(before, after, strict=True))
    assert sum(share.low <= 0.5 <= share.high for share in after) >= 11
    assert sum(share.value for share in after) / 12 == pytest.approx(0.5, abs=0.08)


def test_both_accuracies_are_of_the_same_lines(project):
    project.draw(ANN, 1, 10)
    sample = project.word(1).sample.lines
    label_truly(project, sample)
    word = project.word(1)
    keys = [word.senses[word.labels.agreed[line]].key for line in sample]
    for line, key in zip(sample, [None, "bank_account%1:21:00::", *keys[2:]], strict=True):
        word.lines.tagged[word.lines.rows[line]] = key
    found = figures(word)
    assert (found.judged, found.tagged, found.untaught.value) == (10, 8, 0.8)


def test_the_method_accounts_for_every_line(project):
    project.label(ANN, 1, range(1, 7), 1)
    project.label(Author("Bob"), 1, [1, 2, 3], 2)
    project.draw(ANN, 1, 10)
    project.label(ANN, 1, [6], None)
    label_truly(project, project.word(1).sample.lines)
    assert figures(project.word(1)).method.startswith(
        "Of 60 lines of “bank”, 2 had been labelled, 3 had disputed labels, 1 could not be drawn, "
        "and 10 of the 54 unlabelled"
    )
