"""Labelled examples that fit in memory, as every fitting function takes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.linear import LinearClassifier, Rows

Labels = NDArray[np.intp]


@dataclass(frozen=True)
class KnownSenses:
    """What is known of a word before any of the user's examples is seen.

    `listed` scores its wordnet senses, and `counts` are their frequencies in SemCor. `anchors` has
    a row for each sense to be learned: its prototype if the wordnet lists it, or else zeros.
    `metric` shrinks the directions in which the uses of one sense tend to differ.
    """

    listed: LinearClassifier
    counts: NDArray[np.intp]
    anchors: Matrix
    metric: Matrix


@dataclass(frozen=True)
class WordExamples:
    """One word's sense `labels`, and the `rows` of its examples among the features."""

    labels: Labels
    rows: Labels
    known_senses: KnownSenses | None = None


@dataclass(frozen=True)
class TrainingSet:
    """Examples of several words. Row i of `features` has the sense `labels[i]`.

    Only the rows that `words` name are learned from.
    """

    features: Rows
    labels: Labels
    n_labels: int
    words: Sequence[WordExamples]


Fit = Callable[[TrainingSet], LinearClassifier]
