"""Open users' files, compressed or not, and write files whole or not at all."""

import bz2
import glob
import gzip
import io
import lzma
import os
import secrets
import shutil
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from polyseme.base.errors import InputError

STDIN = Path("-")
COMPRESSION_SUFFIXES = (".gz", ".xz", ".bz2")

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    b"\xfd7zXZ\x00": lzma.LZMAFile,
    **{b"BZh%d1AY&SY" % level: bz2.BZ2File for level in range(1, 10)},
}
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_BLOCK_BYTES = 1 << 16


def display_name(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix in COMPRESSION_SUFFIXES else path


def find_maybe_compressed(path: Path) -> Path | None:
    """`path` itself, or its compressed twin, whichever exists."""
    twins = (path.with_name(path.name + suffix) for suffix in ("", *COMPRESSION_SUFFIXES))
    return next((twin for twin in twins if twin.is_file()), None)


class _Checked(io.RawIOBase):
    """Reports a failed read as the input's fault, apart from failures of the reader's caller."""

    def __init__(self, stream: io.BufferedIOBase, name: str) -> None:
        self._stream = stream
        self.name = name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{self.name}: damaged or cut short ({error}).") from error


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    """Open a file or standard input; compression is recognised from the content."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            source: Any = (
                sys.stdin.buffer if path == STDIN else stack.enter_context(path.open("rb"))
            )
        except FileNotFoundError:
            raise InputError(f"{name}: no such file. Check the name and the folder.") from None
        except IsADirectoryError:
            raise InputError(f"{name}: this is a folder. Name the files in it.") from None
        except OSError as error:
            raise InputError(f"{name}: cannot be read ({error.strerror}).") from error
        stream: Any = io.BufferedReader(_Checked(source, name), _BLOCK_BYTES)
        head = stream.peek()
        for magic, decompressor in _DECOMPRESSORS.items():
            if head.startswith(magic):
                stream = io.BufferedReader(_Checked(decompressor(stream), name), _BLOCK_BYTES)
        yield stream


def leftovers(path: Path) -> list[Path]:
    """What killed processes had staged for `path`, and what running ones are staging."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.*.partial"))


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch path to build a file or folder at, renamed to `path` if the block succeeds."""
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield scratch
        # Without this, a power cut could leave the new name on an empty file.
        for file in scratch.iterdir() if scratch.is_dir() else [scratch]:
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        if path.is_file():
            shutil.copymode(path, scratch)
        os.replace(scratch, path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        elif scratch.exists():
            scratch.unlink()


@contextmanager
def write_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Write UTF-8, compressed if the suffix says so. A failure leaves `path` as it was."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    opener = _COMPRESSORS.get(path.suffix, open)
    with ExitStack() as stack:
        # A device or a pipe must be written to, not replaced; a link must keep pointing.
        is_special = path.exists() and not path.is_file()
        place = path if is_special else stack.enter_context(staged(path.resolve()))
        yield stack.enter_context(
            opener(place, "wt", encoding=encoding, errors="backslashreplace", newline="")
        )
