"""Any sheet as numbered rows whose cells have roles, below the row that is its header."""

import logging
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text
from polyseme.formats.columns import ReadOptions

logger = logging.getLogger(__name__)

TITLE_ROWS = 30
_NUMBER = re.compile(r"\s*\d[\d.,:/T -]*")
_SENTENCE = re.compile(r"\s*(\S+\s+){3}")


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: sense 1 is "1" and not "1.0"."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if isinstance(value, list | tuple | dict):
        return json_text(value)
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Wanted:
    """What makes a row the header, and how to say so to the user.

    If the file `may_be_prose`, it is a sheet only where it is said to be, or is one throughout.
    """

    is_header: Callable[[Collection[str]], bool]
    advice: str
    may_be_prose: bool = False


@dataclass(frozen=True, eq=False)
class TableRow:
    """A row of a table. `number` is as in a spreadsheet; `roles` gives positions in `header`."""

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

    @property
    def nested_text(self) -> str:
        """The fault, if JSON or Parquet has an object where text should be."""
        value = self.values[self.roles["sentence"]] if "sentence" in self.roles else None
        parts = value if isinstance(value, list) else [value]
        if not any(isinstance(part, list | dict) for part in parts):
            return ""
        return (
            f"'{self.header[self.roles['sentence']]}' holds an object, and not text. "
            "Flatten it, or name another field with --text-column."
        )

    def columns_besides(self, role: str) -> dict[str, Any]:
        """The other cells, by names that are made distinct."""
        columns: dict[str, Any] = {}
        for position, (name, value) in enumerate(zip(self.header, self.values, strict=True)):
            if position != self.roles[role] and (name or value not in (None, "")):
                is_usable = name and name not in columns
                columns[name if is_usable else f"{name or 'column'} {position + 1}"] = value
        return columns


def is_header(roles: Collection[str], options: ReadOptions, wanted: Wanted) -> bool:
    return wanted.is_header(roles) and all(role in roles for role in options.columns)


def heads(row: list[str], above: Sequence[list[str]], options: ReadOptions, wanted: Wanted) -> bool:
    """Whether the row is the header. One cell that says "text" may well be data."""
    roles = options.roles(row)
    if not is_header(roles, options, wanted):
        return False
    if options.columns or len(roles) > 1 or _filled(row) == 1:
        return True
    signs_of_data = [any(map(_NUMBER.fullmatch, row)), any(map(_SENTENCE.match, row))]
    rivals = above if any(signs_of_data) else above[-1:]
    return not all(signs_of_data) and all(_filled(earlier) < _filled(row) for earlier in rivals)


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def no_header(name: str, first: Sequence[str], options: ReadOptions, wanted: Wanted) -> InputError:
    named = "".join(f" You named the column '{column}'." for column in options.columns.values())
    shown = f"It begins: {', '.join(first)[:100]!r}." if first else "It is empty."
    return InputError(f"{name}: no header row was found. {wanted.advice}{named} {shown}")


def header_roles(
    name: str, header: Sequence[str], options: ReadOptions, position: int = 0
) -> dict[str, int]:
    """The role of each column. The choice is reported in one line, unless it is obvious."""
    roles = options.roles(header)
    for column in roles.values():
        if options.is_repeated(header, column):
            raise InputError(f"{name}: two columns are called '{header[column]}'. Rename one.")
    said = [f"the header is row {position + 1}, so nothing above it is read"] if position else []
    if "sentence" in roles and ((rivals := options.rivals(header, "sentence")) or position):
        choice = f" (--text-column can choose '{rivals[0]}')" if rivals else ""
        said.append(f"the text is in the column '{header[roles['sentence']]}'{choice}")
    if said:
        logger.warning("%s: %s.", name, "; ".join(said))
    return roles


def below_header(
    name: str,
    rows: Iterator[list[str]],
    position: int,
    options: ReadOptions,
    delimiter: str | None,
    has_title: bool,
) -> Iterator[TableRow]:
    header = [cell.strip() for cell in next(islice(rows, position, None))]
    roles = header_roles(name, header, options, position * has_title)
    width = len(header)
    first_short = n_short = 0
    for number, cells in enumerate(rows, position + 2):
        if not _filled(cells) or [cell.strip() for cell in cells] == header:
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
        if delimiter and "sense" not in roles and len(cells) <= roles.get("sentence", 0):
            first_short, n_short = first_short or number, n_short + 1
        names = header + [""] * (len(cells) - width)
        yield TableRow(name, number, names, cells + [""] * (width - len(cells)), roles)
    if n_short:
        logger.warning(
            "%s: %d row(s), such as row %d, end before the column of text.",
            name,
            n_short,
            first_short,
        )
