"""The training sentences and their targets, as flat arrays that suit any encoder."""

import hashlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]

NO_CLASS = -1


@dataclass(frozen=True)
class Targets:
    """Target i covers `widths[i]` words from `firsts[i]`; they are in the order of their words.

    Its candidates are `sizes[i]` consecutive entries of `labels` and `is_gold`. `kinds` numbers
    the source. `gold` is its first right label, or -1 where a teacher supplies the answer.
    """

    firsts: Ints
    widths: Ints
    kinds: Ints
    gold: Ints
    sizes: Ints
    labels: Ints
    is_gold: NDArray[np.bool_]

    def pairs_of(self, chosen: NDArray[Any]) -> NDArray[np.int64]:
        """Where the chosen targets' candidates are."""
        return ranges(starts_of(self.sizes)[chosen], self.sizes[chosen])

    def take(self, chosen: NDArray[Any]) -> "Targets":
        pairs = self.pairs_of(chosen)
        own = (self.firsts, self.widths, self.kinds, self.gold, self.sizes)
        columns: list[Any] = [*(c[chosen] for c in own), self.labels[pairs], self.is_gold[pairs]]
        return Targets(*columns)

    def joined(self, other: "Targets") -> "Targets":
        names = [field.name for field in fields(self)]
        both = Targets(*(np.concatenate([getattr(t, n) for t in (self, other)]) for n in names))
        return both.take(np.argsort(both.firsts, kind="stable"))


@dataclass(frozen=True)
class TrainingData:
    """`words` index `vocabulary`, and sentence i has `lengths[i]` of them.

    `classes` are the words' parts of speech where a treebank gives them, indexing `class_names`.
    """

    vocabulary: list[str]
    words: Ints
    lengths: Ints
    is_held_out: NDArray[np.bool_]
    classes: Ints
    class_names: tuple[str, ...]
    targets: Targets

    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.vocabulary, self.class_names)).encode())
        columns = [getattr(self.targets, field.name) for field in fields(self.targets)]
        for column in (self.words, self.lengths, self.is_held_out, self.classes, *columns):
            digest.update(column.data)
        return digest.hexdigest()


def starts_of(lengths: NDArray[Any]) -> NDArray[np.int64]:
    return np.asarray(np.cumsum(lengths, dtype=np.int64) - lengths)


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """`range(start, start + length)` for each pair, end to end."""
    shifts = np.repeat(starts - starts_of(lengths), lengths)
    return np.asarray(shifts + np.arange(len(shifts)), np.int64)


class TrainingDataBuilder:
    """Collects sentences and their targets, in order, at a few bytes a word."""

    def __init__(self, class_names: Sequence[str] = ()) -> None:
        self._vocabulary: dict[str, int] = {}
        self._class_names = {name: number for number, name in enumerate(class_names)}
        self._words, self._lengths, self._classes = array("i"), array("i"), array("i")
        self._targets, self._labels = array("i"), array("i")
        self._is_held_out, self._is_gold = array("b"), array("b")

    def add_sentence(
        self, words: Sequence[str], classes: Iterable[str] = (), *, is_held_out: bool = False
    ) -> None:
        known, names = self._vocabulary, self._class_names
        self._words.extend([known.setdefault(word, len(known)) for word in words])
        numbers = [names.setdefault(name, len(names)) for name in classes]
        self._classes.extend(numbers or [NO_CLASS] * len(words))
        self._lengths.append(len(words))
        self._is_held_out.append(is_held_out)

    def add_target(
        self, first: int, width: int, kind: int, candidates: Sequence[int], gold: Sequence[int]
    ) -> None:
        """Add a target to the last sentence. A gold label is made a candidate if it is not one."""
        labels = dict.fromkeys([*candidates, *gold])
        start = len(self._words) - self._lengths[-1]
        self._targets.extend((start + first, width, kind, gold[0], len(labels)))
        self._labels.extend(labels)
        self._is_gold.extend([label in gold for label in labels])

    def training_data(self) -> TrainingData:
        columns = np.array(self._targets, np.int32).reshape(-1, 5).T.copy()
        targets = Targets(*[*columns, np.array(self._labels), np.array(self._is_gold, bool)])
        return TrainingData(
            list(self._vocabulary),
            np.array(self._words, np.int32),
            np.array(self._lengths, np.int32),
            np.array(self._is_held_out, bool),
            np.array(self._classes, np.int32),
            tuple(self._class_names),
            targets.take(np.argsort(targets.firsts, kind="stable")),
        )
