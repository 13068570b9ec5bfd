"""Encode a dictionary's passages when they are first needed, and keep their profiles on disk."""

import hashlib
import json
import logging
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from polyseme.base.cache_file import CacheFile, DamagedCacheError
from polyseme.base.errors import ResourceError
from polyseme.base.progress import stage
from polyseme.base.text import plain_forms
from polyseme.definitions.passages import Passage
from polyseme.definitions.profiles import Profile, Viewer
from polyseme.encoders import Encoder

logger = logging.getLogger(__name__)

# Raise it whenever the same weights would give another profile.
_VERSION = 1
# Each row has a checksum, so nothing need wait for the disk.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS profiles (key BLOB PRIMARY KEY, checksum INTEGER, content BLOB);
"""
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
        consequence = ", so they are read anew in each run"
        self._file = CacheFile("definitions", digest.hexdigest()[:24], _SCHEMA, consequence)
        self.path, self._is_usable = self._file.path, True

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
            with self._file.transaction() as database:
                for passage, key in keys.items():
                    checksum, content = database.execute(query, [key]).fetchone() or (None, None)
                    if content and checksum == zlib.crc32(content):
                        found[passage] = Profile.from_bytes(content)
        except DamagedCacheError:
            logger.warning("%s is damaged, so its definitions are read again.", self.path)
            with suppress(OSError):
                self.path.unlink()
        except ResourceError as error:
            self._give_up(error)
        return found

    def _store(self, contents: dict[bytes, bytes]) -> None:
        if not self._is_usable:
            return
        rows = [(key, zlib.crc32(content), content) for key, content in contents.items()]
        try:
            with self._file.transaction() as database:
                database.executemany("INSERT OR REPLACE INTO profiles VALUES (?, ?, ?)", rows)
        except ResourceError as error:
            self._give_up(error)

    def _give_up(self, error: ResourceError) -> None:
        self._is_usable = False
        logger.warning("%s", error)


def _key(passage: Passage) -> bytes:
    return hashlib.blake2b(json.dumps(passage).encode(), digest_size=16).digest()
