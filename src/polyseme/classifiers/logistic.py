"""One logistic regression for each word (Kutuzov and Kuzmenko 2019)."""

import numpy as np

from polyseme.classifiers.anchored import UNSEEN, fit_with_known_senses
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.training_set import TrainingSet

# Vectors of length 1 lie close together, so scikit-learn's default of 1 would barely fit them.
INVERSE_PENALTY = 100.0


def fit_logistic(
    training_set: TrainingSet, inverse_penalty: float | None = None, *, balanced: bool = False
) -> LinearClassifier:
    """Fit a logistic regression for each word.

    If `balanced`, senses are weighted to count equally, as macro-F1 counts them. Otherwise a word
    that has `known_senses` starts from their prototypes.
    """
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits

    weights = np.zeros((training_set.n_labels, training_set.features.shape[1]), np.float32)
    biases = np.zeros(training_set.n_labels, np.float32)
    regression = LogisticRegression(
        C=inverse_penalty or INVERSE_PENALTY,
        class_weight="balanced" if balanced else None,
        max_iter=1000,
    )
    # The problems are so small that more threads only wait for each other.
    with threadpool_limits(1):
        for word in training_set.words:
            vectors, labels = training_set.features[word.rows], training_set.labels[word.rows]
            if word.known_senses and not balanced:
                places = (labels[:, None] == word.labels).argmax(axis=1)
                own = fit_with_known_senses(vectors, places, word.known_senses, inverse_penalty)
                weights[word.labels], biases[word.labels] = own.weights, own.biases
                continue
            seen = np.unique(labels)
            if len(seen):
                biases[word.labels] = UNSEEN
                biases[seen] = 0
            if len(seen) > 1:
                regression.fit(vectors.astype(np.float64), labels)
                halves = np.array([-0.5, 0.5]) if len(seen) == 2 else np.ones(len(seen))
                weights[seen] = halves[:, None] * regression.coef_
                biases[seen] = halves * regression.intercept_
    return LinearClassifier(weights, np.ones(training_set.n_labels, np.float32), biases)
