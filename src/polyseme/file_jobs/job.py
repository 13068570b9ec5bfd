"""Tag files into a stream, a file, or a folder with a file for each."""

import logging
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName, check_outputs
from polyseme.base.progress import stage
from polyseme.base.results import Tagged, TaggedSentence
from polyseme.base.text import Sentence
from polyseme.corpora.given import paths_of
from polyseme.corpora.many_files import Failures, input_files
from polyseme.corpora.reading import files_read, read_for_tagging
from polyseme.disambiguator.modern import ModernWatch
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import Answering
from polyseme.file_jobs.arrangement import arranged, with_senses, with_words
from polyseme.file_jobs.settings import Arrangement
from polyseme.formats import writers
from polyseme.formats.columns import ReadOptions
from polyseme.formats.jsonl import as_result
from polyseme.formats.raganato import key_path
from polyseme.formats.recognition import format_named
from polyseme.formats.writers.folder import JOURNAL, OutputFolder, output_names
from polyseme.indexes.database import is_index
from polyseme.languages.sentences import split_sentences
from polyseme.second_opinion import asking
from polyseme.second_opinion.settings import NO_ASKING, AskOptions
from polyseme.uses.census import Census, Frequencies
from polyseme.uses.indexed import IndexReader
from polyseme.uses.reader import Request
from polyseme.uses.sources import Source, reading_of
from polyseme.uses.stored import StoredReader
from polyseme.word_search.selection import EVERYTHING, Selection

if TYPE_CHECKING:
    from polyseme.second_opinion.opinion import SecondOpinion

logger = logging.getLogger(__name__)

Paths = PathName | Iterable[PathName]


@dataclass(frozen=True)
class FileJob:
    """What to read, and how to write it. With `names`, `output` is a folder of those files.

    `text` is tagged before the files.
    """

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
        senses = given("senses") if given("sense") is None else given("sense")
        selection = Selection.of(
            given("words"),
            Answering.of(keywords),
            senses,
            scheme=given("scheme"),
            multiwords=given("multiwords", "keep"),
        )
        if reading.format:
            format_named(reading.format)
        files, path, names = input_files(named), Path(output) if output else None, None
        if path and (path.is_dir() or str(output).endswith(("/", os.sep))):
            if text is not None or not named:
                raise InputError(f"{path}: this is a folder. Name a file to write.")
            format = writers.known_format(format or "jsonl")
            files = _outside(path, named, files)
            names = output_names(named, files, writers.WRITERS[format].suffixes[0])
        else:
            format = writers.format_for(path, format)
        selection = replace(selection, annotates=writers.WRITERS[format].annotates)
        options = Arrangement.of(keywords), AskOptions.of(keywords)
        return cls(files, reading, selection, path, format, names, text, *options)

    def stream(self, pipeline: Pipeline) -> Iterator[TaggedSentence]:
        failures = Failures(len(self.files))
        sentences = failures.passing_over(self.files, partial(self.read, pipeline))
        with asking(self.ask, pipeline.lexicons, self.selection.answering.coarse) as opinion:
            yield from starmap(as_result, self.tag(pipeline, sentences, opinion))
        failures.report("The rest were tagged.")

    def run(self, pipeline: Pipeline) -> None:
        """With no `output`, it writes to standard output."""
        self._check_outputs(pipeline)
        failures, modern = Failures(len(self.files)), ModernWatch(pipeline)
        typed = split_sentences([self.text], "<text>", pipeline.language) if self.text else ()
        sentences = chain(typed, failures.passing_over(self.files, partial(self.read, pipeline)))
        with asking(self.ask, pipeline.lexicons, self.selection.answering.coarse) as opinion:
            if opinion and self.ask.ask_dry_run:
                parts = (
                    self._each_file(pipeline) if self.names else self._askable(pipeline, sentences)
                )
                deque(opinion.revise(parts), maxlen=0)
            elif self.output and self.names is not None:
                self._fill(pipeline, self.output, self.names, failures, modern, opinion)
            else:
                # Results on a terminal are their own sign of life.
                with stage("Tagging") if self.output and sys.stderr.isatty() else nullcontext():
                    self._write(pipeline, sentences, self.output, modern, opinion)
        if modern.note:
            logger.info("%s", modern.note)
        failures.report("The rest were tagged.")

    def read(self, pipeline: Pipeline, path: Path) -> Iterator[Sentence]:
        writer, source = writers.WRITERS[self.format], self._source(path)
        selection = EVERYTHING if writer.keeps_all else self.selection
        if source.is_index:
            if self.names is None and not (writer.annotates or self.format == "keys"):
                return IndexReader(source, Request(pipeline, self._in_any_sense)).sentences()
            return source.sentences(pipeline.language, split_sentences)
        # A pipe cannot be looked into first.
        if self._chooses_lines and path.is_file():
            stored = StoredReader(source, Request(pipeline, self._in_any_sense))
            # Whoever names a model, and wants more than to read, means it to tag.
            takes_stored = self.format == "kwic" or not (pipeline.loading.model or writer.annotates)
            if takes_stored and self.names is None and stored.is_suitable():
                return stored.selected()
            if source.is_kwic:
                return source.sentences(pipeline.language, selection.splitter(pipeline))
        split = selection.splitter(pipeline)
        return read_for_tagging(path, source.reading, pipeline.language, split)

    def _source(self, path: Path) -> Source:
        return Source(path, reading_of(path, self.reading, is_alone=len(self.files) == 1))

    def tag(
        self, pipeline: Pipeline, sentences: Iterable[Sentence], opinion: "SecondOpinion | None"
    ) -> Iterator[Tagged]:
        tagged = self._askable(pipeline, sentences)
        if opinion:
            if self.selection.scheme and pipeline.language:
                self.selection.check(pipeline.lexicons.of().inventory)
            categorised = self.selection.categorised
            tagged = ((s, list(map(categorised, own))) for s, own in opinion.revise(tagged))
        if not self.selection.senses:
            return arranged(tagged, replace(self.arrangement, sample=None))
        keep = self.selection.filtered if self.names else partial(with_senses, self.selection)
        tagged = keep(tagged, keeps_all=writers.WRITERS[self.format].keeps_all)
        return arranged(tagged, self.arrangement)

    def _askable(self, pipeline: Pipeline, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        """The lines in any sense, as a second opinion may change that.

        Unless senses are chosen, the sample is drawn first, so that only its lines are paid for.
        """
        keeps_all, selection = writers.WRITERS[self.format].keeps_all, self._in_any_sense
        # That a word is missing from one file of a folder is no news.
        if (self._chooses_lines or any(map(is_index, self.files))) and self.names is None:
            tagged = with_words(Request(pipeline, selection), sentences, keeps_all=keeps_all)
            tagged = selection.filtered(tagged, keeps_all=keeps_all)
        else:
            tagged = selection.tag(pipeline, sentences, keeps_all=keeps_all)
        is_drawn_later = self.selection.senses
        return tagged if is_drawn_later else arranged(tagged, replace(self.arrangement, sort=None))

    def _each_file(self, pipeline: Pipeline) -> Iterator[Tagged]:
        """All that a folder's run could ask about. Writing it will report any unreadable file."""
        for file in self.files:
            with suppress(InputError):
                yield from self._askable(pipeline, self.read(pipeline, file))

    @cached_property
    def _in_any_sense(self) -> Selection:
        """A language model chooses among senses, so a scheme's categories come after it."""
        selection = self.selection.by_sense() if self.ask.ask else self.selection
        return replace(selection, senses=None)

    @property
    def _chooses_lines(self) -> bool:
        return bool(self.selection.words or self.selection.senses or self.arrangement.chosen())

    def _check_outputs(self, pipeline: Pipeline) -> None:
        if not self.output:
            return
        outputs = [self.output / name for name in self.names.values()] if self.names else []
        outputs = outputs or [self.output]
        if self.format == "raganato":
            outputs += [key_path(output) for output in outputs]
        scheme = self.selection.scheme.name if self.selection.scheme else None
        check_outputs(outputs, chain(files_read(self.files), pipeline.loading.files, [scheme]))
        gold_keys = (key_path(file) for file in self.files if ".xml" in file.suffixes)
        check_outputs(outputs, gold_keys, "an input's gold keys")

    def _write(
        self,
        pipeline: Pipeline,
        sentences: Iterable[Sentence],
        path: Path | None,
        modern: ModernWatch,
        opinion: "SecondOpinion | None",
    ) -> None:
        settings: dict[str, Any] = {
            "column": pipeline.parts.inventory.column,
            "window": self.arrangement.window,
            "footnote": lambda: modern.note if self.names is None else None,
        }
        if self._takes_census:
            census = Census(self.selection.words or (), [], Frequencies())
            sentences, settings["closing"] = census.counting(sentences), census.fields
        tagged = modern.watched(self.tag(pipeline, sentences, opinion))
        writers.write(tagged, path or sys.stdout, self.format, **settings)

    @property
    def _takes_census(self) -> bool:
        """Whether one JSONL file gets every use of some words, from whole texts."""
        has_all = self.selection.words and not (self.selection.senses or self.arrangement.sample)
        if not has_all or self.format != "jsonl" or self.names is not None or self.text:
            return False
        return all(path.is_file() and self._source(path).has_whole_texts for path in self.files)

    def _fill(
        self,
        pipeline: Pipeline,
        output: Path,
        names: Mapping[Path, Path],
        failures: Failures,
        modern: ModernWatch,
        opinion: "SecondOpinion | None",
    ) -> None:
        chosen = [asdict(self.reading), asdict(self.selection), asdict(self.arrangement)]
        run: dict[str, Any] = {
            "model": pipeline.name,
            "format": self.format,
            "options": [*chosen, _lexicon(pipeline)],
            "--ask": self.ask.ask,
            "--ask-below": self.ask.ask_below if opinion else None,
            "--ask-limit": self.ask.ask_limit,
        }
        with OutputFolder.opened(output, run, names, pipeline.loading.files) as folder:
            waiting = folder.waiting()
            if n_finished := len(names) - len(waiting):
                logger.info("%d of %d files are in %s already.", n_finished, len(names), output)
            if opinion and waiting and self.ask.ask_limit is not None:
                with stage("Finding the most doubtful words"):
                    opinion.plan(self._each_file(pipeline))
            with stage("Tagging files", len(waiting)) as advance:
                for file in waiting:
                    n_failed = opinion.tally.failures.total() if opinion else 0
                    try:
                        with folder.writing(file) as path:
                            self._write(pipeline, self.read(pipeline, file), path, modern, opinion)
                        if opinion and opinion.tally.failures.total() > n_failed:
                            folder.redo_next_time(file)
                    except InputError as error:
                        failures.add(error)
                    advance(1)


def _lexicon(pipeline: Pipeline) -> dict[str, Any]:
    """Those options of loading that can change an answer."""
    return {
        k: v for k, v in asdict(pipeline.loading).items() if k not in ("model", "threads", "device")
    }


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
