"""A SQLite file in the cache, which threads and processes may share."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from polyseme.base.errors import ResourceError
from polyseme.base.locations import cache_folder, cache_root

_LOCK_WAIT_SECONDS = 600
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedCacheError(ResourceError):
    """SQLite cannot read the file at all."""


class CacheFile:
    """`schema` is run whenever the file is opened. `consequence` ends the message of a failure."""

    def __init__(self, folder: str, name: str, schema: str, consequence: str = "") -> None:
        self._folder, self._schema, self._consequence = folder, schema, consequence
        self.path = cache_root() / folder / f"{name}.sqlite"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commits at its end, so a killed run loses only what was under way."""
        cache_folder(self._folder)
        try:
            with closing(sqlite3.connect(self.path, _LOCK_WAIT_SECONDS)) as database, database:
                database.executescript(self._schema)
                yield database
        except sqlite3.Error as error:
            raise self.failure(error) from error

    def failure(self, error: sqlite3.Error | OSError) -> ResourceError:
        # The low byte is the primary result code.
        is_damaged = getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED
        return (DamagedCacheError if is_damaged else ResourceError)(
            f"{self.path}: the cache of {self._folder} failed ({error}){self._consequence}. Free "
            "some disk space, or delete this file, or move the cache with POLYSEME_CACHE."
        )
