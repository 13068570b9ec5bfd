"""Recognise a sample or a scheme that someone has filled in, so that no output replaces it."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from polyseme.base.errors import InputError, ResourceError
from polyseme.base.files import open_bytes
from polyseme.formats.columns import ReadOptions
from polyseme.formats.recognition import read_table
from polyseme.formats.tables import TableRow, Wanted
from polyseme.uses.sources import peeking

_READ = ReadOptions(columns={"sense": "sense"})
# A table of results has one of these, and may have any other name among its corpus's metadata.
_OF_RESULTS = {"start", "left", "share"}


def refuse_filled_sheet(path: Path) -> None:
    if not path.is_file():
        return
    try:
        with peeking(), open_bytes(path) as stream:
            loss = _work_in(read_table(stream, _READ, Wanted(bool, "")))
    except (InputError, ResourceError):
        return
    if loss:
        raise InputError(f"{path}: {loss} would be lost. Write to another file.")


def _work_in(table: Iterator[TableRow]) -> str | None:
    rows = map(_cells, table)
    first = next(rows, {})
    if not _OF_RESULTS.isdisjoint(first):
        return None
    every = chain([first], rows)
    if {"line", "sample"} <= first.keys() and any(row.get("sense") for row in every):
        return "it has labels, which"
    if "category" in first and any(row.get("category") != row.get("sense") for row in every):
        return "your categories"
    return None


def _cells(row: TableRow) -> dict[str, str]:
    pairs = zip(row.header, row.values, strict=True)
    return {name.strip().lower(): str(value or "").strip() for name, value in pairs}
