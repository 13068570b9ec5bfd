"""Who did what, and when. Every change to a project is an action in its log."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from polyseme.annotation.database import Database, column, insert
from polyseme.annotation.identities import random_uid
from polyseme.base.errors import InputError, PolysemeError
from polyseme.base.escaping import printable

Kind = Literal[
    "file", "word", "sheet", "senses", "label", "sample", "finish", "person", "merge",
    "undo", "redo",
]  # fmt: skip

LONGEST_NAME = 200
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
# Joined to any table with an `action`, this leaves out the rows that were undone.
LIVE = "JOIN actions ON actions.id = action AND NOT actions.undone"
# The order of actions that every copy agrees on. Ids differ between copies.
IN_ORDER = "ORDER BY actions.clock, actions.uid"


class ConflictError(PolysemeError):
    """Another tab or person changed the same thing since it was shown here."""


@dataclass(frozen=True)
class Author:
    """`seen` is the project's revision when the author was last shown what they now change.

    A `request` becomes the action's uid, so that one which is sent again is done only once.
    """

    annotator: str
    tab: str = ""
    seen: int | None = None
    request: str | None = None


@dataclass(frozen=True)
class Action:
    id: int
    annotator: str
    time: str
    kind: Kind
    word: int | None
    summary: str
    undone: bool


def tidy_name(name: str, what: str) -> str:
    """On one line, with single spaces. Names are typed or pasted, so this is easy to get wrong."""
    name = printable(unicodedata.normalize("NFC", " ".join(name.split())))
    if not name:
        raise InputError(f"{what} cannot be empty.")
    if len(name) > LONGEST_NAME:
        raise InputError(f"{what} may have {LONGEST_NAME} characters, and this has {len(name):,}.")
    return name


def record(
    db: Database,
    author: Author,
    kind: Kind,
    word: int | None,
    summary: str,
    reverses: int | None = None,
) -> int:
    now = datetime.now(UTC)
    # A merge is recorded after all that it brought, so the last row has the highest clock.
    order = "clock" if kind == "merge" else "id"
    last = column(db, f"SELECT clock FROM actions ORDER BY {order} DESC LIMIT 1") or [0]
    return insert(
        db,
        "actions",
        uid=author.request or random_uid(),
        clock=max(last[0] + 1, int(now.timestamp() * 1000)),
        signed=author.annotator,
        annotator=author.annotator,
        time=now.strftime(TIME_FORMAT),
        tab=author.tab,
        kind=kind,
        word=word,
        summary=summary,
        reverses=reverses,
    )


def revision(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM actions").fetchone()[0])


def refuse_unseen(db: Database, author: Author, actions: Collection[int], what: str) -> None:
    """Raises if one of these actions was made, undone or redone since the author last looked."""
    if author.seen is None or not actions:
        return
    query = "SELECT coalesce(reverses, id), annotator, merge FROM actions WHERE id > ? AND tab != ?"
    for action, other, merge in db.execute(query, (author.seen, author.tab)).fetchall():
        if action in actions:
            own = "in another copy" if merge else "in another tab"
            where = own if other == author.annotator else f"by {other}"
            raise ConflictError(f"Not saved: {what} just been changed {where}.")


def read_actions(
    db: Database, condition: str, *values: object, order: str = "id DESC", limit: int = 1
) -> list[Action]:
    query = (
        "SELECT id, annotator, time, kind, word, summary, undone FROM actions "
        f"WHERE {condition} ORDER BY {order} LIMIT {limit:d}"
    )
    return [Action(*row[:-1], bool(row[-1])) for row in db.execute(query, values)]  # type: ignore[call-arg]


def annotators(db: Database) -> list[str]:
    query = "SELECT DISTINCT annotator FROM decisions WHERE stands ORDER BY 1"
    return [name for (name,) in db.execute(query)]
