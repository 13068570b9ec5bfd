"""Whether any of a word's listed senses fits: "none of these".

A logistic regression, learned by hiding the right sense. It reads how near the nearest prototype
is, that prototype's prior, as rare senses lie further from their uses, the candidates' total
score, and the point itself, which tells how near a fitting prototype usually is in that region.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.training_set import Labels

# The probabilities are calibrated for text in which the inventory lacks one use's sense in ten.
MISSING_SHARE = 0.1
# A glossary's one sense of a word is wrong far more often than all of a dictionary's are.
_MISSING_SHARE_OF_AN_ONLY_SENSE = 0.4
_INVERSE_PENALTY = 0.05


@dataclass(frozen=True)
class LabelledCandidates:
    """A use's candidate senses: which are `right`, and which have a right one's supersense."""

    labels: Labels
    right: NDArray[np.bool_]
    same_supersense: NDArray[np.bool_]


def chance_of_fit(log_ratios: Scores, is_only_sense: NDArray[np.bool_]) -> Scores:
    """Each use's probability of having one of its listed senses, from log-likelihood ratios."""
    missing = np.where(is_only_sense, _MISSING_SHARE_OF_AN_ONLY_SENSE, MISSING_SHARE)
    return np.asarray(np.exp(-np.logaddexp(0, np.log(missing / (1 - missing)) - log_ratios)))


def _cues(classifier: LinearClassifier, scores: Scores, labels: Labels, sizes: Labels) -> Scores:
    assert classifier.biases is not None
    starts, biases = np.cumsum(sizes) - sizes, classifier.biases[labels]
    nearness = scores - biases
    nearest = np.maximum.reduceat(nearness, starts)
    of_nearest = np.where(nearness == np.repeat(nearest, sizes), biases, -np.inf)
    total = np.logaddexp.reduceat(scores, starts)
    return np.column_stack([nearest, np.maximum.reduceat(of_nearest, starts), total])


def fitness(
    weights: Sequence[float],
    classifier: LinearClassifier,
    points: Matrix,
    scores: Scores,
    labels: Labels,
    sizes: Labels,
) -> Scores:
    """Each point's probability that some candidate sense fits.

    Point i has `sizes[i]` candidates, which are concatenated in `labels` and `scores`.
    """
    cues = np.column_stack([np.ones(len(sizes)), _cues(classifier, scores, labels, sizes), points])
    return np.asarray(1 / (1 + np.exp(-(cues * weights).sum(axis=1))))


def learn_fitness(
    classifier: LinearClassifier, points: Matrix, labelled_candidates: Sequence[LabelledCandidates]
) -> tuple[float, ...]:
    """The weights of the regression that `fitness` applies.

    Each use is one positive example, with all its candidates, and two negative ones: without its
    right senses, and without all senses of their supersense.
    """
    from sklearn.linear_model import LogisticRegression

    views = [
        (row, labels, not hidden.any())
        for row, it in enumerate(labelled_candidates)
        for hidden in (np.zeros_like(it.right), it.right, it.same_supersense)
        if len(labels := it.labels[~hidden])
    ]
    rows, candidates, fits = (list(column) for column in zip(*views, strict=True))
    labels, sizes = np.concatenate(candidates), np.array([len(own) for own in candidates])
    scores = classifier.pair_scores(points, np.repeat(rows, sizes), labels)
    cues = np.column_stack([_cues(classifier, scores, labels, sizes), points[rows]])
    mean, spread = cues.mean(axis=0), cues.std(axis=0) + 1e-6
    regression = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    slopes = regression.fit((cues - mean) / spread, fits).coef_[0] / spread
    intercept = regression.intercept_[0] - slopes @ mean + np.log(1 / MISSING_SHARE - 1)
    return tuple(np.round([intercept, *slopes], 3).tolist())
