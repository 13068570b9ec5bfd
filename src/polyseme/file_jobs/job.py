"""What `tag` is asked to read, and how to write it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName
from polyseme.corpora.given import paths_of
from polyseme.file_jobs.settings import Arrangement
from polyseme.formats import writers
from polyseme.formats.columns import ReadOptions
from polyseme.second_opinion.settings import NO_ASKING, AskOptions
from polyseme.word_search.selection import Selection

Paths = PathName | Iterable[PathName]


@dataclass(frozen=True)
class FileJob:
    """With `names`, `output` is a folder of those files. `text` is tagged before the files."""

    files: Sequence[Path]
    reading: ReadOptions
    selection: Selection
    output: Path | None = None
    format: str = "jsonl"
    names: Mapping[Path, Path] | None = None
    text: str | None = None
    arrangement: Arrangement = field(default_factory=Arrangement)
    ask: AskOptions = NO_ASKING

    @classmethod
    def of(cls, paths: Paths, keywords: Mapping[str, Any]) -> "FileJob":
        """From the keywords of `tag_files`. A final slash makes the `output` a folder."""
        named, given = paths_of(paths), keywords.get
        output, format, text = given("output"), given("format"), given("text")
        reading = ReadOptions.of(given("text_column"), given("encoding"), given("input_format"))
        selection = Selection.of_keywords(keywords)
        path = Path(output) if output else None
        folder = path if path and (path.is_dir() or str(output).endswith(("/", os.sep))) else None
        if folder and (text is not None or not named):
            raise InputError(f"{folder}: this is a folder. Name a file to write.")
        files: Sequence[Path] = ()
        names = None
        if named or reading.format:
            # Typed text needs no reader, and importing them all is a tenth of a short run.
            from polyseme.corpora.reading import warn_if_in_corpus
            from polyseme.file_jobs.inputs import listed

            files, names = listed(named, reading, folder, format or "jsonl")
            # One that is there already is an input, and will be refused.
            if path and not folder and not path.exists():
                warn_if_in_corpus(path, named)
        format = (format or "jsonl") if folder else writers.format_for(path, format)
        selection = replace(selection, annotates=writers.WRITERS[format].annotates)
        options = Arrangement.of(keywords), AskOptions.of(keywords)
        return cls(files, reading, selection, path, format, names, text, *options)

    @property
    def writer(self) -> writers.Writer:
        return writers.WRITERS[self.format]

    @cached_property
    def in_any_sense(self) -> Selection:
        """A language model chooses among senses, so a scheme's categories come after it."""
        selection = self.selection.by_sense() if self.ask.ask else self.selection
        return replace(selection, senses=None)

    @property
    def chooses_lines(self) -> bool:
        return bool(self.selection.words or self.selection.senses or self.arrangement.chosen())
