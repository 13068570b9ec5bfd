"""Rows in Parquet."""

import io
import math
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.files import LARGEST_UNPACKED, seekable
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import TableRow, Wanted, header_roles, is_header, no_header

DEEPEST = 100
_BATCH_ROWS = 32
_BUFFER_BYTES = 1 << 20


def import_pyarrow() -> Any:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise missing_extra("parquet", "Parquet") from None
    return pyarrow


def read_parquet(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    pyarrow, name = import_pyarrow(), stream.name
    with seekable(stream) as content:
        try:
            file = pyarrow.parquet.ParquetFile(content, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            _check(file, name)
            header = file.schema_arrow.names
            if not is_header(options.roles(header), options, wanted):
                raise no_header(name, header, options, wanted)
            roles = header_roles(name, header, options)
            batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
            rows = (
                row for batch in batches for row in zip(*map(_values, batch.columns), strict=True)
            )
            for number, values in enumerate(rows, 1):
                row = TableRow(name, number, header, list(map(_plain, values)), roles)
                if row.nested_text:
                    raise InputError(f"{row.place}: {row.nested_text}")
                yield row
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"{name}: not a Parquet file, or a damaged one ({error}).") from error


def _check(file: Any, name: str) -> None:
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    if any(group.total_byte_size > LARGEST_UNPACKED for group in groups):
        raise InputError(
            f"{name}: a row group unpacks to over 1 GiB, the limit. Write smaller ones."
        )
    if any(column.max_definition_level > DEEPEST for column in file.schema):
        raise InputError(f"{name}: a column is nested over {DEEPEST} levels deep, the limit.")


def _values(column: Any) -> list[Any]:
    """Python's times stop at microseconds, so one that is finer is given as Arrow writes it."""
    try:
        return list(column.to_pylist())
    except ValueError:
        if len(column) > 1:
            return [value for i in range(len(column)) for value in _values(column[i : i + 1])]
        return list(column.cast(_with_times_as_text(column.type)).to_pylist())


def _with_times_as_text(kind: Any) -> Any:
    pyarrow = import_pyarrow()
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(_with_times_as_text(field.type)) for field in kind])
    if pyarrow.types.is_map(kind):
        return pyarrow.map_(kind.key_type, _with_times_as_text(kind.item_type))
    if pyarrow.types.is_nested(kind):
        return pyarrow.large_list(_with_times_as_text(kind.value_type))
    return pyarrow.string() if pyarrow.types.is_temporal(kind) else kind


def _plain(value: Any) -> Any:
    """The value as JSON can hold it. Dates and decimals become text."""
    match value:
        case None | str() | int():
            return value
        case float():
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        case list() | tuple():
            return list(map(_plain, value))
        case dict():
            return {key: _plain(inner) for key, inner in value.items()}
        case bytes():
            return value.decode(errors="backslashreplace")
    return str(value)
