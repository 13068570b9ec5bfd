"""How like some examples a use is, and whether any use is like them at all.

The figures here were chosen on the training part of Senseval-3's lexical sample.
`benchmarks/searching.py --fit` prints the weights.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix, unit_rows
from polyseme.questions.statistics.clustering import Labels

# Only this many of the nearest uses are compared with each other, however large the corpus is.
POOL = 300
LEAST_PRESENCE = 0.4
NOTHING_LIKE = "The corpus seems to have nothing like this. These lines are only the nearest."

# The weight of the counter-examples.
_AGAINST = 0.5
_NEIGHBOURS, _USES_A_NEIGHBOUR = 15, 5
# The mean of a few uses is trusted less: as if there were this many more, at the origin.
_PRIOR_USES = 5
# As in the shared space, the factor that turns a cosine with a prototype into log odds.
_SHARPNESS = 14
_LEAST_SHARE, _SOFTENING = 0.01, 0.75
# How far a use is drawn to its neighbours. Further would bury a rare sense among common ones.
_PULL = 1 / 3
# What a use loses for being like all the others.
_HUBNESS = 0.5
# Brings the scores of the pool to about the scale of cosines.
_SPREAD = 0.3
# The log odds that a line loses for each unit of score by which it trails the first.
_FALL = 10

# Logistic regressions on the `presence_cues`: for a word with several listed senses, for one
# without, and for a definition or another word, which never lies as near as the word's own uses.
_BY_SENSES: tuple[float, ...] = (-9.73, 11.12, -3.57, -8.58, 2.3, 0.77, -1.93, 5.41, -1.55)
_BY_POINTS = (-5.08, 8.12, -1.07, -2.97, 6.3, -1.98)
_BY_OTHER_WORDS = (-2.81, 4.42)
_EXPLAINING, _RIDGE = 20, 0.5
_CLOSEST, _WITNESSES = 5, 3
# In the likeness of two uses, the part of their senses' chances. Their points have the rest.
_PART_OF_SENSES = 0.3
# The weights were fitted on few words with fewer senses, or with more.
_USUAL_SENSES = (4, 12)
_FEW_USES = 8


@dataclass(frozen=True)
class Meaning:
    """The points of the examples, of which there must be one, and of the counter-examples.

    It `is_of_one_word` if the examples and the uses searched are all uses of the same word.
    `senses` has that word's prototypes, at length 1, if it has several.
    """

    like: Matrix
    unlike: Matrix
    is_of_one_word: bool = True
    senses: Matrix | None = None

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
        """The rows, the best first, and their scores."""
        scores = np.vecdot(points, self.direction)
        order = np.argsort(-scores, kind="stable")
        scores = scores[order]
        if self.is_of_one_word and len(points):
            close = _SPREAD * self._close_scores(points[order[:POOL]])
            within = np.argsort(-close, kind="stable")
            order[:POOL] = order[within]
            scores[POOL:] += close.min() - scores[len(close) - 1]
            scores[:POOL] = close[within]
        return order, scores

    def _close_scores(self, pool: Matrix) -> Matrix:
        """What all uses of the word share is taken away, and each is drawn to its neighbours."""
        n, points = len(pool), np.vstack([pool, self._centre, self.unlike])
        views = unit_rows(points - pool.sum(axis=0) / (n + _PRIOR_USES))
        if self.senses is not None:
            # To share a sense that is rare in this corpus says more than to share a common one.
            chances = _chances(points @ self.senses.T)
            chances /= chances[:n].mean(axis=0) + _LEAST_SHARE
            views = np.hstack([views, (chances / chances.sum(axis=1, keepdims=True)) ** _SOFTENING])
        if k := min(_NEIGHBOURS, n // _USES_A_NEIGHBOUR):
            among = views @ views[:n].T
            np.fill_diagonal(among, -np.inf)
            nearest = np.argpartition(-among, k - 1, axis=1)[:, :k]
            views = (1 - _PULL) * views + _PULL * views[nearest].mean(axis=1)
        wanted, *unwanted = (views[n:] - _HUBNESS * views[:n].mean(axis=0)) @ views[:n].T
        return np.asarray(wanted - _AGAINST * np.max(unwanted, axis=0) if unwanted else wanted)

    def presence(self, points: Matrix) -> float:
        """The chance that some use has the meaning, if that was as likely as not beforehand."""
        if not len(points):
            return 0.0
        weights = _BY_SENSES if self.senses is not None else _BY_POINTS
        weights = weights if self.is_of_one_word else _BY_OTHER_WORDS
        return float(1 / (1 + np.exp(-np.dot(weights, self.presence_cues(points)))))

    def presence_cues(self, points: Matrix) -> NDArray[np.float64]:
        """Those for a corpus of many uses, and then those for one of very few."""
        nearest = points[np.argsort(-(points @ self._centre), kind="stable")[:POOL]]
        # A line that is repeated is no more evidence than one that is not.
        distinct = list({point.tobytes(): point for point in nearest}.values())
        rows = np.vstack([self._centre, *distinct])
        cosines = rows[: 1 + _EXPLAINING] @ rows.T
        if not self.is_of_one_word:
            return np.array([1, cosines[0, 1]], np.float64)
        likeness, crowding, of_senses = cosines[:, : 1 + _EXPLAINING], _crowding(cosines), []
        if self.senses is not None:
            fits = rows @ self.senses.T
            chances = _chances(fits)
            roots = np.sqrt(chances[: 1 + _EXPLAINING])
            likeness = likeness + _PART_OF_SENSES * (roots @ roots.T - likeness)
            # For the example's senses: does any use fit as well as it does, and do a few have them?
            shortfall = chances[0] @ (fits[0] - fits[1:].max(axis=0))
            support = chances[0] @ np.sort(chances[1:], axis=0)[-_WITNESSES:].mean(axis=0)
            of_senses = [shortfall, support, np.log(np.clip(len(self.senses), *_USUAL_SENSES))]
        many = np.array([1, _explained(likeness), crowding, *of_senses], np.float64)
        few, smallness = np.array([1, cosines[0, 1], crowding]), np.exp(-len(distinct) / _FEW_USES)
        return np.concatenate([(1 - smallness) * many, smallness * few])


def similarities(scores: Matrix, presence: float) -> Matrix:
    """For scores in falling order. The first is the `presence`, so that searches compare."""
    odds = presence * np.exp(_FALL * (scores - scores[:1]).astype(np.float64))
    return np.asarray(odds / (odds + max(1 - presence, 1e-4)))


def _chances(cosines: Matrix) -> Matrix:
    """With no priors, as a rare sense is as likely to be looked for as a common one."""
    odds = np.exp(_SHARPNESS * cosines)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _explained(likeness: Matrix) -> float:
    """How much of the example, which is row 0, a ridge regression on the other rows explains."""
    own, among = likeness[0, 1:], likeness[1:, 1:]
    return float(own @ np.linalg.solve(among + _RIDGE * np.eye(len(among)), own))


def _crowding(cosines: Matrix) -> float:
    """How near the example's nearest uses are to their own. A lone use has only the example."""
    if cosines.shape[1] == 2:
        return float(cosines[0, 1])
    return float(np.sort(cosines[1 : 1 + _CLOSEST, 1:], axis=1)[:, -_CLOSEST - 1 : -1].mean())
