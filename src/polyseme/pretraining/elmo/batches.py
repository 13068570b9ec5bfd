"""Batches for the language model. Each follows from the seed and its number alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polyseme.base.devices import sent
from polyseme.encoders.elmo.characters import trimmed
from polyseme.pretraining.elmo.corpus import Ids, NumberedText, Stream
from polyseme.pretraining.elmo.presets import Training

# A row starts with the wrong context, so short ones would raise the perplexity.
_MOST_HELD_OUT_ROWS, _SHORTEST_ROW = 32, 300


@dataclass(frozen=True)
class ElmoBatch:
    """`inputs` index `spellings`, and `targets` the vocabulary. Both are (2, unroll * rows)."""

    spellings: Tensor
    inputs: Tensor
    targets: Tensor


@dataclass(frozen=True)
class Negatives:
    """For each direction, the `words` (2, n) that were drawn, and in how many `draws` (2, 1)."""

    words: Tensor
    draws: Tensor


def draw_log_uniform(size: int, n: int, generator: np.random.Generator) -> tuple[Ids, int]:
    """`n` distinct ids with P(k) = ln((k + 2) / (k + 1)) / ln(size + 1), and the draws needed."""
    drawn = np.zeros(0, np.int64)
    while True:
        more = np.expm1(generator.random(max(3 * n, len(drawn))) * np.log1p(size))
        drawn = np.concatenate([drawn, more.astype(np.int64).clip(max=size - 1)])
        firsts = np.unique(drawn, return_index=True)[1]
        if len(firsts) >= n:
            firsts = np.sort(firsts)[:n]
            return drawn[firsts], int(firsts[-1]) + 1


class Batches:
    """Every row of every process reads on through its own stretch of an epoch's stream."""

    def __init__(
        self,
        corpus: NumberedText,
        settings: Training,
        device: torch.device,
        rank: int,
        n_processes: int,
    ) -> None:
        self._corpus, self._settings, self._device, self._rank = corpus, settings, device, rank
        self.words_per_step = settings.unroll * settings.batch_size * n_processes
        self.steps_per_epoch = -(-corpus.epoch_length // self.words_per_step)
        rows = rank * settings.batch_size + np.arange(settings.batch_size)
        self._row_starts = rows * self.steps_per_epoch * settings.unroll
        self._epoch, self._streams = -1, corpus.held_out()

    def training(self, step: int) -> tuple[ElmoBatch, Negatives]:
        settings, size = self._settings, self._corpus.vocabulary_size
        epoch, within = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            order = np.random.default_rng([settings.seed, 0, epoch])
            self._epoch, self._streams = epoch, self._corpus.shuffled(order)
        generator = np.random.default_rng([settings.seed, 1, step, self._rank])
        n_negatives = min(settings.negatives, size)
        words, draws = zip(
            *(draw_log_uniform(size, n_negatives, generator) for _ in self._streams), strict=True
        )
        return (
            self._batch(self._streams, self._positions(self._row_starts, within)),
            Negatives(self._send(np.stack(words)), self._send(np.array(draws, "f4")[:, None])),
        )

    def held_out(self) -> Iterator[tuple[ElmoBatch, Tensor]]:
        """Each batch, and which of its places count, so that every word counts once."""
        streams, unroll = self._corpus.held_out(), self._settings.unroll
        n_rows = min(_MOST_HELD_OUT_ROWS, len(streams[0]) // _SHORTEST_ROW or 1)
        n_steps = -(-len(streams[0]) // (n_rows * unroll))
        for step in range(n_steps):
            positions = self._positions(np.arange(n_rows) * n_steps * unroll, step)
            yield self._batch(streams, positions), self._send(positions < len(streams[0]))

    def _positions(self, row_starts: Ids, step: int) -> Ids:
        unroll = self._settings.unroll
        return np.add.outer(step * unroll + np.arange(unroll), row_starts).ravel()

    def _batch(self, streams: Sequence[Stream], positions: Ids) -> ElmoBatch:
        inputs, targets = np.stack([stream.at(positions) for stream in streams], axis=1)
        types, indices = np.unique(inputs, return_inverse=True)
        widest = self._settings.architecture.widest_filter
        return ElmoBatch(
            self._send(trimmed(self._corpus.spellings[types], widest)),
            self._send(indices.reshape(inputs.shape)),
            self._send(self._corpus.targets[targets]),
        )

    def _send(self, values: NDArray[np.generic]) -> Tensor:
        return sent(torch.from_numpy(np.ascontiguousarray(values)), self._device)
