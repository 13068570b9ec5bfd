"""Undo and redo actions in any order. Each does what it says, or is refused with the reason."""

from collections import defaultdict
from dataclasses import dataclass, replace

from polyseme.annotation.actions import LIVE, Action, Author, Kind, read_actions, record
from polyseme.annotation.database import Database, column
from polyseme.annotation.labels import Label, decisions_on
from polyseme.annotation.lines import live_files, words
from polyseme.annotation.samples import latest_draw
from polyseme.annotation.sense_changes import check_senses
from polyseme.annotation.senses import Senses
from polyseme.annotation.sources import duplicates
from polyseme.annotation.standing import DECISIONS, SENSE_EDITS, derive_everything, restand
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted

_LIVE_LINES = (
    f"lines ON lines.id = line AND lines.file IN (SELECT file FROM file_additions {LIVE}) "
    f"AND lines.word IN (SELECT word_additions.word FROM word_additions {LIVE})"
)


@dataclass(frozen=True)
class _Effects:
    """All that people can see of what one action touched.

    `labels` is by line and slot. `overtaken` has the senses whose edit by it does not stand.
    """

    words: dict[int, str]
    files: frozenset[int]
    senses: dict[int, Senses]
    sample: tuple[int, int]
    labels: dict[tuple[int, str], set[Label]]
    overtaken: set[int]

    @classmethod
    def of(cls, db: Database, action: Action) -> "_Effects":
        current = words(db)
        senses = {word: Senses(db, word) for word in current if action.word in (None, word)}
        labels: dict[tuple[int, str], set[Label]] = defaultdict(set)
        query = f"SELECT line FROM decisions JOIN {_LIVE_LINES} WHERE action = ? AND lines.word = ?"
        for word, own in senses.items():
            for decision in decisions_on(db, own, column(db, query, action.id, word)):
                if decision.stands and decision.label is not None:
                    labels[decision.line, decision.slot].add(decision.label)
        query = "SELECT sense FROM sense_edits WHERE action = ? AND NOT stands"
        sample, overtaken = latest_draw(db, action.word or 0), set(column(db, query, action.id))
        return cls(current, live_files(db), senses, sample, dict(labels), overtaken)

    def shown(self) -> object:
        senses = [
            (own.current, {id_: heir for id_, heir in own.heirs.items() if heir}, own.conflicts)
            for own in self.senses.values()
        ]
        return self.words, self.files, senses, self.sample, self.labels

    def current_senses(self) -> set[int]:
        return {id_ for own in self.senses.values() for id_ in own.current}


def set_undone(db: Database, author: Author, id_: int, undone: bool) -> Action:
    """The action, with a summary that also tells of any lines that could not be changed."""
    verb = "undo" if undone else "redo"
    found = read_actions(db, "id = ? AND reverses IS NULL", id_)
    if not found or found[0].undone == undone:
        raise InputError(f"There is nothing to {verb}.")
    (action,) = found
    if refusal := why_not(db, action, author.annotator):
        raise InputError(refusal)
    before, twice, labels = _Effects.of(db, action), duplicates(db), _others_labels(db, action)
    if action.word is not None and action.word not in before.words:
        raise InputError("Its word is no longer in the project. Redo the adding of that first.")
    _reverse(db, author, action)
    after = _Effects.of(db, action)
    is_idle = action.kind not in ("person", "finish") and after.shown() == before.shown()
    overtaken = (before if undone else after).overtaken if action.kind == "senses" else set()
    if is_idle or overtaken & before.current_senses() & after.current_senses():
        raise InputError(
            f"Cannot {verb} this, as other work has taken its place: {action.summary}. "
            "Undo that work first, in History."
        )
    if added := duplicates(db) - twice:
        raise InputError(f"“{min(added)}” has been added again since. Undo that first.")
    for word in before.senses.keys() & after.senses.keys():
        check_senses(db, before.senses[word])
    notes = []
    places = db.execute(f"SELECT line, {DECISIONS.slot} FROM decisions WHERE action = ?", (id_,))
    if kept := {own[0] for own in places if before.labels.get(own) == after.labels.get(own)}:
        notes.append(f"except on {counted(len(kept), 'line')} that other work has changed")
    if undone and (hidden := labels - _others_labels(db, action)):
        notes.append(f"with {counted(hidden, 'label')}, which a redo brings back")
    return replace(action, summary=", ".join([action.summary, *notes]))


def _reverse(db: Database, author: Author, action: Action) -> None:
    for id_ in [action.id, *_twins(db, action)]:
        db.execute("UPDATE actions SET undone = NOT undone WHERE id = ?", (id_,))
        verb: Kind = "redo" if action.undone else "undo"
        record(db, replace(author, request=None), verb, action.word, action.summary, id_)
        restand(db, DECISIONS, id_)
        restand(db, SENSE_EDITS, id_)
    if action.kind == "person":
        derive_everything(db)


def why_not(db: Database, action: Action, annotator: str) -> str | None:
    """Why this person may never undo or redo the action, if there is a reason."""
    if action.kind == "merge":
        return "A merge cannot be undone as a whole. Its actions can be, one by one."
    if action.annotator == annotator:
        return None
    query = "SELECT id FROM decisions WHERE action = ? AND annotator != ? LIMIT 1"
    if action.kind == "finish" or column(db, query, action.id, annotator):
        return f"Only {action.annotator} can undo or redo their own labels."
    return None


def _twins(db: Database, action: Action) -> list[int]:
    """The other actions that added the same file or word. They are undone with this one."""
    if (kind := action.kind) not in ("file", "word") or action.undone:
        return []
    return column(
        db,
        f"SELECT action FROM {kind}_additions AS added {LIVE} WHERE kind = ? AND action != ? "
        f"AND added.{kind} IN (SELECT {kind} FROM {kind}_additions WHERE action = ?)",
        *(kind, action.id, action.id),
    )


def _others_labels(db: Database, action: Action) -> int:
    """Counts other actions' labels on the project's lines, if this action can take lines away."""
    if action.kind not in ("file", "word", "sheet"):
        return 0
    query = (
        f"SELECT count(*) FROM decisions JOIN {_LIVE_LINES} "
        "WHERE stands AND verdict != 'cleared' AND action != ?"
    )
    return column(db, query, action.id)[0]


def latest_done(db: Database, author: Author, word: int) -> int:
    """What the undo key takes back: this tab's own work, but never the word or its files."""
    condition = (
        "annotator = ? AND tab = ? AND word = ? AND NOT undone AND merge IS NULL "
        "AND kind IN ('label', 'senses', 'sample')"
    )
    found = read_actions(db, condition, author.annotator, author.tab, word)
    if not found:
        raise InputError("There is nothing to undo in this tab. History has the earlier work.")
    return found[0].id


def latest_undone(db: Database, author: Author, word: int) -> int:
    query = (
        "SELECT undoing.reverses FROM actions AS undoing JOIN actions ON actions.id = "
        "undoing.reverses WHERE undoing.annotator = ? AND undoing.tab = ? AND undoing.word = ? "
        "AND undoing.kind = 'undo' AND actions.undone ORDER BY undoing.id DESC LIMIT 1"
    )
    return next(iter(column(db, query, author.annotator, author.tab, word)), 0)
