"""A folder with an output for each input, which a second run completes."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import write_text

# The run's settings, then a line for each finished file.
JOURNAL = ".polyseme-run.jsonl"


def output_names(named: Sequence[Path], files: Sequence[Path], suffix: str) -> dict[Path, Path]:
    """Each file's place below the folder that holds all that was named.

    a.txt gives a.txt.csv, so that a.md can never come to share its name.
    """
    if pipes := [file for file in files if not file.is_file()]:
        raise InputError(f"{pipes[0]}: to write a folder, the input must be files or folders.")
    folders = [os.path.abspath(path if path.is_dir() else path.parent) for path in named]
    try:
        root = os.path.commonpath(folders)
    except ValueError:
        raise InputError("The inputs are on different drives. Tag each by itself.") from None
    places = {file: Path(os.path.relpath(file, root)) for file in files}
    names = {
        file: place if place.name.endswith(suffix) else place.with_name(place.name + suffix)
        for file, place in places.items()
    }
    for name, n_files in Counter(names.values()).most_common(1):
        if n_files > 1:
            raise InputError(f"Two inputs would both be written to {name}. Rename one.")
    return names


def refuse_other_run(folder: Path, run: Mapping[str, Any], recorded: str | bytes) -> None:
    try:
        earlier = dict(json.loads(recorded))
    except (ValueError, TypeError):
        earlier = {}
    if changed := [name for name in run if run[name] != earlier.get(name)]:
        raise InputError(
            f"{folder}: holds the output of a run with other {changed[0]}. Choose a new folder."
        )


class OutputFolder:
    def __init__(self, folder: Path, settings: Mapping[str, Any]) -> None:
        self._folder, self._journal = folder, folder / JOURNAL
        run = json.loads(json.dumps(settings, default=str))
        if folder.is_file():
            raise InputError(f"{folder}: this is a file. Name a folder to write.")
        folder.mkdir(parents=True, exist_ok=True)
        lines = (
            self._journal.read_text("ascii", "replace").splitlines()
            if self._journal.exists()
            else []
        )
        self._finished = set(lines[1:])
        if not self._finished:
            with write_text(self._journal) as stream:
                stream.write(json.dumps(run))
        else:
            refuse_other_run(folder, run, lines[0])

    def is_finished(self, file: Path, name: Path) -> bool:
        return _stamp(file, name) in self._finished and (self._folder / name).is_file()

    @contextmanager
    def writing(self, file: Path, name: Path) -> Iterator[Path]:
        """Where to write. The file is finished if the block succeeds."""
        stamp, path = _stamp(file, name), self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        yield path
        with self._journal.open("a", encoding="ascii") as journal:
            journal.write("\n" + stamp)

    def tidy(self) -> None:
        """A run that was killed leaves the file that it was writing."""
        for leftover in self._folder.rglob(".*.partial"):
            if leftover.is_file():
                leftover.unlink()


def _stamp(file: Path, name: Path) -> str:
    """Changes when the input does."""
    status = file.stat()
    return json.dumps([name.as_posix(), status.st_size, status.st_mtime_ns])
