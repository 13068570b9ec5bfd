"""Encode the parts of an index on a cluster. The process that began the run writes them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass, replace

from polyseme.base.parallel import batched
from polyseme.disambiguator.settings import Loading
from polyseme.distributed.cluster import Cluster
from polyseme.file_jobs.indexing import FileSentence, PartEncoder, file_sentences
from polyseme.indexes.writing import IndexPart, PendingFile
from polyseme.model import open_model, pipeline_of

_SHARD_TOKENS = 25_000

Shard = list[FileSentence]


@dataclass(frozen=True)
class IndexJob:
    """An indexing run for Ray. Paths are absolute, and every machine must see the files."""

    files: Sequence[PendingFile]
    loading: Loading
    language: str | None
    context: int

    def parts_on(self, cluster: Cluster) -> Iterator[list[IndexPart]]:
        """The encoded parts, in order, so that a stopped run has the start of each file."""
        home, loading = os.getcwd(), self.loading

        def shards() -> Iterator[Shard]:
            # Sentences name their files as the user did, from the user's folder.
            with chdir(home):
                lines = file_sentences(self.files, self.language, self.context)
                yield from batched(lines, _SHARD_TOKENS, lambda line: len(line.sentence.tokens))

        def start_worker() -> Callable[[Shard], list[IndexPart]]:
            wsd = open_model(replace(loading, threads=cluster.threads, device=cluster.device))
            encoder = PartEncoder(pipeline_of(wsd))
            return lambda shard: [part for parts in encoder.batches(shard) for part in parts]

        return cluster.map([shards], start_worker, in_order=True)
