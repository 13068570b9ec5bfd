"""Data as Python programs give it: paths, dicts and DataFrames, with values missing."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import TableRow, Wanted

Data = str | os.PathLike[str] | Iterable[Any]


def is_missing(value: Any) -> bool:
    """None, NaN, or pandas' NA and NaT, which are known by name as pandas is optional."""
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


@dataclass(frozen=True)
class GivenRows:
    """A sheet in memory. Its rows are numbered from 1."""

    records: list[Any]

    def __str__(self) -> str:
        return "<rows>"

    def rows(self, options: ReadOptions, wanted: Wanted) -> Iterator[TableRow]:
        for number, record in enumerate(self.records, 1):
            if not isinstance(record, Mapping):
                kind = type(record).__name__
                raise InputError(f"{self}, row {number}: expected a dict, not {kind}.")
        names = list(dict.fromkeys(name for record in self.records for name in record))
        header = list(map(str, names))
        roles = options.roles(header)
        if not (wanted.is_header(roles) and roles.keys() >= options.columns.keys()):
            raise InputError(f"{self}, row 1: its fields are {header[:20]}. {wanted.advice}")
        for number, record in enumerate(self.records, 1):
            values = [None if is_missing(value) else value for value in map(record.get, names)]
            yield TableRow(str(self), number, header, values, roles)


def paths_of(paths: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def paths_and_rows(data: Any) -> tuple[tuple[str, ...], GivenRows | None]:
    """Separate paths from rows in memory. `data` is a path, dict or DataFrame, or many of them."""
    is_one = isinstance(data, str | os.PathLike | Mapping) or hasattr(data, "columns")
    paths: list[str] = []
    records: list[Any] = []
    for item in [data] if is_one else data:
        if isinstance(item, str | os.PathLike):
            paths.append(os.fspath(item))
        else:
            records += item.to_dict("records") if hasattr(item, "columns") else [item]
    return tuple(paths), GivenRows(records) if records else None


def table_rows(table: Data, options: ReadOptions, wanted: Wanted) -> list[TableRow]:
    """All the rows of a small table, of which there must be some."""
    # Every model imports this module, and few runs have a table.
    from polyseme.formats.recognition import read_table

    paths, given = paths_and_rows(table)
    rows = list(given.rows(options, wanted)) if given else []
    for path in paths:
        with open_bytes(Path(path)) as stream:
            rows += read_table(stream, options, wanted)
    if not rows:
        raise InputError(f"{', '.join(paths) or 'The table'}: it has no rows.")
    return rows
