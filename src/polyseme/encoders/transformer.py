"""Token vectors from a transformer: subwords, windows, batches and pooling."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from polyseme.base.devices import check_device_name
from polyseme.base.parallel import map_threads, thread_count
from polyseme.encoders import EncoderSettings, Vectors
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.subwords import Ids, Subwords

if TYPE_CHECKING:
    from scipy import sparse


class Network(Protocol):
    """Reads ids of shape (batch, length)."""

    layers: tuple[int, ...]
    precision: str
    dim: int
    fingerprint: str
    tokenizer: Tokenizer
    batch_subwords: int
    workers: int

    def __call__(self, ids: Ids, kept: Ids) -> Vectors:
        """(n_kept, dim): the mean of its layers, at these places in the flattened ids."""

    def directions(
        self, ids: Ids, shares: "sparse.csr_array", groups: Sequence[tuple[int, ...]]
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
        self._window = checkpoint.window

    def encode(
        self, sentences: Sequence[Sequence[str]], wanted: Sequence[Sequence[bool]] | None = None
    ) -> list[Vectors]:
        """The mean of each token's subwords. A token that has none gets zeros.

        So does one that is not `wanted`. It is still read, but spared most of the last layer.
        """
        split = [self._subwords.split(words) for words in sentences]
        first = len(self._subwords.prefix)

        def pooled(batch: list[int], ids: Ids, places: Ids) -> list[Vectors]:
            counts = np.fromiter(chain.from_iterable(split[i][1] for i in batch), np.intp)
            kept = places[:, first : first + len(split[batch[0]][0])].ravel()
            if wanted is not None:
                is_wanted = np.fromiter(chain.from_iterable(wanted[i] for i in batch), bool)
                kept, counts = kept[is_wanted.repeat(counts)], counts * is_wanted
            means = _mean_of_runs(self._states(ids, kept), counts)
            bounds = accumulate((len(sentences[i]) for i in batch), initial=0)
            return [means[low:high] for low, high in pairwise(bounds)]

        return self._in_batches([ids for ids, _ in split], pooled)

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of all a sentence's subwords, its start and end markers included."""

        def pooled(batch: list[int], ids: Ids, places: Ids) -> list[Vectors]:
            states = np.split(self._states(ids, places.ravel()), len(batch))
            return [own.mean(axis=0, keepdims=True) for own in states]

        return self._in_batches([self._subwords.split(words)[0] for words in sentences], pooled)

    def _in_batches(
        self, sequences: list[list[int]], pooled: Callable[[list[int], Ids, Ids], list[Vectors]]
    ) -> list[Vectors]:
        """`pooled` gets the numbers of some equally long sequences, and their `in_rows`."""

        def run(batch: list[int]) -> list[Vectors]:
            return pooled(
                batch, *self._subwords.in_rows([sequences[i] for i in batch], self._window)
            )

        lengths = [max(len(ids) + self._subwords.n_markers, 1) for ids in sequences]
        batches = equal_length_batches(lengths, self._network.batch_subwords)
        results = chain.from_iterable(map_threads(run, batches, self._network.workers))
        by_number = dict(zip(chain.from_iterable(batches), results, strict=True))
        return [by_number[i] for i in range(len(sequences))]

    def _states(self, ids: Ids, kept: Ids) -> Vectors:
        """The windows of a very long sentence go through in parts, to bound the memory."""
        if not len(kept):
            return np.zeros((0, self.dim), np.float32)
        if ids.size <= 2 * self._network.batch_subwords or len(ids) == 1:
            return self._network(ids, kept)
        half = len(ids) // 2
        edge = half * ids.shape[1]
        before, after = np.split(kept, [np.searchsorted(kept, edge)])
        return np.concatenate(
            [self._states(ids[:half], before), self._states(ids[half:], after - edge)]
        )


def _mean_of_runs(rows: Vectors, run_lengths: NDArray[np.intp]) -> Vectors:
    means = np.zeros((len(run_lengths), rows.shape[1]), np.float32)
    starts = np.cumsum(run_lengths) - run_lengths
    filled, split = np.flatnonzero(run_lengths), np.flatnonzero(run_lengths > 1)
    means[filled] = rows[starts[filled]]
    longer, step = split, 1
    while len(longer):
        means[longer] += rows[starts[longer] + step]
        step += 1
        longer = longer[run_lengths[longer] > step]
    means[split] /= run_lengths[split, None].astype(np.float32)
    return means
