"""Parquet, with a row for each line that JSONL would have."""

from collections.abc import Iterable
from dataclasses import is_dataclass
from types import UnionType
from typing import IO, Any, get_args, get_origin, get_type_hints

from polyseme.base.escaping import json_text
from polyseme.base.parallel import batched
from polyseme.base.results import Prediction, Tagged
from polyseme.formats.jsonl import json_lines
from polyseme.formats.parquet import import_pyarrow

# Their keys differ from file to file, so they are JSON in a string.
_AS_JSON = ("columns", "metadata")
_GROUP_TARGETS = 5000


def write(tagged: Iterable[Tagged], stream: IO[bytes]) -> None:
    pyarrow = import_pyarrow()
    schema = _schema(pyarrow)
    with pyarrow.parquet.ParquetWriter(stream, schema) as writer:
        for lines in batched(
            json_lines(tagged), _GROUP_TARGETS, lambda line: len(line["targets"]) + 1
        ):
            rows = [
                line | {key: json_text(line[key]) for key in _AS_JSON if key in line}
                for line in lines
            ]
            try:
                table = pyarrow.Table.from_pylist(rows, schema)
            except UnicodeEncodeError:
                table = pyarrow.Table.from_pylist(_without_surrogates(rows), schema)
            writer.write_table(table)


def _without_surrogates(value: Any) -> Any:
    """Half an emoji, from JSON that was cut short, becomes "?" so that offsets still hold."""
    if isinstance(value, dict):
        return {key: _without_surrogates(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_surrogates, value))
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _schema(pyarrow: Any) -> Any:
    """Stated, so that a shard whose definitions are all null has the same types as the rest."""
    plain = {int: pyarrow.int64(), float: pyarrow.float64(), bool: pyarrow.bool_()}

    def arrow_type(hint: Any) -> Any:
        if is_dataclass(hint):
            return pyarrow.struct({k: arrow_type(v) for k, v in get_type_hints(hint).items()})
        if get_origin(hint) is tuple:
            return pyarrow.list_(arrow_type(get_args(hint)[0]))
        if get_origin(hint) is UnionType:
            return arrow_type(get_args(hint)[0])
        return plain.get(hint, pyarrow.string())

    line = {"source": str, "text": str, "start": int, "columns": str}
    line |= {"targets": tuple[Prediction, ...], "metadata": str}
    return pyarrow.schema({name: arrow_type(hint) for name, hint in line.items()})
