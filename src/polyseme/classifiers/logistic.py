"""One logistic regression for each word (Kutuzov and Kuzmenko 2019)."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix
from polyseme.classifiers.linear import LinearClassifier

# Vectors of length 1 lie close together, so scikit-learn's default of 1 would barely fit them.
INVERSE_PENALTY = 100.0
# The score of a sense with no examples, beside senses that have some.
_UNSEEN = -20.0


def fit_logistic(
    vectors: Matrix,
    labels: NDArray[np.intp],
    words: Iterable[tuple[Sequence[int], Sequence[int]]],
    n_labels: int,
) -> LinearClassifier:
    """`words` gives, for each word, its labels and the rows of `vectors` to learn them from."""
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    weights = np.zeros((n_labels, vectors.shape[1]), np.float32)
    biases = np.zeros(n_labels, np.float32)
    # The problems are so small that more threads only wait for each other.
    with threadpool_limits(1):
        for own_labels, rows in words:
            seen = np.unique(labels[list(rows)])
            if len(seen):
                biases[list(own_labels)] = _UNSEEN
                biases[seen] = 0
            if len(seen) < 2:
                continue
            mean = vectors[list(rows)].mean(axis=0)
            # The solution lies in the span of the examples, which is small.
            basis, coordinates = np.linalg.qr((vectors[list(rows)] - mean).T.astype(np.float64))
            regression = LogisticRegression(C=INVERSE_PENALTY, max_iter=1000)
            regression.fit(coordinates.T, labels[list(rows)])
            halves = np.array([-0.5, 0.5]) if len(seen) == 2 else np.ones(len(seen))
            weights[seen] = halves[:, None] * regression.coef_ @ basis.T
            biases[seen] = halves * regression.intercept_ - weights[seen] @ mean
    return LinearClassifier(weights, np.ones(n_labels, np.float32), biases)
