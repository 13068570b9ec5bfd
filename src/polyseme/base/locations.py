"""The folders and switches that the environment sets."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from polyseme.base.errors import ResourceError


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


def data_roots() -> list[Path]:
    """The folders that may hold data sets, in the order that they are searched."""
    own = os.environ.get("POLYSEME_DATA")
    return [*([Path(own).expanduser()] if own else []), cache_root() / "data"]


def is_offline() -> bool:
    return os.environ.get("POLYSEME_OFFLINE", "").lower() not in ("", "0", "false", "no")
