"""Excel workbooks (xlsx), with each cell as the spreadsheet shows it."""

import datetime
import io
import logging
import re
import shutil
import tempfile
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import lru_cache
from itertools import chain, islice
from typing import IO, Any

from lxml import etree

from polyseme.base.errors import InputError
from polyseme.formats.archives import damaged, open_archive
from polyseme.formats.columns import ReadOptions
from polyseme.formats.delimited import from_text_cell
from polyseme.formats.tables import (
    TITLE_ROWS,
    TableRow,
    Wanted,
    below_header,
    cell_text,
    heads,
    no_header,
)
from polyseme.formats.xml_events import forget

logger = logging.getLogger(__name__)

KIND = "an xlsx workbook"
MOST_ROWS = 1 << 20
# Only the zeros of a format can tell two labels apart: 1.1 and 1.10, or 1 and 01.
_ZEROS = re.compile(r"(?=.*0)[#,]*(0*)(?:\.(0+)#*)?(?:_.)?(?:;.*)?")
_ROOT_LINKS = "_rels/.rels"
_STRICT = re.compile(rb"(=[\"']http://)purl\.oclc\.org/ooxml/(\w+)/")
_TRANSITIONAL = rb"\1schemas.openxmlformats.org/\2/2006/"
_NAMESPACES_WITHIN = 1 << 20

Merges = dict[int, list[tuple[int, int]]]
"""For a row, the column and the last row of each merged cell that starts in it."""


def read_workbook(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    """The rows of every worksheet that has the header."""
    skipped: dict[str, list[str]] = {}
    n_read = 0
    for title, rows in _worksheets(stream):
        head = list(islice(rows, TITLE_ROWS))
        found = (i for i, row in enumerate(head) if heads(row, head[:i], options, wanted))
        if (position := next(found, None)) is not None:
            name = f"{stream.name}[{title}]" if n_read or skipped else stream.name
            has_title = any(map(any, head[:position]))
            yield from below_header(name, chain(head, rows), position, options, None, has_title)
            n_read += 1
        elif filled := next(filter(any, chain(head, rows)), None):
            skipped[title] = filled
    if not n_read:
        raise no_header(stream.name, next(iter(skipped.values()), []), options, wanted)
    for title in skipped:
        logger.warning(
            "%s: the worksheet '%s' has no header row, so is not read.", stream.name, title
        )


def _worksheets(stream: io.BufferedReader) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible worksheet's title and rows. A formula gives the value that was last saved."""
    from openpyxl.reader.excel import ExcelReader

    with open_archive(stream, KIND) as opened, _transitional(*opened) as (archive, content):
        try:
            with warnings.catch_warnings(action="ignore"):
                reader = ExcelReader(content, read_only=True, data_only=True)
                reader.read()
            parts = {sheet.name: link.target for sheet, link in reader.parser.find_sheets()}
        except Exception as error:  # openpyxl raises whatever its parsers do.
            raise damaged(stream.name, KIND) from error
        for sheet in reader.wb.worksheets:
            if sheet.sheet_state != "visible":
                logger.warning(
                    "%s: the hidden worksheet '%s' is not read.", stream.name, sheet.title
                )
                continue
            with archive.open(parts[sheet.title]) as part:
                merges = _survey(part, stream.name)
            # Some programs record a wrong size, and rows beyond it would be lost.
            sheet.reset_dimensions()
            yield sheet.title, _rows(sheet, merges, stream.name)


@contextmanager
def _transitional(
    archive: zipfile.ZipFile, content: IO[bytes]
) -> Iterator[tuple[zipfile.ZipFile, IO[bytes]]]:
    """openpyxl sees nothing in a Strict workbook, so it gets a copy with the usual namespaces."""
    is_strict = False
    if _ROOT_LINKS in archive.namelist():
        with archive.open(_ROOT_LINKS) as links:
            is_strict = bool(_STRICT.search(links.read(_NAMESPACES_WITHIN)))
    if not is_strict:
        yield archive, content
        return
    with tempfile.TemporaryFile() as copy:
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
            for name in set(archive.namelist()):
                with archive.open(name) as source, new.open(name, "w") as target:
                    target.write(_STRICT.sub(_TRANSITIONAL, source.read(_NAMESPACES_WITHIN)))
                    shutil.copyfileobj(source, target)
        with zipfile.ZipFile(copy) as new:
            yield new, copy


def _survey(part: IO[bytes], name: str) -> Merges:
    """What openpyxl does not tell as it streams: merged cells, and formulas never worked out."""
    from openpyxl.utils.cell import range_boundaries

    merges: Merges = defaultdict(list)
    first_unsaved, n_unsaved = "", 0
    tags = ("{*}row", "{*}mergeCell")
    try:
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
            if element.tag.endswith("mergeCell"):
                column, top, _, bottom = range_boundaries(element.get("ref", ""))
                merges[top].append((column - 1, int(bottom)))
            for formula in element.iter("{*}f"):
                cell = formula.getparent()
                if not cell.findtext("{*}v") and (
                    cell.get("t") != "str" or cell.find("{*}v") is None
                ):
                    first_unsaved, n_unsaved = first_unsaved or cell.get("r", ""), n_unsaved + 1
            forget(element)
    except (etree.XMLSyntaxError, ValueError, TypeError) as error:
        raise damaged(name, KIND) from error
    if n_unsaved:
        logger.warning(
            "%s: %d formula(s), such as %s, have no saved value, and are read as empty. "
            "Open the workbook in a spreadsheet, and save it.",
            name,
            n_unsaved,
            first_unsaved,
        )
    return merges


def _rows(sheet: Any, merges: Merges, name: str) -> Iterator[list[str]]:
    """A cell that is merged down a column is in each of its rows."""
    number = 0
    running: dict[int, tuple[int, str]] = {}
    try:
        for number, row in enumerate(islice(sheet.iter_rows(), MOST_ROWS + 1), 1):
            cells = [_shown(cell) for cell in row]
            for column, bottom in merges.get(number, ()):
                running[column] = bottom, "".join(cells[column : column + 1])
            for column, (bottom, text) in running.items():
                if number <= bottom and (text or column < len(cells)):
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = text
            yield cells
    except Exception as error:
        raise InputError(f"{name}, row {number + 1}: the workbook is damaged here.") from error
    if number > MOST_ROWS:
        raise InputError(f"{name}: a worksheet has over {MOST_ROWS:,} rows, which xlsx forbids.")


def _shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    match value := cell.value:
        case str():
            text = unescape(value)
            return text if cell.style_array.quotePrefix else from_text_cell(text)
        case bool():
            return str(value)
        case int() | float() if zeros := _zeros(cell.number_format):
            whole, places = zeros
            # Rounding could make two labels one, so digits that the format hides are kept.
            exact = Decimal(f"{value:.15g}")
            places = max(places, -int(exact.as_tuple().exponent))
            return f"{exact:0{whole + (exact < 0) + places + bool(places)}.{places}f}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
    return cell_text(value)


@lru_cache(1 << 8)
def _zeros(number_format: str) -> tuple[int, int] | None:
    found = _ZEROS.fullmatch(number_format)
    return (len(found[1]), len(found[2] or "")) if found else None
