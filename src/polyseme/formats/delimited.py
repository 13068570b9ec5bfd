"""CSV and TSV, as spreadsheets save them and as people type them."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from polyseme.base.errors import InputError
from polyseme.formats.decoding import LONGEST_LINE

DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_NUMBER = re.compile(r"[+-]\d+([.,]\d+)?([eE][+-]?\d+)?%?")


def is_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)


def as_text_cell(text: str) -> str:
    """The cell, with an apostrophe before whatever a spreadsheet would run as a formula."""
    return "'" + text if is_formula(text) else text


def from_text_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def records(
    lines: Iterable[str], delimiter: str, name: str, *, is_padded: bool = False
) -> Iterator[list[str]]:
    """Every record, empty ones too. `is_padded` says that spaces follow each delimiter.

    Quotes are read strictly, so that a stray one cannot swallow the rows after it.
    """
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
    source = iter(lines)
    put_back: deque[str] = deque()
    consumed: list[str] = []

    def next_line() -> str:
        consumed.append(put_back.popleft() if put_back else next(source, ""))
        return consumed[-1]

    number = width = 0
    while True:
        number += 1
        consumed.clear()
        strict = csv.reader(
            iter(next_line, ""), delimiter=delimiter, skipinitialspace=is_padded, strict=True
        )
        try:
            record = next(strict, None)
            if delimiter == "\t" and record and _joins_rows(record, consumed, width):
                raise csv.Error
        except csv.Error:
            line = consumed[0].rstrip("\r\n")
            put_back.extendleft(reversed(consumed[1:]))
            if delimiter == "\t":
                record = line.split("\t")
            elif line.count('"') % 2 == 0:
                record = next(csv.reader([line], delimiter=delimiter, skipinitialspace=is_padded))
            else:
                raise InputError(
                    f"{name}, row {number}: a quotation mark is never closed. Put the whole cell "
                    'in quotes, and write each quote inside it twice ("").'
                ) from None
        if record is None:
            return
        width = width or len(record)
        yield record


def _joins_rows(record: list[str], lines: list[str], width: int) -> bool:
    """Most TSV has no quoting, and then quotes round a tab are only dialogue or inches."""
    if not any("\t" in cell for cell in record):
        return False
    widths = [line.count("\t") + 1 for line in lines if line.strip()]
    return min(widths) > max(width // 2, 1) if len(widths) > 1 else widths == [width]
