"""A conditional logit: weights by which the right one of several options scores highest."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

import numpy as np
from scipy.optimize import minimize

from polyseme.classifiers.calibration import Scores
from polyseme.finders.multilingual.judge import log_odds

Option = tuple[Mapping[str, float], float]
"""Its cues, and how right it is, from 0 to 1."""

_PENALTY = 0.5


def fit_choices(
    choices: Sequence[Sequence[Option]], settled: Mapping[str, float] = MappingProxyType({})
) -> dict[str, float]:
    """A choice teaches nothing unless it has a right option and another. `settled` weights stay."""
    kept = [own for own in choices if len(own) > 1 and any(right for _, right in own)]
    options = [option for own in kept for option in own]
    if not options:
        return dict(settled)
    names = sorted({name for cues, _ in options for name in cues}.difference(settled))
    offsets = np.array([log_odds(settled, cues) for cues, _ in options])
    rows = np.array([[cues.get(name, 0) for name in names] for cues, _ in options], float)
    rights, sizes = np.array([right for _, right in options], float), np.array(list(map(len, kept)))
    starts = np.cumsum(sizes) - sizes
    # The optimiser is much quicker when the cues are of one size.
    spreads = rows.std(axis=0) + 0.05
    rows /= spreads

    def loss(weights: Scores) -> tuple[float, Scores]:
        scores = rows @ weights + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        every, right = np.add.reduceat(odds, starts), np.add.reduceat(odds * rights, starts)
        errors = odds / every.repeat(sizes) - odds * rights / right.repeat(sizes)
        plain = weights / spreads
        value = np.log(every / right).sum() + _PENALTY * plain @ plain / 2
        return value, errors @ rows + _PENALTY * plain / spreads

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spreads
    return {**settled, **dict(zip(names, np.round(weights, 2).tolist(), strict=True))}


def yes_or_no(cues: Mapping[str, float], *, is_yes: bool) -> list[Option]:
    """As a choice, whose weights are then those of a logistic regression."""
    return [(cues, is_yes), ({}, not is_yes)]
