"""Learn one word's senses from a few examples, starting from what is known of each sense."""

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.lessons import Labels
from polyseme.classifiers.linear import LinearClassifier

# What the shared space multiplies a cosine by.
_SHARPNESS = 14.3
# An anchor weighs as much as this many examples. Both were chosen on Senseval-3's training set.
_ANCHOR_EXAMPLES = 6.0
_INVERSE_PENALTY = 4.0
_BIAS_FEATURE = 0.5
# The score of a sense that has neither an anchor nor an example.
_UNSEEN = -20.0


def fit_anchored(
    points: Matrix, labels: Labels, anchors: Matrix, priors: Matrix
) -> LinearClassifier:
    """Scores are log-odds. `points` is (n, dim), where n may be 0; `anchors` is (n_senses, dim).

    An anchor is a prototype of the shared space at length 1, or zeros if there is none. Each sense
    starts at the mean of its anchor and its examples, and a logistic regression is penalised for
    leaving that start. So one label does not make every line that sense, as it would from zero.
    """
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    targets = np.eye(len(anchors))[labels]
    start = _SHARPNESS * unit_rows(_ANCHOR_EXAMPLES * anchors + targets.T @ points)
    biases = np.where(start.any(axis=1), priors, _UNSEEN)
    if len(points):
        features = np.column_stack([points, np.full(len(points), _BIAS_FEATURE)])
        offsets = points @ start.T + biases

        def loss(flat: Matrix) -> tuple[float, Matrix]:
            change = flat.reshape(len(anchors), -1)
            logs = log_softmax(offsets + features @ change.T, axis=1)
            gradient = (np.exp(logs) - targets).T @ features + change / _INVERSE_PENALTY
            return flat @ flat / (2 * _INVERSE_PENALTY) - (targets * logs).sum(), gradient.ravel()

        zeros = np.zeros(len(anchors) * features.shape[1])
        best = minimize(loss, zeros, jac=True, method="L-BFGS-B", tol=1e-4, options={"maxiter": 60})
        change = best.x.reshape(len(anchors), -1)
        start, biases = start + change[:, :-1], biases + _BIAS_FEATURE * change[:, -1]
    return LinearClassifier(
        start.astype(np.float32), np.ones(len(anchors), np.float32), biases.astype(np.float32)
    )
