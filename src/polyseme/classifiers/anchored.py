"""Learn one word's senses from a few examples, starting from what is known of each sense."""

from dataclasses import replace

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.training_set import KnownSenses, Labels

# The factor that turns a cosine into a score, in the shared sense space.
_SHARPNESS = 14.3
# An anchor weighs as much as this many examples. Both were chosen on Senseval-3's training set.
_ANCHOR_EXAMPLES = 6.0
_INVERSE_PENALTY = 4.0
_BIAS_FEATURE = 0.5
# These were chosen there too, with two and five examples a sense, and ten and thirty a word.
_KNOWN_SHARPNESS, _CENTRING, _OVERLAP_DOUBT, _LEAST_SHARE = 16.0, 0.5, 0.3, 0.02
# The score of a sense that has neither an anchor nor an example.
UNSEEN = -20.0


def fit_anchored(
    points: Matrix, labels: Labels, anchors: Matrix, priors: Matrix
) -> LinearClassifier:
    """A word's classifier, from its examples and its senses' prototypes. Scores are log-odds.

    `points` is (n, dim), where n may be 0, and `anchors` is (n_senses, dim).

    An anchor is a prototype of the shared space at length 1, or zeros if there is none. Each sense
    starts at the mean of its anchor and its examples, and a logistic regression is penalised for
    leaving that start. So one label does not make every line that sense, as it would from zero.
    """
    start = _SHARPNESS * unit_rows(_evidence(points, labels, anchors))
    return _refined(points, labels, start, np.where(start.any(axis=1), priors, UNSEEN))


def fit_with_known_senses(
    points: Matrix, labels: Labels, known_senses: KnownSenses, inverse_penalty: float | None = None
) -> LinearClassifier:
    """As `fit_anchored`, for senses that need not be the inventory's but overlap with those.

    A sense is drawn towards the listed senses that its examples have. If there are as many
    examples of each sense, their numbers say nothing, and the listed senses' counts stand in.
    """
    from scipy.special import softmax

    listed, targets = known_senses.listed, np.eye(len(known_senses.anchors))[labels]
    counts, evidence = targets.sum(axis=0), _evidence(points, labels, known_senses.anchors)
    directions, common = unit_rows(evidence), np.zeros(len(counts))
    if len(listed.scales) and len(points):
        overlap = targets.T @ softmax(listed.every_score(points), axis=1)
        shares = overlap / (overlap.sum(axis=0) + _OVERLAP_DOUBT)
        prototypes = unit_rows(listed.weights.astype(np.float32))
        directions = unit_rows(
            directions + unit_rows(shares * (known_senses.counts + 1) ** 0.5 @ prototypes)
        )
        common = shares @ (known_senses.counts + 1)
        common = np.log(common / common.sum() + _LEAST_SHARE)
    centre = points.sum(axis=0) / max(len(points), 1) * _CENTRING
    start = unit_rows((directions - centre) @ known_senses.metric) @ known_senses.metric
    start *= _KNOWN_SHARPNESS / np.linalg.norm(start, axis=1).mean()
    frequencies = np.log(np.maximum(counts, 1)) / 2
    biases = np.where(evidence.any(axis=1), frequencies - start @ centre, UNSEEN)
    fitted = _refined(points, labels, start, biases, inverse_penalty or _INVERSE_PENALTY)
    second, most = np.sort([0, *counts])[-2:]
    evenness = (second / max(most, 1)) ** 2
    biases = fitted.biases + evenness * (common + frequencies)
    return replace(fitted, biases=biases.astype(np.float32))


def _evidence(points: Matrix, labels: Labels, anchors: Matrix) -> Matrix:
    return np.asarray(_ANCHOR_EXAMPLES * anchors + np.eye(len(anchors))[labels].T @ points)


def _refined(
    points: Matrix,
    labels: Labels,
    start: Matrix,
    biases: Matrix,
    inverse_penalty: float = _INVERSE_PENALTY,
) -> LinearClassifier:
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    targets = np.eye(len(start))[labels]
    if len(points):
        features = np.column_stack([points, np.full(len(points), _BIAS_FEATURE)])
        offsets = points @ start.T + biases

        def loss(flat: Matrix) -> tuple[float, Matrix]:
            change = flat.reshape(len(start), -1)
            logs = log_softmax(offsets + features @ change.T, axis=1)
            gradient = (np.exp(logs) - targets).T @ features + change / inverse_penalty
            return flat @ flat / (2 * inverse_penalty) - (targets * logs).sum(), gradient.ravel()

        zeros = np.zeros(len(start) * features.shape[1])
        best = minimize(loss, zeros, jac=True, method="L-BFGS-B", tol=1e-4, options={"maxiter": 60})
        change = best.x.reshape(len(start), -1)
        start, biases = start + change[:, :-1], biases + _BIAS_FEATURE * change[:, -1]
    return LinearClassifier(
        start.astype(np.float32), np.ones(len(start), np.float32), biases.astype(np.float32)
    )
