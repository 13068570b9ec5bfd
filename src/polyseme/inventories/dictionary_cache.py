"""Open a user's dictionary. It is compiled once, and afterwards found by its content."""

import errno
import logging
import os
import sqlite3
from functools import lru_cache
from pathlib import Path

from polyseme.base.cached_folders import open_cached
from polyseme.base.digests import digest_of_value, remembered_digest
from polyseme.base.errors import InputError
from polyseme.base.files import suffix_of
from polyseme.base.locations import cache_root
from polyseme.base.progress import counted, stage
from polyseme.inventories.dictionary import Dictionary
from polyseme.inventories.dictionary_tables import (
    VERSION,
    DictionarySummary,
    DictionaryTables,
    compile_dictionary,
)
from polyseme.languages import described_languages, language_named

logger = logging.getLogger(__name__)

LARGEST_FILE = 1 << 32
_FOLDER, _DATABASE = "dictionaries", "entries.sqlite"
_LANGUAGES_SHOWN = 8
_NEARLY_ALL = 0.75


def is_dictionary(name: str | os.PathLike[str] | None) -> bool:
    """Whether `--inventory` names a dictionary, and not a wordnet or senses to add to one."""
    path = Path(name or "").expanduser()
    if not path.is_file() or suffix_of(path) == ".toml":
        return False
    return _is_dictionary(path, _stamp(path))


def open_dictionary(name: str | os.PathLike[str], language: str | None = None) -> Dictionary:
    """Its words of `language`: by default the one that the file states, or that is detected."""
    path = Path(name).expanduser()
    code = language_named(language).code if language else None
    if not path.is_file():
        raise InputError(f"{path}: no such file. Check the name and the folder.")
    tables, digest = _tables(path, _stamp(path))
    return _in_language(tables, path, code or _main_language(tables, path), digest)


def _stamp(path: Path) -> tuple[object, ...]:
    """Changes when the file does, or the cache that it would be compiled into."""
    status = path.stat()
    where = os.environ.get("POLYSEME_CACHE")
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, where


@lru_cache(8)
def _is_dictionary(path: Path, stamp: object) -> bool:
    # One that was compiled before needs no reader, and those take long to import.
    if path.stat().st_size <= LARGEST_FILE and (cache_root() / _FOLDER / _digest(path)).is_dir():
        return True
    from polyseme.formats.dictionaries.reading import reader_of

    return reader_of(path) is not None


@lru_cache(8)
def _tables(path: Path, stamp: object) -> tuple[DictionaryTables, str]:
    digest = _digest(path)
    tables = open_cached(
        f"{_FOLDER}/{digest}",
        lambda folder: _compile(path, stamp, folder / _DATABASE),
        lambda folder: DictionaryTables(folder / _DATABASE),
    )
    if passed_over := tables.summary.passed_over:
        counts = (f"{n:,} {why} (the first at {at})" for why, (n, at) in passed_over.items())
        logger.warning("%s: passed over %s.", path, "; ".join(counts))
    return tables, digest


def _digest(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(
            f"{path}: over {LARGEST_FILE >> 30} GiB, the limit for a dictionary. Take the file of "
            "one language."
        )
    # A file's language codes are read by the table of languages, which may have grown.
    codes = [(it.code, it.name, it.aliases) for it in described_languages().values()]
    try:
        return digest_of_value([VERSION, codes, remembered_digest(path)])[:24]
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error


def _compile(path: Path, stamp: object, database: Path) -> None:
    from polyseme.formats.dictionaries.reading import read_dictionary

    try:
        with stage(f"Compiling {path.name}") as advance:
            records = counted(read_dictionary(path), advance)
            summary = compile_dictionary(records, str(path), database)
    except sqlite3.OperationalError as error:
        # This is how SQLite reports a full disk, and the cache then turns to another folder.
        raise OSError(errno.EIO, str(error)) from error
    if _stamp(path) != stamp:
        # Or the cache would keep this content under the digest of the earlier one.
        raise InputError(f"{path} changed while it was being read. Run the command again.")
    logger.info("%s: %s.", path, f"{summary.n_senses:,} senses of {summary.n_headwords:,} words")


@lru_cache(8)
def _main_language(tables: DictionaryTables, path: Path) -> str:
    summary = tables.summary
    stated = _stated(summary)
    if _is_unstated(summary):
        code = str(summary.detected)
        name = language_named(code).name
        logger.info("%s is taken for a dictionary of %s. If not, add --language.", path, name)
        return code
    if len(stated) > 1:
        logger.warning(
            "%s has words of %s. Those of '%s' are used; --language chooses others.",
            path,
            _listed(stated),
            stated[0],
        )
    return stated[0]


@lru_cache(8)
def _in_language(tables: DictionaryTables, path: Path, code: str, digest: str) -> Dictionary:
    stated = _stated(tables.summary)
    if code not in stated and not _is_unstated(tables.summary):
        raise InputError(
            f"{path} has words of {_listed(stated)}, and none of '{code}'. "
            "Name one of those with --language."
        )
    return Dictionary(tables, path.name, code, digest)


def _is_unstated(summary: DictionarySummary) -> bool:
    """A few loanwords that state their language do not make it that of the whole dictionary."""
    return summary.languages.get("", 0) > summary.n_senses * _NEARLY_ALL


def _stated(summary: DictionarySummary) -> list[str]:
    return [code for code in summary.languages if code]


def _listed(codes: list[str]) -> str:
    more = len(codes) - _LANGUAGES_SHOWN
    return ", ".join(codes[:_LANGUAGES_SHOWN]) + f" and {more} more" * (more > 0)
