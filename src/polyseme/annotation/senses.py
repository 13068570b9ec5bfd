"""A word's senses as they now stand, computed from the edits to each one's fields."""

import json
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal

from polyseme.annotation.actions import IN_ORDER
from polyseme.annotation.database import Database
from polyseme.base.errors import InputError
from polyseme.base.text import plain_form

MOST_SENSES = 200
# A sense's state is one of these, or the uid of the sense that it was merged into.
CURRENT, REMOVED = "current", "removed"

Field = Literal["name", "definition", "state"]
Cause = Field | Literal["labelled", "circle", "namesake"]


@dataclass(frozen=True)
class ProjectSense:
    """`key` is the inventory's. `seeds` are lines that stand for a cluster at first."""

    name: str
    definition: str = ""
    key: str | None = None
    pos: str | None = None
    seeds: tuple[int, ...] = ()


@dataclass(frozen=True)
class SenseConflict:
    """Something that two copies did to a sense which cannot both hold, and what holds for now."""

    sense: int
    cause: Cause
    message: str


def name_key(name: str) -> str:
    """`train` takes names that differ only in case or spacing for one sense."""
    return " ".join(plain_form(name).casefold().split())


class Senses:
    """By id. `every` also has those that were merged or removed, and `current` has the rest.

    `heirs` gives the current sense that each one has become, if any. Whatever was merged into the
    project, every label has a current sense, and no two current senses have one name.
    """

    def __init__(self, db: Database, word: int) -> None:
        self.word = word
        self.conflicts: list[SenseConflict] = []
        self.every: dict[int, ProjectSense] = {}
        self.uids: dict[int, str] = {}
        self._first_names: dict[int, str] = {}
        self._former_names: dict[str, int] = {}
        values = self._read_edits(db)
        rows = db.execute(
            "SELECT id, uid, first_name, key, pos, seeds, EXISTS (SELECT 1 FROM decisions "
            "WHERE decisions.word = senses.word AND sense = senses.id AND stands) "
            "FROM senses WHERE word = ? ORDER BY id",
            (word,),
        ).fetchall()
        self.states: dict[int, str] = {}
        for id_, uid, first_name, key, pos, seeds, is_labelled in rows:
            if values[id_, "state"] or is_labelled:
                name, definition, self.states[id_] = (
                    [default, *values[id_, field]][-1]
                    for field, default in (
                        ("name", first_name),
                        ("definition", ""),
                        ("state", REMOVED),
                    )
                )
                self.every[id_] = ProjectSense(name, definition, key, pos, tuple(json.loads(seeds)))
                self.uids[id_], self._first_names[id_] = uid, first_name
        self.heirs = self._find_heirs([row[0] for row in rows if row[-1]])
        self._tell_namesakes_apart()
        self.current = {id_: s for id_, s in self.every.items() if self.heirs[id_] == id_}
        self._note_rival_edits(values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Senses) and (self.every, self.heirs) == (other.every, other.heirs)

    def _read_edits(self, db: Database) -> dict[tuple[int, str], list[str]]:
        """The standing values of each field of each sense, the latest last."""
        values: dict[tuple[int, str], list[str]] = defaultdict(list)
        first = {}
        for sense, field, value, stands, kind in db.execute(
            "SELECT sense, field, value, stands, kind FROM senses "
            "JOIN sense_edits ON sense = senses.id JOIN actions ON actions.id = action "
            f"WHERE senses.word = ? AND NOT undone {IN_ORDER}",
            (self.word,),
        ):
            if field == "name":
                self._former_names[value] = sense
            if stands and kind == "word":
                first[sense, field] = value
            elif stands:
                values[sense, field].append(value)
        # What a word started with in one copy is no rival to a person's edit in another.
        for place, value in first.items():
            values.setdefault(place, [value])
        return values

    def _find_heirs(self, labelled: list[int]) -> dict[int, int | None]:
        by_uid = {uid: id_ for id_, uid in self.uids.items()}
        ends, kept = {}, {id_ for id_, state in self.states.items() if state == CURRENT}
        for id_ in self.every:
            chain = [id_]
            while (heir := by_uid.get(self.states[chain[-1]])) and heir not in chain:
                chain.append(heir)
            ends[id_] = (
                min(chain[chain.index(heir) :], key=self.uids.__getitem__) if heir else chain[-1]
            )
            if heir and ends[id_] not in kept:
                kept.add(ends[id_])
                self._note(ends[id_], "circle", "and another sense were each merged into the other")
        for id_ in labelled:
            if ends[id_] not in kept:
                kept.add(ends[id_])
                what = "was removed in one copy and used in another, so it is still here"
                self._note(ends[id_], "labelled", what)
        return {id_: end if end in kept else None for id_, end in ends.items()}

    def _tell_namesakes_apart(self) -> None:
        current = sorted({heir for heir in self.heirs.values() if heir}, key=self.uids.__getitem__)
        taken, met = {name_key(self.every[id_].name) for id_ in current}, set()
        for id_ in current:
            name = self.every[id_].name
            if name_key(name) in met:
                self._note(id_, "namesake", "is the name of two senses. Rename one, or merge them")
                numbered = (f"{name} ({n})" for n in count(2))
                name = next(other for other in numbered if name_key(other) not in taken)
                self.every[id_] = replace(self.every[id_], name=name)
                taken.add(name_key(name))
            met.add(name_key(name))

    def _note_rival_edits(self, values: dict[tuple[int, str], list[str]]) -> None:
        by_uid = {uid: f"merged into “{self.every[id_].name}”" for id_, uid in self.uids.items()}
        for id_ in self.every:
            if id_ in self.current and len(set(values[id_, "name"])) > 1:
                other = next(x for x in values[id_, "name"] if x != values[id_, "name"][-1])
                self._note(id_, "name", f"was named “{other}” in another copy")
            if id_ in self.current and len(set(texts := values[id_, "definition"])) > 1:
                other = next(x for x in texts if x != texts[-1])
                self._note(id_, "definition", f"was defined as “{other}” in another copy")
            if len(set(states := values[id_, "state"])) > 1:
                now, other = states[-1], next(x for x in states if x != states[-1])
                now, other = (
                    by_uid.get(x, "kept" if x == CURRENT else REMOVED) for x in (now, other)
                )
                self._note(id_, "state", f"is {now}, and was {other} in another copy")

    def _note(self, sense: int, cause: Cause, what: str) -> None:
        self.conflicts.append(SenseConflict(sense, cause, f"“{self.every[sense].name}” {what}."))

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
        labels = [
            *self._former_names.items(),
            *((label, id_) for id_, s in self.every.items() for label in (s.name, s.key) if label),
            *((sense.name, id_) for id_, sense in self.current.items()),
        ]
        return {name_key(label): heir for label, id_ in labels if (heir := self.heirs.get(id_))}
