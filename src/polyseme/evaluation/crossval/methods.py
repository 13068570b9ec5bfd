"""The classifiers that one word's examples can be given to."""

import warnings
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.products import unit_rows
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.methods import METHODS
from polyseme.classifiers.sums import LabelSums

Labels = NDArray[np.intp]
Classify = Callable[[Rows, Labels, Rows], Labels]
"""Learns from features and their labels, and labels other features."""

MLP, PLAIN_LOGISTIC = "mlp", "plain-logistic"
_CONSTANT = 1e-6


def standardised(classify: Classify, weights: Sequence[float]) -> Classify:
    """Each dimension is standardised over the known rows, as a few huge ones would drown the rest.

    A row is one vector for each of the `weights`, which give the lengths that they end up with.
    """

    def classify_scaled(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        mean, spread = known.mean(axis=0), known.std(axis=0)
        spread[spread < _CONSTANT] = np.inf

        def scaled(rows: Rows) -> Rows:
            parts = zip(weights, np.hsplit((rows - mean) / spread, len(weights)), strict=True)
            return np.hstack([weight * unit_rows(part) for weight, part in parts])

        return classify(scaled(known), labels, scaled(unknown))

    return classify_scaled


def logistic(inverse_penalty: float) -> Classify:
    """Senses are weighted to count equally, as macro-F1 counts them."""
    from sklearn.linear_model import LogisticRegression

    def classify(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        regression = LogisticRegression(C=inverse_penalty, class_weight="balanced", max_iter=1000)
        return np.asarray(regression.fit(known.astype(np.float64), labels).predict(unknown))

    return classify


def perceptron(seed: int) -> Classify:
    """Kutuzov and Kuzmenko's: 200 hidden units, stopped after 500 epochs, converged or not."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    def classify(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        network = MLPClassifier((200,), max_iter=500, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return np.asarray(network.fit(known, labels).predict(unknown))

    return classify


def from_sums(method: str) -> Classify:
    """Centroids or PMI. A tie goes to the commoner sense."""
    return partial(_by_weights, METHODS[method].weights)


def _by_weights(
    weigh: Callable[[LabelSums], Rows], known: Rows, labels: Labels, unknown: Rows
) -> Labels:
    sums = LabelSums.empty(labels.max() + 1, known.shape[1], is_sparse=sparse.issparse(known))
    sums.add(known, [(label,) for label in labels])
    seen = np.argsort(-sums.counts, kind="stable")[: np.count_nonzero(sums.counts)]
    scores = unknown @ weigh(sums).T
    dense = scores if isinstance(scores, np.ndarray) else scores.toarray()
    return np.asarray(seen[dense[:, seen].argmax(axis=1)])
