"""Add, rename, define, merge and remove a word's senses."""

import json
from collections.abc import Iterable, Mapping, Sequence

from polyseme.annotation.actions import Author, record, refuse_unseen, tidy_name
from polyseme.annotation.database import Database, id_of, insert, uid_at
from polyseme.annotation.identities import sense_uids
from polyseme.annotation.labels import VERDICTS
from polyseme.annotation.senses import (
    CURRENT,
    MOST_SENSES,
    REMOVED,
    Field,
    ProjectSense,
    Senses,
    name_key,
)
from polyseme.annotation.standing import SENSE_EDITS, displace
from polyseme.base.errors import InputError
from polyseme.base.escaping import printable

Edits = Mapping[tuple[int, Field], str]

_LONGEST_DEFINITION = 2000


def check_senses(db: Database, before: Senses) -> None:
    """Raises if the transaction has made a conflict. One that a merge brought may stay."""
    after = Senses(db, before.word)
    if len(after.current) > max(MOST_SENSES, len(before.current)):
        raise InputError(f"A word may have {MOST_SENSES} senses, and no more.")
    known = {(conflict.sense, conflict.cause) for conflict in before.conflicts}
    for conflict in after.conflicts:
        if (conflict.sense, conflict.cause) in known:
            continue
        name = after.every[conflict.sense].name
        if conflict.cause == "labelled":
            raise InputError(
                f"Lines are labelled “{name}”, and would be left with no sense. "
                "Merge it into another, or give them other labels first."
            )
        if conflict.cause == "namesake":
            name = name.rpartition(" (")[0]
            raise InputError(f"Two senses would be called “{name}”. Rename one, or merge them.")
        if conflict.cause == "circle":
            raise InputError(f"“{name}” and another sense would each be merged into the other.")


def checked_name(name: str) -> str:
    name = tidy_name(name, "A sense's name")
    if name_key(name) in VERDICTS.values():
        raise InputError(
            f"“{name}” is a label already, for lines with no sense. Choose another name."
        )
    return name


def _checked_definition(definition: str) -> str:
    definition = printable(" ".join(definition.split()))
    if len(definition) > _LONGEST_DEFINITION:
        raise InputError(f"A definition may have {_LONGEST_DEFINITION:,} characters, and no more.")
    return definition


def _write(db: Database, action: int, edits: Edits) -> None:
    follows = displace(db, SENSE_EDITS, edits)
    db.executemany(
        "INSERT INTO sense_edits (action, sense, field, value, follows, stands) "
        "VALUES (?, ?, ?, ?, ?, 1)",
        [(action, *place, value, follows[place]) for place, value in edits.items()],
    )


def add_senses(
    db: Database, action: int, word: int, senses: Iterable[ProjectSense], *, replace: bool = False
) -> list[int]:
    """With `replace`, the present senses are removed. One that is added again keeps its id."""
    before, ids = Senses(db, word), []
    edits: dict[tuple[int, Field], str] = {
        (id_, "state"): REMOVED for id_ in before.current if replace
    }
    taken = {id_ for id_, heir in before.heirs.items() if heir and not (replace and heir == id_)}
    for sense in senses:
        id_ = _row_for(db, word, sense, taken)
        edits[id_, "name"] = tidy_name(sense.name, "A sense's name")
        edits[id_, "state"] = CURRENT
        # An empty definition is not written, so that one from another copy is no rival to it.
        if sense.definition or (id_ in before.every and before.every[id_].definition):
            edits[id_, "definition"] = _checked_definition(sense.definition)
        taken.add(id_)
        ids.append(id_)
    _write(db, action, edits)
    check_senses(db, before)
    return ids


def _row_for(db: Database, word: int, sense: ProjectSense, taken: set[int]) -> int:
    name = tidy_name(sense.name, "A sense's name")
    seeds = [uid_at(db, "lines", line) for line in sense.seeds]
    uids = sense_uids(uid_at(db, "words", word), sense.key, name, seeds)
    uid = next(uid for uid in uids if id_of(db, "senses", uid) not in taken)
    facts = {"first_name": name, "key": sense.key, "pos": sense.pos}
    return id_of(db, "senses", uid) or insert(
        db, "senses", uid=uid, word=word, seeds=json.dumps(sense.seeds), **facts
    )


def _change(db: Database, author: Author, before: Senses, summary: str, edits: Edits) -> int:
    query = "SELECT action FROM sense_edits WHERE sense = ? AND field IN (?, 'state')"
    earlier = {action for place in edits for (action,) in db.execute(query, place)}
    refuse_unseen(db, author, earlier, "this sense has")
    action = record(db, author, "senses", before.word, summary)
    _write(db, action, edits)
    check_senses(db, before)
    return action


def edit_sense(
    db: Database, author: Author, word: int, sense: int, name: str | None, definition: str | None
) -> int:
    """None leaves a field as it is."""
    senses = Senses(db, word)
    old, said = senses[sense], []
    edits: dict[tuple[int, Field], str] = {}
    if name is not None and tidy_name(name, "A sense's name") != old.name:
        edits[sense, "name"] = checked_name(name)
        said.append(f"renamed “{old.name}” to “{edits[sense, 'name']}”")
    if definition is not None and _checked_definition(definition) != old.definition:
        edits[sense, "definition"] = _checked_definition(definition)
        said.append("defined it" if said else f"defined “{old.name}”")
    if not (summary := " and ".join(said)):
        raise InputError(f"“{old.name}” is like that already.")
    return _change(db, author, senses, summary[0].upper() + summary[1:], edits)


def keep_sense(db: Database, author: Author, word: int, sense: int) -> int:
    """Settles a sense's conflicts in favour of what is shown."""
    senses = Senses(db, word)
    causes = {conflict.cause for conflict in senses.conflicts if conflict.sense == sense}
    if not causes:
        raise InputError("That has been settled meanwhile.")
    shown = senses.every[sense]
    edits: dict[tuple[int, Field], str] = {}
    if causes & {"name", "namesake"}:
        edits[sense, "name"] = shown.name
    if "definition" in causes:
        edits[sense, "definition"] = shown.definition
    if causes & {"state", "labelled", "circle"}:
        edits[sense, "state"] = CURRENT if sense in senses.current else senses.states[sense]
    return _change(db, author, senses, f"Kept “{shown.name}” as it is", edits)


def merge_sense(db: Database, author: Author, word: int, sense: int, into: int) -> int:
    """Everyone's labels follow, as they are read through the merge."""
    if sense == into:
        raise InputError("A sense cannot be merged into itself.")
    senses = Senses(db, word)
    summary = f"Merged “{senses[sense].name}” into “{senses[into].name}”"
    edits: dict[tuple[int, Field], str] = {(sense, "state"): senses.uids[into]}
    if senses.states[into] != CURRENT:
        edits[into, "state"] = CURRENT
    return _change(db, author, senses, summary, edits)


def remove_senses(db: Database, author: Author, word: int, ids: Sequence[int]) -> int:
    senses = Senses(db, word)
    names = [senses[id_].name for id_ in ids]
    what = f"“{names[0]}”" if len(ids) == 1 else f"{len(ids)} senses"
    action = _change(
        db, author, senses, f"Removed {what}", {(id_, "state"): REMOVED for id_ in ids}
    )
    # One that was kept only for its labels has made no new conflict, and is here still.
    if kept := Senses(db, word).current.keys() & ids:
        raise InputError(f"Lines are labelled “{senses[min(kept)].name}”. Merge it into another.")
    return action


def replace_senses(
    db: Database, author: Author, word: int, new: Sequence[ProjectSense], origin: str
) -> int:
    query = "SELECT action FROM sense_edits JOIN senses ON senses.id = sense WHERE word = ?"
    refuse_unseen(
        db, author, {action for (action,) in db.execute(query, (word,))}, "the senses have"
    )
    action = record(db, author, "senses", word, f"Started the senses from {origin}")
    add_senses(db, action, word, new, replace=True)
    return action
