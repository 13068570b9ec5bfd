"""`polyseme.index`."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import check_writable
from polyseme.base.outputs import PathName, check_outputs
from polyseme.base.progress import stage
from polyseme.corpora.given import paths_of
from polyseme.corpora.many_files import Failures
from polyseme.corpora.reading import input_files
from polyseme.disambiguator.settings import Loading, ModelName
from polyseme.file_jobs.indexing import PartEncoder, file_sentences, try_reading
from polyseme.formats.columns import ReadOptions
from polyseme.formats.recognition import format_named
from polyseme.indexes.database import is_index
from polyseme.indexes.maker import Maker, with_maker
from polyseme.indexes.reading import with_indexed
from polyseme.indexes.writing import IndexPart, IndexWriter, PendingFile, index_writer
from polyseme.model import Disambiguator, model_of, open_model, pipeline_of
from polyseme.uses.own_outputs import without_own_outputs
from polyseme.uses.sources import Source, reading_of, without_textless

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class IndexSummary:
    """Of its `n_files`, this run read `n_read`. It stands for its `path` wherever one is taken."""

    path: Path
    n_files: int
    n_words: int
    n_read: int
    n_dropped: int

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        dropped = f", and {self.n_dropped:,} dropped" * bool(self.n_dropped)
        return (
            f"{self.path} has {self.n_words:,} words in {self.n_files:,} file(s): "
            f"{self.n_read:,} read now{dropped}."
        )


def index(
    paths: PathName | Iterable[PathName],
    output: PathName,
    *,
    prune: bool = False,
    model: Disambiguator | ModelName = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    ray: str | None = None,
    workers: int | None = None,
) -> IndexSummary:
    """Make an index of files and folders, or bring one up to date, as `polyseme index` does.

    With `prune`, files that are not among the `paths` are dropped from it.
    """
    loading = Loading(threads, device, None, language, inventory, guess)
    reading = ReadOptions.of(text_column, encoding, input_format)
    named, path = paths_of(paths), Path(output)
    if workers and not ray:
        raise InputError("--workers needs --ray.")
    if input_format:
        format_named(input_format)
    files = _checked_files(named, path)
    is_new = not (path.is_file() and path.stat().st_size)
    # A sheet that is in the index has options of its own, which may name its column of text.
    known = {file.resolve() for file in with_indexed([] if is_new else [path])}
    kept = {*named, *(file for file in files if file.resolve() in known)}
    sources = [Source(file, reading_of(file, reading, is_alone=False)) for file in files]
    sources = without_own_outputs(without_textless(sources, kept), kept)
    files = [Path(str(source.content)) for source in sources]
    if isinstance(model, Disambiguator):
        wsd = model_of(model, loading)
    else:
        wsd = open_model(with_maker(replace(loading, model=model), [] if is_new else [path]))
    pipeline = pipeline_of(wsd)
    check_outputs([path], pipeline.loading.files)
    failures = Failures(len(files))
    maker = Maker.of(pipeline, path)
    with index_writer(path, maker) as writer:
        folders = list(filter(Path.is_dir, named))
        pending = writer.plan(files, folders, reading, try_reading, prune=prune)
        if n_begun := sum(file.n_done for file in pending):
            logger.info("Going on after the %s sentences of a stopped run.", f"{n_begun:,}")
        context = pipeline.parts.context
        if ray and pending:
            from polyseme.distributed.cluster import connect
            from polyseme.distributed.indexing import IndexJob

            job = IndexJob(pending, maker.completing(Loading(), path), pipeline.language, context)
            with connect(ray, workers, threads, device) as cluster:
                _fill(writer, pending, job.parts_on(cluster))
        else:
            lines = file_sentences(pending, pipeline.language, context)
            _fill(writer, pending, PartEncoder(pipeline).batches(lines))
        n_files, n_words = writer.finish()
    if is_new and not n_files:
        path.unlink()
    for cause in writer.failures:
        failures.add(InputError(cause))
    failures.report("The rest were indexed." if n_files else "Nothing was indexed.")
    return IndexSummary(path, n_files, n_words, len(pending), writer.n_dropped)


def _checked_files(named: Sequence[Path], output: Path) -> list[Path]:
    check_writable(output)
    files = input_files(named)
    check_outputs([output], files)
    if not files:
        raise InputError("There is nothing to index. Name files or folders.")
    for file in files:
        if not file.is_file():
            raise InputError(f"{file}: an index knows its files by content, so save it to a file.")
        if is_index(file):
            raise InputError(f"{file}: this is an index. Name the texts, and the index after -o.")
    is_empty = output.is_file() and not output.stat().st_size
    if output.exists() and not (is_empty or is_index(output)):
        raise InputError(f"{output}: this exists, and is not an index. Name another file.")
    return files


def _fill(
    writer: IndexWriter, files: Sequence[PendingFile], batches: Iterator[list[IndexPart]]
) -> None:
    if not files:
        return
    # Until a file ends, its text stands in for its bytes, of which markup may make more.
    left = {file.id: file.path.stat().st_size for file in files}
    with stage("Indexing", sum(left.values())) as advance:
        for parts in batches:
            writer.add(parts)
            for part in parts:
                read = sum(len(sentence.text) for sentence in part.sentences)
                steps = left[part.file] if part.is_last else min(read, left[part.file])
                left[part.file] -= steps
                advance(steps)
