"""Per-label sums of features: all that PMI and centroids need to know of a corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.classifiers.linear import Rows
from polyseme.classifiers.training_set import TrainingSet


@dataclass
class LabelSums:
    """`sums` is (n_labels, n_features). Sums of separate corpora or shards can be merged."""

    sums: Rows
    counts: NDArray[np.int64]

    @classmethod
    def empty(cls, n_labels: int, n_features: int, *, is_sparse: bool) -> "LabelSums":
        zeros = sparse.csr_array if is_sparse else np.zeros
        return cls(zeros((n_labels, n_features), dtype=np.float32), np.zeros(n_labels, np.int64))

    @classmethod
    def of(cls, training_set: TrainingSet) -> "LabelSums":
        features, rows = (
            training_set.features,
            np.concatenate([word.rows for word in training_set.words]),
        )
        sums = cls.empty(
            training_set.n_labels, features.shape[1], is_sparse=sparse.issparse(features)
        )
        sums.add(features[rows], training_set.labels[rows, None].tolist())
        return sums

    def add(self, features: Rows, labels: Sequence[Sequence[int]]) -> None:
        """Add row i, whole, to each of labels[i]. A sparse code is first scaled to sum to 1."""
        rows = np.repeat(np.arange(len(labels), dtype=np.int32), [len(own) for own in labels])
        flat = np.array([label for own in labels for label in own], np.int32)
        np.add.at(self.counts, flat, 1)
        if isinstance(features, np.ndarray):
            present, places = np.unique(flat, return_inverse=True)
            ones, shape = np.ones(len(rows), np.float32), (len(present), len(labels))
            self.sums[present] += sparse.csr_array((ones, (places, rows)), shape) @ features
            return
        totals = features.sum(axis=1)
        shares = 1 / np.where(totals > 0, totals, 1).astype(np.float32)
        shape = (len(self.counts), len(labels))
        self.sums = self.sums + sparse.csr_array((shares[rows], (flat, rows)), shape) @ features

    def merge(self, other: "LabelSums") -> None:
        self.sums += other.sums
        self.counts += other.counts
