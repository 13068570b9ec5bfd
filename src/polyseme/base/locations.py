"""The folders and switches that the environment sets."""

import logging
import os
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from polyseme.base.errors import ResourceError

logger = logging.getLogger(__name__)


def cache_root() -> Path:
    return Path(os.environ.get("POLYSEME_CACHE") or user_cache_path("polyseme")).expanduser()


def cache_folder(name: str) -> Path:
    """A folder in the cache, created if need be."""
    folder = cache_root() / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ResourceError(
            f"Cannot create the cache folder {folder} ({error.strerror}). "
            "Set POLYSEME_CACHE to a folder that you can write to."
        ) from error
    return folder


def cache_entry(name: str, entry: str) -> Path:
    """Where something is, or may be built. In a read-only container, that is a scratch folder."""
    folder = cache_root() / name
    with suppress(OSError):
        if (folder / entry).exists() and not os.access(folder, os.W_OK):
            return folder / entry
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder / entry
    return Path(_stand_in(folder).name, entry)


@cache
def _stand_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    """Deleted when the process ends."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix="polyseme-", ignore_cleanup_errors=True)
    except OSError as error:
        raise ResourceError(
            f"Neither {folder} nor a temporary folder can be written. Set POLYSEME_CACHE or TMPDIR "
            "to one that can, or fill the cache by running polyseme once beforehand."
        ) from error
    logger.warning("%s cannot be written, so each start is slower. Set POLYSEME_CACHE.", folder)
    return scratch


def data_roots() -> list[Path]:
    """The folders that may hold data sets, in the order that they are searched."""
    own = os.environ.get("POLYSEME_DATA")
    return [*([Path(own).expanduser()] if own else []), cache_root() / "data"]


def is_offline() -> bool:
    return os.environ.get("POLYSEME_OFFLINE", "").lower() not in ("", "0", "false", "no")
