"""Identify files by their content, as paths and times survive edits, copies and restores."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from polyseme.base.errors import ResourceError
from polyseme.base.files import staged
from polyseme.base.locations import cache_folder, cache_root

# A smaller file is read in less time than a start takes anyway.
_LARGE_BYTES = 1 << 24
# Some file systems keep times to two seconds, so a second edit within them would not show.
_SETTLED_NANOSECONDS = 2 * 10**9
_CACHE = "digests"


def content_digest(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of the files in a folder and below."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = [(file.relative_to(path).as_posix(), content_digest(file)) for file in files]
        return digest_of_value(listing)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of_value(value: object) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()


def remembered_digest(file: Path) -> str:
    """`content_digest`, but a large file is read again only if it may have been written to.

    As in git, the signs of that include the inode and its change time, which `cp -p` and `touch`
    cannot set back.
    """
    status = file.stat()
    if status.st_size < _LARGE_BYTES:
        return content_digest(file)
    times = (status.st_mtime_ns, status.st_ctime_ns)
    key = digest_of_value([file.resolve(), status.st_ino, status.st_size, *times])
    with suppress(OSError, ValueError):
        digest, check = (cache_root() / _CACHE / key).read_text("ascii").split()
        if check == digest_of_value(digest):
            return digest
    digest = content_digest(file)
    if abs(time.time_ns() - status.st_ctime_ns) > _SETTLED_NANOSECONDS:
        with suppress(OSError, ResourceError), staged(cache_folder(_CACHE) / key) as scratch:
            scratch.write_text(f"{digest} {digest_of_value(digest)}", "ascii")
    return digest
