"""Estimates from a random sample that a person has checked."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

C = TypeVar("C", bound=Hashable)

_DRAWS = 4000
# Of three outcomes: the category, another, and no use of the word, which is seldom met.
_JEFFREYS = np.array([0.5, 0.5, 0])


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


def chance_agreement(both: Sequence[tuple[Hashable, Hashable]]) -> float:
    first, second = (Counter(side) for side in zip(*both, strict=True))
    return sum(n * second[label] for label, n in first.items()) / len(both) ** 2


def proportion(hits: int, n: int) -> Estimate:
    """With Wilson's interval."""
    # It takes most of a second to import, and `count` does not need it.
    from scipy.stats import binomtest

    interval = binomtest(hits, n).proportion_ci(method="wilson")
    return Estimate(hits / n, float(interval.low), float(interval.high))


def corrected_shares(
    categories: Sequence[C],
    known: Mapping[C, int],
    checked: Sequence[tuple[C | None, C]],
    unchecked: Mapping[C | None, int],
    *,
    seed: int = 0,
) -> dict[C, Estimate]:
    """Each category's share of the lines that belong to any of `categories`.

    `known` counts the labels of the lines outside the sample's frame. Of those inside, `checked`
    has the suggestion and the label of each sampled line, and `unchecked` counts the suggestions
    for the rest. The unchecked lines with one suggestion are taken to divide as the checked ones
    with that suggestion do (post-stratification), so a poor model costs width but adds no bias.
    """
    counts: Counter[C] = Counter(known) + Counter(label for _, label in checked)
    expected = {category: float(counts[category]) for category in categories}
    for suggested, size in unchecked.items():
        labels = [label for own, label in checked if own == suggested]
        if not labels:
            labels = [suggested] if suggested in expected else [label for _, label in checked]
        for label, n in Counter(labels).items():
            if label in expected:
                expected[label] += size * n / len(labels)
    if not (total := sum(expected.values())):
        return {}

    rng = np.random.default_rng(seed)

    def estimate(category: C) -> Estimate:
        """The interval is that of the posterior predictive counts, which is never of no width
        merely because the sample happened to hold no mistake.
        """

        def outcome(label: C) -> int:
            return 0 if label == category else 1 if label in expected else 2

        drawn = np.zeros((_DRAWS, 3))
        for label, n in counts.items():
            drawn[:, outcome(label)] += n
        for is_suggested in (True, False):
            seen = [outcome(label) for own, label in checked if (own == category) == is_suggested]
            size = sum(n for own, n in unchecked.items() if (own == category) == is_suggested)
            evidence = np.bincount(np.array(seen, int), minlength=3) + _JEFFREYS
            drawn += rng.multinomial(size, rng.dirichlet(evidence, _DRAWS))
        shares = drawn[:, 0] / np.maximum(drawn[:, 0] + drawn[:, 1], 1)
        low, high = np.quantile(shares, [0.025, 0.975]).tolist()
        value = expected[category] / total
        return Estimate(value, min(low, value), max(high, value))

    return {category: estimate(category) for category in categories}
