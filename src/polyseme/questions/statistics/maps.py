"""Lay points out on a plane, so that like uses lie together."""

import numpy as np

from polyseme.base.products import Matrix
from polyseme.questions.statistics.clustering import sample_of

MOST_MAPPED = 300
_FEWEST_FOR_NEIGHBOURS = 20
_NEIGHBOURS = 4
_PLACED_AT_ONCE = 4096


def flatten(points: Matrix, *, seed: int = 0) -> Matrix:
    """(n, 2), within 0 to 1. Beyond a sample, a point is put among its nearest in the sample."""
    if len(points) < 2:
        return np.full((len(points), 2), 0.5, np.float32)
    chosen = sample_of(len(points), MOST_MAPPED, seed)
    known = points[chosen]
    laid_out = _laid_out(known, seed)
    places = np.empty((len(points), 2), np.float32)
    if len(chosen) < len(points):
        for start in range(0, len(points), _PLACED_AT_ONCE):
            block = slice(start, start + _PLACED_AT_ONCE)
            places[block] = _among_neighbours(points[block] @ known.T, laid_out)
    places[chosen] = laid_out
    low, high = places.min(0), places.max(0)
    return np.asarray((places - (low + high) / 2) / np.maximum(high - low, 1e-6) + 0.5).clip(0, 1)


def _laid_out(points: Matrix, seed: int) -> Matrix:
    """By t-SNE, or by the two main axes if there are too few points to have neighbourhoods."""
    from sklearn.manifold import TSNE

    centred = points - points.mean(0)
    axes = np.asarray(centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T)
    if len(np.unique(points, axis=0)) < _FEWEST_FOR_NEIGHBOURS:
        return axes
    start = axes / axes[:, 0].std() * 1e-4
    tsne = TSNE(perplexity=min(30, len(points) / 4), max_iter=400, init=start, random_state=seed)
    return np.asarray(tsne.fit_transform(points))


def _among_neighbours(similarities: Matrix, places: Matrix) -> Matrix:
    nearest = np.argpartition(-similarities, _NEIGHBOURS)[:, :_NEIGHBOURS]
    weights = 1 / (1.001 - np.take_along_axis(similarities, nearest, 1)) ** 2
    return np.asarray(np.einsum("nk,nkd->nd", weights, places[nearest]) / weights.sum(1)[:, None])
