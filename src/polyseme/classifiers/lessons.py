"""Labelled examples that fit in memory, as every fitting function takes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.classifiers.linear import LinearClassifier, Rows

Labels = NDArray[np.intp]


@dataclass(frozen=True)
class Rivals:
    """One word's `labels`, and the `rows` of its examples.

    If the features are points of the shared space, `listed` has the word's senses there.
    """

    labels: Labels
    rows: Labels
    listed: LinearClassifier | None = None


@dataclass(frozen=True)
class Lessons:
    """Row i of the `features` has `labels[i]`. Only the rows that `words` name are learned from."""

    features: Rows
    labels: Labels
    n_labels: int
    words: Sequence[Rivals]


Fit = Callable[[Lessons], LinearClassifier]
