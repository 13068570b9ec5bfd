"""Token vectors from a transformer: subwords, windows, batches and pooling."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from polyseme.base.devices import check_device_name
from polyseme.base.parallel import map_threads, thread_count
from polyseme.encoders import EncoderSettings, Vectors
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.subwords import Subwords, windows

if TYPE_CHECKING:
    from scipy import sparse


class Network(Protocol):
    """Maps ids (batch, length) to the mean of its layers (batch, length, dim)."""

    layers: tuple[int, ...]
    precision: str
    dim: int
    fingerprint: str
    tokenizer: Tokenizer
    batch_subwords: int
    workers: int

    def __call__(self, ids: NDArray[np.int64]) -> Vectors: ...

    def directions(
        self, ids: NDArray[np.int64], shares: "sparse.csr_array", groups: Sequence[tuple[int, ...]]
    ) -> NDArray[np.float16]:
        """(n_groups, n, dim): n mixtures of subwords, at length 1, in each group of layers' mean.

        `shares` is (n, batch * length).
        """


def open_network(
    checkpoint: Checkpoint,
    layers: tuple[int, ...] | None,
    precision: str,
    threads: int,
    device: str,
    *,
    apart: bool = False,
) -> Network:
    if device == "cpu" and checkpoint.is_bert_family:
        from polyseme.encoders.onnx_network import OnnxNetwork

        return OnnxNetwork(checkpoint, layers, precision, threads, apart=apart)
    from polyseme.encoders.torch_network import TorchNetwork

    return TorchNetwork(checkpoint, layers, threads, device)


def equal_length_batches(lengths: Sequence[int], subwords: int) -> list[list[int]]:
    """Positions in `lengths`, in batches of about `subwords`. Those of length 0 are left out.

    Only rows of one length share a batch: padding costs time and changes the rounding.
    """
    by_length = defaultdict(list)
    for i, length in enumerate(lengths):
        if length:
            by_length[length].append(i)
    batches: list[list[int]] = []
    for length, members in by_length.items():
        count = -(-len(members) * length // subwords)
        batches += [members[i::count] for i in range(min(count, len(members)))]
    # The largest go first, so that the threads finish together.
    return sorted(batches, key=lambda batch: -len(batch) * lengths[batch[0]])


class TransformerEncoder:
    """A Hugging Face encoder: on ONNX Runtime if it is of BERT's family, else on PyTorch."""

    def __init__(
        self,
        settings: EncoderSettings,
        checkpoint: Checkpoint | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        check_device_name(device)
        threads = thread_count(threads)
        checkpoint = checkpoint or open_checkpoint(settings.name, settings.revision)
        network = open_network(checkpoint, settings.layers, settings.precision, threads, device)
        self.settings = EncoderSettings(
            checkpoint.name, network.layers, network.precision, checkpoint.revision
        )
        self.fingerprint = network.fingerprint
        self.dim = network.dim
        self._network = network
        self._subwords = Subwords(network.tokenizer)
        self._width = checkpoint.window - len(self._subwords.prefix + self._subwords.suffix)

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of each token's subwords. A token that has none gets zeros."""
        split = [self._subwords.split(words) for words in sentences]
        states = self._states([ids for ids, _ in split])
        first = len(self._subwords.prefix)
        for i, (ids, counts) in enumerate(split):
            states[i] = _mean_of_runs(states[i][first : first + len(ids)], counts)
        return states

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of all a sentence's subwords, its start and end markers included."""
        states = self._states([self._subwords.split(words)[0] for words in sentences])
        return [state.mean(axis=0, keepdims=True) for state in states]

    def _states(self, sequences: list[list[int]]) -> list[Vectors]:
        """A vector for each subword of each sequence, and for the markers around it."""
        prefix, suffix = self._subwords.prefix, self._subwords.suffix
        coverings = [windows(len(ids), self._width) for ids in sequences]
        outputs = iter(
            self._run(
                [
                    prefix + ids[window.start : window.end] + suffix
                    for ids, covering in zip(sequences, coverings, strict=True)
                    for window in covering
                ]
            )
        )
        states = []
        for covering in coverings:
            kept = []
            for window in covering:
                shift = len(prefix) - window.start
                low = None if window is covering[0] else window.keep_start + shift
                high = None if window is covering[-1] else window.keep_end + shift
                kept.append(next(outputs)[low:high])
            states.append(kept[0] if len(kept) == 1 else np.concatenate(kept))
        return states

    def _run(self, rows: list[list[int]]) -> list[Vectors]:
        batches = equal_length_batches([len(row) for row in rows], self._network.batch_subwords)
        results = map_threads(
            lambda batch: self._network(np.array([rows[i] for i in batch], dtype=np.int64)),
            batches,
            self._network.workers,
        )
        outputs = [np.zeros((0, self.dim), np.float32)] * len(rows)
        for batch, result in zip(batches, results, strict=True):
            for i, state in zip(batch, result, strict=True):
                outputs[i] = state
        return outputs


def _mean_of_runs(rows: Vectors, run_lengths: list[int]) -> Vectors:
    if not len(rows):
        return np.zeros((len(run_lengths), rows.shape[1]), np.float32)
    starts = list(accumulate(run_lengths, initial=0))
    means = rows.take(starts[:-1], axis=0, mode="clip")
    for i, length in enumerate(run_lengths):
        if length != 1:
            means[i] = np.add.reduce(rows[starts[i] : starts[i + 1]]) / max(length, 1)
    return means
