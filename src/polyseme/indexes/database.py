"""Open an index's file, and say what is wrong with one that cannot be used. For SQLite 3.34."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import staged

FORMAT = 1
SUFFIX = ".index"
# A sentence's id is its file's times this, plus its number.
PER_FILE = 1 << 32

_SQLITE, _APPLICATION = b"SQLite format 3\0", b"PSix"
# A sentence's points take some 2 KB, and would leave much of a smaller page empty.
_PAGE_BYTES = 1 << 14
_PATIENCE_SECONDS = 2


def _is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(72)
    return head.startswith(_SQLITE) and head[68:] == _APPLICATION


def is_index(path: Path) -> bool:
    """By its first bytes or, as those may be damaged, by its name."""
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return is_readable and (path.suffix == SUFFIX or _is_signed(path))


def damaged(path: Path, cause: object) -> InputError:
    return InputError(
        f"{path}: this index is damaged or cut short ({cause}). "
        "Delete it, and run `polyseme index` on the texts again."
    )


def checksum(*parts: bytes) -> int:
    """SQLite notices damage to its own structures, but not to the values in them."""
    total = 0
    for part in parts:
        total = zlib.crc32(part, total)
    return total


def seal(db: sqlite3.Connection) -> int:
    """One checksum of the files and the terms, whose rows have none of their own."""
    rows = db.execute("SELECT id, CAST(path AS BLOB), CAST(digest AS BLOB), position FROM files")
    total = checksum(repr([*rows, *db.execute("SELECT * FROM terms_idx")]).encode())
    for (block,) in db.execute("SELECT CAST(coalesce(block, '') AS BLOB) FROM terms_data"):
        total = zlib.crc32(block, total)
    return total


def create(path: Path, model: bytes) -> None:
    with staged(path) as scratch, closing(sqlite3.connect(scratch)) as db:
        db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
        db.execute(f"PRAGMA application_id = {int.from_bytes(_APPLICATION)}")
        db.execute(f"PRAGMA user_version = {FORMAT}")
        schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
        db.executescript(f"BEGIN; {schema}")
        db.execute("INSERT INTO settings VALUES ('model', ?)", (model,))
        db.commit()


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a reader may write, to undo the half of a transaction that a killed run left."""
    if not _is_signed(path):
        raise InputError(
            f"{path}: this is not an index, or its start is damaged. "
            "Make one with: polyseme index FILE... -o NEW.index"
        )
    address = f"{path.resolve().as_uri()}?mode=rw"
    try:
        # A generator that holds the connection may be closed by any thread.
        db = sqlite3.connect(address, _PATIENCE_SECONDS, uri=True, check_same_thread=False)
        with closing(db):
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise InputError(
                    f"{path}: this index is in format {version}, of a newer polyseme. "
                    "Upgrade polyseme, or index the texts again."
                )
            yield db
    except zlib.error as error:
        raise damaged(path, error) from error
    except sqlite3.DatabaseError as error:
        raise _explained(path, error) from error


def _explained(path: Path, error: sqlite3.DatabaseError) -> InputError:
    kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if kind == sqlite3.SQLITE_BUSY:
        return InputError(f"{path}: another run is using this index. Wait for it to end.")
    if kind in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR):
        return InputError(f"{path}: {error}. What is in it is kept, so mend that and run again.")
    return damaged(path, error)
