"""Copies of a project, worked on apart and merged."""

import random
import shutil
import sqlite3
from contextlib import closing, contextmanager
from itertools import permutations
from pathlib import Path

import bank_lines
import pytest
from histories import change, decisions, query, view, work

import polyseme
from polyseme.annotation.actions import Author
from polyseme.annotation.figures import figures
from polyseme.annotation.listing import LineListing, listed
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sense_changes import edit_sense, keep_sense, merge_sense, remove_senses
from polyseme.annotation.senses import ProjectSense
from polyseme.annotation.store import Store
from polyseme.base.progress import shown_on

ANN, BOB = Author("Ann"), Author("Bob")


def merge(project, other, **options):
    merged = polyseme.merge_projects(project, other.store.path, annotator="Ann", **options)
    Searcher(project).search()
    return merged


def expected_labels(log, known, undone):
    """From who knew of what: a decision stands unless its maker's later one knew of it."""
    live = [d for d in log if d[0] not in undone]

    def place(decision):
        return decision[1], "" if decision[3] else decision[2]

    return {
        (*place(d), d[4])
        for d in live
        if not any(place(later) == place(d) and d[0] in known[later[0]] for later in live)
    }


@pytest.mark.parametrize("seed", range(12))
def test_three_copies_converge_whatever_was_done_and_however_they_merge(pristine, copy_of, seed):
    rng = random.Random(seed)
    copies = {name: copy_of(pristine, name) for name in ("Ann", "Bob", "Cy")}
    made, known = set(), {}
    for _ in range(70):
        name, source = rng.sample(sorted(copies), 2)
        copy = copies[name]
        if rng.random() < 0.15:
            merge(copy, copies[source])
            continue
        # People also work in each other's copies.
        author, before = Author(source if rng.random() < 0.25 else name), decisions(copy)
        work(copy, rng, author)
        for decision in decisions(copy) - before:
            assert decision[2] == author.annotator
            made.add(decision)
            known[decision[0]] = {earlier[0] for earlier in before}
    order = list(permutations(copies.values(), 2))
    for project, other in rng.sample(order, 6):
        merge(project, other)
    assert not any(merge(project, other).actions for project, other in order)

    first, *rest = copies.values()
    assert all(view(copy) == view(first) for copy in rest)
    assert all(decisions(copy) == made for copy in copies.values())
    undone = {uid for (uid,) in query(first, "SELECT uid FROM actions WHERE undone")}
    expected = expected_labels(made, known, undone)
    for word in view(first).values():
        labels = word["labels"] | {"": word["settled"]}
        shown = {(line, who, x) for who, own in labels.items() for line, x in own.items()}
        assert shown | {(line, who, x) for who, line, x in word["clashes"]} == {
            (line, who, word["heirs"].get(x, x))
            for line, who, x in expected
            if line in word["lines"] and x != "cleared"
        }


def test_two_who_agree_on_65_percent_are_shown_65_percent(project, other):
    project.label(ANN, 1, range(1, 11), 1)
    project.label(ANN, 1, range(11, 21), 2)
    other.label(BOB, 1, range(1, 22), 1)
    merge(project, other)
    other.label(BOB, 1, [11, 12, 13], 2)
    other.label(BOB, 1, [20], "unsure")
    other.label(BOB, 1, [21], None)
    change(other, edit_sense, 1, 1, "shore", None, author=BOB)
    project.label(ANN, 1, [14], 2, settles=True)
    assert merge(project, other).notes == merge(other, project).notes == []
    for word in (project.word(1), other.word(1)):
        (pair,) = figures(word).pairs
        assert (pair.lines, pair.observed) == (20, 0.65)
        assert word.labels.by["Ann"] == {n: 1 + (n > 10) for n in range(1, 21)}
        assert (word.labels.disputed, word.senses[1].name) == (set(range(15, 21)), "shore")
        assert 21 not in word.labels.touched


def test_one_login_name_overwrites_nothing_and_can_be_told_apart(project, other):
    project.label(ANN, 1, [1, 2], 1)
    other.label(ANN, 1, [1], 2)
    other.label(ANN, 1, [2], 1)
    names, clash = merge(project, other).notes
    assert ("--rename" in names, "two different labels by Ann on 1 line" in clash) == (True, True)
    word = project.word(1)
    assert (word.labels.agreed, listed(word, "Ann", LineListing("disputed"))) == ({2: 1}, [1])
    assert merge(project, other, rename={"Ann": "Bob"}).notes == []
    assert merge(other, project).notes[-1].startswith("What was done here as “Ann” is now Bob's")
    for copy in (project, other):
        assert copy.word(1).labels.by == {"Ann": {1: 1, 2: 1}, "Bob": {1: 2, 2: 1}}


def test_what_cannot_be_joined_waits_for_a_person(project, other):
    change(project, edit_sense, 1, 1, "shore", None)
    change(other, edit_sense, 1, 1, "edge", "land by water", author=BOB)
    change(project, remove_senses, 1, [2])
    other.label(BOB, 1, [2], 2)
    change(project, merge_sense, 1, 3, 4)
    change(other, merge_sense, 1, 4, 3, author=BOB)
    for copy in (project, other):
        copy.add_sense(ANN, 1, ProjectSense("piggy"), [])
    notes = merge(project, other).notes
    senses = project.word(1).senses
    assert (len(notes), {c.cause for c in senses.conflicts}) == (3, {"name", "labelled", "circle"})
    assert (senses[1].definition, project.word(1).labels.agreed) == ("land by water", {2: 2})
    assert [sense.name for sense in senses.current.values()].count("piggy") == 1
    for conflict in senses.conflicts:
        change(project, keep_sense, 1, conflict.sense)
    assert merge(other, project).notes == []
    assert other.word(1).senses.current == senses.current


def test_suggestions_accepted_in_a_copy_are_not_the_blind_sample(project, other):
    project.draw(ANN, 1, 12)
    other.accept(BOB, 1, range(1, 61))
    merge(project, other)
    word = project.word(1)
    found = figures(word)
    assert (found.accuracy, "has no blind label" in found.cautions[0]) == (None, True)
    assert "without sight" not in found.method and "60 may have been given in sight" in found.method

    merge(other, project)
    for label in (None, 1):
        other.label(BOB, 1, word.sample.lines, label, blind=True)
    assert figures(other.word(1)).accuracy is None
    for line in word.sample.lines:
        project.label(ANN, 1, [line], bank_lines.truth(word)[line])
    merge(other, project)
    assert figures(other.word(1)).judged == 12


def test_the_command_and_the_function_merge_alike_and_leave_the_other_alone(project, other, cli):
    other.label(BOB, 1, [1, 2], 2)
    own, theirs = project.store.path, other.store.path
    before = own.read_bytes(), theirs.read_bytes()
    assert "Would merge 1 action" in cli("annotate", own, "--merge", theirs, "--dry-run").err
    assert own.read_bytes() == before[0]
    twin = shutil.copy(own, "twin")
    assert "with 2 decisions" in cli("annotate", own, "--merge", theirs, "--export", "a.csv").err
    assert polyseme.merge_projects(twin, theirs).decisions == 2
    polyseme.export_project(twin, "b.csv")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert (Path("a.csv").read_text("utf-8").count("Bob"), theirs.read_bytes()) == (2, before[1])
    assert cli("annotate", own, "--merge", theirs, "--export", theirs).code


def altered(path, statement):
    with closing(sqlite3.connect(shutil.copy(path, "altered"))) as db:
        db.executescript(statement)
    return Path("altered").read_bytes()


def test_a_damaged_newer_or_unrelated_project_is_refused_and_neither_changes(project, other, cli):
    other.label(BOB, 1, [1], 2)
    other.label(BOB, 1, [1], 1)
    own, path = project.store.path, other.store.path
    Store.create(Path("unrelated"), {}).close()
    before = own.read_bytes()
    for content, phrase in [
        (Path("unrelated").read_bytes(), "is not a copy of"),
        (altered(path, "PRAGMA user_version = 3"), "Upgrade polyseme"),
        (path.read_bytes()[:50_000], "damaged"),
        (altered(path, "DELETE FROM lines WHERE id = 1"), "damaged"),
        (altered(path, "DELETE FROM decisions WHERE id = 1"), "damaged"),
        (altered(path, "DROP TABLE frames"), "damaged"),
        (b"word,text\n", "not a project"),
    ]:
        Path("copy").write_bytes(content)
        assert cli("annotate", own, "--merge", "copy").refused("copy ", phrase)
        assert (own.read_bytes(), Path("copy").read_bytes()) == (before, content)
    assert cli("annotate", own, "--merge", own).refused("also the copy")
    assert cli("annotate", "absent", "--merge", own).refused("no such project")


def test_a_merge_that_is_interrupted_is_absent(project, other):
    other.add_sense(BOB, 1, ProjectSense("piggy"), range(1, 61))
    before = project.store.path.read_bytes()

    @contextmanager
    def stop_at_the_last_row(title, total):
        def advance(steps):
            nonlocal total
            if not (total := total - steps):
                raise KeyboardInterrupt

        yield advance

    with shown_on(stop_at_the_last_row), pytest.raises(KeyboardInterrupt):
        merge(project, other)
    assert project.store.path.read_bytes() == before
    assert merge(project, other).decisions == 60
