"""Undo and redo do what they say, or are refused."""

import random

import pytest
from histories import change, query, view, work

from polyseme import InputError
from polyseme.annotation.actions import Author
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sense_changes import edit_sense
from polyseme.annotation.sources import add_upload
from polyseme.annotation.undoing import latest_done, set_undone
from polyseme.formats.columns import ReadOptions

ANN = Author("Ann")


def assert_in_force(project, action, summary):
    """The action's own labels, names and definitions are the ones that are shown."""
    rows = query(
        project,
        "SELECT word, line, settles, sense, verdict FROM decisions WHERE action = ?",
        action,
    )
    missed = set()
    for id_, line, settles, sense, verdict in rows:
        word = project.word(id_)
        own = word.labels.settled if settles else word.labels.by.get("Ann", {})
        if own.get(line, "cleared") != (word.senses.heirs.get(sense) or verdict):
            missed.add(line)
    assert not missed or "except on" in summary
    edits = "SELECT word, sense, field, value FROM sense_edits JOIN senses ON senses.id = sense"
    for id_, sense, field, value in query(project, f"{edits} WHERE action = ?", action):
        if field != "state" and "Added" not in summary:
            assert getattr(project.word(id_).senses.every[sense], field) == value


@pytest.mark.parametrize("seed", range(8))
def test_every_undo_and_redo_does_what_it_says_or_is_refused(project, seed):
    rng, outcomes = random.Random(seed), set()
    for _ in range(50):
        work(project, rng, ANN, undoes=False)
        actions = query(project, "SELECT id, undone FROM actions WHERE reverses IS NULL")
        id_, was_undone = rng.choice(actions[-8:])
        before, log = view(project), query(project, "SELECT * FROM actions")
        try:
            said = change(project, set_undone, id_, not was_undone)
        except InputError:
            assert (view(project), query(project, "SELECT * FROM actions")) == (before, log)
            outcomes.add("refused")
            continue
        outcomes.add("redone" if was_undone else "undone")
        after = view(project)
        # A file may have none of the words.
        assert after != before or said.kind == "file"
        if was_undone:
            assert_in_force(project, id_, said.summary)
        change(project, set_undone, id_, was_undone)
        assert view(project) == before
        if not was_undone:
            assert_in_force(project, id_, said.summary)
        if said.kind not in ("file", "word") or was_undone:
            change(project, set_undone, id_, not was_undone)
            assert view(project) == after
    assert outcomes == {"refused", "undone", "redone"}


@pytest.mark.parametrize("seed", range(4))
def test_undoing_in_order_retraces_every_state_and_redoing_returns(project, seed):
    rng, history = random.Random(seed), []
    for _ in range(20):
        before, (last,) = view(project), query(project, "SELECT max(id) FROM actions")
        work(project, rng, ANN, undoes=False)
        new = query(project, "SELECT id FROM actions WHERE id > ?", *last)
        history += [(id_, before, view(project)) for (id_,) in new]
    for undone in (True, False):
        for action, before, after in reversed(history) if undone else history:
            change(project, set_undone, action, undone)
            assert view(project) == (before if undone else after)


def test_a_rename_is_undone_after_a_definition_but_not_after_another_rename(project):
    rename = change(project, edit_sense, 1, 1, "shore", None)
    change(project, edit_sense, 1, 1, "shore", "land by water")
    change(project, set_undone, rename, True)
    sense = project.word(1).senses[1]
    assert (sense.name, sense.definition) == ("bank.n.01", "land by water")
    both = change(project, edit_sense, 1, 1, "edge", "a slope")
    change(project, edit_sense, 1, 1, "brink", None)
    for action, undone in ((rename, False), (both, True)):
        with pytest.raises(InputError, match="other work has taken its place"):
            change(project, set_undone, action, undone)


def test_a_label_is_not_redone_over_a_later_one(project):
    one, both = (project.label(ANN, 1, lines, 1).action for lines in ([1], [2, 3]))
    for action in (one, both):
        change(project, set_undone, action, True)
    project.label(ANN, 1, [1, 2], 2)
    with pytest.raises(InputError, match="Cannot redo"):
        change(project, set_undone, one, False)
    assert "except on 1 line" in change(project, set_undone, both, False).summary
    assert project.word(1).labels.agreed == {1: 2, 2: 2, 3: 1}


def test_a_file_that_is_uploaded_again_has_its_lines_once(project):
    def upload():
        add_upload(project.store, ANN, "a.txt", ReadOptions(), b"The bank shut.")
        Searcher(project).search()

    upload()
    project.label(ANN, 1, [61], 2)
    assert "with 1 label" in change(project, set_undone, 3, True).summary
    upload()
    with pytest.raises(InputError, match="Cannot redo"):
        change(project, set_undone, 3, False)
    assert (len(project.word(1).lines), project.word(1).labels.agreed) == (61, {61: 2})


def test_the_undo_key_takes_back_only_its_own_tabs_work(project):
    first, second, third = (Author("Ann", tab) for tab in "123")
    own = project.label(first, 1, [1], 1).action
    project.label(second, 1, [2], 1)
    assert change(project, latest_done, 1, author=first) == own
    with pytest.raises(InputError, match="nothing to undo in this tab"):
        change(project, latest_done, 1, author=third)
