"""Weigh the readings of a sentence, by their form and by how well their senses fit.

The judge is a logistic regression. A reading has *indicators*, which are binary features, and
*measures*, which are numeric ones. Their weighted sum is its log-odds against the other readings.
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
"""The log-sum-exp of some senses' scores for a span, and the same of their priors alone."""

NO_FIT = (0.0, 0.0)
NEVER_A_NAME = "000"
# Scales scores to about the size of an indicator, so that one L2 penalty suits both.
_SCALE = 0.25
_MOST_MEASURES = 12


class ReadingFeatures(NamedTuple):
    """Each `family` of readings has its own weights for the `measures`.

    `cues` are the indicators that depend on the neighbours, and so are not worth caching.
    """

    indicators: tuple[str, ...]
    family: str
    measures: tuple[float, ...]
    cues: Sequence[str] = ()

    def by_name(self) -> dict[str, float]:
        named = {f"{self.family} #{i}": value for i, value in enumerate(self.measures)}
        return dict.fromkeys([*self.indicators, *self.cues], 1.0) | named


class Judge:
    """Without a `scorer`, no senses are scored, and the indicators decide.

    `name_use` says how common a word is as a given name, as a surname and with a capital, each
    as one digit. A word that it lacks is rare as all three.
    """

    def __init__(
        self, weights: Mapping[str, float], scorer: Scorer | None, name_use: Mapping[str, str]
    ) -> None:
        self._weights, self._scorer, self.name_use = weights, scorer, name_use
        self.has_space = scorer is not None
        self._of_indicators = lru_cache(1 << 13)(self._sum_indicators)
        self._of_family = lru_cache(None)(self._list_family)

    def _sum_indicators(self, indicators: tuple[str, ...]) -> float:
        return sum([self._weights.get(indicator, 0.0) for indicator in indicators])

    def _list_family(self, family: str) -> list[float]:
        return [self._weights.get(f"{family} #{i}", 0.0) for i in range(_MOST_MEASURES)]

    def odds(self, features: ReadingFeatures) -> float:
        indicators, family, measures, cues = features
        measured: float = sum(map(mul, self._of_family(family), measures))
        cued = sum(filter(None, map(self._weights.get, cues)))
        return self._of_indicators(indicators) + measured + cued

    def fits(
        self, vectors: Sequence[Matrix], queries: Sequence[Sequence[tuple[Span, Labels]]]
    ) -> list[Fit]:
        """The fit of each query's senses to its span, with all the sentences' in one list."""
        groups = [labels for own in queries for _, labels in own]
        if not (self._scorer and groups):
            return [NO_FIT] * len(groups)
        classifier = self._scorer.classifier
        assert classifier.biases is not None
        rows: dict[tuple[int, Span], int] = {}
        owners = [
            rows.setdefault((number, span), len(rows))
            for number, own in enumerate(queries)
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
