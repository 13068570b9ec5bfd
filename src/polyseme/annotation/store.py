"""A project's file: one SQLite database, read and changed only in transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from polyseme.base.errors import InputError, PolysemeError
from polyseme.base.files import staged

FORMAT = 1
_APPLICATION = int.from_bytes(b"PSEM")
_MAGIC = b"SQLite format 3\x00"
_DAMAGED = "is damaged ({}). Go back to a copy of it. Nothing has been written to it."
_FAULTS = {
    sqlite3.SQLITE_FULL: "cannot be saved, as the disk is full. Free some space and try again. "
    "Earlier decisions are safe.",
    sqlite3.SQLITE_IOERR: "cannot be saved ({}). Is the disk full, or unplugged?",
    sqlite3.SQLITE_READONLY: "cannot be saved: it is write-protected, or has been moved.",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened for writing. Is its folder write-protected or full?",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that one, and try again.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}

Database = sqlite3.Connection


class StoreError(PolysemeError):
    """The project cannot be read or written. What was being done has not been done."""


class Store:
    """Threads may share one, and several processes may open the same file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock, self._is_closed = threading.Lock(), False
        _check_kind(path)
        with _plain_errors(path):
            self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            self._check()
        except PolysemeError:
            self._db.close()
            raise

    @classmethod
    def create(cls, path: Path, settings: Mapping[str, str]) -> "Store":
        if not path.parent.is_dir():
            raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
        with _plain_errors(path), staged(path) as new, closing(sqlite3.connect(new)) as db, db:
            db.executescript(f"BEGIN; {marks} {schema}")
            db.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
        return cls(path)

    def _check(self) -> None:
        with self.reading() as db:
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise InputError(f"{self.path} is another program's database, and not a project.")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
                raise StoreError(
                    f"{self.path} is in project format {version}, and this polyseme reads up to "
                    f"{FORMAT}. Upgrade polyseme to open it."
                )
            if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise StoreError(f"{self.path} {_DAMAGED.format(finding.splitlines()[-1])}")
        # With no write-ahead log the project is whole in one file, which people copy and send.
        self._db.executescript(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON;"
        )

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """When the block has ended, all that it wrote is on the disk; if it fails, none is."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Database]:
        with self._lock, _plain_errors(self.path):
            if self._is_closed:
                raise StoreError(f"{self.path} has been closed.")
            self._db.execute(begin)
            with self._db:
                yield self._db

    @property
    def settings(self) -> dict[str, str]:
        with self.reading() as db:
            return dict(db.execute("SELECT name, value FROM settings"))

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._db.close()


def insert(db: Database, table: str, **values: object) -> int:
    """The new row's id."""
    names, marks = ", ".join(values), ", ".join("?" * len(values))
    query = f"INSERT INTO {table} ({names}) VALUES ({marks}) RETURNING rowid"
    return int(db.execute(query, [*values.values()]).fetchall()[0][0])


def _check_kind(path: Path) -> None:
    advice = "The project comes first, as in: polyseme annotate banks.polyseme corpus.txt"
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a project is one file. {advice}")
    with path.open("rb") as file:
        head = file.read(len(_MAGIC))
    if head != _MAGIC:
        what = "not a project, or is damaged" if head else "empty, so not a project"
        raise InputError(f"{path} is {what}. {advice}")


@contextmanager
def _plain_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        # The low byte is the kind of failure, and the rest says where it was met.
        if fault := _FAULTS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise StoreError(f"{path} {fault.format(error)}") from error
        raise
