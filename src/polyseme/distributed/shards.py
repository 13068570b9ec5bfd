"""A folder of output shards, which a second run completes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from polyseme.base.digests import remembered_digest
from polyseme.base.errors import InputError
from polyseme.base.files import leftovers_below, write_text
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence
from polyseme.formats.tables import TableRow
from polyseme.formats.writers.folder import refuse_other_run

# Tools that read such folders skip names that begin with an underscore or a dot.
_SETTINGS, FINISHED = "_run.json", "_SUCCESS"
# A run that an earlier release began has fewer settings, and only its inputs' sizes and times.
_BY_CONTENT, _BY_TIME = "input files", "inputs"
_GROUP_BYTES = 1 << 26


def claim(folder: Path, settings: dict[str, Any], files: Sequence[Path]) -> None:
    """Start a run in the folder, or check that the run in it is this one."""
    recorded = (folder / _SETTINGS).read_bytes() if (folder / _SETTINGS).is_file() else None
    if recorded and f'"{_BY_TIME}":'.encode() in recorded:
        run = {name: own for name, own in settings.items() if f'"{name}":'.encode() in recorded}
        run[_BY_TIME] = [[file, file.stat().st_size, file.stat().st_mtime_ns] for file in files]
    else:
        run = settings | {_BY_CONTENT: [[file, _digest(file)] for file in files]}
    run = json.loads(json.dumps(run, default=str))
    if recorded is not None:
        refuse_other_run(folder, run, recorded)
    elif folder.is_file() or any(not path.name.startswith(".") for path in folder.glob("*")):
        raise InputError(f"{folder}: is not an empty folder. With --ray, -o names a new folder.")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        with write_text(folder / _SETTINGS) as stream:
            json.dump(run, stream, indent=1)


def _digest(file: Path) -> str | None:
    """An unreadable file has none. The attempt to tag it will say why."""
    try:
        return remembered_digest(file)
    except OSError:
        return None


def finish(folder: Path) -> None:
    for scratch, meant in leftovers_below(folder):
        if meant.name.startswith("part-"):
            scratch.unlink()
    (folder / FINISHED).touch()


def file_groups(files: Sequence[Path]) -> list[list[Path]]:
    """Each group is read by one task."""
    return list(batched(files, _GROUP_BYTES, lambda file: file.stat().st_size))


def cut(sentences: Iterable[Sentence], tokens: int) -> Iterator[list[Sentence]]:
    """The same input always gives the same shards, and a table's row is never split."""
    groups = groupby(sentences, lambda s: s.origin if isinstance(s.origin, TableRow) else object())
    units = (list(group) for _, group in groups)
    for batch in batched(units, tokens, lambda unit: sum(len(s.tokens) for s in unit)):
        yield [sentence for unit in batch for sentence in unit]
