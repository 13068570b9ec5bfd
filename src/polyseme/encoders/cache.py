"""Keep an encoder's vectors on disk, so that no sentence is encoded twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
from filelock import FileLock

from polyseme.base.errors import ResourceError
from polyseme.base.locations import cache_folder
from polyseme.encoders import Encoder, Vectors

_LOCK_WAIT_SECONDS = 600
_LARGEST_HALF = float(np.finfo(np.float16).max)


class CachedEncoder:
    """An encoder with a memory: one SQLite file for its settings, one row for each sentence.

    Every call commits, so a killed run loses one batch, and processes may share the file.
    Vectors are stored in half precision. Fresh ones are rounded alike, so that a resumed run
    gives the same model as an unbroken one.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.settings = encoder.settings
        self.fingerprint = encoder.fingerprint
        self.dim = encoder.dim
        self.path = cache_folder("vectors") / f"{encoder.fingerprint}.sqlite"
        # SQLite does not wait for a lock while it changes the journal mode.
        with FileLock(self.path.with_suffix(".lock")), self._connection() as database:
            database.execute("PRAGMA page_size = 16384")
            database.execute("PRAGMA journal_mode = WAL")
            database.execute(
                "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, type TEXT, data BLOB)"
            )

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._recall("tokens", sentences, self._encoder.encode)

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        return self._recall("whole", sentences, self._encoder.encode_whole)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, _LOCK_WAIT_SECONDS)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise ResourceError(
                f"{self.path}: the vector cache failed ({error}). Free some disk space, or delete "
                "this file, or move the cache with POLYSEME_CACHE."
            ) from error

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
        query = "SELECT type, data FROM vectors WHERE key = ?"
        with self._connection() as database:
            rows = {key: database.execute(query, (key,)).fetchone() for key in keys}
            new = {key: words for key, words in zip(keys, sentences, strict=True) if not rows[key]}
            for key, vectors in zip(new, encode(list(new.values())), strict=True):
                dtype = "<f2" if np.abs(vectors).max(initial=0) < _LARGEST_HALF else "<f4"
                rows[key] = (dtype, vectors.astype(dtype).tobytes())
            database.executemany(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)", [(key, *rows[key]) for key in new]
            )
        return [
            np.frombuffer(data, dtype).reshape(-1, self.dim).astype(np.float32)
            for dtype, data in map(rows.__getitem__, keys)
        ]
