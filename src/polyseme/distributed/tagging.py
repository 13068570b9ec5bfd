"""Tag files into a folder of shards."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from polyseme.base.digests import content_digest, remembered_digest
from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.corpora.many_files import Failures
from polyseme.corpora.reading import files_read, read_for_tagging
from polyseme.disambiguator.lexicons import dictionary_of, with_defaults
from polyseme.disambiguator.settings import MODERN, WORDNET, Loading
from polyseme.distributed import shards
from polyseme.distributed.cluster import Cluster
from polyseme.formats import writers
from polyseme.formats.columns import ReadOptions
from polyseme.languages.neighbours import with_neighbours
from polyseme.model import open_model, pipeline_of
from polyseme.saved import storage
from polyseme.uses.sources import reading_of
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

Shard = tuple[Path, list[Sentence]]


@dataclass(frozen=True)
class Job:
    """A tagging run for Ray. Paths are absolute, and every machine must see them."""

    files: Sequence[Path]
    folder: Path
    suffix: str
    shard_tokens: int
    loading: Loading
    reading: ReadOptions
    selection: Selection
    language: str | None = None
    context: int = 0

    def claimed(self) -> "Job":
        """Check the job and reserve its output folder, before a cluster is started."""
        if pipes := [file for file in self.files if not file.is_file()]:
            raise InputError(f"{pipes[0]}: with --ray, the input must be files or folders.")
        loading = with_defaults(self.loading)
        folder = storage.locate(loading.model)
        parts, digest = storage.load(folder)
        dictionary = dictionary_of(loading)
        self.selection.check(dictionary or parts.inventory)
        settings: dict[str, Any] = {
            "model": digest,
            "format": self.suffix,
            "shard size": self.shard_tokens,
        }
        options = {"options": [asdict(self.reading), asdict(self.selection), loading.language]}
        inventory = os.fspath(loading.inventory or WORDNET)
        if inventory not in (WORDNET, MODERN) and (path := Path(inventory).expanduser()).exists():
            inventory = content_digest(path) if path.is_dir() else remembered_digest(path)
            loading = replace(loading, inventory=path.resolve())
        settings |= {"--inventory": inventory if inventory != WORDNET else None}
        settings |= {"--no-guess": None if loading.guess else True}
        if dictionary:
            loading = replace(loading, language=dictionary.language)
        files = [file.resolve() for file in self.files]
        shards.claim(self.folder, settings | options, list(files_read(files)))
        if loading.model and Path(loading.model).exists():
            loading = replace(loading, model=folder.resolve())
        job = replace(self, files=files, folder=self.folder.resolve(), loading=loading)
        return replace(job, language=loading.language or parts.language, context=parts.context)

    def unfinished(self, group: int, files: list[Path]) -> Iterator[Shard | Failures]:
        failures = Failures(len(self.files))

        def read(path: Path) -> Iterator[Sentence]:
            reading = reading_of(path, self.reading, is_alone=len(self.files) == 1)
            return read_for_tagging(path, reading, self.language)

        sentences = failures.passing_over(files, read)
        # Before the cut, so that the sentences at a shard's ends have their neighbours too.
        in_context = with_neighbours(sentences, self.context)
        for number, shard in enumerate(shards.cut(in_context, self.shard_tokens)):
            path = self.folder / f"part-{group:05d}-{number:06d}.{self.suffix}"
            if not path.exists():
                yield path, shard
        if failures.causes:
            yield failures

    def start_worker(self, cluster: Cluster) -> Callable[[Shard | Failures], int | Failures]:
        wsd = open_model(replace(self.loading, threads=cluster.threads, device=cluster.device))

        def tag_shard(shard: Shard | Failures) -> int | Failures:
            """A shard has its name only once it is whole, so writing it twice does no harm."""
            if isinstance(shard, Failures):
                return shard
            path, sentences = shard
            writers.write(self.selection.tag(pipeline_of(wsd), sentences), path, self.suffix)
            return sum(len(sentence.tokens) for sentence in sentences)

        return tag_shard


def tag_on(cluster: Cluster, job: Job) -> None:
    readers = [
        partial(job.unfinished, *group) for group in enumerate(shards.file_groups(job.files))
    ]
    sizes, failures = [], Failures(len(job.files))
    with stage("Tagging shards") as advance:
        for result in cluster.map(readers, partial(job.start_worker, cluster)):
            if isinstance(result, Failures):
                failures.causes += result.causes
            else:
                sizes.append(result)
                advance(1)
    logger.info("Wrote %d new shard(s), of %d tokens, to %s.", len(sizes), sum(sizes), job.folder)
    failures.report("The rest were tagged.")
    shards.finish(job.folder)
