"""From the vectors of spans to a score for each candidate sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import unit_rows
from polyseme.classifiers.calibration import Calibration, Scores
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.encoders import Vectors
from polyseme.inventories import Sense


class Transformer(Protocol):
    """A sparse coder or a projection."""

    def transform(self, vectors: Vectors) -> Rows: ...


def features_of(vectors: Sequence[Vectors] | Vectors, transformer: Transformer | None) -> Rows:
    """With no transformer, the vectors at length 1. There must be at least one."""
    rows = np.asarray(vectors)
    return transformer.transform(rows) if transformer else unit_rows(rows)


class Pairs(NamedTuple):
    """Every row's candidates, end to end. `totals` are the `scores` with the senses' own priors."""

    senses: list[Sense]
    sizes: NDArray[np.intp]
    labels: NDArray[np.intp]
    scores: Scores
    totals: Scores

    def by_row(self, values: Scores) -> list[Scores]:
        edges = accumulate(self.sizes.tolist(), initial=0)
        return [values[start:end] for start, end in pairwise(edges)]


def scored_pairs(
    classifier: LinearClassifier, features: Rows, candidates: Sequence[Sequence[Sense]]
) -> Pairs:
    """Row i of the features is scored for each of candidates[i]."""
    senses = list(chain.from_iterable(candidates))
    sizes = np.array(list(map(len, candidates)), np.intp)
    labels = np.array([sense.label for sense in senses], np.intp)
    scores = classifier.pair_scores(features, np.arange(len(sizes)).repeat(sizes), labels)
    return Pairs(senses, sizes, labels, scores, scores + [sense.prior for sense in senses])


def candidate_scores(
    classifier: LinearClassifier, features: Rows, candidates: Sequence[Sequence[Sense]]
) -> list[Scores]:
    pairs = scored_pairs(classifier, features, candidates)
    return pairs.by_row(pairs.totals)


@dataclass(frozen=True)
class Scorer:
    """`space` names the shared space, if the features are points in it. A user's own model may
    have a `likeness`, which gives its `fit`.
    """

    transformer: Transformer | None
    classifier: LinearClassifier
    calibration: Calibration
    space: str | None = None
    likeness: LinearClassifier | None = None

    def scores(
        self, vectors: Sequence[Vectors], candidates: Sequence[Sequence[Sense]]
    ) -> list[Scores]:
        """For the span whose vector is vectors[i], the score of each of candidates[i]."""
        if not vectors:
            return []
        return candidate_scores(self.classifier, features_of(vectors, self.transformer), candidates)

    def chances(
        self, vectors: Sequence[Vectors], candidates: Sequence[Sequence[Sense]]
    ) -> list[list[float]]:
        """As `scores`, but calibrated."""
        if not vectors:
            return []
        pairs = scored_pairs(self.classifier, features_of(vectors, self.transformer), candidates)
        chances = self.calibration.probabilities(pairs.totals, pairs.sizes)
        return [own.tolist() for own in pairs.by_row(chances)]
