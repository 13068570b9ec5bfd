"""Token vectors from a transformer: subwords, windows, batches and pooling."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from polyseme.base.devices import check_device_name
from polyseme.base.parallel import Plan, thread_count
from polyseme.encoders import EncoderSettings, Vectors
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.subwords import Ids, Subwords

if TYPE_CHECKING:
    from scipy import sparse


_Pooling = tuple[Ids, Callable[[Vectors], list[Vectors]]]
_Pooler = Callable[[list[int], list[Ids]], _Pooling]
"""Gets the numbers of some sequences, and where in their blocks each one's subwords are. It says
which of those places are needed, and how their states become each sequence's vectors."""


class Network(Protocol):
    """Reads blocks of ids, each of shape (batch, length), and up to `batch_blocks` at once."""

    layers: tuple[int, ...]
    precision: str
    dim: int
    fingerprint: str
    subwords: Subwords
    batch_subwords: int
    batch_blocks: int
    workers: int

    def job(self, blocks: Sequence[Ids], kept: Ids) -> Callable[[], Vectors]:
        """A job that gives (n_kept, dim): the layers' mean, at these places in the blocks."""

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
    beside: tuple[int, ...] = (),
) -> Network:
    """Only ONNX Runtime gives layers `beside` the mean, so those are run on the CPU."""
    if beside or (device == "cpu" and checkpoint.is_bert_family):
        from polyseme.encoders.onnx_network import OnnxNetwork

        return OnnxNetwork(checkpoint, layers, precision, threads, apart=apart, beside=beside)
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


def mixed_batches(lengths: Sequence[int], subwords: int, n_blocks: int) -> list[list[list[int]]]:
    """Join the small batches of `equal_length_batches`, up to `n_blocks` at a time."""
    waiting = deque(equal_length_batches(lengths, subwords))
    batches = []
    while waiting:
        batch = [waiting.popleft()]
        room = subwords - len(batch[0]) * lengths[batch[0][0]]
        while waiting and len(batch) < n_blocks:
            room -= len(waiting[-1]) * lengths[waiting[-1][0]]
            # A little too much is better than a batch that is half empty.
            if room < -subwords // 4:
                break
            batch.append(waiting.pop())
        batches.append(batch)
    return batches


class TransformerEncoder:
    """A Hugging Face encoder: on ONNX Runtime if it is of BERT's family, else on PyTorch.

    A vector is the mean of the settings' layers, followed by each of the layers `beside`.
    """

    def __init__(
        self,
        settings: EncoderSettings,
        checkpoint: Checkpoint | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
        beside: tuple[int, ...] = (),
    ) -> None:
        check_device_name(device)
        threads = thread_count(threads)
        checkpoint = checkpoint or open_checkpoint(settings.name, settings.revision)
        network = open_network(
            checkpoint, settings.layers, settings.precision, threads, device, beside=beside
        )
        self.settings = EncoderSettings(
            checkpoint.name, network.layers, network.precision, checkpoint.revision
        )
        self.fingerprint = network.fingerprint
        self.dim = network.dim
        self.workers = network.workers
        self._network = network
        self._subwords = network.subwords
        self._window = checkpoint.window

    def encode(
        self, sentences: Sequence[Sequence[str]], wanted: Sequence[Sequence[bool]] | None = None
    ) -> list[Vectors]:
        """The mean of each token's subwords. A token that has none gets zeros.

        So does one that is not `wanted`. It is still read, but spared most of the last layer.
        """
        return self.plan(sentences, wanted).run(self.workers)

    def plan(
        self, sentences: Sequence[Sequence[str]], wanted: Sequence[Sequence[bool]] | None
    ) -> Plan[list[Vectors]]:
        """`encode` as a `Plan`, so that other threads can do the encoding."""
        split = [self._subwords.split(words) for words in sentences]
        first, last = len(self._subwords.prefix), len(self._subwords.suffix)

        def pooler(batch: list[int], places: list[Ids]) -> _Pooling:
            counts = np.fromiter(chain.from_iterable(split[i][1] for i in batch), np.intp)
            kept = np.concatenate([own[:, first : own.shape[1] - last].ravel() for own in places])
            if wanted is not None:
                is_wanted = np.fromiter(chain.from_iterable(wanted[i] for i in batch), bool)
                kept, counts = kept[is_wanted.repeat(counts)], counts * is_wanted
            sizes = [len(sentences[i]) for i in batch]
            return kept, lambda states: _cut(_mean_of_runs(states, counts), sizes)

        return self._in_batches([ids for ids, _ in split], pooler)

    def encode_whole(self, sentences: Sequence[Sequence[str]]) -> list[Vectors]:
        """The mean of all a sentence's subwords, its start and end markers included."""

        def pooler(batch: list[int], places: list[Ids]) -> _Pooling:
            rows = [row for own in places for row in own]
            return np.concatenate(rows), lambda states: [
                own.mean(axis=0, keepdims=True) for own in _cut(states, list(map(len, rows)))
            ]

        sequences = [self._subwords.split(words)[0] for words in sentences]
        return self._in_batches(sequences, pooler).run(self.workers)

    def _in_batches(self, sequences: list[list[int]], pooler: _Pooler) -> Plan[list[Vectors]]:
        network, jobs, endings = self._network, [], []
        lengths = [max(len(ids) + self._subwords.n_markers, 1) for ids in sequences]
        for batch in mixed_batches(lengths, network.batch_subwords, network.batch_blocks):
            blocks, places, start = [], [], 0
            for members in batch:
                ids, own = self._subwords.in_rows([sequences[i] for i in members], self._window)
                blocks.append(ids)
                places.append(own + start)
                start += ids.size
            numbers = list(chain.from_iterable(batch))
            kept, pool = pooler(numbers, places)
            own_jobs = self._jobs(blocks, kept)
            jobs += own_jobs
            endings.append((numbers, len(own_jobs), pool))

        def finish(results: Iterator[Vectors]) -> list[Vectors]:
            by_number: dict[int, Vectors] = {}
            for numbers, n_jobs, pool in endings:
                parts = list(islice(results, n_jobs)) or [np.zeros((0, self.dim), np.float32)]
                states = np.concatenate(parts) if n_jobs > 1 else parts[0]
                by_number.update(zip(numbers, pool(states), strict=True))
            return [by_number[i] for i in range(len(sequences))]

        return Plan(jobs, finish)

    def _jobs(self, blocks: list[Ids], kept: Ids) -> list[Callable[[], Vectors]]:
        """The windows of a very long sentence go through in parts, to bound the memory."""
        if not len(kept):
            return []
        ids = blocks[0]
        if ids.size <= 2 * self._network.batch_subwords or len(ids) == 1 or len(blocks) > 1:
            return [self._network.job(blocks, kept)]
        half = len(ids) // 2
        edge = half * ids.shape[1]
        before, after = np.split(kept, [np.searchsorted(kept, edge)])
        return self._jobs([ids[:half]], before) + self._jobs([ids[half:]], after - edge)


def _cut(rows: Vectors, sizes: Sequence[int]) -> list[Vectors]:
    return [rows[low:high] for low, high in pairwise(accumulate(sizes, initial=0))]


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
