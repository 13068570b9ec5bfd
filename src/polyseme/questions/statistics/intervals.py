"""Intervals of 95% for counts that cluster in documents.

A document keeps to its topic, so its uses are not independent. `hits`, `uses` and `words` each
have one count for each document.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, gammaincinv, stdtrit

Interval = tuple[float, float]
Counts = NDArray[np.int64] | NDArray[np.float64]

_Z = 1.959964
_FEWEST_DEGREES = 3


def _design_effect(hits: Counts, totals: Counts, variance: float) -> float:
    """The variance between documents, over the `variance` that independent hits would have."""
    if len(totals) < 2 or variance <= 0:
        return 1.0
    residuals = hits - totals * hits.sum() / totals.sum()
    # A long document pulls the mean towards itself, which would hide part of its residual.
    squares = residuals**2 / np.maximum(1 - totals / totals.sum(), 1e-9)
    return max(1.0, float(squares.sum()) / variance)


def _share_design_effect(hits: Counts, uses: Counts) -> float:
    share = float(hits.sum() / uses.sum())
    return _design_effect(hits, uses, float(uses.sum()) * share * (1 - share))


def _others_in_document(uses: Counts) -> float:
    """How many other uses are in a use's document, on average."""
    return float(uses @ uses / uses.sum()) - 1


def _equivalent_documents(sizes: Counts) -> float:
    """Kish's number of equal documents that these unequal ones amount to."""
    return float(sizes.sum()) ** 2 / float(sizes @ sizes)


def _student_factor(sizes: Counts) -> float:
    """The allowance for a variance that is estimated from few documents, by Student's t."""
    degrees = max(_equivalent_documents(sizes) - 1, min(len(sizes) - 1, _FEWEST_DEGREES))
    return float(stdtrit(degrees, 0.975) / _Z) ** 2 if len(sizes) > 1 else 1.0


def intraclass_correlation(cases: Iterable[tuple[Counts, Counts]]) -> float:
    """From 0 to 1, how far a document keeps to one sense, pooled over pairs of hits and uses.

    It is 1, the worst case, if the counts cannot tell.
    """
    excess = room = 0.0
    for hits, uses in cases:
        if len(uses) > 1 and (weight := float(min(hits.sum(), uses.sum() - hits.sum()))):
            excess += weight * (_share_design_effect(hits, uses) - 1)
            room += weight * _others_in_document(uses)
    return min(excess / room, 1) if room else 1


def effective_size(hits: Counts, uses: Counts, n_distinct: int, correlation: float = 0) -> float:
    """How many independent uses these are worth. `n_distinct` counts a repeated line once."""
    pooled = 1 + correlation * _others_in_document(uses)
    size = float(uses.sum()) / max(_share_design_effect(hits, uses), pooled)
    # Even if no document mixed its senses, each would be worth one use.
    least = min(size, _equivalent_documents(uses))
    return min(max(size / _student_factor(uses), least), n_distinct)


def share_interval(share: float, size: float) -> Interval:
    """Clopper and Pearson's, at the `effective_size` (Korn and Graubard's method)."""
    hits, misses = share * size, (1 - share) * size
    return (
        float(betaincinv(hits, misses + 1, 0.025)) if share > 0 else 0.0,
        float(betaincinv(hits + 1, misses, 0.975)) if share < 1 else 1.0,
    )


def _poisson_design_effect(hits: Counts, words: Counts) -> float:
    return _design_effect(hits, words, float(hits.sum()))


def _expected_in_document(hits: Counts, words: Counts) -> float:
    return float(hits.sum()) / _equivalent_documents(words)


def overdispersion(cases: Iterable[tuple[Counts, Counts]]) -> float:
    """The squared coefficient of variation of documents' rates, pooled over hits and words."""
    usable = [(hits, words) for hits, words in cases if len(words) > 1 and hits.any()]
    excess = sum((len(w) - 1) * (_poisson_design_effect(h, w) - 1) for h, w in usable)
    room = sum((len(w) - 1) * _expected_in_document(h, w) for h, w in usable)
    return excess / room if room else 0.0


def rate_interval(hits: Counts, words: Counts, pooled: float = 0, copies: float = 1) -> Interval:
    """Of hits per word: the exact Poisson interval, widened for hits that come in bursts.

    `pooled` is the `overdispersion` of all groups, and `copies` how often a line is repeated.
    """
    total, size = float(hits.sum()), float(words.sum())
    usual = 1 + pooled * _expected_in_document(hits, words)
    burst = max(_poisson_design_effect(hits, words), usual, copies) * _student_factor(words)
    low = burst * gammaincinv(total / burst, 0.025) if total else 0
    # A small sample tends to lack the document that is full of the word. So the upper limit adds
    # one, as Fay and Feuer's does, with twice the largest deviation that was seen.
    unseen = max(burst, 2 * float(np.abs(hits - words * total / size).max()))
    mean, variance = total + unseen, total * burst + unseen**2
    high = variance / mean * gammaincinv(mean**2 / variance, 0.975)
    return float(low / size), float(high / size)


def combined(value: float, first: Interval, second: Interval) -> Interval:
    """One interval for two independent sources of error, by Newcombe's square-and-add."""
    below, above = (
        float(np.hypot(a - value, b - value)) for a, b in zip(first, second, strict=True)
    )
    return max(value - below, 0.0), value + above


def dispersion(hits: Counts, words: Counts) -> float:
    """Gries's DP: 0 if hits are spread as the words are, and near 1 if one document has all."""
    return float(np.abs(hits / hits.sum() - words / words.sum()).sum() / 2)
