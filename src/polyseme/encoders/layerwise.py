"""Vectors from several layers of a transformer, in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.devices import check_device_name
from polyseme.base.errors import ModelError
from polyseme.base.parallel import map_threads, thread_count
from polyseme.encoders import EncoderSettings
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.transformer import equal_length_batches, open_network

Layers = tuple[int, ...]
Directions = NDArray[np.float16]


@dataclass(frozen=True, slots=True)
class SentenceSpans:
    """A sentence, and the tokens of each span that is to get a vector.

    The empty span stands for the whole sentence, its start and end markers included.
    """

    words: Sequence[str]
    spans: Sequence[tuple[int, ...]]


class LayerwiseEncoder:
    """Gives what `TransformerEncoder` would for each group of layers, scaled to length 1.

    At that length half precision cannot overflow, and sweeps over layers need much room.
    """

    def __init__(
        self,
        checkpoint: Checkpoint,
        precision: str,
        *,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        check_device_name(device)
        asked = EncoderSettings(checkpoint.name, precision=precision)
        self.depth = _depth(checkpoint.config, checkpoint.name)
        every = tuple(range(self.depth + 1))
        network = open_network(
            checkpoint, every, asked.precision, thread_count(threads), device, apart=True
        )
        self.settings = EncoderSettings(
            checkpoint.name, every, network.precision, checkpoint.revision
        )
        self.fingerprint = network.fingerprint
        self.dim = network.dim
        self._network = network
        self._subwords = network.subwords
        self._window = checkpoint.window

    def n_subwords(self, words: Sequence[str]) -> int:
        return len(self._subwords.split(words)[0]) + self._subwords.n_markers

    def encode(self, passages: Sequence[SentenceSpans], groups: Sequence[Layers]) -> Directions:
        """(n_groups, n_spans, dim): every span in order, in the mean of each group's layers."""
        split = [self._subwords.split(passage.words) for passage in passages]
        starts = list(accumulate((len(passage.spans) for passage in passages), initial=0))
        directions = np.zeros((len(groups), starts[-1], self.dim), np.float16)

        def fill(batch: list[int]) -> None:
            ids, of_passages = self._subwords.in_rows([split[i][0] for i in batch], self._window)
            places, weights, bounds = [], [], [0]
            for i, own in zip(batch, of_passages.tolist(), strict=True):
                counts = split[i][1]
                firsts = list(accumulate(counts, initial=len(self._subwords.prefix)))
                for span in passages[i].spans:
                    if not span:
                        places += own
                        weights += [1.0] * len(own)
                    for token in span:
                        places += own[firsts[token] : firsts[token + 1]]
                        weights += [1 / max(counts[token], 1)] * counts[token]
                    bounds.append(len(places))
            shares = sparse.csr_array(
                (np.array(weights, np.float32), np.array(places, np.int64), np.array(bounds)),
                shape=(len(bounds) - 1, ids.size),
            )
            spans = [span for i in batch for span in range(starts[i], starts[i + 1])]
            directions[:, spans] = self._network.directions(ids, shares, groups)

        lengths = [
            len(ids) + self._subwords.n_markers if passage.spans else 0
            for passage, (ids, _) in zip(passages, split, strict=True)
        ]
        batches = equal_length_batches(lengths, self._network.batch_subwords)
        map_threads(fill, batches, self._network.workers)
        return directions


def _depth(config: dict[str, int], name: str) -> int:
    for key in ("num_hidden_layers", "n_layers", "n_layer", "num_layers", "encoder_layers"):
        if key in config:
            return int(config[key])
    raise ModelError(f"{name}: config.json does not say how many layers there are.")
