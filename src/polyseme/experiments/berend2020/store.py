"""Keep vectors and atoms in the cache, so that a run resumes and parts share their work."""

import hashlib
import json
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from polyseme.base.errors import ResourceError
from polyseme.base.files import staged
from polyseme.base.locations import cache_folder
from polyseme.base.parallel import batched, map_threads
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.encoders.layerwise import Directions, Layers, LayerwiseEncoder
from polyseme.experiments.berend2020.corpora import Spans
from polyseme.experiments.berend2020.study import layers_name

# Two of a GPU's batches, or under two minutes of a large encoder on two cores.
_CHUNK_SUBWORDS = 32_000


class StoredCorpus:
    """A file for each group of layers and chunk. Processes may share the files.

    Sentences are sorted by length, so that the batches of a chunk are full.
    """

    def __init__(self, corpus: Spans, encoder: LayerwiseEncoder) -> None:
        self.corpus, self._encoder = corpus, encoder
        passages = corpus.passages
        content = json.dumps([_CHUNK_SUBWORDS, [(p.words, p.spans) for p in passages]])
        digest = hashlib.sha256(content.encode()).hexdigest()[:12]
        self.folder = cache_folder(f"berend2020/{encoder.fingerprint}/{corpus.name}-{digest}")
        self._starts = list(accumulate((len(p.spans) for p in passages), initial=0))
        self._lengths = {i: encoder.n_subwords(p.words) for i, p in enumerate(passages) if p.spans}
        order = sorted(self._lengths, key=self._lengths.__getitem__)
        self._chunks = list(batched(order, _CHUNK_SUBWORDS, self._lengths.__getitem__))
        rows = [row for i in order for row in range(self._starts[i], self._starts[i + 1])]
        self._places = np.argsort(rows)

    def _path(self, layers: Layers, chunk: int) -> Path:
        return self.folder / f"layer-{layers_name(layers)}.{chunk:03d}.npy"

    def _lacking(self, groups: Sequence[Layers], chunk: int) -> list[Layers]:
        return [layers for layers in groups if not self._path(layers, chunk).exists()]

    def outstanding(self, groups: Sequence[Layers]) -> tuple[int, int]:
        """The subwords still to encode, and the bytes still to store."""
        subwords = vectors = 0
        for chunk, members in enumerate(self._chunks):
            if lacking := self._lacking(groups, chunk):
                subwords += sum(self._lengths[i] for i in members)
                vectors += len(lacking) * sum(len(self.corpus.passages[i].spans) for i in members)
        return subwords, vectors * self._encoder.dim * np.float16().itemsize

    def fill(self, groups: Sequence[Layers]) -> None:
        subwords, _ = self.outstanding(groups)
        if not subwords:
            return
        with stage(f"Encoding {self.corpus.name}", subwords) as advance:
            for chunk, members in enumerate(self._chunks):
                if self._lacking(groups, chunk):
                    self._fill_chunk(groups, chunk)
                    advance(sum(self._lengths[i] for i in members))

    def _fill_chunk(self, groups: Sequence[Layers], chunk: int) -> None:
        with FileLock(self.folder / "vectors.lock"):
            if lacking := self._lacking(groups, chunk):
                passages = [self.corpus.passages[i] for i in self._chunks[chunk]]
                paths = [self._path(layers, chunk) for layers in lacking]
                files = list(zip(paths, self._encoder.encode(passages, lacking), strict=True))
                map_threads(lambda file: _save(*file), files, len(files))

    def load(self, layers: Layers) -> "StoredVectors":
        chunks = [_load(self._path(layers, chunk)) for chunk in range(len(self._chunks))]
        return StoredVectors(np.concatenate(chunks), self._places)

    def remembered(self, name: str, compute: Callable[[], Matrix]) -> Matrix:
        """A matrix that is computed from this corpus's vectors once, and then cached."""
        path = self.folder / f"{name}.npy"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                _save(path, compute())
        return np.array(_load(path))


class StoredVectors:
    """One corpus's vectors from one group of layers, by row."""

    def __init__(self, directions: Directions, places: NDArray[np.intp]) -> None:
        self._directions, self._places = directions, places

    def __getitem__(self, rows: Sequence[int]) -> Matrix:
        return self._directions[self._places[np.asarray(rows, np.intp)]].astype(np.float32)


def _save(path: Path, array: NDArray[Any]) -> None:
    with staged(path) as scratch, scratch.open("wb") as file:
        np.save(file, array)


def _load(path: Path) -> NDArray[Any]:
    try:
        return np.asarray(np.load(path, mmap_mode="r"))
    except (ValueError, EOFError) as error:
        raise ResourceError(f"{path}: damaged ({error}). Delete it, and run again.") from error
