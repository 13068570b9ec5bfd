"""Weigh the readings of a sentence, by their form and by how well their senses fit.

A reading has *marks*, which it has or lacks, and *measures*, which are numbers. Each has a weight,
and the sum is the reading's log-odds against its rivals.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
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

    def fits(
        self, vectors: Sequence[Matrix], questions: Sequence[Sequence[tuple[Span, Labels]]]
    ) -> list[Fit]:
        """Of each group of labels to its span, for one sentence after another."""
        groups = [labels for own in questions for _, labels in own]
        if not (self._scorer and groups):
            return [NO_FIT] * len(groups)
        classifier = self._scorer.classifier
        assert classifier.biases is not None
        rows: dict[tuple[int, Span], int] = {}
        owners = [
            rows.setdefault((number, span), len(rows))
            for number, own in enumerate(questions)
            for span, _ in own
        ]
        spans = [span_vector(vectors[number], span) for number, span in rows]
        points = features_of(spans, self._scorer.transformer)
        sizes = np.array(list(map(len, groups)))
        labels = np.fromiter(chain.from_iterable(groups), np.intp)
        scores = classifier.pair_scores(points, np.repeat(owners, sizes), labels)
        odds = np.exp(np.array([scores, classifier.biases[labels]]))
        sums = np.add.reduceat(odds, np.cumsum(sizes) - sizes, axis=1)
        fits, priors = (np.log(sums) * _SCALE).tolist()
        return list(zip(fits, priors, strict=True))
