"""Keep an encoder's vectors on disk, so that no sentence is encoded twice."""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np
from filelock import FileLock

from polyseme.base.cache_file import CacheFile, DamagedCacheError
from polyseme.base.locations import cache_folder
from polyseme.encoders import Encoder, Vectors

logger = logging.getLogger(__name__)

T = TypeVar("T")
_Stored = tuple[str, bytes]
"""A sentence's vectors: NumPy's name for their type, and their bytes."""

_LARGEST_HALF = float(np.finfo(np.float16).max)
# The checksums are apart so that releases without them can share the file.
_SCHEMA = """
    PRAGMA page_size = 16384;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, type TEXT, data BLOB);
    CREATE TABLE IF NOT EXISTS checksums (key BLOB PRIMARY KEY, crc INTEGER);
"""
_SELECT = """
    SELECT CAST(type AS BLOB), CAST(data AS BLOB), crc
    FROM vectors LEFT JOIN checksums USING (key) WHERE key = ?
"""


class CachedEncoder:
    """Wraps an encoder with a cache: one SQLite file for its settings, one row for each sentence.

    Every call commits, so a killed run loses one batch, and processes may share the file. A
    damaged row is encoded again. Vectors are stored in half precision. Fresh ones are rounded
    alike, so that a resumed run gives the same model as an unbroken one.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.settings = encoder.settings
        self.fingerprint = encoder.fingerprint
        self.dim = encoder.dim
        cache_folder("vectors")  # The lock is taken before the file is opened.
        self._file = CacheFile("vectors", encoder.fingerprint, _SCHEMA)
        self.path = self._file.path
        self._transact(_leave_wal_mode)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._recall("tokens", sentences, self._encoder.encode)

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._recall("whole", sentences, self._encoder.encode_whole)

    def _recall(
        self,
        kind: str,
        sentences: Sequence[Sequence[str]],
        encode: Callable[[Sequence[Sequence[str]]], list[Vectors]],
    ) -> list[Vectors]:
        keys = [
            hashlib.blake2b(json.dumps([kind, *words]).encode(), digest_size=16).digest()
            for words in sentences
        ]
        rows = self._transact(lambda database: _read(database, keys))
        missing = {
            key: words for key, words in zip(keys, sentences, strict=True) if key not in rows
        }
        if missing:
            new = dict(zip(missing, map(_packed, encode(list(missing.values()))), strict=True))
            self._transact(lambda database: _write(database, new))
            rows |= new
        return [
            np.frombuffer(data, dtype).reshape(-1, self.dim).astype(np.float32)
            for dtype, data in map(rows.__getitem__, keys)
        ]

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """A file that SQLite finds damaged is started anew.

        The lock keeps other processes out of the file while it is replaced or changes its mode.
        """
        try:
            with FileLock(self.path.with_suffix(".lock")):
                with suppress(DamagedCacheError), self._file.transaction() as database:
                    return work(database)
                logger.warning("%s is damaged, so its vectors are encoded again.", self.path)
                for file in self.path.parent.glob(f"{self.path.name}*"):
                    file.unlink()
                with self._file.transaction() as database:
                    return work(database)
        except OSError as error:
            raise self._file.failure(error) from error


def _leave_wal_mode(database: sqlite3.Connection) -> None:
    """Earlier releases set it, but it needs shared memory, which a network drive cannot give."""
    database.execute("PRAGMA busy_timeout = 0")
    # It fails only while such a release has the file open, and then the mode works here.
    with suppress(sqlite3.OperationalError):
        database.execute("PRAGMA journal_mode = DELETE")


def _packed(vectors: Vectors) -> _Stored:
    dtype = "<f2" if np.abs(vectors).max(initial=0) < _LARGEST_HALF else "<f4"
    return dtype, vectors.astype(dtype).tobytes()


def _checksum(key: bytes, dtype: bytes, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(key + dtype))


def _read(database: sqlite3.Connection, keys: Sequence[bytes]) -> dict[bytes, _Stored]:
    """The rows that are there and undamaged. One from an earlier release has no checksum."""
    database.execute("BEGIN")
    rows = {}
    for key in keys:
        for dtype, data, crc in database.execute(_SELECT, (key,)):
            is_readable = dtype in (b"<f2", b"<f4") and data is not None
            if is_readable and crc in (None, _checksum(key, dtype, data)):
                rows[key] = (dtype.decode(), data)
    return rows


def _write(database: sqlite3.Connection, rows: Mapping[bytes, _Stored]) -> None:
    database.executemany(
        "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", [(key, *rows[key]) for key in rows]
    )
    database.executemany(
        "INSERT OR REPLACE INTO checksums VALUES (?, ?)",
        [(key, _checksum(key, dtype.encode(), data)) for key, (dtype, data) in rows.items()],
    )
