"""What is kept in the cache is known by its content, and what is damaged there is made again."""

import errno
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from polyseme import ResourceError
from polyseme.base import digests
from polyseme.base.cached_folders import open_cached
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.transformer import TransformerEncoder

CONTENT = bytes(range(1, 256)) * 100
SENTENCES = [["we", "see", "the", word] * 8 for word in ("river", "bank", "money", "loan")]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / "cache"


class Builder:
    """Fails as a full disk does in any folder below `full`."""

    def __init__(self, full=Path("/nowhere")):
        self.full, self.n_built = full, 0

    def build(self, folder):
        (folder / "weights").write_bytes(CONTENT[:100])
        if folder.is_relative_to(self.full):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        (folder / "weights").write_bytes(CONTENT)
        self.n_built += 1

    def open(self):
        return open_cached("things/one", self.build, lambda at: (at / "weights").read_bytes())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("weights", CONTENT[:999] + b"\0" + CONTENT[1000:]),
        ("weights", CONTENT[:-1]),
        ("checksums.json", b"\0\0"),
        ("checksums.json", None),
    ],
    ids=["one byte", "cut short", "damaged checksums", "an earlier release's"],
)
def test_a_folder_is_built_again_only_if_it_is_damaged(cache, name, content):
    builder, path = Builder(), cache / "things/one" / name
    assert (builder.open(), builder.open(), builder.n_built) == (CONTENT, CONTENT, 1)
    path.write_bytes(content) if content else path.unlink()
    assert (builder.open(), builder.open(), builder.n_built) == (CONTENT, CONTENT, 2)


def test_a_full_cache_gives_way_to_a_temporary_folder(cache, caplog):
    builder = Builder(full=cache)
    assert (builder.open(), builder.open(), builder.n_built) == (CONTENT, CONTENT, 1)
    assert f"{cache} cannot be written (No space left on device)" in caplog.text
    assert not list(cache.rglob("weights"))


def test_if_the_temporary_folder_is_full_too_the_message_names_the_cache(cache, tmp_path):
    with pytest.raises(ResourceError, match=r"No space left.*POLYSEME_CACHE or TMPDIR") as raised:
        Builder(full=tmp_path).open()
    assert str(cache) in str(raised.value)


def overwrite_keeping_times(path, content):
    status = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_large_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "_LARGE_BYTES", 1)
    monkeypatch.setattr(digests, "_SETTLED_NANOSECONDS", -1)
    path, read = tmp_path / "weights", digests.content_digest
    path.write_bytes(CONTENT)
    changed_at, first = path.stat().st_ctime_ns, digests.remembered_digest(path)
    with monkeypatch.context() as patch:
        patch.setattr(digests, "content_digest", None)
        assert digests.remembered_digest(path) == first == read(path)
    while path.stat().st_ctime_ns == changed_at:
        overwrite_keeping_times(path, CONTENT[::-1])
    assert digests.remembered_digest(path) == read(path) != first


def test_an_encoder_is_known_by_its_content(tiny, tmp_path):
    def fingerprint(folder):
        return TransformerEncoder(EncoderSettings(str(folder))).fingerprint

    copy = shutil.copytree(tiny.encoder, tmp_path / "copy")
    assert fingerprint(copy) == fingerprint(tiny.encoder)
    weights = copy / "model.safetensors"
    overwrite_keeping_times(weights, weights.read_bytes()[:-2] + b"\1\1")
    assert fingerprint(copy) != fingerprint(tiny.encoder)


class Counting(TransformerEncoder):
    n_encoded = 0

    def encode(self, sentences):
        self.n_encoded += len(sentences)
        return super().encode(sentences)


@pytest.fixture
def encoder(tiny):
    return Counting(EncoderSettings(str(tiny.encoder)))


@pytest.mark.parametrize(("place", "n_again"), [("vectors", 1), ("header", len(SENTENCES))])
def test_damaged_vectors_are_encoded_again(encoder, place, n_again):
    cached = CachedEncoder(encoder)
    first, content = cached.encode(SENTENCES), cached.path.read_bytes()
    at = content.index(first[1].astype("<f2").tobytes()[:40]) if place == "vectors" else 0
    cached.path.write_bytes(content[:at] + bytes(40) + content[at + 40 :])
    for _ in range(2):
        np.testing.assert_array_equal(CachedEncoder(encoder).encode(SENTENCES), first)
    assert encoder.n_encoded == len(SENTENCES) + n_again


def test_an_earlier_releases_vectors_are_kept_and_leave_wal_mode(encoder):
    cached = CachedEncoder(encoder)
    first = cached.encode(SENTENCES)
    with closing(sqlite3.connect(cached.path)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        database.executescript("DROP TABLE checksums; PRAGMA journal_mode = WAL")
    np.testing.assert_array_equal(CachedEncoder(encoder).encode(SENTENCES), first)
    assert encoder.n_encoded == len(SENTENCES)
    with closing(sqlite3.connect(cached.path)) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
