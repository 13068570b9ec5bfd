"""A project's words and their concordance lines."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from polyseme.annotation.actions import LIVE
from polyseme.annotation.database import IN_LIST, Database, column, id_of, insert, json_list, uid_at
from polyseme.annotation.identities import LineUids
from polyseme.base.errors import InputError
from polyseme.base.products import Matrix, unit_rows
from polyseme.uses.use import Use

Origin = Literal["inventory", "clusters", "nothing"]

# Browsers cannot scroll through many more.
MOST_LINES = 250_000
_LIVE_FILES = f"SELECT file FROM file_additions {LIVE}"
_IN_LIVE_FILE = f"file IN ({_LIVE_FILES})"
_POINT = np.dtype("<f2")


@dataclass(frozen=True)
class WordLines:
    """One word's lines, in the order that they were found, without their context and metadata.

    `rows` gives each id's place in `ids`, `uses`, `points` and `tagged`, which has the senses that
    the untaught model gave.
    """

    files: frozenset[int]
    ids: NDArray[np.intp]
    uses: list[Use]
    tagged: list[str | None]
    points: Matrix
    rows: dict[int, int]

    def __len__(self) -> int:
        return len(self.uses)

    def __getitem__(self, id_: int) -> Use:
        return self.uses[self.rows[id_]]

    @cached_property
    def language(self) -> str | None:
        """That of most of them."""
        counts = Counter(use.language for use in self.uses)
        return max(counts, key=counts.__getitem__, default=None)

    def rows_of(self, ids: Iterable[int]) -> NDArray[np.intp]:
        return np.array([self.rows[id_] for id_ in ids], np.intp)

    def require(self, ids: Iterable[int]) -> None:
        if any(id_ not in self.rows for id_ in ids):
            raise InputError("A line is no longer in the project. Choose the lines again.")


_NO_LINES = WordLines(frozenset(), np.zeros(0, np.intp), [], [], np.zeros((0, 0), np.float32), {})


def words(db: Database) -> dict[int, str]:
    live = f"SELECT word_additions.word FROM word_additions {LIVE}"
    return dict(db.execute(f"SELECT id, word FROM words WHERE id IN ({live}) ORDER BY id"))


def live_files(db: Database) -> frozenset[int]:
    return frozenset(column(db, _LIVE_FILES))


def read_lines(db: Database, word: int, earlier: WordLines | None = None) -> WordLines:
    """Lines never change, so only those that `earlier` lacks are read."""
    files = live_files(db)
    known = earlier if earlier and earlier.files == files else _NO_LINES
    # The plus keeps SQLite from going by the file, and so through all of the word's lines.
    rows = db.execute(
        'SELECT id, source, text, start, "end", language, tagged, vector '
        "FROM lines JOIN points ON line = id "
        f"WHERE word = ? AND id > ? AND +{_IN_LIVE_FILE} ORDER BY id",
        (word, int(known.ids[-1]) if known else 0),
    )
    if not (new := rows.fetchall()):
        return known
    (typed,) = db.execute("SELECT word FROM words WHERE id = ?", (word,)).fetchone()
    uses = [
        Use(typed, text, (start, end), source, language=language)
        for _, source, text, start, end, language, _, _ in new
    ]
    ids = [*known.ids.tolist(), *(row[0] for row in new)]
    vectors = np.frombuffer(b"".join(row[-1] for row in new), _POINT).reshape(len(new), -1)
    points = unit_rows(vectors.astype(np.float32))
    return WordLines(
        files,
        np.array(ids, np.intp),
        known.uses + uses,
        known.tagged + [row[-2] for row in new],
        np.concatenate([known.points, points]) if known else points,
        {id_: row for row, id_ in enumerate(ids)},
    )


def read_uses(db: Database, ids: Iterable[int]) -> dict[int, Use]:
    """With their context and metadata."""
    rows = db.execute(
        'SELECT lines.id, words.word, text, start, "end", source, before, after, metadata, '
        f"language FROM lines JOIN words ON words.id = lines.word WHERE lines.id {IN_LIST}",
        (json_list(ids),),
    )
    return {
        id_: Use(word, text, (start, end), source, (before, after), json.loads(data), language=code)
        for id_, word, text, start, end, source, before, after, data, code in rows
    }


class LineWriter:
    """Stores one word's lines of one file. Give it all of them, in the file's order."""

    def __init__(self, db: Database, word: int, file: int) -> None:
        self._word, self._file = word, file
        self._uids = LineUids(uid_at(db, "words", word), uid_at(db, "files", file))

    def add(self, db: Database, use: Use) -> int:
        """A line that an interrupted search or a merge has stored already is left as it is."""
        uid = self._uids.next(storable(use.text), use.start, use.end)
        if stored := id_of(db, "lines", uid):
            return stored
        id_ = insert(
            db,
            "lines",
            uid=uid,
            word=self._word,
            file=self._file,
            source=storable(use.source),
            text=storable(use.text),
            start=use.start,
            end=use.end,
            before=storable(use.context[0]),
            after=storable(use.context[1]),
            metadata=json.dumps(dict(use.metadata)),
            tagged=use.listed and use.listed.sense,
            language=use.language,
        )
        if use.point is not None:
            write_point(db, id_, use.point)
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
    query = (
        "SELECT word, count(DISTINCT line) FROM decisions "
        "WHERE stands AND verdict != 'cleared' AND (annotator = ? OR settles) GROUP BY word"
    )
    labelled = dict(db.execute(query, (annotator,)))
    totals = {word: lines.get(word, 0) for word in words(db)}
    return {word: (n, min(labelled.get(word, 0), n)) for word, n in totals.items()}
