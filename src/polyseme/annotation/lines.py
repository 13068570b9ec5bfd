"""A project's words and their concordance lines."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from polyseme.annotation.actions import LIVE
from polyseme.annotation.store import Database, insert
from polyseme.base.errors import InputError
from polyseme.base.products import Matrix, unit_rows

Origin = Literal["inventory", "clusters", "nothing"]

# Browsers cannot scroll through many more.
MOST_LINES = 250_000
_IN_LIVE_FILE = f"file IN (SELECT files.id FROM files {LIVE})"
_POINT = np.dtype("<f2")


@dataclass(frozen=True, slots=True)
class Line:
    """`text[start:end]` is the word. `tagged` is the sense that the untaught model gave it."""

    source: str
    text: str
    start: int
    end: int
    tagged: str | None = None
    language: str | None = None

    @property
    def form(self) -> str:
        return self.text[self.start : self.end]


@dataclass(frozen=True, slots=True)
class Setting:
    """What is known of a line besides, which is read only when it is asked for."""

    before: str = ""
    after: str = ""
    metadata: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Lines:
    """One word's lines, in the order that they were found. Row i of `points` is `lines[i]`'s."""

    files: frozenset[int]
    ids: NDArray[np.intp]
    lines: list[Line]
    points: Matrix
    rows: dict[int, int]

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, id_: int) -> Line:
        return self.lines[self.rows[id_]]

    @cached_property
    def language(self) -> str | None:
        """That of most of them."""
        counts = Counter(line.language for line in self.lines)
        return max(counts, key=counts.__getitem__, default=None)

    def rows_of(self, ids: Iterable[int]) -> NDArray[np.intp]:
        return np.array([self.rows[id_] for id_ in ids], np.intp)

    def require(self, ids: Iterable[int]) -> None:
        if any(id_ not in self.rows for id_ in ids):
            raise InputError("A line is no longer in the project. Choose the lines again.")


_NO_LINES = Lines(frozenset(), np.zeros(0, np.intp), [], np.zeros((0, 0), np.float32), {})


def words(db: Database) -> dict[int, str]:
    return dict(db.execute(f"SELECT words.id, words.word FROM words {LIVE} ORDER BY words.id"))


def read_lines(db: Database, word: int, earlier: Lines | None = None) -> Lines:
    """Lines never change, so only those that `earlier` lacks are read."""
    files = frozenset(id_ for (id_,) in db.execute(f"SELECT files.id FROM files {LIVE}"))
    known = earlier if earlier and earlier.files == files else _NO_LINES
    # The plus keeps SQLite from going by the file, and so through all of the word's lines.
    rows = db.execute(
        'SELECT id, source, text, start, "end", tagged, language, vector '
        "FROM lines JOIN points ON line = id "
        f"WHERE word = ? AND id > ? AND +{_IN_LIVE_FILE} ORDER BY id",
        (word, int(known.ids[-1]) if known else 0),
    )
    if not (new := rows.fetchall()):
        return known
    ids = [*known.ids.tolist(), *(row[0] for row in new)]
    vectors = np.frombuffer(b"".join(row[-1] for row in new), _POINT).reshape(len(new), -1)
    points = unit_rows(vectors.astype(np.float32))
    return Lines(
        files,
        np.array(ids, np.intp),
        known.lines + [Line(*row[1:-1]) for row in new],
        np.concatenate([known.points, points]) if known else points,
        {id_: row for row, id_ in enumerate(ids)},
    )


def read_settings(db: Database, ids: Iterable[int]) -> dict[int, Setting]:
    rows = db.execute(
        "SELECT id, before, after, metadata FROM lines "
        "WHERE id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(ids)),),
    )
    return {id_: Setting(before, after, json.loads(data)) for id_, before, after, data in rows}


def add_line(
    db: Database, word: int, file: int, number: int, line: Line, setting: Setting, point: Matrix
) -> int:
    """A line that an interrupted search had already stored is left as it is."""
    query = "SELECT id FROM lines WHERE word = ? AND file = ? AND number = ?"
    if stored := db.execute(query, (word, file, number)).fetchall():
        return int(stored[0][0])
    id_ = insert(
        db,
        "lines",
        word=word,
        file=file,
        number=number,
        source=storable(line.source),
        text=storable(line.text),
        start=line.start,
        end=line.end,
        before=storable(setting.before),
        after=storable(setting.after),
        metadata=json.dumps(dict(setting.metadata)),
        tagged=line.tagged,
        language=line.language,
    )
    write_point(db, id_, point)
    return id_


def write_point(db: Database, line: int, point: Matrix) -> None:
    db.execute("REPLACE INTO points VALUES (?, ?)", (line, point.astype(_POINT).tobytes()))


def check_room(db: Database, id_: int, word: str) -> None:
    query = f"SELECT count(*) FROM lines WHERE word = ? AND {_IN_LIVE_FILE}"
    if db.execute(query, (id_,)).fetchone()[0] > MOST_LINES:
        raise InputError(f"A word may have {MOST_LINES:,} lines, and “{word}” has more.")


def storable(text: str) -> str:
    """JSON can hold half a surrogate pair, and SQLite cannot. Offsets stay as they were."""
    return text.encode("utf-8", "replace").decode()


def progress_by_word(db: Database, annotator: str) -> dict[int, tuple[int, int]]:
    """Each word's number of lines, and how many of them this annotator sees a label on."""
    lines = dict(
        db.execute(f"SELECT word, count(*) FROM lines WHERE {_IN_LIVE_FILE} GROUP BY word")
    )
    # SQLite takes the bare columns from the row that has the maximum.
    latest = (
        f"SELECT decisions.word, line, verdict, max(decisions.id) FROM decisions {LIVE} "
        "WHERE decisions.annotator IN (?, '') GROUP BY line"
    )
    query = f"SELECT word, count(*) FROM ({latest}) WHERE verdict != 'cleared' GROUP BY word"
    labelled = dict(db.execute(query, (annotator,)))
    totals = {word: lines.get(word, 0) for word in words(db)}
    return {word: (n, min(labelled.get(word, 0), n)) for word, n in totals.items()}
