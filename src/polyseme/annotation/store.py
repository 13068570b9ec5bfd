"""A project's file: one SQLite database, read and changed only in transactions."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from polyseme.annotation.database import FORMAT, Database, create_tables
from polyseme.annotation.identities import random_uid
from polyseme.annotation.migration import format_1_uid, migrate
from polyseme.base.errors import InputError, PolysemeError
from polyseme.base.files import staged

logger = logging.getLogger(__name__)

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


class StoreError(PolysemeError):
    """The project cannot be read or written. What was being done has not been done."""


class Store:
    """Threads may share one, and several processes may open the same file.

    A project of an earlier format is converted as it is opened. With `as_snapshot`, or if the file
    is write-protected, a temporary copy is converted and read, and the file stays as it is.
    In a `dry_run` that copy may be written to as well, and is lost when it is closed.
    """

    def __init__(self, path: Path, *, as_snapshot: bool = False, dry_run: bool = False) -> None:
        self.path = path
        self._lock, self._is_closed = threading.Lock(), False
        self._db = _connect(path)
        try:
            with _plain_errors(path):
                self._prepare(as_snapshot or dry_run)
                if dry_run:
                    self._db.execute("PRAGMA query_only = OFF")
        except BaseException:
            self._db.close()
            raise

    @classmethod
    def create(cls, path: Path, settings: Mapping[str, str]) -> "Store":
        if not path.parent.is_dir():
            raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
        with _plain_errors(path), staged(path) as new, closing(sqlite3.connect(new)) as db, db:
            db.execute("BEGIN")
            db.execute(f"PRAGMA application_id = {_APPLICATION}")
            create_tables(db)
            every = {**settings, "project": random_uid()}
            db.executemany("INSERT INTO settings VALUES (?, ?)", every.items())
        return cls(path)

    def _prepare(self, as_snapshot: bool) -> None:
        is_old = _checked_format(self._db, self.path) < FORMAT
        as_snapshot |= is_old and not os.access(self.path, os.W_OK)
        if as_snapshot:
            with closing(self._db) as original:
                self._db = sqlite3.connect("", isolation_level=None, check_same_thread=False)
                # The transaction makes a locked file an error, where a backup would wait for ever.
                original.execute("BEGIN")
                _format(original)
                original.backup(self._db)
        # With no write-ahead log the project is whole in one file, which people copy and send.
        self._db.executescript("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;")
        if is_old or as_snapshot:
            with self.writing() as db, refusing_damage(self.path):
                _check_references(db, self.path)
                # Another process may have converted it meanwhile.
                if _format(db) < FORMAT:
                    migrate(db)
        if is_old and not as_snapshot:
            logger.info(
                "%s is now in project format %d, which earlier releases cannot open.",
                self.path,
                FORMAT,
            )
        self._db.executescript(f"PRAGMA foreign_keys = ON; PRAGMA query_only = {as_snapshot:d};")

    @contextmanager
    def reading(self) -> Iterator[Database]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self, *, dry_run: bool = False) -> Iterator[Database]:
        """When the block has ended, all that it wrote is on the disk; if it fails, none is."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            yield db
            if dry_run:
                db.rollback()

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


def project_uid(path: Path) -> str | None:
    """What all copies of a project share. The file is checked, and is not converted."""
    with closing(_connect(path)) as db, _plain_errors(path), refusing_damage(path):
        version = _checked_format(db, path)
        _check_references(db, path)
        if version == 1:
            return format_1_uid(db)
        return str(dict(db.execute("SELECT name, value FROM settings"))["project"])


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """For code that reads all of a project, and so meets faults that SQLite's own check misses."""
    try:
        yield
    except (LookupError, TypeError, ValueError, sqlite3.IntegrityError) as error:
        raise _damaged(path, "its rows do not fit together") from error
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_ERROR:
            raise
        raise _damaged(path, str(error)) from error


def _damaged(path: Path, cause: str) -> StoreError:
    return StoreError(f"{path} {_DAMAGED.format(cause)}")


def _connect(path: Path) -> Database:
    _check_kind(path)
    with _plain_errors(path):
        return sqlite3.connect(path, isolation_level=None, check_same_thread=False)


def _format(db: Database) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _checked_format(db: Database, path: Path) -> int:
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
        raise InputError(f"{path} is another program's database, and not a project.")
    if (version := _format(db)) > FORMAT:
        raise StoreError(
            f"{path} is in project format {version}, and this polyseme reads up to {FORMAT}. "
            "Upgrade polyseme to open it."
        )
    if (finding := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise _damaged(path, finding.splitlines()[-1])
    return version


def _check_references(db: Database, path: Path) -> None:
    if db.execute("PRAGMA foreign_key_check").fetchone():
        raise _damaged(path, "rows are missing")


def check_exists(path: Path) -> None:
    if not path.exists():
        raise InputError(f"{path}: no such project. Check the name and the folder.")


def _check_kind(path: Path) -> None:
    advice = "The project comes first, as in: polyseme annotate banks.polyseme corpus.txt"
    if path.is_dir():
        raise InputError(f"{path} is a folder, and a project is one file. {advice}")
    check_exists(path)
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
