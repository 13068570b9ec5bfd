"""The files and rows that uses are looked for in: texts, sheets, indexes, or what `tag` wrote."""

import json
import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import STDIN, open_bytes
from polyseme.base.text import Sentence
from polyseme.corpora.given import Data, GivenRows, paths_and_rows
from polyseme.corpora.reading import (
    corpus_files,
    format_of,
    read_for_tagging,
    row_sentences,
    without_included,
)
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import head_text
from polyseme.formats.metadata import of_file
from polyseme.formats.recognition import (
    PLAIN_FORMATS,
    TABLE_READERS,
    TEXT_COLUMN,
    Format,
    read_table,
    recognise,
)
from polyseme.formats.sheet import usages_in
from polyseme.formats.tables import TableRow, Wanted, cell_text
from polyseme.formats.text_sheets import table_in
from polyseme.indexes.database import is_index
from polyseme.indexes.reading import open_index
from polyseme.uses.own_outputs import ROW_OF_FILE, without_own_outputs
from polyseme.word_search.selection import Splitter

logger = logging.getLogger(__name__)

_TAGGED_FIELDS = {"source", "text", "start", "targets"}
_LOCATING = ("lemma", "word", "sentence", "start", "end", "span")
_LONGEST_PATH = 1000
_TEXT_IS_NEEDED = "A column called text or sentence is needed, or one named with --text-column."
_LINES = Wanted(
    lambda roles: "sentence" in roles or {"left", "right"} <= set(roles), _TEXT_IS_NEEDED
)


@contextmanager
def peeking() -> Iterator[None]:
    """What the readers have to say of a file can wait until it is really read."""
    readers = logging.getLogger("polyseme.formats")
    level = readers.level
    readers.setLevel(logging.ERROR)
    try:
        yield
    finally:
        readers.setLevel(level)


@dataclass(frozen=True)
class Source:
    """A file, or rows in memory, of the corpus that is called `corpus`."""

    content: Path | GivenRows
    reading: ReadOptions
    corpus: str = ""

    def rows(self) -> Iterator[TableRow]:
        if isinstance(self.content, GivenRows):
            yield from self.content.rows(self.reading, _LINES)
        else:
            with open_bytes(self.content) as stream:
                yield from read_table(stream, self.reading, _LINES)

    @cached_property
    def is_index(self) -> bool:
        return isinstance(self.content, Path) and is_index(self.content)

    @cached_property
    def is_table(self) -> bool:
        if isinstance(self.content, GivenRows):
            return True
        if self.is_index:
            return False
        with peeking():
            return format_of(self.content, self.reading) in TABLE_READERS

    @cached_property
    def first_row(self) -> TableRow | None:
        with peeking():
            return next(self.rows(), None) if self.is_table else None

    @property
    def is_textless_table(self) -> bool:
        try:
            self.first_row  # noqa: B018
        except InputError as error:
            return _TEXT_IS_NEEDED in str(error)
        return False

    @property
    def is_tagged(self) -> bool:
        """Is it what `tag` wrote as JSON or Parquet?"""
        return bool(self.first_row and {*self.first_row.header} >= _TAGGED_FIELDS)

    @property
    def has_chosen_lines(self) -> bool:
        """Is it what `tag --words` wrote, which lacks the rest of the text?"""
        row = self.first_row
        targets = cell_named(row, "targets") if row and self.is_tagged else None
        return isinstance(targets, list) and any(
            isinstance(t, dict) and t.get("query") for t in targets
        )

    @property
    def has_whole_texts(self) -> bool:
        """Not if it is an index, what `tag` wrote or a sheet of uses, or cannot be read."""
        try:
            return not (self.is_index or self.is_tagged or self.has_headwords)
        except InputError:
            return False

    @property
    def has_headwords(self) -> bool:
        return bool(self.first_row and {"word", "lemma"} & self.first_row.roles.keys())

    @property
    def sense_column(self) -> str | None:
        row = self.first_row
        return row.header[row.roles["sense"]] if row and "sense" in row.roles else None

    @property
    def is_kwic(self) -> bool:
        """Is it a concordance whose text is only in three parts: left, word and right?"""
        roles = self.first_row.roles if self.first_row else {}
        return self.has_headwords and "sentence" not in roles

    def sentences(self, language: str | None, split: Splitter) -> Iterator[Sentence]:
        """Its text, to be tagged afresh."""
        if isinstance(self.content, Path) and self.is_index:
            with open_index(self.content) as index:
                yield from (stored.tokenised() for stored in index.every_sentence())
        elif self.is_tagged:
            for line in map(stored_sentence, self.rows()):
                for part in split([line.text], line.source, language):
                    tokens = tuple(
                        replace(t, start=t.start + line.start, end=t.end + line.start)
                        for t in part.tokens
                    )
                    start = part.start + line.start
                    yield replace(part, tokens=tokens, start=start, metadata=line.metadata)
        elif self.is_kwic:
            for row in self.rows():
                texts = [usage.text for usage in islice(usages_in(row), 1)]
                sentences = split(texts, f"{row.file}:{row.number}", language)
                yield from (replace(s, metadata=metadata_of(row)) for s in sentences)
        elif isinstance(self.content, Path):
            yield from read_for_tagging(self.content, self.reading, language, split)
        else:
            for row in self.rows():
                yield from row_sentences(row, language, split)


def reading_of(path: Path, reading: ReadOptions, *, is_alone: bool) -> ReadOptions:
    """Among several files, named columns are for the sheets alone."""
    if is_alone or not reading.columns or reading.format or not path.is_file():
        return reading
    as_prose = replace(reading, columns={})
    # A file that cannot be read is reported when its turn comes.
    with peeking(), suppress(InputError), open_bytes(path) as stream:
        is_prose = recognise(stream, as_prose) in (*PLAIN_FORMATS, Format.WORD_TAGS)
        first_line = head_text(stream, reading.encoding).partition("\n")[0]
        is_one_column = reading.columns.keys() & reading.roles([first_line]).keys()
        if is_prose and not (is_one_column or table_in(stream, reading, TEXT_COLUMN)):
            return as_prose
    return reading


def sources_of(data: Data, reading: ReadOptions, corpus: str = "") -> list[Source]:
    """Of files, folders, DataFrames and dicts. A pandas Series is a column of texts."""
    if hasattr(data, "to_frame") and not hasattr(data, "columns"):
        data = data.to_frame("text") if hasattr(data, "iloc") else data.to_frame()
    paths, rows = paths_and_rows(data)
    if texts := [path for path in paths if len(path) > _LONGEST_PATH or "\n" in path]:
        raise InputError(f'{texts[0][:40]!r} is no file. Give a text as {{"text": text}}.')
    files = without_included([file for path in paths for file in corpus_files(Path(path))])
    if pipes := [file for file in files if file == STDIN or file.is_fifo()]:
        raise InputError(f"{pipes[0]}: this command reads its input twice, so save it to a file.")
    readings = {file: reading_of(file, reading, is_alone=len(files) == 1) for file in files}
    sources = [Source(file, own, corpus) for file, own in readings.items()]
    named = set(map(Path, paths))
    sources = without_own_outputs(without_textless(sources, named), named)
    if rows:
        sources.append(Source(rows, reading, corpus))
    if not sources:
        raise InputError("There is nothing to read. Name files or folders, or give rows.")
    return sources


def without_textless(sources: list[Source], named: Collection[Path]) -> list[Source]:
    """A folder often holds its table of metadata. One that is `named` must have text."""
    unnamed = (own for own in sources if isinstance(own.content, Path) and own.content not in named)
    textless = {own.content for own in unnamed if own.is_textless_table}
    if len(textless) == len(sources):
        return sources
    for path in sorted(map(str, textless)):
        logger.warning("%s is not read, as it has no column of text. See --text-column.", path)
    return [source for source in sources if source.content not in textless]


def marked_spans(table: Any) -> Iterator[tuple[str, int, int]]:
    """Each row's text, and where the row says that its word is."""
    _, rows = paths_and_rows(table if hasattr(table, "to_records") else table.rows())
    for row in rows.rows(ReadOptions(), _LINES) if rows else ():
        usage = next(usages_in(row), None)
        if not (usage and usage.spans):
            raise InputError(f"{row.place}: give left, word and right, or text, start and end.")
        yield usage.text, *usage.spans[0]


def metadata_of(row: TableRow) -> dict[str, str]:
    """Of a row of uses: its file, and every cell but the word, its text and its offsets."""
    sides = ("left", "right") if {"left", "right"} <= row.roles.keys() else ()
    locating = {row.header[row.roles[role]] for role in (*_LOCATING, *sides) if role in row.roles}
    cells = zip(row.header, map(cell_text, row.values), strict=True)
    return of_file(row.file) | {name: cell for name, cell in cells if name and name not in locating}


def cell_named(row: TableRow, name: str) -> Any:
    return row.values[row.header.index(name)] if name in row.header else None


def not_tagged(row: TableRow) -> InputError:
    return InputError(
        f"{row.place}: this is not as `polyseme tag` writes it, unlike the first row."
    )


def stored_sentence(row: TableRow) -> Sentence:
    """A line that `tag` wrote, with no tokens or targets."""
    source, text, start = (cell_named(row, name) for name in ("source", "text", "start"))
    try:
        # Parquet holds these two as JSON.
        parts = [cell_named(row, name) or {} for name in ("metadata", "columns")]
        parts = [json.loads(part) if isinstance(part, str) else part for part in parts]
        metadata = {name: cell_text(value) for part in parts for name, value in part.items()}
    except (AttributeError, ValueError):
        raise not_tagged(row) from None
    if not (isinstance(source, str) and isinstance(text, str) and isinstance(start, int)):
        raise not_tagged(row)
    # Earlier releases wrote no metadata, but a source begins with its file.
    metadata = of_file(ROW_OF_FILE.sub("", source)) | metadata
    return Sentence(text, (), (), start, source, metadata=metadata)
