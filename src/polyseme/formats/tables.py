"""CSV, TSV, xlsx and JSONL as one thing: numbered rows whose cells have roles."""

import io
import json
import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from polyseme.base.errors import InputError
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import numbered_lines, whole_lines
from polyseme.formats.delimited import DELIMITERS, from_text_cell, records
from polyseme.formats.workbook import cell_text, worksheets

logger = logging.getLogger(__name__)

_TITLE_ROWS = 30


@dataclass(frozen=True)
class Wanted:
    """What makes a row the header, and how to say so to the user."""

    is_header: Callable[[Collection[str]], bool]
    advice: str


@dataclass(frozen=True, eq=False)
class Row:
    """`number` is the row's in a spreadsheet, and `roles` gives positions in `header`."""

    file: str
    number: int
    header: Sequence[str]
    values: Sequence[Any]
    roles: dict[str, int]

    @property
    def place(self) -> str:
        return f"{self.file}, row {self.number}"

    def __getitem__(self, role: str) -> str:
        """The cell with this role; empty if there is no such column."""
        value = self.values[self.roles[role]] if role in self.roles else None
        return "\n".join(map(cell_text, value)) if isinstance(value, list) else cell_text(value)

    def columns_besides(self, role: str) -> dict[str, Any]:
        """The other cells, by names that are made distinct."""
        columns: dict[str, Any] = {}
        for position, (name, value) in enumerate(zip(self.header, self.values, strict=True)):
            if position != self.roles[role] and (name or value):
                is_usable = name and name not in columns
                columns[name if is_usable else f"{name or 'column'} {position + 1}"] = value
        return columns


def find_header(rows: Sequence[list[str]], options: ReadOptions, wanted: Wanted) -> int | None:
    headers = (i for i, row in enumerate(rows) if _is_header(options.roles(row), options, wanted))
    return next(headers, None)


def _is_header(roles: Collection[str], options: ReadOptions, wanted: Wanted) -> bool:
    return wanted.is_header(roles) and all(role in roles for role in options.columns)


def find_layout(
    lines: Sequence[str], options: ReadOptions, wanted: Wanted
) -> tuple[int, str] | None:
    """Which of a file's first lines is the header, and its delimiter."""
    for position, line in enumerate(lines[:_TITLE_ROWS]):
        if line.lower().startswith("sep=") or line.count('"') % 2:
            continue
        for delimiter in sorted(DELIMITERS, key=lambda delimiter: -line.count(delimiter)):
            cells = list(records([line], delimiter, "", is_padded=True))
            if find_header(cells, options, wanted) is not None:
                return position, delimiter
    return None


def _no_header(name: str, first: Sequence[str], options: ReadOptions, wanted: Wanted) -> InputError:
    named = "".join(f" You named the column '{column}'." for column in options.columns.values())
    shown = f"It begins: {', '.join(first)[:100]!r}." if first else "It is empty."
    return InputError(f"{name}: no header row was found. {wanted.advice}{named} {shown}")


def read_delimited(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[Row]:
    lines = whole_lines(stream, options.encoding)
    head = list(islice(lines, _TITLE_ROWS))
    if (layout := find_layout(head, options, wanted)) is None:
        first = [line.strip() for line in head if line.strip()][:1]
        raise _no_header(stream.name, first, options, wanted)
    position, delimiter = layout
    is_padded = delimiter != "\t" and f"{delimiter} " in head[position]
    blanked = chain(["\n"] * position, head[position:], lines)
    rows = records(blanked, delimiter, stream.name, is_padded=is_padded)
    unescaped = ([from_text_cell(cell) for cell in row] for row in rows)
    yield from _below_header(stream.name, unescaped, position, options, delimiter)


def read_workbook(stream: io.BufferedReader, options: ReadOptions, wanted: Wanted) -> Iterator[Row]:
    """The rows of every worksheet that has the header."""
    skipped: list[tuple[str, list[str]]] = []
    n_read = 0
    for title, rows in worksheets(stream):
        head = list(islice(rows, _TITLE_ROWS))
        if (position := find_header(head, options, wanted)) is not None:
            name = f"{stream.name}[{title}]" if n_read or skipped else stream.name
            unescaped = ([from_text_cell(cell) for cell in row] for row in chain(head, rows))
            yield from _below_header(name, unescaped, position, options, None)
            n_read += 1
        elif filled := [row for row in head if any(row)]:
            skipped.append((title, filled[0]))
    if not n_read:
        raise _no_header(stream.name, skipped[0][1] if skipped else [], options, wanted)
    for title, _ in skipped:
        logger.warning(
            "%s: the worksheet '%s' has no header row, so is not read.", stream.name, title
        )


def _below_header(
    name: str, rows: Iterator[list[str]], position: int, options: ReadOptions, delimiter: str | None
) -> Iterator[Row]:
    header = [cell.strip() for cell in next(islice(rows, position, None))]
    roles = options.roles(header)
    for column in roles.values():
        if options.is_repeated(header, column):
            raise InputError(f"{name}: two columns are called '{header[column]}'. Rename one.")
    width = len(header)
    for number, cells in enumerate(rows, position + 2):
        if not any(cell.strip() for cell in cells) or [c.strip() for c in cells] == header:
            continue
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        if len(cells) > width and delimiter == "," and roles.get("sentence") == width - 1:
            # A typed sentence whose commas were not quoted.
            cells[width - 1 :] = [",".join(cells[width - 1 :])]
        if len(cells) > width and delimiter:
            raise InputError(
                f"{name}, row {number}: {len(cells)} cells under {width} headings. "
                f"Put quotes round any cell that holds {delimiter!r}."
            )
        names = header + [""] * (len(cells) - width)
        yield Row(name, number, names, cells + [""] * (width - len(cells)), roles)


def read_jsonl(stream: io.BufferedReader, options: ReadOptions, wanted: Wanted) -> Iterator[Row]:
    for number, line in numbered_lines(stream, options.encoding):
        if not line.strip():
            continue
        place = f"{stream.name}, line {number}"
        try:
            fields = json.loads(line)
        except RecursionError:
            raise InputError(f"{place}: the JSON is nested too deeply.") from None
        except ValueError as error:
            cause = getattr(error, "msg", error)
            raise InputError(
                f"{place}: not JSON ({cause}). Write one object on each line."
            ) from None
        if not isinstance(fields, dict):
            raise InputError(f"{place}: each line must be a JSON object, in braces.")
        roles = options.roles(list(fields))
        if not _is_header(roles, options, wanted):
            raise InputError(f"{place}: its fields are {list(fields)[:20]}. {wanted.advice}")
        yield Row(stream.name, number, list(fields), list(fields.values()), roles)
