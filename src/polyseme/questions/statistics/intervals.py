"""Intervals of 95% that allow for a document's keeping to one sense, and to one topic."""

from collections.abc import Iterable
from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

Interval = tuple[float, float]
Counts = NDArray[np.int64] | NDArray[np.float64]

_Z = 1.959964


def _clumping(hits: Counts, totals: Counts, variance: float) -> float:
    """The variance between documents, over the `variance` that independent hits would have."""
    if len(totals) < 2 or variance <= 0:
        return 1.0
    residuals = hits - totals * hits.sum() / totals.sum()
    return max(1.0, float(residuals @ residuals) * len(totals) / (len(totals) - 1) / variance)


def _own_clumping(hits: Counts, uses: Counts) -> float:
    share = float(hits.sum() / uses.sum())
    return _clumping(hits, uses, float(uses.sum()) * share * (1 - share))


def _company(uses: Counts) -> float:
    """How many others are in a use's document, on average."""
    return float(uses @ uses / uses.sum()) - 1


def loyalty(cases: Iterable[tuple[Counts, Counts]]) -> float:
    """From 0 to 1, how far a document keeps to a sense, over many pairs of hits and uses.

    Where there is nothing to tell it by, the worst is assumed.
    """
    excess = room = 0.0
    for hits, uses in cases:
        if len(uses) > 1 and (weight := float(min(hits.sum(), uses.sum() - hits.sum()))):
            excess += weight * (_own_clumping(hits, uses) - 1)
            room += weight * _company(uses)
    return min(excess / room, 1) if room else 1


def share_interval(hits: Counts, uses: Counts, n_distinct: int, loyalty: float = 0) -> Interval:
    """Wilson's, at the number of independent uses that these documents are worth."""
    share = float(hits.sum() / uses.sum())
    clumping = max(_own_clumping(hits, uses), 1 + loyalty * _company(uses))
    n = min(float(uses.sum()) / clumping, n_distinct)
    centre = share + _Z**2 / (2 * n)
    half = _Z * sqrt(share * (1 - share) / n + _Z**2 / (4 * n * n))
    scale = 1 + _Z**2 / n
    return (
        (centre - half) / scale if share > 0 else 0.0,
        (centre + half) / scale if share < 1 else 1.0,
    )


def rate_interval(hits: Counts, words: Counts, copies: float = 1) -> Interval:
    """Of hits per word: the exact Poisson interval, with the hits counted in clumps.

    `copies` is how many times a line occurs, on average.
    """
    total = float(hits.sum())
    clump = max(_clumping(hits, words, total), copies)
    low = gammaincinv(total / clump, 0.025) if total else 0
    high = gammaincinv(total / clump + 1, 0.975)
    return float(low * clump / words.sum()), float(high * clump / words.sum())


def dispersion(hits: Counts, words: Counts) -> float:
    """Gries's DP: 0 if hits are spread as the words are, and near 1 if one document has all."""
    return float(np.abs(hits / hits.sum() - words / words.sum()).sum() / 2)
