"""From the vectors of spans to a score for each candidate sense."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Protocol

import numpy as np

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


def candidate_scores(
    classifier: LinearClassifier, features: Rows, candidates: Sequence[Sequence[Sense]]
) -> list[Scores]:
    """For row i of the features, the score of each of candidates[i]."""
    sizes = [len(senses) for senses in candidates]
    rows = np.repeat(np.arange(len(sizes)), sizes)
    labels = np.array([sense.label for senses in candidates for sense in senses], np.intp)
    scores = classifier.pair_scores(features, rows, labels)
    scores += [sense.prior for senses in candidates for sense in senses]
    return [scores[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


@dataclass(frozen=True)
class Scorer:
    """`space` names the shared space, if the features are points in it."""

    transformer: Transformer | None
    classifier: LinearClassifier
    calibration: Calibration
    space: str | None = None

    def scores(
        self, vectors: Sequence[Vectors], candidates: Sequence[Sequence[Sense]]
    ) -> list[Scores]:
        """For the span whose vector is vectors[i], the score of each of candidates[i]."""
        if not vectors:
            return []
        return candidate_scores(self.classifier, features_of(vectors, self.transformer), candidates)
