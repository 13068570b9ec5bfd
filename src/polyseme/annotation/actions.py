"""Who did what, and when. Every change to a project is an action, and any can be undone."""

import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from polyseme.annotation.store import Database, insert
from polyseme.base.errors import InputError, PolysemeError
from polyseme.base.escaping import printable

Kind = Literal["file", "word", "sheet", "senses", "label", "sample", "undo", "redo"]

LONGEST_NAME = 200
# Joined to any table with an `action`, this leaves out the rows that were undone.
LIVE = "JOIN actions ON actions.id = action AND NOT actions.undone"


class ConflictError(PolysemeError):
    """Another tab or person changed the same thing since it was shown here."""


@dataclass(frozen=True)
class Author:
    """`seen` is the project's revision when the author was last shown what they now change."""

    annotator: str
    tab: str = ""
    seen: int | None = None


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


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def record(
    db: Database,
    author: Author,
    kind: Kind,
    word: int | None,
    summary: str,
    reverses: int | None = None,
) -> int:
    return insert(
        db,
        "actions",
        annotator=author.annotator,
        time=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        tab=author.tab,
        kind=kind,
        word=word,
        summary=summary,
        reverses=reverses,
    )


def revision(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM actions").fetchone()[0])


def unseen(db: Database, author: Author) -> dict[int, str]:
    """The actions that were made, undone or redone elsewhere unknown to the author, and by whom."""
    if author.seen is None:
        return {}
    query = "SELECT coalesce(reverses, id), annotator FROM actions WHERE id > ? AND tab != ?"
    return dict(db.execute(query, (author.seen, author.tab)))


def conflict(author: Author, other: str, what: str) -> ConflictError:
    where = "in another tab" if other == author.annotator else f"by {other}"
    return ConflictError(
        f"Not saved: {what} just been changed {where}. Look again, and repeat it if need be."
    )


def read_actions(db: Database, condition: str, *values: object, limit: int = 1) -> list[Action]:
    """The latest first."""
    query = (
        "SELECT id, annotator, time, kind, word, summary, undone FROM actions "
        f"WHERE {condition} ORDER BY id DESC LIMIT {limit:d}"
    )
    return [Action(*row[:-1], bool(row[-1])) for row in db.execute(query, values)]  # type: ignore[call-arg]


def annotators(db: Database) -> list[str]:
    query = f"SELECT DISTINCT decisions.annotator FROM decisions {LIVE} ORDER BY 1"
    return [name for (name,) in db.execute(query) if name]
