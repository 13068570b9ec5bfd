"""Write plain rows as CSV, TSV, xlsx or JSON. Text stays text, and numbers stay numbers."""

import csv
import io
import math
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO

from polyseme.base.errors import InputError
from polyseme.base.escaping import JSON_DECODER, Numeral, inert, json_text
from polyseme.base.files import as_text, check_writable, suffix_of, write_bytes
from polyseme.formats.delimited import as_text_cell, is_formula
from polyseme.formats.tables import cell_text
from polyseme.formats.workbook import MOST_ROWS

KINDS = ("csv", "tsv", "xlsx", "jsonl", "json")
Rows = Iterable[Mapping[str, Any]]
Ordering = Callable[[list[str]], list[str]]

_LONGEST_CELL = 32_767
_MOST_COLUMNS = 16_384
# A spreadsheet keeps 15 digits.
PLAIN_NUMBER = re.compile(r"-?(?=[\d.]{1,15}\Z)(?:0|[1-9]\d*)(\.\d+)?", re.ASCII)
# What XML cannot hold, and what would be taken for the escape of it.
_ESCAPED_IN_XLSX = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def row_kind(path: Path) -> str:
    """The kind that the suffix says, if the file can be written."""
    if (kind := suffix_of(path)[1:]) not in KINDS:
        raise InputError(f"{path}: a table is written as .{', .'.join(KINDS)}. Choose one of them.")
    check_writable(path)
    return kind


def write_rows(
    rows: Rows, output: Path | TextIO, kind: str | None = None, *, columns: Sequence[str] = ()
) -> None:
    """`columns` come first, and so a table with no rows still has a header."""
    if isinstance(output, Path):
        kind = kind or row_kind(output)
        with write_bytes(output) as stream:
            _write_bytes(rows, stream, kind, columns)
    else:
        _write_text(rows, inert(output), kind or "csv", columns)


def rows_bytes(rows: Rows, kind: str, columns: Sequence[str] = ()) -> bytes:
    _write_bytes(rows, content := io.BytesIO(), kind, columns)
    return content.getvalue()


def _write_bytes(rows: Rows, stream: IO[bytes], kind: str, columns: Sequence[str]) -> None:
    if kind == "xlsx":
        write_workbook(map(_finite, rows), stream, columns)
        return
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    with as_text(stream, "utf-8-sig" if kind == "csv" else "utf-8") as text:
        _write_text(rows, text, kind, columns)


def _write_text(rows: Rows, stream: TextIO, kind: str, columns: Sequence[str]) -> None:
    if kind in ("csv", "tsv"):
        write_delimited(map(_finite, rows), stream, "," if kind == "csv" else "\t", columns)
    elif kind in ("jsonl", "json"):
        (write_json_lines if kind == "jsonl" else write_json_array)(map(_finite, rows), stream)
    else:
        raise InputError(
            f"Rows cannot be written here as '{kind}'. Choose csv, tsv, jsonl or json."
        )


def _finite(row: Mapping[str, Any]) -> Mapping[str, Any]:
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}


def write_json_lines(rows: Rows, stream: TextIO) -> None:
    stream.writelines(json_text(row) + "\n" for row in rows)


def write_json_array(rows: Rows, stream: TextIO) -> None:
    stream.write("[")
    stream.writelines(f"{',' * bool(n)}\n{json_text(row)}" for n, row in enumerate(rows))
    stream.write("\n]\n")


@contextmanager
def _squared(
    rows: Rows, columns: Sequence[str], order: Ordering
) -> Iterator[tuple[list[str], Iterator[list[Any]]]]:
    """Rows wait in a scratch file, as the header is known only once all have been seen."""
    names = dict.fromkeys(columns)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        for row in rows:
            names |= dict.fromkeys(row)
            if len(names) > _MOST_COLUMNS:
                raise InputError(
                    f"A sheet cannot have over {_MOST_COLUMNS:,} columns. Write JSONL."
                )
            waiting.write(json_text(row) + "\n")
        waiting.seek(0)
        header = order(list(names))
        yield header, (list(map(row.get, header)) for row in map(JSON_DECODER.decode, waiting))


def write_delimited(
    rows: Rows, stream: TextIO, delimiter: str, columns: Sequence[str], order: Ordering = list
) -> None:
    with _squared(rows, columns, order) as (header, cells):
        writer = csv.writer(stream, delimiter=delimiter)
        writer.writerow(map(as_text_cell, header))
        writer.writerows([as_text_cell(cell_text(value)) for value in row] for row in cells)


def write_workbook(
    rows: Rows, stream: IO[bytes], columns: Sequence[str], order: Ordering = list
) -> None:
    """Rows that do not fit on a worksheet go on to the next, under the same header."""
    from openpyxl import Workbook

    def new_sheet() -> Any:
        sheet = workbook.create_sheet()
        sheet.freeze_panes = "A2"
        sheet.append([workbook_cell(sheet, name) for name in header])
        return sheet

    workbook = Workbook(write_only=True)
    with _squared(rows, columns, order) as (header, cells):
        sheet = new_sheet()
        try:
            for number, row in enumerate(cells):
                if number and not number % (MOST_ROWS - 1):
                    sheet = new_sheet()
                sheet.append([workbook_cell(sheet, value) for value in row])
        finally:
            # Only saving closes openpyxl's scratch files.
            workbook.save(stream)


def workbook_cell(sheet: Any, value: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    if value is None or isinstance(value, bool):
        return value
    text = cell_text(value)
    if isinstance(value, int | float | Numeral) and (number := PLAIN_NUMBER.fullmatch(text)):
        cell = WriteOnlyCell(sheet, float(text) if number[1] else int(text))
        if isinstance(value, Numeral) and number[1]:
            cell.number_format = "0.".ljust(len(number[1]) + 1, "0")
        return cell
    if isinstance(value, float):
        return value
    spelt = text.encode(errors="backslashreplace").decode()
    escaped = _ESCAPED_IN_XLSX.sub(lambda match: f"_x{ord(match[0]):04X}_", spelt)
    if len(escaped) > _LONGEST_CELL:
        raise InputError(
            f"The cell that begins {text[:30]!r} is longer than the {_LONGEST_CELL:,} characters "
            "that xlsx can hold. Write CSV or JSONL."
        )
    cell = WriteOnlyCell(sheet, escaped or None)
    if escaped:
        # openpyxl takes "=..." for a formula and "#N/A" for an error. So would Excel, on editing.
        cell.data_type = "s"
        if is_formula(text):
            cell.quotePrefix = True
    return cell
