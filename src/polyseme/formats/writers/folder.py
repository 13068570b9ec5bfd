"""A folder with an output for each input, which a second run completes."""

import json
import logging
import os
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from polyseme.base.digests import content_digest, digest_of_value, remembered_digest
from polyseme.base.errors import InputError
from polyseme.base.files import leftovers_below, write_text
from polyseme.formats.documents.xinclude import included_files

logger = logging.getLogger(__name__)

# The run's settings, then a line for each finished file. The last line of a name is what counts.
JOURNAL = ".polyseme-run.jsonl"
# It lies in the folder for as long as some input lacks its output, and names the one in hand.
UNFINISHED = ".polyseme-run.unfinished"
_LOCK = ".polyseme-run.lock"
_MOST_NAMED = 5
# In the place of a digest. It is that of no input, so the next run tags the file again.
_PROVISIONAL = "provisional"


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
    if changed := [name for name in run if _given(run[name]) != _given(earlier.get(name))]:
        raise InputError(
            f"{folder}: holds the output of a run with other {changed[0]}. Choose a new folder."
        )


def _given(settings: Any) -> Any:
    """Without the options that are unset, of which an earlier release may not have known."""
    if isinstance(settings, dict):
        return {name: value for name, value in settings.items() if value}
    return list(map(_given, settings)) if isinstance(settings, list) else settings


class _FolderEntry(NamedTuple):
    """A finished output. `source` is its input's path, and `digest` identifies that file's content
    together with the model's and the inventory's. `called` is the input's name in the output.

    A journal from before digests has only the input's size and time, which are then the `digest`.
    """

    name: str
    digest: str
    source: str | None = None
    output_bytes: int | None = None
    output_digest: str | None = None
    called: str | None = None


def _read_journal(journal: Path) -> tuple[str, dict[str, _FolderEntry]]:
    """The run's settings as they were written, and each output's entry."""
    text = journal.read_text("ascii", "replace") if journal.exists() else ""
    recorded, *lines = text.split("\n")
    entries = {}
    for line in lines:
        # A killed run may have left half a line.
        with suppress(ValueError, TypeError):
            fields = json.loads(line)
            is_old = isinstance(fields, list)
            entry = _FolderEntry(fields[0], str(fields[1:])) if is_old else _FolderEntry(**fields)
            entries[entry.name] = entry
    return recorded, entries


def orphans_in(folder: Path) -> list[str]:
    """The outputs whose inputs are gone. If all are, the corpus was only moved or left behind."""
    entries = _read_journal(folder / JOURNAL)[1].values()
    sources = {own.name: own.source for own in entries if (folder / own.name).is_file()}
    known = {name: source for name, source in sources.items() if source}
    gone = sorted(name for name, source in known.items() if not os.path.exists(source))
    return gone if len(gone) < len(known) else []


class OutputFolder:
    """`names` gives each input's output. `model_files` are the other files that answers depend on.

    Make it with `opened`.
    """

    def __init__(
        self, folder: Path, names: Mapping[Path, Path], model_files: Sequence[Path]
    ) -> None:
        self._folder, self._names, self._journal = folder, names, folder / JOURNAL
        self._marker = folder / UNFINISHED
        self._model = [remembered_digest(file) for file in model_files if file.is_file()]
        self._sources = set(map(os.path.abspath, names))
        self._entries: dict[str, _FolderEntry] = {}
        self._unfinished = {name.as_posix() for name in names.values()}
        # What earlier runs called the files and folders that this one spells in another way.
        self._spellings: dict[Path, Path] = {}

    @classmethod
    @contextmanager
    def opened(
        cls,
        folder: Path,
        settings: Mapping[str, Any],
        names: Mapping[Path, Path],
        model_files: Sequence[Path],
    ) -> Iterator["OutputFolder"]:
        """A second run waits for the first, and then does only what that left."""
        from filelock import FileLock, Timeout

        if folder.is_file():
            raise InputError(f"{folder}: this is a file. Name a folder to write.")
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / _LOCK)
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            logger.warning("Another run is writing %s. Waiting for it to end.", folder)
            held = lock.acquire()
        with held:
            opened = cls(folder, names, model_files)
            opened._resume(json.loads(json.dumps(settings, default=str)))
            yield opened
            opened._tidy()

    def _resume(self, run: Mapping[str, Any]) -> None:
        recorded, self._entries = _read_journal(self._journal)
        if self._entries:
            refuse_other_run(self._folder, run, recorded)
        self._refuse_unrecorded()
        self._learn_spellings()
        if not self._entries:
            with write_text(self._journal) as stream:
                stream.write(json.dumps(run))

    def _refuse_unrecorded(self) -> None:
        """Checked sheets are often copied without the hidden journal.

        A run that was killed may have finished the output in hand, and not yet recorded it.
        """
        in_hand = self._marker.read_bytes() if self._marker.exists() else b""
        unrecorded = self._unfinished - self._entries.keys() - {os.fsdecode(in_hand)}
        outputs = (self._folder / name for name in sorted(unrecorded))
        if found := [output for output in outputs if output.is_file() and output.stat().st_size]:
            raise InputError(
                f"{self._folder}: {len(found)} file(s), such as {found[0].name}, would be "
                "replaced, and no run into it has recorded them. Delete them, or choose a new one."
            )

    def _learn_spellings(self) -> None:
        for file, name in self._names.items():
            entry, place = self._entries.get(name.as_posix()), Path(os.path.abspath(file))
            if entry and entry.source == str(place) and entry.called not in (None, str(file)):
                called = Path(entry.called or "")
                self._spellings[place] = called
                while called.name and called.name == place.name:
                    place, called = place.parent, called.parent
                    self._spellings.setdefault(place, called)

    def called(self, file: Path) -> str:
        """Its name in the output. If runs spelt one folder in two ways, it would be two groups."""
        place = Path(os.path.abspath(file))
        for known in (place, *place.parents) if self._spellings else ():
            if known in self._spellings:
                return str(self._spellings[known] / place.relative_to(known))
        return str(file)

    def waiting(self) -> list[Path]:
        """The inputs whose output is missing or stale. One that the user edited is never redone."""
        finished = {
            name.as_posix() for file, name in self._names.items() if self._is_finished(file, name)
        }
        edited = {
            name
            for name in self._unfinished & self._entries.keys()
            if self._is_edited(self._entries[name], is_at_stake=name not in finished)
        }
        kept = "were changed after they were written, and are kept"
        self._report(edited & finished, f"{kept}. Delete them to tag them again")
        self._report(edited - finished, f"{kept} though out of date. Delete them to tag them again")
        self._unfinished -= finished | edited
        files = [file for file, name in self._names.items() if name.as_posix() in self._unfinished]
        for file in files:
            self._refuse_namesake(file)
        if files:
            self._marker.touch()
        return files

    def _refuse_namesake(self, file: Path) -> None:
        """1990/a.txt and 2000/a.txt have one output's name if each folder is tagged by itself."""
        name = self._names[file]
        other = entry.source if (entry := self._entries.get(name.as_posix())) else None
        if not other or other in self._sources or not (self._folder / name).is_file():
            return
        if os.path.exists(other) and not os.path.samefile(other, file):
            raise InputError(
                f"{self._folder / name}: this is the output of {other}, and that of {file} would "
                "replace it. Tag both in one command, or choose a new folder."
            )

    def _is_finished(self, file: Path, name: Path) -> bool:
        entry, output = self._entries.get(name.as_posix()), self._folder / name
        if not (entry and output.is_file()) or (entry.output_bytes and not output.stat().st_size):
            return False
        if entry.source is None:
            status = file.stat()
            return not self._model and entry.digest == str([status.st_size, status.st_mtime_ns])
        return entry.called in (None, self.called(file)) and entry.digest == self._digest(file)

    def _is_edited(self, entry: _FolderEntry, is_at_stake: bool = True) -> bool:
        """Outputs are a hundred times as large as their inputs, so one is read only if it is about
        to be replaced or removed.
        """
        output = self._folder / entry.name
        size = output.stat().st_size if output.is_file() else 0
        if size and is_at_stake and entry.output_digest:
            return content_digest(output) != entry.output_digest
        return bool(size) and entry.output_bytes not in (None, size)

    def _digest(self, file: Path) -> str:
        """An unreadable file has none. The attempt to tag it will say why."""
        try:
            included = map(remembered_digest, included_files(file))
            return digest_of_value([remembered_digest(file), self._model, *included])
        except OSError:
            return ""

    @contextmanager
    def writing(self, file: Path) -> Iterator[Path]:
        """Where to write. The file is finished if the block succeeds."""
        digest, name = self._digest(file), self._names[file].as_posix()
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        self._marker.write_bytes(os.fsencode(name))
        yield path
        output = (path.stat().st_size, content_digest(path))
        self._record(_FolderEntry(name, digest, os.path.abspath(file), *output, self.called(file)))
        self._unfinished.discard(name)

    def redo_next_time(self, file: Path) -> None:
        """Its output is whole, but another run may do better."""
        self._record(self._entries[self._names[file].as_posix()]._replace(digest=_PROVISIONAL))

    def _record(self, entry: _FolderEntry) -> None:
        with self._journal.open("a", encoding="ascii") as journal:
            journal.write("\n" + json.dumps(entry._asdict()))
        self._entries[entry.name] = entry

    def _tidy(self) -> None:
        """Whoever reads the folder would count all that is in it, so nothing stale goes unsaid."""
        ours = {name.as_posix() for name in self._names.values()}
        if self._unfinished:
            self._marker.write_bytes(b"")
        else:
            self._marker.unlink(missing_ok=True)
        # A run that was killed leaves the file that it was writing. Others' files are not ours.
        for scratch, meant in leftovers_below(self._folder):
            if meant.relative_to(self._folder).as_posix() in ours:
                scratch.unlink()
        present = [own for own in self._entries.values() if (self._folder / own.name).is_file()]
        current = [self._entries[name] for name in ours - self._unfinished]
        digests = {own.digest for own in current} - {_PROVISIONAL}
        sources = {own.source for own in current} - {None}
        orphans = [
            own
            for own in present
            if own.name not in ours
            and (own.source in self._sources or not os.path.exists(own.source or ""))
        ]
        renamed = {
            own.name
            for own in orphans
            if (own.digest in digests or own.source in sources) and not self._is_edited(own)
        }
        for name in renamed:
            (self._folder / name).unlink()
        self._report(renamed, "were removed, as their inputs are now tagged under other names")
        self._report(
            {own.name for own in orphans} - renamed,
            "have no input of their own any more. Delete them, or they will be counted too",
        )
        self._report(
            {own.name for own in present} & self._unfinished,
            "are out of date, as their inputs could not be read again",
        )

    def _report(self, names: Collection[str], what: str) -> None:
        if names:
            shown = ", ".join(sorted(names)[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)
            logger.warning("%s: %d output(s) %s: %s", self._folder, len(names), what, shown)
