"""Whether a use is like the examples of any of its word's senses: `fit` for a user's own model.

A classifier only tells a word's senses apart, and has nothing to say of a word with one. Likeness
is a use's mean cosine with a sense's examples, which does not depend on how many there are.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.fitness import chance_of_fit
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.training_set import Labels, TrainingSet

_ENOUGH_TO_MEASURE = 20
_LEAST_SPREAD = 1e-2


class CosineScale(NamedTuple):
    """The usual cosine of a use with an example of its `own` sense and of an `other` sense."""

    own: float
    other: float
    spread: float


# The default for points in the sense space. It gives about the odds that `en-small`'s have on the
# dictionaries it learned from.
POINT_SCALE = CosineScale(own=0.70, other=0.54, spread=0.16)


def learn_likeness(
    training_set: TrainingSet, is_example: NDArray[np.bool_], usual: CosineScale | None
) -> LinearClassifier | None:
    """A sense's score is the log of how much likelier the use is if it has that sense.

    The features must be dense and of length 1. Rows that are not examples are definitions. The
    scale is measured on the examples if there are enough, or else is the `usual` one, if any.
    """
    vectors, labels = np.asarray(training_set.features), training_set.labels
    counts = np.bincount(labels[is_example], minlength=training_set.n_labels)
    shown = is_example | (counts[labels] == 0)
    means = np.zeros((training_set.n_labels, vectors.shape[1]), np.float32)
    np.add.at(means, labels[shown], vectors[shown])
    means /= np.bincount(labels[shown], minlength=training_set.n_labels).clip(1)[:, None]
    if (scale := _measured(training_set, is_example, means, counts) or usual) is None:
        return None
    gap = scale.own - scale.other
    # A use is less like a definition than like another use, by about that gap.
    threshold = (scale.own + scale.other) / 2 - gap * (counts == 0)
    slopes = np.full(training_set.n_labels, gap / scale.spread**2, np.float32)
    biases = (-slopes * threshold).astype(np.float32)
    return LinearClassifier(means.astype(np.float16), slopes, biases)


def _measured(
    training_set: TrainingSet, is_example: NDArray[np.bool_], means: Matrix, counts: Labels
) -> CosineScale | None:
    """Each example is compared with its sense's other examples, and with the rival senses'."""
    own: list[float] = []
    other: list[float] = []
    for word in training_set.words:
        rows, senses = word.rows[is_example[word.rows]], word.labels[counts[word.labels] > 0]
        cosines = np.asarray(training_set.features)[rows] @ means[senses].T
        is_own = training_set.labels[rows, None] == senses
        n = np.broadcast_to(counts[senses], is_own.shape)
        has_fellows = is_own & (n > 1)
        own += ((cosines * n - 1)[has_fellows] / (n[has_fellows] - 1)).tolist()
        other += cosines[~is_own].tolist()
    if min(len(own), len(other)) < _ENOUGH_TO_MEASURE or np.mean(own) <= np.mean(other):
        return None
    spread = max(float(np.sqrt((np.var(own) + np.var(other)) / 2)), _LEAST_SPREAD)
    return CosineScale(float(np.mean(own)), float(np.mean(other)), spread)


def fit_by_likeness(
    likeness: LinearClassifier, vectors: Matrix, labels: Labels, sizes: Labels
) -> Scores:
    """Each unit vector's probability that some candidate sense fits.

    Vector i has `sizes[i]` candidates, which are concatenated in `labels`.
    """
    scores = likeness.pair_scores(vectors, np.arange(len(sizes)).repeat(sizes), labels)
    ratios = np.logaddexp.reduceat(scores, np.cumsum(sizes) - sizes) - np.log(sizes)
    return chance_of_fit(ratios, sizes == 1)
