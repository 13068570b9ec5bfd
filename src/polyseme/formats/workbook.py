"""Excel workbooks (xlsx)."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError

LARGEST_UNPACKED = 1 << 30
_PROLOG_BYTES = 4096


def worksheets(stream: io.BufferedReader) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Each visible worksheet's title and rows. A formula gives the value that was last saved."""
    import openpyxl

    name = stream.name
    content = io.BytesIO(stream.read(LARGEST_UNPACKED + 1))
    try:
        _check_archive(content, name)
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(content, read_only=True, data_only=True)
    except InputError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do.
        raise InputError(
            f"{name}: not an xlsx workbook, or a damaged one. Save it as xlsx, CSV or plain text."
        ) from error
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # Some programs record a wrong size, and rows beyond it would be lost.
            sheet.reset_dimensions()
            yield sheet.title, _rows(sheet, name)


def _check_archive(content: io.BytesIO, name: str) -> None:
    with zipfile.ZipFile(content) as archive:
        if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
            raise InputError(f"{name}: it unpacks to more than 1 GiB, the limit. Save it as CSV.")
        for member in archive.infolist():
            with archive.open(member) as part:
                prolog = part.read(_PROLOG_BYTES).replace(b"\0", b"")
            if member.filename.endswith(".xml") and b"<!DOCTYPE" in prolog:
                raise InputError(f"{name}: it declares XML entities, which are not expanded.")


def _rows(sheet: Any, name: str) -> Iterator[list[str]]:
    from openpyxl.utils.escape import unescape

    number = 0
    try:
        for values in sheet.iter_rows(values_only=True):
            number += 1
            yield [unescape(cell_text(value)) for value in values]
    except Exception as error:
        raise InputError(f"{name}, row {number + 1}: the workbook is damaged here.") from error


def cell_text(value: object) -> str:
    """A value as a spreadsheet shows it: sense 1 is "1" and not "1.0"."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
