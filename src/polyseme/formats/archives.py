"""The zip archives that Office files are, opened within limits and never unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from polyseme.base.errors import InputError
from polyseme.base.files import LARGEST_UNPACKED, seekable

_PROLOG_BYTES = 4096


@contextmanager
def open_archive(
    stream: io.BufferedReader, kind: str
) -> Iterator[tuple[zipfile.ZipFile, IO[bytes]]]:
    """The archive, and the file that it is in."""
    with seekable(stream) as content:
        try:
            with zipfile.ZipFile(content) as archive:
                _check(archive, stream.name)
                yield archive, content
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise damaged(stream.name, kind) from error


def damaged(name: str, kind: str) -> InputError:
    return InputError(
        f"{name}: not {kind}, or a damaged one. Save it again, or as CSV or plain text."
    )


def _check(archive: zipfile.ZipFile, name: str) -> None:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise InputError(
            f"{name}: it unpacks to more than 1 GiB, the limit. Save it as CSV or text."
        )
    for member in archive.infolist():
        if member.flag_bits & 1:
            raise InputError(f"{name}: it is encrypted. Save it without a password.")
        with archive.open(member) as part:
            prolog = part.read(_PROLOG_BYTES).replace(b"\0", b"")
        if member.filename.endswith(".xml") and b"<!DOCTYPE" in prolog:
            raise InputError(f"{name}: it declares XML entities, which are not expanded.")
