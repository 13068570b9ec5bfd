"""Folders that are built once in the cache, and checked against their checksums at each start."""

import json
import logging
import shutil
import tempfile
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

from polyseme.base.errors import ModelError, ResourceError
from polyseme.base.files import leftovers, staged
from polyseme.base.locations import cache_root

logger = logging.getLogger(__name__)

T = TypeVar("T")

_CHECKSUMS = "checksums.json"
# Large, because the checking thread has to wait for the GIL after each block.
_BLOCK_BYTES = 1 << 22


def open_cached(name: str, build: Callable[[Path], None], load: Callable[[Path], T]) -> T:
    """Load the cache's folder `name`, after having `build` fill it if it is missing or damaged.

    If the cache is read-only or full, the folder is built in a temporary one. `load` must raise
    ModelError for files that it cannot use.
    """
    folder = cache_root() / name
    if (loaded := _load_if_intact(folder, load)) is not None:
        return loaded
    try:
        _build_once(folder, build)
    except OSError as error:
        try:
            folder = Path(_temporary_cache(cache_root(), error.strerror).name, name)
            _build_once(folder, build)
        except OSError as second:
            raise ResourceError(
                f"Neither the cache {cache_root()} ({error.strerror}) nor a temporary folder "
                f"({second.strerror}) can be written. Free some disk space, or set POLYSEME_CACHE "
                "or TMPDIR to a folder that has room."
            ) from second
    return load(folder)


def _load_if_intact(folder: Path, load: Callable[[Path], T]) -> T | None:
    """A second thread checks the files while they are loaded, so the start does not wait."""
    if not (folder / _CHECKSUMS).is_file():
        return None
    with ThreadPoolExecutor(1) as pool:
        is_intact = pool.submit(_is_intact, folder)
        try:
            loaded = load(folder)
        except ModelError:
            if is_intact.result():
                raise
    if is_intact.result():
        return loaded
    logger.warning("%s is damaged, and is built again.", folder)
    return None


def _is_intact(folder: Path) -> bool:
    try:
        recorded = dict(json.loads((folder / _CHECKSUMS).read_bytes()))
        return all(_checksum(folder / name) == value for name, value in recorded.items())
    except (OSError, ValueError, TypeError):
        return False


def _checksum(path: Path) -> int:
    """CRC-32 is the fastest check in the standard library, and damage is accidental."""
    checksum, block = 0, bytearray(_BLOCK_BYTES)
    with path.open("rb", buffering=0) as file:
        while size := file.readinto(block):
            checksum = zlib.crc32(memoryview(block)[:size], checksum)
    return checksum


def _build_once(folder: Path, build: Callable[[Path], None]) -> None:
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        # Another process may have built it while this one waited for the lock.
        if _is_intact(folder):
            return
        for old in filter(Path.exists, [folder, *leftovers(folder)]):
            shutil.rmtree(old)
        with staged(folder) as scratch:
            scratch.mkdir()
            build(scratch)
            checksums = {file.name: _checksum(file) for file in sorted(scratch.iterdir())}
            (scratch / _CHECKSUMS).write_text(json.dumps(checksums), "ascii")


@cache
def _temporary_cache(instead_of: Path, cause: str | None) -> tempfile.TemporaryDirectory[str]:
    """A temporary folder to use as the cache. It is deleted when the process ends."""
    scratch = tempfile.TemporaryDirectory(prefix="polyseme-", ignore_cleanup_errors=True)
    logger.warning(
        "The cache %s cannot be written (%s), so each start is slower. Set POLYSEME_CACHE.",
        instead_of,
        cause,
    )
    return scratch
