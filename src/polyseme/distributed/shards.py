"""A folder of output shards, which a second run completes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text
from polyseme.base.files import staged, write_text
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence
from polyseme.formats.tables import Row

# Tools that read such folders skip names that begin with an underscore or a dot.
_SETTINGS, FINISHED = "_run.json", "_SUCCESS"
_GROUP_BYTES = 1 << 26


def claim(folder: Path, settings: dict[str, Any], files: Sequence[Path]) -> None:
    """Start a run in the folder, or check that the run in it is this one."""
    inputs = [[str(file), file.stat().st_size, file.stat().st_mtime_ns] for file in files]
    run = json.loads(json.dumps(settings | {"inputs": inputs}))
    if (folder / _SETTINGS).is_file():
        try:
            earlier = dict(json.loads((folder / _SETTINGS).read_bytes()))
        except (ValueError, TypeError):
            earlier = {}
        if changed := [name for name in run if run[name] != earlier.get(name)]:
            raise InputError(
                f"{folder}: holds the shards of a run with other {changed[0]}. Choose a new folder."
            )
    elif folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder}: is not an empty folder. With --ray, -o names a new folder.")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        with write_text(folder / _SETTINGS) as stream:
            json.dump(run, stream, indent=1)


def finish(folder: Path) -> None:
    for leftover in folder.glob(".*.partial"):
        leftover.unlink()
    (folder / FINISHED).touch()


def file_groups(files: Sequence[Path]) -> list[list[Path]]:
    """Each group is read by one task."""
    return list(batched(files, _GROUP_BYTES, lambda file: file.stat().st_size))


def cut(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    """The same input always gives the same shards, and a table's row is never split."""
    groups = groupby(sentences, lambda s: s.origin if isinstance(s.origin, Row) else object())
    units = (list(group) for _, group in groups)
    for batch in batched(units, tokens, lambda unit: sum(len(s.tokens) for s in unit)):
        yield [sentence for unit in batch for sentence in unit]


def write(lines: Iterable[dict[str, Any]], path: Path) -> None:
    """A shard has its name only once it is whole, so writing it twice does no harm."""
    if path.suffix == ".jsonl":
        with write_text(path) as stream:
            stream.writelines(json_text(line) + "\n" for line in lines)
        return
    import pyarrow
    from pyarrow import parquet

    rows = [
        line | {"columns": json_text(line["columns"])} if "columns" in line else line
        for line in lines
    ]
    with staged(path) as scratch:
        parquet.write_table(pyarrow.Table.from_pylist(rows, _schema()), scratch)


def _schema() -> Any:
    """Stated, so that a shard whose definitions are all null has the same types as the rest."""
    import pyarrow as pa

    text, number = pa.string(), pa.int64()
    sense = dict.fromkeys(("sense", "synset", "name", "definition"), text)
    sense |= {"confidence": pa.float64()}
    target = (
        {"start": number, "end": number}
        | dict.fromkeys(("text", "lemma", "pos", "supersense", "basis", "id"), text)
        | sense
        | {"synonyms": pa.list_(text), "spans": pa.list_(pa.list_(number))}
        | {"alternatives": pa.list_(pa.struct(sense))}
    )
    line = {"source": text, "text": text, "start": number, "columns": text}
    return pa.schema(line | {"targets": pa.list_(pa.struct(target))})
