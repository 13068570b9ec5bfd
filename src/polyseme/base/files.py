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
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, TextIO, cast

from polyseme.base.errors import InputError

STDIN = Path("-")
COMPRESSION_SUFFIXES = (".gz", ".xz", ".bz2")
LARGEST_UNPACKED = 1 << 30

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": lambda stream: gzip.GzipFile(fileobj=stream),
    b"\xfd7zXZ\x00": lzma.LZMAFile,
    **{b"BZh%d1AY&SY" % level: bz2.BZ2File for level in range(1, 10)},
}
_COMPRESSORS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".bz2": bz2.open}
# How much of an opened file `peek` shows.
HEAD_BYTES = 1 << 16


def display_name(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix in COMPRESSION_SUFFIXES else path


def suffix_of(path: Path) -> str:
    """The suffix that shows a file's format: ".csv" for A.CSV.gz."""
    return without_compression(path).suffix.lower()


def find_maybe_compressed(path: Path) -> Path | None:
    """`path` if it exists, or else the same name with .gz, .xz or .bz2."""
    twins = (path.with_name(path.name + suffix) for suffix in ("", *COMPRESSION_SUFFIXES))
    return next((twin for twin in twins if twin.is_file()), None)


class _Checked(io.RawIOBase):
    """A stream whose read errors become InputErrors that name the file."""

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


def named_stream(source: IO[bytes], name: str) -> io.BufferedReader:
    """A part of a file, such as an attachment, as `open_bytes` would give it."""
    return io.BufferedReader(_Checked(cast(io.BufferedIOBase, source), name), HEAD_BYTES)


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
        stream: Any = io.BufferedReader(_Checked(source, name), HEAD_BYTES)
        head = stream.peek()
        for magic, decompressor in _DECOMPRESSORS.items():
            if head.startswith(magic):
                stream = io.BufferedReader(_Checked(decompressor(stream), name), HEAD_BYTES)
        yield stream


@contextmanager
def seekable(stream: io.BufferedReader) -> Iterator[IO[bytes]]:
    """The stream as a seekable file. A pipe or compressed file is first copied to disk."""
    path = Path(stream.name)
    with ExitStack() as stack:
        if path.is_file():
            file = stack.enter_context(path.open("rb"))
            if file.read(len(head := stream.peek())) == head:
                yield file
                return
        copy = stack.enter_context(tempfile.TemporaryFile())
        while block := stream.read(HEAD_BYTES):
            if copy.write(block) and copy.tell() > LARGEST_UNPACKED:
                raise InputError(f"{stream.name}: over 1 GiB, the limit unless it is a plain file.")
        yield copy


def leftovers(path: Path) -> list[Path]:
    """The scratch files that `staged` made for `path`, in killed or running processes."""
    return list(path.parent.glob(f".{glob.escape(path.name)}.*.partial"))


def leftovers_below(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each scratch file in the folder or below it, with the path that it was meant for."""
    for scratch in filter(Path.is_file, folder.rglob(".?*.*.partial")):
        yield scratch, scratch.with_name(scratch.name[1:].rsplit(".", 2)[0])


@contextmanager
def staged(path: Path, replace: Callable[[Path, Path], None] | None = None) -> Iterator[Path]:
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
        elif path.is_dir() and scratch.is_dir():
            # Windows renames nothing onto a folder, even an empty one.
            path.rmdir()
        (replace or os.replace)(scratch, path)
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        elif scratch.exists():
            scratch.unlink()


def check_writable(path: Path) -> None:
    """Refuse a path that may not be written, as renaming would replace even a protected file."""
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it first.")
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise InputError(f"{path}: this file is write-protected. Name another, or unprotect it.")
    if not _is_special(path) and not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path}: you may not write in its folder. Name another.")


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _replace_or_keep(scratch: Path, path: Path) -> None:
    """Replace `path`. If it is locked, as by Excel on Windows, save under a numbered name."""
    try:
        os.replace(scratch, path)
    except PermissionError:
        stem, dot, suffixes = path.name.partition(".")
        names = (path.with_name(f"{stem}-{number}{dot}{suffixes}") for number in count(2))
        kept = scratch.rename(next(name for name in names if not name.exists()))
        raise InputError(
            f"{path} cannot be replaced: is it open in another program? The result is in {kept}."
        ) from None


@contextmanager
def write_bytes(path: Path) -> Iterator[IO[bytes]]:
    """Open a file to write, compressed if its suffix says so. A failure leaves it as it was."""
    check_writable(path)
    with ExitStack() as stack:
        # A device or a pipe must be written to, not replaced; a link must keep pointing.
        if not _is_special(place := path):
            place = stack.enter_context(staged(path.resolve(), _replace_or_keep))
        stream: Any = stack.enter_context(open(place, "wb"))
        if path.suffix == ".gz":
            # The header would otherwise have the scratch file's name, and the time.
            stream = stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=stream, mtime=0))
        elif path.suffix in _COMPRESSORS:
            stream = stack.enter_context(_COMPRESSORS[path.suffix](stream, "wb"))
        yield stream


@contextmanager
def as_text(stream: IO[bytes], encoding: str = "utf-8") -> Iterator[TextIO]:
    """A text wrapper that leaves line ends as they are, and does not close the stream."""
    text = io.TextIOWrapper(stream, encoding, errors="backslashreplace", newline="")
    try:
        yield text
    finally:
        text.detach()


@contextmanager
def write_text(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    with write_bytes(path) as stream, as_text(stream, encoding) as text:
        yield text
