"""Tag a job's files into a stream, a file, or a folder with a file for each."""

import logging
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import chain, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.base.results import Tagged, TaggedSentence
from polyseme.base.text import Sentence
from polyseme.corpora.many_files import Failures
from polyseme.disambiguator.modern import ModernWatch
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.file_jobs.arrangement import arranged, with_senses
from polyseme.file_jobs.job import FileJob
from polyseme.formats import writers
from polyseme.formats.jsonl import SELECTION_FIELD, as_result
from polyseme.languages.sentences import split_sentences
from polyseme.second_opinion import asking

if TYPE_CHECKING:
    from polyseme.file_jobs.inputs import JobInputs
    from polyseme.second_opinion.opinion import SecondOpinion

logger = logging.getLogger(__name__)

# The shell may have sent it to a file in an input folder.
_STDOUT = Path("/dev/stdout")
_OUTCOME = "The rest were tagged."


def stream_job(job: FileJob, pipeline: Pipeline) -> Iterator[TaggedSentence]:
    with asking(job.ask, pipeline.lexicons, job.selection.answering.coarse) as opinion:
        run = _JobRun(job, pipeline, opinion)
        yield from starmap(as_result, run.tagged(run.sentences()))
    run.failures.report(_OUTCOME)


def run_job(job: FileJob, pipeline: Pipeline) -> None:
    """With no `output`, it writes to standard output."""
    if job.output or job.files:
        _inputs(job, pipeline).check(job.output or _STDOUT)
    modern = ModernWatch(pipeline)
    with asking(job.ask, pipeline.lexicons, job.selection.answering.coarse) as opinion:
        run = _JobRun(job, pipeline, opinion, modern)
        if opinion and job.ask.ask_dry_run:
            lines = run.in_each_file() if job.names else run.askable(run.sentences())
            deque(opinion.revise(lines), maxlen=0)
        elif job.output and job.names is not None:
            run.fill(job.output, job.names)
        else:
            # Results on a terminal are their own sign of life.
            with stage("Tagging") if job.output and sys.stderr.isatty() else nullcontext():
                run.write(run.sentences(), job.output)
    if modern.note:
        logger.info("%s", modern.note)
    run.failures.report(_OUTCOME)


def _inputs(job: FileJob, pipeline: Pipeline) -> "JobInputs":
    """Imported late, as typed text needs no reader."""
    from polyseme.file_jobs.inputs import JobInputs

    return JobInputs(job, pipeline)


class _JobRun:
    def __init__(
        self,
        job: FileJob,
        pipeline: Pipeline,
        opinion: "SecondOpinion | None",
        modern: ModernWatch | None = None,
    ) -> None:
        self._job, self._pipeline, self._opinion, self._modern = job, pipeline, opinion, modern
        self.failures = Failures(len(job.files))

    @cached_property
    def _inputs(self) -> "JobInputs":
        return _inputs(self._job, self._pipeline)

    def sentences(self) -> Iterator[Sentence]:
        job = self._job
        typed = split_sentences([job.text], "<text>", self._pipeline.language) if job.text else ()
        read = self.failures.passing_over(job.files, self._inputs.read) if job.files else ()
        return chain(typed, read)

    def askable(self, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        """The lines in any sense, as a second opinion may change that.

        Unless senses are chosen, the sample is drawn first, so that only its lines are paid for.
        """
        job = self._job
        modern = self._modern if self._modern and self._modern.is_looking else None
        # That a word is missing from one file of a folder is no news.
        if job.names is None and (job.chooses_lines or (job.files and self._inputs.has_index)):
            tagged = self._inputs.chosen(sentences, keeps_vectors=bool(modern))
        else:
            tagged = job.in_any_sense.tag(
                self._pipeline,
                sentences,
                keeps_all=job.writer.keeps_all,
                keeps_vectors=bool(modern),
            )
        tagged = modern.watched(tagged) if modern else tagged
        is_drawn_later = job.selection.senses
        return tagged if is_drawn_later else arranged(tagged, replace(job.arrangement, sort=None))

    def in_each_file(self) -> Iterator[Tagged]:
        """All that a folder's run could ask about. Writing it will report any unreadable file."""
        for file in self._job.files:
            with suppress(InputError):
                yield from self.askable(self._inputs.read(file))

    def tagged(self, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        job, selection, tagged = self._job, self._job.selection, self.askable(sentences)
        if self._opinion:
            if selection.scheme and self._pipeline.language:
                selection.check(self._pipeline.lexicons.of().inventory)
            revised = self._opinion.revise(tagged)
            tagged = ((s, list(map(selection.categorised, own))) for s, own in revised)
        if not selection.senses:
            return arranged(tagged, replace(job.arrangement, sample=None))
        keep = selection.filtered if job.names else partial(with_senses, selection)
        return arranged(keep(tagged, keeps_all=job.writer.keeps_all), job.arrangement)

    def write(self, sentences: Iterable[Sentence], path: Path | None) -> None:
        job = self._job
        settings: dict[str, Any] = {
            "column": self._pipeline.parts.inventory.column,
            "window": job.arrangement.window,
            "footnote": lambda: self._modern.note if self._modern and job.names is None else None,
        }
        if job.selection.words and (census := self._inputs.census()):
            sentences, settings["closing"] = census.counting(sentences), census.fields
        elif job.format == "jsonl" and (job.selection.senses or job.arrangement.sample):
            option = "--sense" if job.selection.senses else "--sample"
            settings["closing"] = lambda _: {SELECTION_FIELD: option}
        writers.write(self.tagged(sentences), path or sys.stdout, job.format, **settings)

    def fill(self, output: Path, names: Mapping[Path, Path]) -> None:
        from polyseme.formats.metadata import renamed
        from polyseme.formats.writers.folder import OutputFolder

        opinion, model_files = self._opinion, self._pipeline.loading.files
        with OutputFolder.opened(output, self._settings(), names, model_files) as folder:
            waiting = folder.waiting()
            if n_finished := len(names) - len(waiting):
                logger.info("%d of %d files are in %s already.", n_finished, len(names), output)
            if opinion and waiting and self._job.ask.ask_limit is not None:
                with stage("Finding the most doubtful words"):
                    opinion.plan(self.in_each_file())
            with stage("Tagging files", len(waiting)) as advance:
                for file in waiting:
                    n_failed = opinion.tally.failures.total() if opinion else 0
                    try:
                        with folder.writing(file) as path:
                            read = self._inputs.read(file)
                            self.write(renamed(read, str(file), folder.called(file)), path)
                        if opinion and opinion.tally.failures.total() > n_failed:
                            folder.redo_next_time(file)
                    except InputError as error:
                        self.failures.add(error)
                    advance(1)

    def _settings(self) -> dict[str, Any]:
        """All that can change an answer, and so must be the same when a folder is resumed."""
        job, loading = self._job, asdict(self._pipeline.loading)
        lexicon = {k: v for k, v in loading.items() if k not in ("model", "threads", "device")}
        return {
            "model": self._pipeline.name,
            "format": job.format,
            "options": [
                asdict(job.reading),
                asdict(job.selection),
                asdict(job.arrangement),
                lexicon,
            ],
            "--ask": job.ask.ask,
            "--ask-below": job.ask.ask_below if self._opinion else None,
            "--ask-limit": job.ask.ask_limit,
        }
