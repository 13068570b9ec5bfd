"""Sheets that are saved as text: CSV, TSV, and a list with one item on each line."""

import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import HEAD_BYTES, suffix_of
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import BYTE_ORDER_MARK, head_text, numbered_lines, whole_lines
from polyseme.formats.delimited import DELIMITERS, from_text_cell, records
from polyseme.formats.tables import TITLE_ROWS, TableRow, Wanted, below_header, heads, no_header

logger = logging.getLogger(__name__)

_SUFFIXES = (".csv", ".tsv")


@dataclass(frozen=True)
class Layout:
    """`position` is the header's among the lines. If `is_padded`, spaces follow each delimiter."""

    position: int
    delimiter: str
    header: list[str]
    is_padded: bool

    def fits(self, cells: list[str], has_text_last: bool) -> bool:
        """Whether this is plainly a row, and not a line of prose with a comma in it."""
        width = len(self.header)
        if not cells or (len(cells) == 1 and not cells[0].strip()):
            return True
        if self.delimiter != "\t" and len(cells) > 1 and _is_clause(*cells[:2]):
            return False
        return len(cells) == width or (
            len(cells) > width and self.delimiter == "," and has_text_last
        )


def _is_clause(before: str, after: str) -> bool:
    return after.startswith(" ") and not before.isdigit()


def _cells(line: str, delimiter: str) -> list[str]:
    if line.count('"') % 2:
        return line.split(delimiter)
    return next(records([line], delimiter, "", is_padded=True), [])


def find_layout(
    lines: Sequence[str], options: ReadOptions, wanted: Wanted, likeliest: str = ","
) -> Layout | None:
    for position, line in enumerate(lines[:TITLE_ROWS]):
        if _is_hint(line) or line.count('"') % 2:
            continue
        for delimiter in sorted(DELIMITERS, key=lambda d: (-line.count(d), d != likeliest)):
            header = _cells(line, delimiter)
            if not heads(header, [], options, wanted):
                continue
            above = [
                _cells(earlier, delimiter) for earlier in lines[:position] if not _is_hint(earlier)
            ]
            if heads(header, above, options, wanted):
                is_padded = delimiter != "\t" and f"{delimiter} " in line
                return Layout(position, delimiter, header, is_padded)
    return None


def _is_hint(line: str) -> bool:
    """Excel takes a first line of this kind for the delimiter, and does not show it."""
    return line.lower().startswith("sep=")


def table_in(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> tuple[int, bool] | None:
    """The line on which a table starts, and whether the text holds nothing else.

    Prose such as "Meaning, context, and usage" must not pass for a header.
    """
    head = head_text(stream, options.encoding).replace("\0", "")
    lines = ["\n" if _is_hint(line) else line for line in io.StringIO(head, newline="")]
    layout = find_layout(lines, options, wanted)
    if layout is None or layout.is_padded or len(layout.header) < 2:
        return None
    has_text_last = options.roles(layout.header).get("sentence") == len(layout.header) - 1
    above = (_cells(line, layout.delimiter) for line in lines[: layout.position])
    fitting = []
    try:
        for cells in filter(None, records(lines[layout.position + 1 :], layout.delimiter, "")):
            fitting.append(layout.fits(cells, has_text_last))
    except InputError:
        fitting.append(False)
    # The last row of a long file's start is cut short.
    fitting = fitting[:-1] or fitting if len(stream.peek()) == HEAD_BYTES else fitting
    if not any(fitting[:1]):
        return None
    return layout.position + 1, all(fitting) and all(layout.fits(row, False) for row in above)


def read_delimited(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    name, suffix = stream.name, suffix_of(Path(stream.name))
    lines = whole_lines(stream, options.encoding)
    head = list(islice(lines, TITLE_ROWS))
    likeliest = "\t" if (options.format or suffix).endswith("tsv") else ","
    if (layout := find_layout(head, options, wanted, likeliest)) is None:
        raise no_header(name, [line.strip() for line in head if line.strip()][:1], options, wanted)
    body = _apart(chain(head[layout.position :], lines), head[layout.position])
    rows = records(
        chain(["\n"] * layout.position, body), layout.delimiter, name, is_padded=layout.is_padded
    )
    if wanted.may_be_prose and not (options.format or options.columns or suffix in _SUFFIXES):
        rows = _throughout(rows, layout, options, name)
    unescaped = ([from_text_cell(cell) for cell in row] for row in rows)
    has_title = any(line.strip() and not _is_hint(line) for line in head[: layout.position])
    yield from below_header(name, unescaped, layout.position, options, layout.delimiter, has_title)


def _apart(lines: Iterable[str], header: str) -> Iterator[str]:
    """A file with no final line end runs into the header of one that is joined to it."""
    joint = BYTE_ORDER_MARK + header
    return (line.removesuffix(joint) + "\n" if line.endswith(joint) else line for line in lines)


def _throughout(
    rows: Iterable[list[str]], layout: Layout, options: ReadOptions, name: str
) -> Iterator[list[str]]:
    """Only the file's start has shown it to be a sheet."""
    column = options.roles(layout.header)["sentence"]
    if not layout.position:
        logger.info(
            "%s is read as a sheet, with its text in the column '%s'. If it is prose, add: "
            "--input-format text",
            name,
            layout.header[column].strip(),
        )
    for number, cells in enumerate(rows, 1):
        if not layout.fits(cells, column == len(layout.header) - 1):
            raise InputError(
                f"{name}, row {number}: the file begins as a sheet, but this is no row of it. "
                "Add --input-format text to read every word, or --input-format csv."
            )
        yield cells


def read_lines(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    """Concordance lines, titles or messages: no sentence runs from one line into the next."""
    roles = {"sentence": 0}
    if options.columns or not wanted.is_header(roles):
        raise InputError(f"{stream.name}: a list of lines has no columns. {wanted.advice}")
    for number, line in numbered_lines(stream, options.encoding):
        if line.strip():
            yield TableRow(stream.name, number, ["text"], [line], roles)
