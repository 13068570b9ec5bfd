"""Turn scores into probabilities without changing their order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

_ENOUGH_FOR_CUES = 500
_LEAST_SCORE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """p ∝ exp(t · sign(s)·|s| ** power) for the candidates' scores s.

    One t for all words is too timid on some and too bold on others, so ln t = `sharpness` · (1,
    ln of the largest |s|, ln of the number of candidates, ln of the winner's sense number).

    `fitness` holds the weights that tell whether any candidate fits, if they have been learned.
    """

    sharpness: Sequence[float] = (0.0, 0.0, 0.0, 0.0)
    power: float = 1.0
    fitness: Sequence[float] = ()

    def probabilities(self, scores: Scores, sizes: NDArray[np.intp] | None = None) -> Scores:
        """The candidates' probabilities. For several words, `sizes` gives each one's number."""
        sizes = np.array([len(scores)]) if sizes is None else sizes
        starts = np.cumsum(sizes) - sizes
        t = np.exp((_cues(scores, sizes) * self.sharpness).sum(axis=1))
        bent = scores if self.power == 1 else _bent(scores, self.power)
        odds = np.exp(t.repeat(sizes) * (bent - np.maximum.reduceat(bent, starts).repeat(sizes)))
        return np.asarray(odds / np.add.reduceat(odds, starts).repeat(sizes))


def _cues(scores: Scores, sizes: NDArray[np.intp]) -> Scores:
    starts = np.cumsum(sizes) - sizes
    largest = np.maximum.reduceat(np.abs(scores), starts) + _LEAST_SCORE
    best = np.flatnonzero(scores == np.maximum.reduceat(scores, starts).repeat(sizes))
    winner = best[np.searchsorted(best, starts)] - starts + 1
    return np.column_stack([np.ones(len(sizes)), np.log(largest), np.log(sizes), np.log(winner)])


def _bent(scores: Scores, power: float) -> Scores:
    return np.asarray(np.copysign(np.abs(scores) ** power, scores))


def fit_calibration(
    scores: Sequence[Scores], right: Sequence[NDArray[np.bool_]], *, are_log_odds: bool = False
) -> Calibration:
    """Maximise the likelihood of the right candidates of held-out targets.

    Right answers count as n + 1 in n + 2, so that a few easy cases cannot yield certainty.
    With few targets, or scores that are log-odds already, only a single t is fitted.
    """
    from scipy.optimize import minimize

    sizes = np.array([len(own) for own in scores])
    starts = np.cumsum(sizes) - sizes
    flat, is_right = np.concatenate(scores), np.concatenate(right)
    cues = _cues(flat, sizes)
    doubt = 1 / (len(scores) + 2)

    def loss(point: Scores) -> float:
        logits = np.repeat(np.exp(cues @ point[1:]), sizes) * _bent(flat, point[0])
        total = np.logaddexp.reduceat(logits, starts)
        on_right = np.logaddexp.reduceat(np.where(is_right, logits, -np.inf), starts)
        on_any = np.add.reduceat(logits, starts) / sizes
        return float(np.mean(total - (1 - doubt) * on_right - doubt * on_any))

    is_simple = are_log_odds or len(scores) < _ENOUGH_FOR_CUES
    power, cue = ((1, 1), (0, 0)) if is_simple else ((0.25, 3), (-3, 3))
    start = [1, -math.log(np.abs(flat).mean() + _LEAST_SCORE), 0, 0, 0]
    best = minimize(loss, start, bounds=[power, (-12, 12), cue, cue, cue]).x.tolist()
    return Calibration(tuple(best[1:]), best[0])
