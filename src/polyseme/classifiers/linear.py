"""The one kind of classifier: a weight for each label and feature."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix, unit_rows

# SciPy takes longer to import than a model of dense weights takes to load.
if TYPE_CHECKING:
    from scipy import sparse

Rows: TypeAlias = "sparse.csr_array | NDArray[Any]"
"""Features or weights: sparse over atoms, or dense over an encoder's dimensions."""

# More would cost space once compressed, and gain nothing on held-out SemCor.
_LEVELS = 63
_STEPS_IN_UNIT_LENGTH = 64
_SCORED_AT_ONCE = 2048


@dataclass(frozen=True)
class LinearClassifier:
    """score(x, label) = scales[label] * (weights[label] · x) + biases[label].

    `weights` is (n_labels, n_features). The scales let the weights be stored as bytes.
    """

    weights: Rows
    scales: NDArray[np.float32]
    biases: NDArray[np.float32] | None = None

    @classmethod
    def of(cls, weights: Rows) -> "LinearClassifier":
        return cls(weights.astype(np.float32), np.ones(weights.shape[0], np.float32))

    def scores(self, features: Rows, labels: NDArray[np.intp]) -> NDArray[np.float64]:
        """The score of labels[i] for row i of the features."""
        rows = self.weights[labels]
        if (
            isinstance(features, np.ndarray)
            and rows.dtype == np.int8
            and isinstance(rows, np.ndarray)
        ):
            # Prototypes are short, so single precision will do, at a third of the time.
            sums = np.vecdot(features, rows.astype(np.float32)).astype(np.float64)
        else:
            sums = (features * rows).sum(axis=1, dtype=np.float64)
        sums = sums * self.scales[labels]
        return np.asarray(sums if self.biases is None else sums + self.biases[labels])

    def every_score(self, points: Matrix) -> Matrix:
        """(n_points, n_labels), for a few dense labels."""
        sums = (points @ self.weights.T) * self.scales
        return np.asarray(sums if self.biases is None else sums + self.biases)

    def pair_scores(
        self, features: Rows, rows: NDArray[np.intp], labels: NDArray[np.intp]
    ) -> NDArray[np.float64]:
        """The score of labels[i] for features[rows[i]], in blocks that fit the cache."""
        blocks = (slice(i, i + _SCORED_AT_ONCE) for i in range(0, len(rows), _SCORED_AT_ONCE))
        return np.concatenate([self.scores(features[rows[b]], labels[b]) for b in blocks])

    def only(self, labels: set[int]) -> "LinearClassifier":
        """A copy in which every label but these has zero weights."""
        from scipy import sparse

        mask = np.zeros(len(self.scales), self.weights.dtype)
        mask[list(labels)] = 1
        weights = sparse.diags_array(mask, dtype=None) @ self.weights
        return LinearClassifier(
            weights, self.scales, None if self.biases is None else self.biases * mask
        )

    def pruned(self, limit: int, counts: NDArray[np.int64]) -> "LinearClassifier":
        """Keep the `limit` weights that matter most. `counts` are the labels' numbers of examples.

        A common label's small weights decide many words, so size alone is a poor guide.
        """
        from scipy import sparse

        weights = sparse.csr_array(self.weights, copy=True).sorted_indices()
        if weights.nnz > limit:
            worth = np.repeat(np.sqrt(counts) * self.scales, np.diff(weights.indptr))
            worth *= np.abs(weights.data)
            weights.data[np.argsort(-worth, kind="stable")[limit:]] = 0
            weights.eliminate_zeros()
        return replace(self, weights=weights)

    @property
    def sharpness(self) -> float:
        """In a classifier of prototypes, the factor that turns a cosine into a score."""
        some = np.flatnonzero(self.scales)[0]
        return float(np.linalg.norm(self.weights[some]) * self.scales[some])

    def rows(self, labels: NDArray[np.intp]) -> "LinearClassifier":
        """A classifier of these labels alone, numbered from 0."""
        biases = None if self.biases is None else self.biases[labels]
        return LinearClassifier(self.weights[labels], self.scales[labels], biases)

    def amended(self, labels: NDArray[np.intp], rows: "LinearClassifier") -> "LinearClassifier":
        """A copy of these prototypes, with the rows of `labels` replaced, or added at the end."""
        assert self.biases is not None
        more = max(labels.max(initial=-1) + 1 - len(self.scales), 0)
        weights = np.pad(self.weights, ((0, more), (0, 0)))
        scales, biases = np.pad(self.scales, (0, more)), np.pad(self.biases, (0, more))
        weights[labels], scales[labels], biases[labels] = rows.weights, rows.scales, rows.biases
        return LinearClassifier(weights, scales, biases)

    def changed_from(self, known: "LinearClassifier") -> NDArray[np.intp]:
        """The labels whose rows differ from those of `known`, or that `known` lacks."""
        assert self.biases is not None
        n = len(known.scales)
        differs = (self.weights[:n] != known.weights).any(axis=1)
        differs |= (self.scales[:n] != known.scales) | (self.biases[:n] != known.biases)
        return np.concatenate([np.flatnonzero(differs), np.arange(n, len(self.scales))])

    def in_steps(self) -> "LinearClassifier":
        """Quantise dense weights: each row's direction becomes integers of about four bits."""
        lengths = np.linalg.norm(self.weights, axis=1)
        levels = np.rint(unit_rows(self.weights) * _STEPS_IN_UNIT_LENGTH)
        scales = self.scales * lengths / np.maximum(np.linalg.norm(levels, axis=1), 1)
        return LinearClassifier(levels.astype(np.int8), scales.astype(np.float32), self.biases)

    def rounded(self) -> "LinearClassifier":
        """Quantise sparse weights to bytes, in steps of 1/63 of each label's largest weight."""
        from scipy import sparse

        weights = sparse.csr_array(self.weights, dtype=np.float32, copy=True)
        steps = abs(weights).max(axis=1).toarray() / np.float32(_LEVELS)
        steps[steps == 0] = 1
        weights.data = np.rint(weights.data / np.repeat(steps, np.diff(weights.indptr)))
        weights.eliminate_zeros()
        as_bytes = weights.astype(np.int8).sorted_indices()
        return replace(self, weights=as_bytes, scales=self.scales * steps)
