"""How far apart groups of points lie, and whether chance could have put them so."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.questions.statistics.clustering import Labels

_WEIGHT, _FLOOR = 1 / 3, 0.01
_AT_ONCE = 500
# Once this many shuffles have done as well as the real groups, more would change nothing.
_ENOUGH_AS_FAR = 25
_ROUNDING = 1e-9


def change(points: Matrix, groups: Labels) -> float:
    """Of the two groups that lie furthest apart."""
    parts = [points[groups == group] for group in np.unique(groups)]
    return max(_between(first, second) for first, second in combinations(parts, 2))


def _between(first: Matrix, second: Matrix) -> float:
    """A weighted geometric mean of two distances, of which neither will do alone.

    That between pairs of uses follows people's judgements best, but is large for any word with
    many senses. That between the groups' centres is zero unless something has changed.
    """
    across = float(first.mean(0) @ second.mean(0))
    # Pairs within a group stand in for its centre's length, which a small sample would inflate.
    within = [
        (part.sum(0) @ part.sum(0) - len(part)) / (len(part) ** 2 - len(part))
        for part in (first, second)
    ]
    of_centres = np.clip(1 - across / np.sqrt(np.clip(within, _ROUNDING, None).prod()), 0, 1)
    return float(max(1 - across, 0) ** (1 - _WEIGHT) * (of_centres + _FLOOR) ** _WEIGHT)


def p_value(points: Matrix, groups: Labels, units: Labels, *, shuffles: int, seed: int) -> float:
    """A permutation test of the energy distance, in which a unit's points move together.

    Groups and units are numbered from 0, and each unit lies in one group.
    """
    likeness, masses = _likeness_of_units(points, units)
    observed = np.zeros(len(masses), np.intp)
    observed[units] = groups

    def separation(dealt: Labels) -> Matrix:
        members = [(dealt == group).astype(float) for group in range(groups.max() + 1)]
        return np.asarray(sum(((z @ likeness) * z).sum(1) / (z @ masses) for z in members))

    bar = separation(observed[None])[0] - _ROUNDING
    rng = np.random.default_rng(seed)
    as_far = done = 0
    while done < shuffles and as_far < _ENOUGH_AS_FAR:
        dealt = rng.permuted(np.tile(observed, (_AT_ONCE, 1)), axis=1)
        as_far += int((separation(dealt) >= bar).sum())
        done += _AT_ONCE
    return (as_far + 1) / (done + 1)


def _likeness_of_units(points: Matrix, units: Labels) -> tuple[Matrix, Matrix]:
    # A document that has the word a hundred times is worth ten that have it once.
    sizes = np.bincount(units)
    weights = sizes[units] ** -0.5
    # What all the uses share says nothing of their groups, so only directions from it count.
    exact = unit_rows(points - points.mean(axis=0)).astype(float)
    likeness = -np.sqrt(np.maximum(2 - 2 * exact @ exact.T, 0))
    means = np.average(likeness, 0, weights)
    likeness += np.average(means, weights=weights) - means - means[:, None]
    members = (units == np.arange(len(sizes))[:, None]) * weights
    summed = members @ likeness @ members.T
    # That a document is like itself says nothing of its group.
    np.fill_diagonal(summed, 0)
    return summed, members.sum(1)


def q_values(p_values: Sequence[float]) -> list[float]:
    """Benjamini and Hochberg's: of the words at or below a value, that share are false alarms."""
    from scipy.stats import false_discovery_control

    return [float(q) for q in false_discovery_control(p_values)] if p_values else []
