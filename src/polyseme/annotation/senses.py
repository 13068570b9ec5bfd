"""A word's senses, which are the user's to add, rename, define, merge and remove."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from polyseme.annotation.actions import LIVE, Author, conflict, record, tidy_name, unseen
from polyseme.annotation.store import Database, insert
from polyseme.base.errors import InputError
from polyseme.base.escaping import printable
from polyseme.base.text import plain_form

MOST_SENSES = 200
_LONGEST_DEFINITION = 2000


@dataclass(frozen=True)
class ProjectSense:
    """`key` is the inventory's. `seeds` are lines that stand for a cluster at first."""

    name: str
    definition: str = ""
    key: str | None = None
    pos: str | None = None
    seeds: tuple[int, ...] = ()
    removed: bool = False
    merged_into: int | None = None


def name_key(name: str) -> str:
    """`train` takes names that differ only in case or spacing for one sense."""
    return " ".join(plain_form(name).casefold().split())


class Senses:
    """`every` also has those that were merged or removed; `current` has the rest, by id."""

    def __init__(self, db: Database, word: int) -> None:
        self.word = word
        rows = db.execute(
            "SELECT sense, name, definition, key, pos, seeds, removed, merged_into "
            f"FROM senses JOIN sense_versions ON sense = senses.id {LIVE} "
            "WHERE senses.word = ? ORDER BY sense, sense_versions.id",
            (word,),
        ).fetchall()
        self.every = {
            sense: ProjectSense(name, text, key, pos, tuple(json.loads(seeds)), bool(gone), into)
            for sense, name, text, key, pos, seeds, gone, into in rows
        }
        self._first_names = {sense: name for sense, name, *_ in reversed(rows)}
        self.current = {id_: sense for id_, sense in self.every.items() if not sense.removed}
        self.heirs = {id_: self._heir(id_) for id_ in self.every}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Senses) and self.every == other.every

    def _heir(self, sense: int | None) -> int | None:
        """The current sense that this one has become, if any."""
        # Undoing and redoing merges in another order could close a circle.
        for _ in self.every:
            if sense in self.current or sense not in self.every:
                break
            sense = self.every[sense].merged_into
        return sense if sense in self.current else None

    def __getitem__(self, sense: int) -> ProjectSense:
        if sense not in self.current:
            raise InputError("That sense has been merged or removed meanwhile. Choose again.")
        return self.current[sense]

    def code(self, sense: int) -> str:
        """What sheets and saved models call it: the inventory's key, until it is renamed."""
        own = self[sense]
        return own.key if own.key and own.name == self._first_names[sense] else own.name

    def parts(self, sense: int) -> list[ProjectSense]:
        """The sense itself, and those that were merged into it."""
        return [self.every[id_] for id_, heir in self.heirs.items() if heir == sense]

    def by_label(self) -> dict[str, int]:
        """What a sheet or the model may call each sense: its name, its key, or a former one."""
        heirs = [(self.every[id_], heir) for id_, heir in self.heirs.items() if heir]
        former = {name_key(label): heir for s, heir in heirs for label in (s.name, s.key) if label}
        return former | {name_key(sense.name): id_ for id_, sense in self.current.items()}


def check_senses(db: Database, word: int) -> None:
    """Run inside each transaction that could leave two senses alike, or a label with no sense."""
    senses = Senses(db, word)
    if len(senses.current) > MOST_SENSES:
        raise InputError(f"A word may have {MOST_SENSES} senses, and no more.")
    names = [name_key(sense.name) for sense in senses.current.values()]
    if twice := [s.name for s in senses.current.values() if names.count(name_key(s.name)) > 1]:
        raise InputError(f"Two senses would be called “{twice[0]}”. Rename one, or merge them.")
    # SQLite takes the bare column from the row that has the maximum.
    used = db.execute(
        f"SELECT DISTINCT sense FROM (SELECT sense, max(decisions.id) FROM decisions {LIVE} "
        "WHERE decisions.word = ? GROUP BY line, decisions.annotator) WHERE sense IS NOT NULL",
        (word,),
    )
    for (sense,) in used.fetchall():
        if not senses.heirs.get(sense):
            query = "SELECT name FROM sense_versions WHERE sense = ? ORDER BY id DESC"
            raise InputError(
                f"Lines are labelled “{db.execute(query, (sense,)).fetchone()[0]}”, and would be "
                "left with no sense. Merge it into another, or give them other labels first."
            )


def _write(db: Database, action: int, id_: int, sense: ProjectSense) -> None:
    definition = printable(" ".join(sense.definition.split()))
    if len(definition) > _LONGEST_DEFINITION:
        raise InputError(f"A definition may have {_LONGEST_DEFINITION:,} characters, and no more.")
    insert(
        db,
        "sense_versions",
        action=action,
        sense=id_,
        name=tidy_name(sense.name, "A sense's name"),
        definition=definition,
        removed=sense.removed,
        merged_into=sense.merged_into,
    )


def add_senses(db: Database, action: int, word: int, senses: Iterable[ProjectSense]) -> list[int]:
    ids = []
    for sense in senses:
        seeds = json.dumps(sense.seeds)
        ids.append(insert(db, "senses", word=word, key=sense.key, pos=sense.pos, seeds=seeds))
        _write(db, action, ids[-1], sense)
    check_senses(db, word)
    return ids


def _change(
    db: Database, author: Author, word: int, summary: str, changed: dict[int, ProjectSense]
) -> int:
    for action, other in unseen(db, author).items():
        touched = db.execute("SELECT sense FROM sense_versions WHERE action = ?", (action,))
        if any(sense in changed for (sense,) in touched):
            raise conflict(author, other, "this sense has")
    action = record(db, author, "senses", word, summary)
    for id_, sense in changed.items():
        _write(db, action, id_, sense)
    check_senses(db, word)
    return action


def edit_sense(
    db: Database, author: Author, word: int, sense: int, name: str, definition: str
) -> int:
    old, name = Senses(db, word)[sense], tidy_name(name, "A sense's name")
    summary = f"Defined “{name}”" if name == old.name else f"Renamed “{old.name}” to “{name}”"
    new = replace(old, name=name, definition=definition)
    return _change(db, author, word, summary, {sense: new})


def merge_sense(db: Database, author: Author, word: int, sense: int, into: int) -> int:
    """Everyone's labels follow, as they are read through the merge."""
    if sense == into:
        raise InputError("A sense cannot be merged into itself.")
    senses = Senses(db, word)
    summary = f"Merged “{senses[sense].name}” into “{senses[into].name}”"
    merged = replace(senses[sense], removed=True, merged_into=into)
    return _change(db, author, word, summary, {sense: merged})


def remove_senses(db: Database, author: Author, word: int, ids: Sequence[int]) -> int:
    senses = Senses(db, word)
    removed = {id_: replace(senses[id_], removed=True) for id_ in ids}
    what = f"“{senses[ids[0]].name}”" if len(ids) == 1 else f"{len(ids)} senses"
    return _change(db, author, word, f"Removed {what}", removed)


def replace_senses(
    db: Database, author: Author, word: int, new: Sequence[ProjectSense], origin: str
) -> int:
    removed = {id_: replace(old, removed=True) for id_, old in Senses(db, word).current.items()}
    action = _change(db, author, word, f"Started the senses from {origin}", removed)
    add_senses(db, action, word, new)
    return action
