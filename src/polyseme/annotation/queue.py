"""Which lines to label next.

A line is worth labelling if it stands for many lines that the model is unsure of, and that no
labelled line is near. Each choice counts as labelled for the next, so that two
lines in a row are not alike. With no labels yet, this picks the middle of each dense region.
"""

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix

Rows = NDArray[np.intp]

# The queue is made anew after each label, so only its head needs the costly choice.
_CHOSEN = 12
_WEIGHED = 1000
_MOST_LABELLED = 2000
# A line's reach, as a share of the mean distance between lines. Chosen on Senseval-3's
# training set.
_WIDTH = 0.35
_LEAST_DOUBT = 1e-3


def doubts(chances: Matrix) -> Matrix:
    """1 where the two likeliest senses are level or there is no rival yet, and 0 for certainty."""
    if chances.shape[1] < 2:
        return np.ones(len(chances), np.float32)
    second, first = np.partition(chances, -2, axis=1)[:, -2:].T
    return np.asarray(1 - (first - second), np.float32)


def queue(points: Matrix, doubt: Matrix, open_rows: Rows, labelled: Rows) -> Rows:
    """`open_rows` of the unit-length `points`, the most informative first."""
    by_doubt = open_rows[np.argsort(-doubt[open_rows], kind="stable")]
    if len(by_doubt) < 2:
        return by_doubt
    rng = np.random.default_rng(0)
    # In a large corpus, the most doubtful lines and a fair draw of the rest stand for it.
    pool = np.union1d(by_doubt[: _WEIGHED // 4], rng.permutation(open_rows)[:_WEIGHED])
    done = points[rng.permutation(labelled)[:_MOST_LABELLED]]
    own = points[pool]
    distances = np.maximum(1 - own @ own.T, 0)
    reach = _WIDTH * max(float(distances.mean()), 1e-6)
    nearness = np.exp(-distances / reach)
    covered = np.exp(-np.maximum(1 - (own @ done.T).max(axis=1, initial=-np.inf), 0) / reach)
    # Lines that the model is sure of count too, as it may be wrong. Chosen as the width was.
    weights = np.sqrt(doubt[pool] + _LEAST_DOUBT)
    chosen: list[int] = []
    for _ in range(min(_CHOSEN, len(pool))):
        gains = np.maximum(nearness - covered, 0) @ weights
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, nearness[chosen[-1]])
    return np.concatenate([pool[chosen], by_doubt[~np.isin(by_doubt, pool[chosen])]])
