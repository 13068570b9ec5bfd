"""Read an index."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, lru_cache
from itertools import accumulate, islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.digests import digest_of_value, remembered_digest
from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.products import Matrix
from polyseme.base.text import Sentence
from polyseme.corpora.reading import files_read
from polyseme.indexes.database import PER_FILE, checksum, connected, damaged, is_index, seal
from polyseme.indexes.maker import Maker, located
from polyseme.indexes.points import Packed, layout, products
from polyseme.indexes.records import StoredSentence, decompressed
from polyseme.indexes.terms import expressions
from polyseme.languages.word_matcher import WordMatcher

Ids = NDArray[np.int64]

_IN_LIST = "IN (SELECT value FROM json_each(?))"
_FETCHED_AT_ONCE = 256
# So few sentences that their points, as floats, stay in the processor's cache.
_SCORED_AT_ONCE = 64
_NAMED = 3


def digest_of_file(path: Path) -> str:
    """With the files that it includes, as a TEI corpus may."""
    return digest_of_value(list(map(remembered_digest, files_read([path]))))


@contextmanager
def open_index(path: Path) -> Iterator["IndexFile"]:
    with connected(path) as db:
        # One transaction, so that no run can change the index half-way through a question.
        db.execute("BEGIN")
        if not (index := IndexFile(path, db)).is_finished:
            raise InputError(
                f"{path}: this index is not finished, as its run was stopped. "
                "Run the same `polyseme index` again, and it goes on from there."
            )
        yield index


def with_indexed(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file and, after an index, the files that it was made of. No output may replace those."""
    for path in paths:
        yield path
        if is_index(path):
            with connected(path) as db:
                yield from IndexFile(path, db).files()


class IndexFile:
    """Sentences are known by their ids, and come in the order of the corpus."""

    def __init__(self, path: Path, db: Connection) -> None:
        self.path, self._db = path, db
        self.maker = Maker.read(db, path)
        self._stretch = lru_cache(1 << 10)(self._read_stretch)

    @property
    def is_finished(self) -> bool:
        query = "SELECT 1 FROM settings WHERE name = 'frequencies'"
        return bool(self._db.execute(query).fetchone())

    def check_seal(self) -> None:
        if self.setting("seal") != seal(self._db):
            raise damaged(self.path, "a checksum does not match")

    def files(self) -> dict[Path, str]:
        """Where each is now, and its digest."""
        rows = self._db.execute("SELECT CAST(path AS BLOB), digest FROM files ORDER BY position")
        return {located(os.fsdecode(path), self.path): digest for path, digest in rows}

    @cached_property
    def _positions(self) -> dict[int, int]:
        return dict(self._db.execute("SELECT id, position FROM files ORDER BY position"))

    def _checked(self, stored: object, *parts: bytes) -> None:
        if not all(isinstance(part, bytes) for part in parts) or stored != checksum(*parts):
            raise damaged(self.path, "a checksum does not match")

    def _json(self, row: tuple[bytes, int] | None) -> Any:
        if row is None:
            raise damaged(self.path, "a row is missing")
        self._checked(row[1], row[0])
        return json.loads(row[0].decode())

    def setting(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        if not (row and isinstance(row[0], bytes)):
            raise damaged(self.path, f"its {name} are missing")
        return decompressed(row[0])

    def entries(self, ids: Iterable[int]) -> Iterator[list[Any]]:
        return (self._json(row[1:]) for row in self._rows("entries", ids))

    def _read_stretch(self, id_: int) -> list[Any]:
        query = "SELECT stretch, checksum FROM stretches WHERE id = ?"
        return list(self._json(self._db.execute(query, (id_,)).fetchone()))

    def _of_each_file(self, query: str) -> Iterator[Any]:
        for file in self._positions:
            edges = file * PER_FILE, (file + 1) * PER_FILE - 1
            yield from self._db.execute(f"{query} WHERE id BETWEEN ? AND ?", edges)

    def stretches(self) -> Iterator[list[Any]]:
        """Source, metadata, start, end, number of words and language."""
        return map(self._json, self._of_each_file("SELECT stretch, checksum FROM stretches"))

    def _sentence(self, row: Sequence[Any]) -> StoredSentence:
        id_, stretch, start, *parts, stored = row
        self._checked(stored, f"{stretch} {start}".encode(), *parts)
        source, metadata, *_, language = self._stretch(stretch)
        text = parts[0].decode(errors="surrogatepass")
        sentence = Sentence(text, (), (), start, source, language=language, metadata=metadata)
        return StoredSentence(id_, sentence, *parts[1:])

    def every_sentence(self) -> Iterator[StoredSentence]:
        return map(self._sentence, self._of_each_file("SELECT * FROM sentences"))

    def _rows(self, table: str, ids: Iterable[int]) -> Iterator[Any]:
        for batch in batched(ids, _FETCHED_AT_ONCE, lambda _: 1):
            found = self._db.execute(f"SELECT * FROM {table} WHERE id {_IN_LIST}", [str(batch)])
            rows = {row[0]: row for row in found}
            if len(rows) < len(batch):
                raise damaged(self.path, "a row is missing")
            yield from map(rows.__getitem__, batch)

    def sentences(self, ids: Iterable[int]) -> Iterator[StoredSentence]:
        return map(self._sentence, self._rows("sentences", ids))

    def around(self, id_: int, before: int, after: int) -> list[StoredSentence]:
        """The sentence with its neighbours in its file."""
        edges = max(id_ - before, id_ - id_ % PER_FILE), id_ + after
        rows = self._db.execute("SELECT * FROM sentences WHERE id BETWEEN ? AND ?", edges)
        return list(map(self._sentence, rows))

    def in_order(self, ids: Iterable[int]) -> list[int]:
        """Without those of files that were dropped."""
        positions = self._positions
        kept = (id_ for id_ in ids if id_ // PER_FILE in positions)
        return sorted(kept, key=lambda id_: (positions[id_ // PER_FILE], id_))

    @cached_property
    def languages(self) -> list[str]:
        return list(self.setting("languages"))

    def _vocabulary(self) -> list[str]:
        self._db.execute(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, terms, row)"
        )
        return [term for (term,) in self._db.execute("SELECT term FROM vocabulary")]

    def having(self, matchers: Iterable[WordMatcher]) -> tuple[list[int], set[int]]:
        """The sentences that may have their words, and those in which a word may lack a point."""
        found: tuple[set[int], set[int]] = set(), set()
        query, vocabulary = "SELECT rowid FROM terms WHERE terms MATCH ?", cache(self._vocabulary)
        for pair in {pair for matcher in matchers for pair in expressions(matcher, vocabulary)}:
            for ids, expression in zip(found, pair, strict=True):
                ids.update(id_ for (id_,) in self._db.execute(query, (expression,)))
        return self.in_order(found[0]), found[1]

    def points(self, id_: int) -> Packed:
        ((_, content, stored),) = self._rows("points", [id_])
        self._checked(stored, content)
        return np.frombuffer(content, layout(self.maker.dim))

    def nearness(self, direction: Matrix, ids: Sequence[int] | None) -> tuple[Ids, Matrix]:
        """These sentences or all, if they have points, and each one's greatest product with it."""
        kind, every = layout(self.maker.dim), "SELECT * FROM points WHERE length(points)"
        rows = (
            self._db.execute(every)
            if ids is None
            else (row for row in self._rows("points", ids) if row[1])
        )
        found: list[int] = []
        greatest = [np.zeros(0, np.float32)]
        # There may be millions, so no line of Python runs for each.
        while batch := list(islice(rows, _SCORED_AT_ONCE)):
            own, contents, checksums = zip(*batch, strict=True)
            if {*map(type, contents)} != {bytes} or tuple(map(zlib.crc32, contents)) != checksums:
                raise damaged(self.path, "a checksum does not match")
            points = np.frombuffer(b"".join(contents), kind)
            starts = np.array([0, *accumulate(map(len, contents[:-1]))]) // kind.itemsize
            greatest.append(np.maximum.reduceat(products(points, direction), starts))
            found += own
        return np.array(found, np.int64), np.concatenate(greatest)

    def staleness(self) -> str | None:
        """How the corpus has changed since it was indexed, if it has."""
        files = self.files()
        gone = [path for path in files if not path.is_file()]
        changed: list[Path] = []
        unreadable: list[Path] = []
        for path in filter(Path.is_file, files):
            try:
                changed += [path] * (digest_of_file(path) != files[path])
            except (OSError, InputError):
                unreadable.append(path)
        folders = [located(folder, self.path) for folder in self.setting("folders")]
        known = {*files, *(located(name, self.path) for name in self.setting("passed over"))}
        new = [f for f in files_read(filter(Path.is_dir, folders)) if f.resolve() not in known]
        kinds = {"changed": changed, "new": new, "gone": gone, "unreadable": unreadable}
        causes = [f"{kind}: {_some(paths)}" for kind, paths in kinds.items() if paths]
        if not causes:
            return None
        return (
            f"{self.path} is stale, and answers for the files as they were ({'; '.join(causes)}). "
            "Run `polyseme index` on them again."
        )


def _some(paths: Sequence[Path]) -> str:
    names = ", ".join(path.name for path in paths[:_NAMED])
    return names + f" and {len(paths) - _NAMED:,} more" * (len(paths) > _NAMED)
