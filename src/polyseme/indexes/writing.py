"""Write an index, a part at a time, so that a run that is killed loses only its last part."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from polyseme.corpora.reading import files_read
from polyseme.formats.columns import ReadOptions
from polyseme.indexes.database import PER_FILE, checksum, connected, create, damaged
from polyseme.indexes.maker import Maker, located, relative
from polyseme.indexes.reading import digest_of_file
from polyseme.indexes.records import as_json, compressed, decompressed

_BY_SENTENCE = ("stretches", "frequencies", "sentences", "points")


class EncodedSentence(NamedTuple):
    """As in the table `sentences`, but each of the `targets` begins with its whole entry."""

    id: int
    stretch: int
    start: int
    text: bytes
    targets: list[list[Any]]
    chances: bytes
    given: bytes
    points: bytes
    terms: str


@dataclass
class IndexPart:
    """Consecutive sentences of one file, up to the one before number `end`.

    The file's last part `is_last`, and has the `failure` if the file could not be read to its end.
    """

    file: int
    end: int = 0
    sentences: list[EncodedSentence] = field(default_factory=list)
    stretches: dict[int, list[Any]] = field(default_factory=dict)
    frequencies: bytes = b""
    is_last: bool = False
    failure: str | None = None


@dataclass(frozen=True)
class PendingFile:
    """Its first `n_done` sentences are in the index already."""

    id: int
    path: Path
    n_done: int


@contextmanager
def index_writer(path: Path, maker: Maker) -> Iterator["IndexWriter"]:
    if not (path.exists() and path.stat().st_size):
        create(path.resolve(), maker.stored())
    with connected(path) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.executescript("BEGIN EXCLUSIVE; COMMIT")
        Maker.read(db, path).check(maker, path, is_reading=False)
        yield IndexWriter(path, db)


class IndexWriter:
    """Call `plan`, then `add` each file's parts in order, and then `finish`."""

    def __init__(self, path: Path, db: Connection) -> None:
        self._path, self._db = path, db
        self._entries: dict[bytes, int] = dict(db.execute("SELECT entry, id FROM entries"))
        self.n_dropped = 0

    def _setting(self, name: str) -> Any:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row and decompressed(row[0])

    def _set(self, name: str, value: Any) -> None:
        self._db.execute("REPLACE INTO settings VALUES (?, ?)", (name, compressed(value)))

    def _unfinish(self) -> None:
        self._db.execute("DELETE FROM settings WHERE name = 'frequencies'")

    def _drop(self, file: int) -> None:
        for table in _BY_SENTENCE:
            edges = file * PER_FILE, (file + 1) * PER_FILE - 1
            self._db.execute(f"DELETE FROM {table} WHERE id BETWEEN ? AND ?", edges)
        self._db.execute("DELETE FROM files WHERE id = ?", (file,))
        self._unfinish()

    def plan(
        self, files: Sequence[Path], folders: Sequence[Path], reading: ReadOptions, *, prune: bool
    ) -> list[PendingFile]:
        """Drops what has changed, and gives what is still to be read.

        A file that is gone is dropped if its folder is named, or its content under another name.
        """
        db, options = self._db, json.dumps(asdict(reading))
        named = {os.fsencode(relative(file, self._path)): file for file in files}
        digests = {key: digest_of_file(file) for key, file in named.items()}
        homes, contents = [folder.resolve() for folder in folders], set(digests.values())
        with db:
            query = "SELECT id, path, digest, reading, is_whole FROM files ORDER BY position"
            earlier = db.execute(query).fetchall()
            for id_, key, digest, read_with, is_whole in earlier:
                if key in named:
                    if (digest, read_with) != (digests[key], options):
                        self._drop(id_)
                    continue
                path = located(os.fsdecode(key), self._path)
                is_missed = digest in contents or any(map(path.is_relative_to, homes))
                if prune or not is_whole or (is_missed and not path.exists()):
                    self._drop(id_)
                    self.n_dropped += 1
            db.executemany(
                "INSERT INTO files (path, digest, reading) SELECT ?1, ?2, ?3 "
                "WHERE NOT EXISTS (SELECT 1 FROM files WHERE path = ?1)",
                [(key, digest, options) for key, digest in digests.items()],
            )
            self._arrange(named, [key for _, key, *_ in earlier])
            kept = [] if prune else self._setting("folders") or []
            self._set("folders", sorted({*kept, *(relative(f, self._path) for f in folders)}))
            query = "SELECT id, path, n_sentences FROM files WHERE NOT is_whole ORDER BY position"
            pending = [PendingFile(id_, named[key], n) for id_, key, n in db.execute(query)]
            if pending:
                self._unfinish()
            self._pass_over(folders, named)
        return pending

    def _arrange(self, named: Mapping[bytes, Path], earlier: Sequence[bytes]) -> None:
        """As they are named now, if all are. Otherwise the new ones go last."""
        (n_files,) = self._db.execute("SELECT count(*) FROM files").fetchone()
        order = named if len(named) == n_files else dict.fromkeys([*earlier, *named])
        self._db.executemany("UPDATE files SET position = ? WHERE path = ?", enumerate(order))

    def _pass_over(self, folders: Sequence[Path], named: Mapping[bytes, Path]) -> None:
        """What a TEI corpus includes is read through it, and must not be taken for a new file."""
        present = (relative(file, self._path) for file in files_read(folders))
        others = {name for name in present if os.fsencode(name) not in named}
        self._set("passed over", sorted(others.union(self._setting("passed over") or ())))

    def _entry(self, entry: bytes) -> int:
        if entry not in self._entries:
            query = "INSERT INTO entries (entry, checksum) VALUES (?, ?)"
            self._entries[entry] = self._db.execute(query, (entry, checksum(entry))).lastrowid or 0
        return self._entries[entry]

    def _row(self, s: EncodedSentence) -> tuple[Any, ...]:
        targets = as_json([[self._entry(entry), *rest] for entry, *rest in s.targets])
        parts = s.text, targets, s.chances, s.given
        return s.id, s.stretch, s.start, *parts, checksum(f"{s.stretch} {s.start}".encode(), *parts)

    def add(self, parts: Sequence[IndexPart]) -> None:
        """All or none. A file that could not be read is left out whole."""
        with self._db as db:
            for part in parts:
                if part.failure:
                    self._drop(part.file)
                    continue
                stretches = [(id_, as_json(own)) for id_, own in part.stretches.items()]
                rows: dict[str, list[tuple[Any, ...]]] = {
                    "stretches": [(id_, own, checksum(own)) for id_, own in stretches],
                    "frequencies": [(id_, part.frequencies) for id_, _ in stretches[:1]],
                    "sentences": list(map(self._row, part.sentences)),
                    "points": [(s.id, s.points, checksum(s.points)) for s in part.sentences],
                    "terms (rowid, words)": [(s.id, s.terms) for s in part.sentences],
                }
                for table, own in rows.items():
                    if own:
                        marks = ", ".join("?" * len(own[0]))
                        db.executemany(f"INSERT INTO {table} VALUES ({marks})", own)
                db.execute(
                    "UPDATE files SET n_sentences = ?, is_whole = ? WHERE id = ?",
                    (part.end, part.is_last, part.file),
                )

    def finish(self) -> tuple[int, int]:
        """Gives the numbers of files and of words."""
        with self._db as db:
            if not (totals := self._setting("frequencies")):
                totals = self._totals()
                self._set("frequencies", totals)
            return db.execute("SELECT count(*) FROM files").fetchone()[0], totals["total"]

    def _totals(self) -> dict[str, Any]:
        words, lemmas = Counter[str](), Counter[str]()
        for (content,) in self._db.execute("SELECT counts FROM frequencies"):
            for total, own in zip((words, lemmas), decompressed(content), strict=True):
                total.update(own)
        n_words, languages = 0, set()
        for content, stored in self._db.execute("SELECT stretch, checksum FROM stretches"):
            if stored != checksum(content):
                raise damaged(self._path, "a checksum does not match")
            *_, n, language = json.loads(content)
            n_words += n
            languages.add(language)
        self._set("languages", sorted(filter(None, languages)))
        return {"total": n_words, "words": words, "lemmas": lemmas}
