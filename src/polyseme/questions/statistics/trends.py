"""Whether a sense's share differs between groups, by one test however many groups there are.

`sizes` are the groups' effective numbers of uses.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

# Each of the two claims gets half of the 5% of false alarms.
_LEVEL = 0.025


def _contrast(
    shares: Sequence[float], sizes: Sequence[float], scores: NDArray[np.float64]
) -> float:
    """Cochran and Armitage's z for shares that follow the groups' `scores`."""
    weights = np.array(sizes)
    mean = np.average(shares, weights=weights)
    centred = scores - np.average(scores, weights=weights)
    variance = mean * (1 - mean) * (weights @ centred**2)
    return float((weights * centred) @ shares / np.sqrt(variance)) if variance > 0 else 0.0


def direction(shares: Sequence[float], sizes: Sequence[float]) -> int:
    """1 if the share rises along the groups' order, -1 if it falls, and 0 if that is not shown."""
    z = _contrast(shares, sizes, np.arange(len(shares), dtype=float))
    return int(np.sign(z)) if abs(z) > ndtri(1 - _LEVEL / 2) else 0


def groups_with_more(shares: Sequence[float], sizes: Sequence[float]) -> list[int]:
    """The positions of the groups that have more than the others, with Bonferroni's correction."""
    bar = ndtri(1 - _LEVEL / len(shares))
    zs = [_contrast(shares, sizes, alone) for alone in np.eye(len(shares))]
    return [position for position, z in enumerate(zs) if z > bar]
