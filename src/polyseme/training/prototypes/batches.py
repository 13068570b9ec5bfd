"""Cut the training data into batches once, so that a training step only computes."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from polyseme.base.devices import sent
from polyseme.base.errors import InputError
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.subwords import Subwords
from polyseme.finders.letter_case import case_cues, cases_of
from polyseme.training.prototypes.training_data import TrainingData, ranges, starts_of

# A longer word is an address or a formula, whose end says nothing about any sense.
_MOST_SUBWORDS_IN_A_WORD = 24


@dataclass(frozen=True)
class Batch:
    """Some sentences. Positions are counted within the batch, apart from `words` and `targets`.

    `owners` gives the word of each of the `pieces`, which are places in the flattened `ids`.
    Target `span_targets[i]` covers word `span_words[i]`, and `pair_targets[i]` has the candidate
    `pair_labels[i]`. With a frozen encoder, `vectors` stands in for the text.
    """

    is_held_out: bool
    words: Tensor
    cues: Tensor
    classes: Tensor
    targets: Tensor
    kinds: Tensor
    gold: Tensor
    span_targets: Tensor
    span_words: Tensor
    pair_targets: Tensor
    pair_labels: Tensor
    pair_is_gold: Tensor
    ids: Tensor | None = None
    mask: Tensor | None = None
    pieces: Tensor | None = None
    owners: Tensor | None = None
    vectors: Tensor | None = None
    taught_points: Tensor | None = None
    taught_classes: Tensor | None = None

    def to(self, device: torch.device) -> "Batch":
        moved: dict[str, Any] = {}
        for field in fields(self):
            if torch.is_tensor(value := getattr(self, field.name)):
                moved[field.name] = sent(value, device)
        return replace(self, **moved)


def _indices(values: NDArray[Any]) -> Tensor:
    return torch.from_numpy(values.astype(np.int32))


def _owners(lengths: NDArray[Any]) -> Tensor:
    return _indices(np.repeat(np.arange(len(lengths)), lengths))


class BatchBuilder:
    """Makes batches of sentences. With no checkpoint they hold words, and not subwords."""

    def __init__(self, data: TrainingData, checkpoint: Checkpoint | None) -> None:
        self._data = data
        self._word_starts = starts_of(data.lengths)
        self._pair_starts = starts_of(data.targets.sizes)
        self._target_starts = np.searchsorted(data.targets.firsts, self._word_starts)
        self._n_targets = np.diff(self._target_starts, append=len(data.targets.firsts))
        self._cases = cases_of(data.vocabulary)
        self._costs = data.lengths
        self._checkpoint = checkpoint
        if checkpoint:
            self._split_words(checkpoint)

    def _split_words(self, checkpoint: Checkpoint) -> None:
        data, subwords = self._data, Subwords(checkpoint.tokenizer())
        ids, counts = subwords.split(data.vocabulary)
        self._prefix, self._suffix = subwords.prefix, subwords.suffix
        self._piece_ids, self._piece_starts = np.array(ids, np.int32), starts_of(np.array(counts))
        room = checkpoint.max_length - len(self._prefix + self._suffix)
        if (longest := data.lengths.max()) > room:
            raise InputError(
                f"{checkpoint.name} reads {room} subwords at once, too few to be tuned on "
                f"sentences of {longest} words."
            )
        self._n_pieces = np.minimum(counts, _MOST_SUBWORDS_IN_A_WORD).astype(np.int32)[data.words]
        for sentence in np.flatnonzero(np.add.reduceat(self._n_pieces, self._word_starts) > room):
            start, length = self._word_starts[sentence], data.lengths[sentence]
            own = self._n_pieces[start : start + length]
            np.minimum(own, room // length, out=own)
        self._costs = np.add.reduceat(self._n_pieces, self._word_starts)
        self._costs += len(self._prefix + self._suffix)

    def groups(self, size: int, seed: int) -> Iterator[NDArray[np.intp]]:
        """Sentences of about one length, about `size` subwords in all, and all held out or none."""
        shuffled = np.random.default_rng(seed).permutation(len(self._costs))
        if self._checkpoint:
            shuffled = shuffled[np.argsort(self._costs[shuffled], kind="stable")]
        for is_held_out in (False, True):
            rest = shuffled[self._data.is_held_out[shuffled] == is_held_out]
            while len(rest):
                costs = self._costs[rest[:size]]
                spent = costs * np.arange(1, len(costs) + 1) if self._checkpoint else costs.cumsum()
                count = max(int(np.searchsorted(spent, size, side="right")), 1)
                yield rest[:count]
                rest = rest[count:]

    def batch(self, sentences: NDArray[np.intp]) -> Batch:
        data, every = self._data, self._data.targets
        lengths, n_targets = data.lengths[sentences], self._n_targets[sentences]
        words = ranges(self._word_starts[sentences], lengths)
        targets = ranges(self._target_starts[sentences], n_targets)
        shifts = np.repeat(starts_of(lengths) - self._word_starts[sentences], n_targets)
        pairs = ranges(self._pair_starts[targets], every.sizes[targets])
        cues = case_cues(self._cases[data.words[words]], starts_of(lengths))
        batch = Batch(
            is_held_out=bool(data.is_held_out[sentences[0]]),
            words=_indices(words),
            cues=torch.from_numpy(cues),
            classes=_indices(data.classes[words]),
            targets=_indices(targets),
            kinds=_indices(every.kinds[targets]),
            gold=_indices(every.gold[targets]),
            span_targets=_owners(every.widths[targets]),
            span_words=_indices(ranges(every.firsts[targets] + shifts, every.widths[targets])),
            pair_targets=_owners(every.sizes[targets]),
            pair_labels=_indices(every.labels[pairs]),
            pair_is_gold=torch.from_numpy(every.is_gold[pairs]),
        )
        return self._with_subwords(batch, sentences, words) if self._checkpoint else batch

    def _with_subwords(
        self, batch: Batch, sentences: NDArray[np.intp], words: NDArray[np.int64]
    ) -> Batch:
        assert self._checkpoint
        costs, n_pieces = self._costs[sentences], self._n_pieces[words]
        shape = (len(costs), int(costs.max()))
        ids = np.full(shape, self._checkpoint.config.get("pad_token_id") or 0, np.int32)
        row_starts = np.arange(len(costs)) * shape[1]
        inner = costs - len(self._prefix + self._suffix)
        pieces = ranges(row_starts + len(self._prefix), inner)
        starts = self._piece_starts[self._data.words[words]]
        ids.flat[pieces] = self._piece_ids[ranges(starts, n_pieces)]
        ids[:, : len(self._prefix)] = self._prefix
        for number, marker in enumerate(self._suffix):
            ids.flat[row_starts + len(self._prefix) + inner + number] = marker
        return replace(
            batch,
            ids=torch.from_numpy(ids),
            mask=torch.from_numpy(np.arange(shape[1]) < costs[:, None]),
            pieces=_indices(pieces),
            owners=_owners(n_pieces),
        )
