"""Encode a dictionary's passages when they are first needed, and keep their profiles on disk."""

import hashlib
import json
import logging
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice

from polyseme.base.errors import ResourceError
from polyseme.base.locations import cache_folder, cache_root
from polyseme.base.progress import stage
from polyseme.base.text import plain_forms
from polyseme.definitions.passages import Passage
from polyseme.definitions.profiles import Profile, Viewer
from polyseme.encoders import Encoder

logger = logging.getLogger(__name__)

# Raise it whenever the same weights would give another profile.
_VERSION = 1
_FOLDER = "definitions"
_LOCK_WAIT_SECONDS = 60
_ENCODED_AT_ONCE = 512


class ProfileCache:
    """A passage is found by its words, so an edit to a dictionary costs only the edited entries.

    Threads and processes may share the file. If it cannot be used, passages are encoded anew.
    """

    def __init__(self, encoder: Encoder, viewer: Viewer) -> None:
        self._encoder, self._viewer = encoder, viewer
        digest = hashlib.sha256(repr((_VERSION, encoder.fingerprint)).encode())
        for matrix in vars(viewer).values():
            digest.update(matrix.tobytes())
        self.path = cache_root() / _FOLDER / f"{digest.hexdigest()[:24]}.sqlite"
        self._is_usable = True

    def profiles(self, passages: Iterable[Passage]) -> dict[Passage, Profile]:
        keys = {passage: _key(passage) for passage in passages}
        found = self._stored(keys) if self._is_usable else {}
        missing = (passage for passage in keys if passage not in found)
        if len(found) < len(keys):
            with stage("Reading definitions", len(keys) - len(found)) as advance:
                while some := list(islice(missing, _ENCODED_AT_ONCE)):
                    new = dict(zip(some, self._encoded(some), strict=True))
                    self._store({keys[passage]: it.to_bytes() for passage, it in new.items()})
                    found |= new
                    advance(len(some))
        return found

    def _encoded(self, passages: list[Passage]) -> Iterator[Profile]:
        encoded = self._encoder.encode([plain_forms(passage.tokens) for passage in passages])
        for passage, vectors in zip(passages, encoded, strict=True):
            yield Profile.of(self._viewer(vectors), range(passage.start, passage.end))

    def _stored(self, keys: dict[Passage, bytes]) -> dict[Passage, Profile]:
        found = {}
        query = "SELECT checksum, CAST(content AS BLOB) FROM profiles WHERE key = ?"
        try:
            with self._connection() as database:
                for passage, key in keys.items():
                    checksum, content = database.execute(query, [key]).fetchone() or (None, None)
                    if content and checksum == zlib.crc32(content):
                        found[passage] = Profile.from_bytes(content)
        except (sqlite3.Error, ResourceError) as error:
            self._give_up(error)
        return found

    def _store(self, contents: dict[bytes, bytes]) -> None:
        if not self._is_usable:
            return
        rows = [(key, zlib.crc32(content), content) for key, content in contents.items()]
        try:
            with self._connection() as database:
                database.executemany("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?)", rows)
        except (sqlite3.Error, ResourceError) as error:
            self._give_up(error)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        cache_folder(_FOLDER)
        with closing(sqlite3.connect(self.path, _LOCK_WAIT_SECONDS)) as database, database:
            # Each row has a checksum, so nothing need wait for the disk.
            database.execute("PRAGMA synchronous = OFF")
            database.execute(
                "CREATE TABLE IF NOT EXISTS profiles "
                "(key BLOB PRIMARY KEY, checksum INTEGER, content BLOB)"
            )
            yield database

    def _give_up(self, error: Exception) -> None:
        self._is_usable = False
        logger.warning(
            "%s cannot be used (%s), so definitions are read anew in each run. Delete it, free "
            "some disk space, or set POLYSEME_CACHE.",
            self.path,
            error,
        )


def _key(passage: Passage) -> bytes:
    return hashlib.blake2b(json.dumps(passage).encode(), digest_size=16).digest()
