"""Group a word's points into senses, with no entry for the word and no labels.

The settings were chosen on the training set of Senseval-3's lexical sample.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.space import shared_space
from polyseme.model import Disambiguator, pipeline_of

Labels = NDArray[np.intp]

MOST_CLUSTERED = 1000
_ASSIGNED_AT_ONCE = 4096
# Taking away part of the mean lets one cut serve both tight words and loose ones.
_CENTRING = 0.4
_CUT, _CUT_WITHOUT_LANDMARKS = 0.6, 0.66
# These two were chosen on the training part of RUSSE's bts-rnc, and on RuDSI.
_NEIGHBOURS_BY_ROOT, _CUT_WITH_TOPICS = 0.8, 0.69
_LEAST_EXAMPLES, _SHARPNESS = 10, 20
_REGIONS, _LANDMARKS_A_REGION = 12, 20


@dataclass(frozen=True)
class Landmarks:
    """The concepts that the space knows well, whichever words have them.

    Two uses that are drawn to the same concepts are alike, however else their points differ.
    """

    prototypes: Matrix
    priors: Matrix

    def near(self, points: Matrix) -> "Landmarks":
        regions = centres(points, _linked(points, n_clusters=_REGIONS))
        kept = np.unique(np.argsort(-self._scores(regions), kind="stable")[:, :_LANDMARKS_A_REGION])
        return Landmarks(self.prototypes[kept], self.priors[kept])

    def _scores(self, points: Matrix) -> Matrix:
        return np.asarray(_SHARPNESS * points @ self.prototypes.T + self.priors)

    def beside(self, points: Matrix) -> Matrix:
        """Each point, and then the roots of its chances of being each concept."""
        return unit_rows(np.hstack([points, unit_rows(np.exp(self._scores(points) / 2))]))


@cache
def _shared_landmarks() -> Landmarks:
    space = shared_space()
    known = space.counts >= _LEAST_EXAMPLES
    assert space.classifier.biases is not None
    prototypes = unit_rows(np.asarray(space.classifier.weights)[known].astype(np.float32))
    return Landmarks(prototypes, space.classifier.biases[known])


def landmarks_of(wsd: Disambiguator) -> Landmarks | None:
    """None if the model's points are not in the shared space."""
    return _shared_landmarks() if pipeline_of(wsd).parts.space else None


def sample_of(n: int, most: int, seed: int) -> Labels:
    """Positions in order: all of them, or `most` drawn at random."""
    return np.sort(np.random.default_rng(seed).permutation(n)[:most])


def centres(points: Matrix, labels: Labels) -> Matrix:
    """(n_clusters, dim), each of length 1."""
    sums = [
        points[labels == label].sum(0, np.float32) for label in range(labels.max(initial=-1) + 1)
    ]
    return unit_rows(np.array(sums, np.float32).reshape(-1, points.shape[1]))


def _linked(points: Matrix, n_clusters: int | None, cut: float = 0) -> Labels:
    """Average-link clusters by cosine."""
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = 1 - (points @ points.T)[np.triu_indices(len(points), 1)]
    tree = linkage(distances.clip(0), "average")
    labels = (
        fcluster(tree, n_clusters, "maxclust") if n_clusters else fcluster(tree, cut, "distance")
    )
    return np.asarray(labels - 1, np.intp)


def _describer(sample: Matrix, landmarks: Landmarks | None) -> Callable[[Matrix], Matrix]:
    extended = landmarks.near(sample).beside if landmarks else np.asarray
    mean = extended(sample).mean(0)
    return lambda points: unit_rows(extended(points.astype(np.float32)) - _CENTRING * mean)


def _smoothed(rows: Matrix) -> Matrix:
    """Each with the mean of its nearest neighbours added, as one line says little of its topic."""
    n_neighbours = int(_NEIGHBOURS_BY_ROOT * len(rows) ** 0.5)
    nearest = np.argsort(-rows @ rows.T, kind="stable")[:, 1 : n_neighbours + 1]
    return unit_rows(rows + np.array([rows[own].mean(0) for own in nearest]))


def cluster(
    points: Matrix,
    *,
    n_clusters: int | None = None,
    landmarks: Landmarks | None = None,
    topics: Callable[[Labels], Matrix] | None = None,
    seed: int = 0,
) -> Labels:
    """Cluster 0 is the largest. Beyond a sample, a point joins the cluster that is most like it.

    `topics` gives the topics of the uses at some positions. It is asked only for the sample's.
    """
    if len(points) < 2:
        return np.zeros(len(points), np.intp)
    chosen = sample_of(len(points), MOST_CLUSTERED, seed)
    describe = _describer(points[chosen].astype(np.float32), landmarks)
    sample = describe(points[chosen])
    rows, cut = sample, _CUT if landmarks else _CUT_WITHOUT_LANDMARKS
    if topics:
        both = unit_rows(np.hstack([points[chosen], topics(chosen)]))
        rows, cut = _smoothed(_describer(both, None)(both)), _CUT_WITH_TOPICS
    found = _so_many(rows, n_clusters) if n_clusters else _linked(rows, None, cut)
    middles = centres(sample, found)
    blocks = np.split(points, range(_ASSIGNED_AT_ONCE, len(points), _ASSIGNED_AT_ONCE))
    labels = np.concatenate([(describe(block) @ middles.T).argmax(1) for block in blocks])
    labels[chosen] = found
    return np.asarray(np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels])


def _so_many(points: Matrix, n_clusters: int) -> Labels:
    """By Ward's method, as average links would spend the clusters on a few odd lines."""
    from scipy.cluster.hierarchy import fcluster, ward

    return np.asarray(fcluster(ward(points), n_clusters, "maxclust") - 1, np.intp)
