"""Write an index, a part at a time, so that a run that is killed loses only its last part."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from polyseme.base.errors import InputError, ResourceError
from polyseme.corpora.reading import files_read
from polyseme.formats.columns import ReadOptions
from polyseme.indexes.database import PER_FILE, checksum, connected, create, damaged, seal
from polyseme.indexes.maker import Maker, located, relative
from polyseme.indexes.reading import IndexFile, digest_of_file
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
    """Its sentences will call it `name`. The first `n_done` are in the index already."""

    id: int
    path: Path
    name: str
    reading: ReadOptions
    n_done: int


class _StoredFile(NamedTuple):
    id: int
    digest: str
    reading: str
    is_whole: bool


def _completed(reading: ReadOptions, stored: str) -> ReadOptions:
    old = ReadOptions(**json.loads(stored))
    return ReadOptions(
        reading.encoding or old.encoding,
        reading.columns or old.columns,
        reading.format or old.format,
    )


@contextmanager
def index_writer(path: Path, maker: Maker) -> Iterator["IndexWriter"]:
    if not (path.exists() and path.stat().st_size):
        create(path.resolve(), maker.stored())
    with connected(path) as db:
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        db.executescript("BEGIN EXCLUSIVE; COMMIT")
        index = IndexFile(path, db)
        index.maker.check(maker, path, is_reading=False)
        if index.is_finished:
            index.check_seal()
        yield IndexWriter(path, db)


class IndexWriter:
    """Call `plan`, then `add` each file's parts in order, and then `finish`."""

    def __init__(self, path: Path, db: Connection) -> None:
        self._path, self._db = path, db
        self._entries: dict[bytes, int] = dict(db.execute("SELECT entry, id FROM entries"))
        self.n_dropped = 0
        self.failures: list[str] = []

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
        self,
        files: Sequence[Path],
        folders: Sequence[Path],
        reading: ReadOptions,
        try_reading: Callable[[Path, ReadOptions], None],
        *,
        prune: bool,
    ) -> list[PendingFile]:
        """Drops what has changed, and gives what is still to be read.

        What `reading` leaves unsaid is as it was for each file. A file that `try_reading` refuses
        keeps its old sentences, so that a mistyped option loses nothing.
        """
        db, named = self._db, {os.fsencode(relative(file, self._path)): file for file in files}
        query = "SELECT path, id, digest, reading, is_whole FROM files ORDER BY position"
        earlier = {key: _StoredFile(*row) for key, *row in db.execute(query)}
        wanted: dict[bytes, tuple[str, str]] = {}
        for key, file in named.items():
            old = earlier.get(key)
            own = _completed(reading, old.reading) if old else reading
            try:
                state = digest_of_file(file), json.dumps(asdict(own))
                if old and state != (old.digest, old.reading):
                    try_reading(file, own)
            except (InputError, ResourceError, OSError) as error:
                cause = f"{file}: {error.strerror}." if isinstance(error, OSError) else str(error)
                self.failures.append(cause + " The index keeps what it had of it." * bool(old))
            else:
                wanted[key] = state
        with db:
            for key, old in earlier.items():
                if key in wanted:
                    if wanted[key] != (old.digest, old.reading):
                        self._drop(old.id)
                elif not old.is_whole or (
                    key not in named and (prune or self._is_gone(key, old, folders, wanted))
                ):
                    self._drop(old.id)
                    self.n_dropped += 1
            spelled = self._speller(files[0])
            db.executemany(
                "INSERT INTO files (path, digest, reading) SELECT ?1, ?2, ?3 "
                "WHERE NOT EXISTS (SELECT 1 FROM files WHERE path = ?1)",
                [(key, *state) for key, state in wanted.items()],
            )
            self._arrange(named, list(earlier))
            kept = [] if prune else self._setting("folders") or []
            self._set("folders", sorted({*kept, *(relative(f, self._path) for f in folders)}))
            query = (
                "SELECT id, path, reading, n_sentences FROM files "
                "WHERE NOT is_whole ORDER BY position"
            )
            pending = [
                PendingFile(id_, named[key], spelled(named[key]), ReadOptions(**json.loads(own)), n)
                for id_, key, own, n in db.execute(query)
            ]
            if pending:
                self._unfinish()
            self._pass_over(folders, named)
            self._set("seal", seal(db))
        return pending

    def _is_gone(
        self,
        key: bytes,
        old: _StoredFile,
        folders: Sequence[Path],
        wanted: Mapping[bytes, tuple[str, str]],
    ) -> bool:
        """A missing file is gone if its folder is named, or its content under another name."""
        path = located(os.fsdecode(key), self._path)
        return not path.exists() and (
            any(path.is_relative_to(folder.resolve()) for folder in folders)
            or any(digest == old.digest for digest, _ in wanted.values())
        )

    def _speller(self, first: Path) -> Callable[[Path], str]:
        """Files are named as from where the first run stood, or one folder would be two groups."""
        if not self._db.execute("SELECT 1 FROM files").fetchone():
            self._set("spelling", [relative(first, self._path), str(first)])
            return str
        stored, typed = self._setting("spelling")
        place = located(stored, self._path)
        is_same_start = Path(typed).resolve() == place

        def spelled(path: Path) -> str:
            if is_same_start and path.is_absolute() == Path(typed).is_absolute():
                return str(path)
            return os.path.normpath(Path(typed).parent / relative(path, place))

        return spelled

    def _arrange(self, named: Mapping[bytes, Path], earlier: Sequence[bytes]) -> None:
        """As they are named now, if all are. Otherwise the new ones go last."""
        are_all = all(key in named for (key,) in self._db.execute("SELECT path FROM files"))
        order = named if are_all else dict.fromkeys([*earlier, *named])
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
                    self.failures.append(part.failure)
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
                self._set("seal", seal(db))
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
