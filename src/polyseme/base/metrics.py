"""Scores as the field reports them, and tests of whether two systems differ."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Answers = Mapping[str, Collection[str]]

_CALIBRATION_BINS = 10
BOOTSTRAP_SAMPLES = 2000


@dataclass(frozen=True)
class Score:
    """Fractions from 0 to 1, over `n` gold instances of which `answered` got an answer."""

    precision: float
    recall: float
    f1: float
    n: int
    answered: int


def credit(gold: Collection[str], answers: Collection[str]) -> float | None:
    """As the official scorer gives it: the share of the answers that are right; None for none."""
    return sum(answer in gold for answer in answers) / len(answers) if answers else None


def credits(gold: Answers, system: Answers) -> list[float | None]:
    """The credit for each gold instance. Answers to other ids are ignored."""
    return [credit(keys, system.get(instance, ())) for instance, keys in gold.items()]


def score(earned: Sequence[float | None]) -> Score:
    answered = [value for value in earned if value is not None]
    total, n = sum(answered), len(earned)
    if not total:
        return Score(0.0, 0.0, 0.0, n, len(answered))
    return Score(
        total / len(answered), total / n, 2 * total / (n + len(answered)), n, len(answered)
    )


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The gap between confidence and accuracy, averaged over ten equal bins of confidence."""
    confidence = np.asarray(confidences)
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(int)
    gaps = np.bincount(bins, confidence - np.asarray(right))
    return float(np.abs(gaps).sum() / len(confidence))


def mcnemar(first: Sequence[float | None], second: Sequence[float | None]) -> float:
    """The exact two-sided p-value, from the instances on which one system earns more."""
    from scipy.special import bdtr

    differences = [(a or 0) - (b or 0) for a, b in zip(first, second, strict=True)]
    wins, losses = sum(d > 0 for d in differences), sum(d < 0 for d in differences)
    return (
        1.0 if wins == losses else min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
    )


def f1_difference_interval(
    first: Sequence[float | None], second: Sequence[float | None], seed: int = 0
) -> tuple[float, float]:
    """A 95% paired bootstrap interval for the first system's F1 less the second's."""
    rng = np.random.default_rng(seed)
    n = len(first)
    table = np.array([[(v or 0, v is not None) for v in system] for system in (first, second)])
    differences = []
    for _ in range(BOOTSTRAP_SAMPLES):
        earned, answered = (np.bincount(rng.integers(n, size=n), minlength=n) @ table).T
        differences.append(np.subtract(*(2 * earned / (n + answered))))
    low, high = np.percentile(differences, [2.5, 97.5])
    return float(low), float(high)


def macro_f1(gold: NDArray[np.intp], answers: NDArray[np.intp]) -> float:
    """The mean F1 of the labels that occur on either side. Labels are numbered from 0."""
    occurrences = np.bincount(np.concatenate([gold, answers]))
    hits = np.bincount(gold[gold == answers], minlength=len(occurrences))
    return float(np.mean(2 * hits[occurrences > 0] / occurrences[occurrences > 0]))


def mean_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for the mean. A single value has none."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    half = stdtrit(len(values) - 1, 0.975) * np.std(values, ddof=1) / np.sqrt(len(values))
    return float(np.mean(values) - half), float(np.mean(values) + half)


@dataclass(frozen=True)
class MeanComparison:
    """The mean difference, its 95% interval, and two-sided p-values of two t-tests."""

    difference: float
    interval: tuple[float, float] | None
    p_value: float | None
    welch_p_value: float | None


def compare_means(first: Sequence[float], second: Sequence[float]) -> MeanComparison:
    """Compare two systems' scores on the same items, by a paired t-test and by Welch's."""
    from scipy import stats

    differences = np.subtract(first, second)
    if len(differences) < 2:
        return MeanComparison(float(differences.mean()), None, None, None)
    with warnings.catch_warnings():
        # Scores that do not vary at all give a warning, and equal ones no number.
        warnings.simplefilter("ignore", RuntimeWarning)
        tests = stats.ttest_rel(first, second), stats.ttest_ind(first, second, equal_var=False)
    paired, welch = (float(np.nan_to_num(test.pvalue, nan=1)) for test in tests)
    return MeanComparison(
        float(differences.mean()), mean_interval(differences.tolist()), paired, welch
    )
