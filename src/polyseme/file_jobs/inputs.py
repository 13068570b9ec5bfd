"""A job's files: which they are, how each is read, and which outputs would replace one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError
from polyseme.base.outputs import check_outputs
from polyseme.base.results import Tagged
from polyseme.base.text import Sentence
from polyseme.corpora.reading import files_read, input_files, read_for_tagging
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.formats import writers
from polyseme.formats.columns import ReadOptions
from polyseme.formats.raganato import key_path
from polyseme.formats.recognition import format_named
from polyseme.formats.writers.folder import JOURNAL, output_names
from polyseme.indexes.database import is_index
from polyseme.indexes.reading import with_indexed
from polyseme.languages.sentences import split_sentences
from polyseme.uses.census import Census, Frequencies
from polyseme.uses.indexed import IndexReader
from polyseme.uses.reader import Request, with_words
from polyseme.uses.sources import Source, reading_of
from polyseme.uses.stored import StoredReader
from polyseme.word_search.selection import EVERYTHING

if TYPE_CHECKING:
    from polyseme.file_jobs.job import FileJob


def listed(
    named: Sequence[Path], reading: ReadOptions, folder: Path | None, format: str
) -> tuple[list[Path], dict[Path, Path] | None]:
    """The files to read and, if a `folder` is to be written, the name of each one's output."""
    if reading.format:
        format_named(reading.format)
    files = input_files(named)
    if folder is None:
        return files, None
    suffix = writers.WRITERS[writers.known_format(format)].suffixes[0]
    files = _outside(folder, named, files)
    return files, output_names(named, files, suffix)


def _outside(folder: Path, named: Sequence[Path], files: Sequence[Path]) -> list[Path]:
    """The output may lie inside the input, and a second run must not read what the first wrote."""
    inside = folder.resolve()
    for path in named:
        if path.resolve().is_relative_to(inside):
            raise InputError(f"{folder}: this holds the input {path}. Write to another folder.")
    is_ours = (folder / JOURNAL).exists()
    outside = [file for file in files if not file.resolve().is_relative_to(inside)]
    if len(outside) < len(files) and not is_ours:
        raise InputError(f"{folder}: this holds some of the input. Write to another folder.")
    return outside


def _advising(sentences: Iterator[Sentence], source: Source) -> Iterator[Sentence]:
    """A concordance's lines are cut and overlap, so only the word in the middle is tagged."""
    try:
        yield from sentences
    except InputError:
        is_kwic = False
        with suppress(InputError):
            is_kwic = isinstance(path := source.content, Path) and path.is_file() and source.is_kwic
        if not is_kwic:
            raise
        raise InputError(
            f"{source.content}: this is a concordance. Name its word with --words, or a column of "
            "text with --text-column."
        ) from None


class JobInputs:
    def __init__(self, job: "FileJob", pipeline: Pipeline) -> None:
        self._job, self._pipeline = job, pipeline

    def _source(self, path: Path) -> Source:
        job = self._job
        return Source(path, reading_of(path, job.reading, is_alone=len(job.files) == 1))

    @property
    def has_index(self) -> bool:
        return any(map(is_index, self._job.files))

    def read(self, path: Path) -> Iterator[Sentence]:
        job, pipeline, source = self._job, self._pipeline, self._source(path)
        request, annotates = Request(pipeline, job.in_any_sense), job.writer.annotates
        if source.is_index:
            if job.names is None and not (annotates or job.format == "keys"):
                return IndexReader(source, request).sentences()
            return source.sentences(pipeline.language, split_sentences)
        split = (EVERYTHING if job.writer.keeps_all else job.selection).splitter(pipeline)
        # A pipe cannot be looked into first.
        if job.chooses_lines and path.is_file():
            stored = StoredReader(source, request)
            # Whoever names a model, and wants more than to read, means it to tag.
            takes_stored = job.format == "kwic" or not (pipeline.loading.model or annotates)
            if takes_stored and job.names is None and stored.is_suitable():
                return stored.selected()
            if source.is_kwic:
                return source.sentences(pipeline.language, split)
        return _advising(read_for_tagging(path, source.reading, pipeline.language, split), source)

    def chosen(self, sentences: Iterable[Sentence], *, keeps_vectors: bool) -> Iterator[Tagged]:
        """Those with the job's words, in any sense. Answers that were stored are kept."""
        selection, keeps_all = self._job.in_any_sense, self._job.writer.keeps_all
        request = Request(self._pipeline, selection, points=keeps_vectors)
        tagged = with_words(request, sentences, keeps_all=keeps_all)
        return selection.filtered(tagged, keeps_all=keeps_all)

    def census(self) -> Census | None:
        """One is taken if one JSONL file gets every use of some words, from whole texts."""
        job, words = self._job, self._job.selection.words
        if not words or job.selection.senses or job.arrangement.sample:
            return None
        if job.format != "jsonl" or job.names is not None or job.text:
            return None
        are_whole = all(path.is_file() and self._source(path).has_whole_texts for path in job.files)
        return Census(words, [], Frequencies()) if are_whole else None

    def check(self, output: Path) -> None:
        job = self._job
        outputs = [output / name for name in job.names.values()] if job.names else [output]
        if job.format == "raganato":
            outputs += [key_path(own) for own in outputs]
        scheme = job.selection.scheme.files if job.selection.scheme else ()
        read = with_indexed(files_read(job.files))
        check_outputs(outputs, chain(read, self._pipeline.loading.files, scheme))
        gold_keys = (key_path(file) for file in job.files if ".xml" in file.suffixes)
        check_outputs(outputs, gold_keys, "an input's gold keys")
