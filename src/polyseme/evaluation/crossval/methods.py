"""The classifiers of `crossval`: the methods of `train`, and two that cannot be saved."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from polyseme.base.products import unit_rows
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.training_set import Fit, KnownSenses, Labels, TrainingSet, WordExamples

Classify = Callable[[Rows, Labels, Rows], Labels]
"""Learns from features and their labels, and labels other features."""

MLP, PLAIN_LOGISTIC, STANDARDISED = "mlp", "plain-logistic", "standardised-logistic"
_CONSTANT = 1e-6


def standardised(classify: Classify, weights: Sequence[float]) -> Classify:
    """Standardise each dimension on the training rows, as a few huge ones would drown the rest.

    A row is several vectors end to end, and `weights` gives the length that each is scaled to.
    """

    def classify_scaled(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        mean, spread = known.mean(axis=0), known.std(axis=0)
        spread[spread < _CONSTANT] = np.inf

        def scaled(rows: Rows) -> Rows:
            parts = zip(weights, np.hsplit((rows - mean) / spread, len(weights)), strict=True)
            return np.hstack([weight * unit_rows(part) for weight, part in parts])

        return classify(scaled(known), labels, scaled(unknown))

    return classify_scaled


def perceptron(seed: int) -> Classify:
    """Kutuzov and Kuzmenko's: 200 hidden units, stopped after 500 epochs, converged or not."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    def classify(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        network = MLPClassifier((200,), max_iter=500, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return np.asarray(network.fit(known, labels).predict(unknown))

    return classify


def fitted(fit: Fit, known_senses: KnownSenses | None = None) -> Classify:
    """A classifier that is fitted as by `polyseme train`. A tie goes to the commoner sense."""

    def classify(known: Rows, labels: Labels, unknown: Rows) -> Labels:
        counts = np.bincount(labels)
        seen = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        own = known_senses and replace(known_senses, anchors=known_senses.anchors[seen])
        word = WordExamples(seen, np.arange(len(labels)), own)
        classifier = fit(TrainingSet(known, labels, len(counts), [word]))
        scores = [classifier.scores(unknown, np.full(unknown.shape[0], label)) for label in seen]
        return np.asarray(seen[np.argmax(scores, axis=0)])

    return classify
