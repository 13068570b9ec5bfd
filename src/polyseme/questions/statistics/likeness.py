"""How like some examples a use is, and whether any use is like them at all.

The figures here were chosen on the training part of Senseval-3's lexical sample.
"""

from dataclasses import dataclass

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.questions.statistics.clustering import Labels

# Only this many of the nearest uses are compared with each other, however large the corpus is.
POOL = 300
LEAST_PRESENCE = 0.3
NOTHING_LIKE = "The corpus seems to have nothing like this. These lines are only the nearest."

# The weight of the counter-examples.
_AGAINST = 0.5
_NEIGHBOURS, _USES_A_NEIGHBOUR = 10, 5
# The mean of a few uses is trusted less: as if there were this many more, at the origin.
_PRIOR_USES = 5
# Brings differences between centred points back to about the scale of the plain ones.
_SPREAD = 0.25
# A logistic regression: its intercept, and then a weight for each of the cues in `presence`.
_PRESENCE = (-4.34, 5.88, 3.92, -4.02)
_CLOSEST = 5


@dataclass(frozen=True)
class Meaning:
    """The points of the examples, of which there must be one, and of the counter-examples.

    It `is_of_one_word` if the examples and the uses searched are all uses of the same word.
    """

    like: Matrix
    unlike: Matrix
    is_of_one_word: bool = True

    @property
    def _centre(self) -> Matrix:
        return np.asarray(unit_rows(self.like.mean(axis=0, keepdims=True))[0])

    @property
    def direction(self) -> Matrix:
        """That in which the pool is gathered."""
        if not len(self.unlike):
            return self._centre
        return np.asarray(self._centre - _AGAINST * self.unlike.mean(axis=0))

    def ranked(self, points: Matrix) -> tuple[Labels, Matrix]:
        """The rows, the best first, and their similarities, which fall from the greatest cosine."""
        if not len(points):
            return np.zeros(0, np.intp), np.zeros(0, np.float32)
        scores = np.vecdot(points, self.direction)
        order = np.argsort(-scores, kind="stable")
        scores = scores[order]
        if self.is_of_one_word:
            close = _SPREAD * self._close_scores(points[order[:POOL]])
            within = np.argsort(-close, kind="stable")
            order[:POOL] = order[within]
            scores[POOL:] += close.min() - scores[len(close) - 1]
            scores[:POOL] = close[within]
        return order, (scores - scores[0] + (points @ self._centre).max()).clip(-1, 1)

    def _close_scores(self, pool: Matrix) -> Matrix:
        """What all uses of the word share is taken away, and each is drawn to its neighbours."""
        mean = pool.sum(axis=0) / (len(pool) + _PRIOR_USES)
        pool, queries = (
            unit_rows(pool - mean),
            unit_rows(np.vstack([self._centre, self.unlike]) - mean),
        )
        if k := min(_NEIGHBOURS, len(pool) // _USES_A_NEIGHBOUR):
            among = pool @ pool.T
            np.fill_diagonal(among, -np.inf)
            queries, pool = (
                _smoothed(queries, queries @ pool.T, pool, k),
                _smoothed(pool, among, pool, k),
            )
        wanted, *unwanted = queries @ pool.T
        return np.asarray(wanted - _AGAINST * np.max(unwanted, axis=0) if unwanted else wanted)

    def presence(self, points: Matrix) -> float:
        """The chance that some use has the meaning, if that was as likely as not beforehand.

        The nearest uses must be near, and not much nearer to each other than to the examples.
        """
        if not len(points):
            return 0.0
        cosines = points @ self._centre
        order = np.argsort(-cosines, kind="stable")
        greatest = crowding = cosines[order[0]]
        if len(points) > 1:
            among = np.sort(points[order[:_CLOSEST]] @ points.T, axis=1)
            crowding = among[:, -_CLOSEST - 1 : -1].mean()
        cues = 1, greatest, cosines[order[:_NEIGHBOURS]].mean(), crowding
        return float(1 / (1 + np.exp(-np.dot(_PRESENCE, cues))))


def _smoothed(points: Matrix, cosines: Matrix, pool: Matrix, k: int) -> Matrix:
    nearest = np.argpartition(-cosines, k - 1, axis=1)[:, :k]
    return unit_rows(points + pool[nearest].mean(axis=1))
