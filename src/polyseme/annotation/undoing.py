"""Undo and redo any action, whatever has been done since, unless later work rests on it."""

from collections import Counter

from polyseme.annotation.actions import Action, Author, read_actions, record
from polyseme.annotation.lines import words
from polyseme.annotation.senses import check_senses
from polyseme.annotation.store import Database
from polyseme.base.errors import InputError
from polyseme.base.words import word_key


def set_undone(db: Database, author: Author, id_: int, undone: bool) -> Action:
    found = read_actions(db, "id = ? AND reverses IS NULL", id_)
    if not found or found[0].undone == undone:
        raise InputError(f"There is nothing to {'undo' if undone else 'redo'}.")
    (action,) = found
    if action.kind == "label" and action.annotator != author.annotator:
        raise InputError(f"Only {action.annotator} can undo or redo their own labels.")
    db.execute("UPDATE actions SET undone = ? WHERE id = ?", (undone, id_))
    record(db, author, "undo" if undone else "redo", action.word, action.summary, id_)
    current = words(db)
    for key, count in Counter(map(word_key, current.values())).items():
        if count > 1:
            raise InputError(f"“{' '.join(key)}” has been added again since. Undo that first.")
    for word in current if action.word is None else [action.word]:
        if word in current:
            check_senses(db, word)
    return action


def latest_done(db: Database, annotator: str, word: int) -> int:
    """What the undo key takes back. One press too many must not remove the word or its files."""
    condition = "annotator = ? AND word = ? AND NOT undone AND kind IN ('label','senses','sample')"
    return next((action.id for action in read_actions(db, condition, annotator, word)), 0)


def latest_undone(db: Database, annotator: str, word: int) -> int:
    query = (
        "SELECT undoing.reverses FROM actions AS undoing JOIN actions ON actions.id = "
        "undoing.reverses WHERE undoing.annotator = ? AND undoing.word = ? "
        "AND undoing.kind = 'undo' AND actions.undone ORDER BY undoing.id DESC LIMIT 1"
    )
    return next((int(id_) for (id_,) in db.execute(query, (annotator, word)).fetchall()), 0)
