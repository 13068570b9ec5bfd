"""Weigh the readings of a sentence, by their form and by how well their senses fit.

A reading has *marks*, which it has or lacks, and *measures*, which are numbers. Each has a weight,
and the sum is the reading's log-odds against its rivals.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np

from polyseme.base.products import Matrix
from polyseme.encoders.pooling import span_vector
from polyseme.finders.scorer import Scorer, features_of

Labels = tuple[int, ...]
Span = tuple[int, ...]
Fit = tuple[float, float]
"""How well some senses together fit a span, and the part of that which is their prior."""

NO_FIT = (0.0, 0.0)
# Brings scores to the size of the marks, for one penalty to suit both.
_SCALE = 0.25
_MOST_MEASURES = 12


class Evidence(NamedTuple):
    """The `measures` have other weights in each `family`."""

    marks: tuple[str, ...]
    family: str
    measures: tuple[float, ...]

    def features(self) -> dict[str, float]:
        named = {f"{self.family} #{i}": value for i, value in enumerate(self.measures)}
        return dict.fromkeys(self.marks, 1.0) | named


class Judge:
    """With no `scorer`, it goes by the marks alone."""

    def __init__(self, weights: Mapping[str, float], scorer: Scorer | None) -> None:
        self._weights, self._scorer = weights, scorer
        self.has_space = scorer is not None
        self._of_marks = lru_cache(1 << 13)(self._sum_marks)
        self._of_family = lru_cache(None)(self._list_family)

    def _sum_marks(self, marks: tuple[str, ...]) -> float:
        return sum([self._weights.get(mark, 0.0) for mark in marks])

    def _list_family(self, family: str) -> list[float]:
        return [self._weights.get(f"{family} #{i}", 0.0) for i in range(_MOST_MEASURES)]

    def odds(self, evidence: Evidence) -> float:
        marks, family, measures = evidence
        measured: float = sum(map(mul, self._of_family(family), measures))
        return self._of_marks(marks) + measured

    def fits(self, vectors: Matrix, questions: Sequence[tuple[Span, Labels]]) -> list[Fit]:
        """Of each group of labels, to its span of the sentence."""
        if not (self._scorer and questions):
            return [NO_FIT] * len(questions)
        classifier = self._scorer.classifier
        assert classifier.biases is not None
        rows: dict[Span, int] = {}
        owners = np.array([rows.setdefault(span, len(rows)) for span, _ in questions])
        points = features_of(
            [span_vector(vectors, span) for span in rows], self._scorer.transformer
        )
        sizes = [len(labels) for _, labels in questions]
        labels = np.array([label for _, own in questions for label in own], np.intp)
        starts = list(accumulate(sizes[:-1], initial=0))
        scores = classifier.scores(points[owners.repeat(sizes)], labels)
        odds = np.exp(np.array([scores, classifier.biases[labels]]))
        fits, priors = (np.log(np.add.reduceat(odds, starts, axis=1)) * _SCALE).tolist()
        return list(zip(fits, priors, strict=True))
