"""Turn scores into probabilities without changing their order."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import mul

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

    def probabilities(self, scores: Scores) -> Scores:
        return np.array(self.chances(scores.tolist()))

    def chances(self, scores: list[float]) -> list[float]:
        """For a handful of numbers, plain Python is several times faster than NumPy."""
        t = math.exp(sum(map(mul, self.sharpness, _cues(scores))))
        if self.power != 1:
            scores = [math.copysign(abs(score) ** self.power, score) for score in scores]
        best = max(scores)
        odds = [math.exp(t * (score - best)) for score in scores]
        total = sum(odds)
        return [own / total for own in odds]


def _cues(values: list[float]) -> tuple[float, ...]:
    size = max(map(abs, values)) + _LEAST_SCORE
    return 1.0, math.log(size), math.log(len(values)), math.log(values.index(max(values)) + 1)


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

    sizes = [len(own) for own in scores]
    starts = np.cumsum([0, *sizes[:-1]])
    flat, is_right = np.concatenate(scores), np.concatenate(right)
    cues = np.array([_cues(own.tolist()) for own in scores])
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
