"""How far two annotators agree, by the labels that they gave before any settling."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from scipy.stats import binomtest

from polyseme.annotation.labels import Labels
from polyseme.questions.statistics.estimates import Estimate, chance_agreement


@dataclass(frozen=True)
class AnnotatorPair:
    """On `blind` of their common `lines`, at least one of the two saw no suggestion."""

    first: str
    second: str
    lines: int
    blind: int
    observed: float
    kappa: Estimate | None


def pairs(labels: Labels) -> Iterator[AnnotatorPair]:
    """A sheet has two names on a row only where they agreed, so such labels are left out."""
    for (first, own), (second, other) in combinations(labels.by.items(), 2):
        if lines := (own.keys() & other.keys()) - labels.joint[first] - labels.joint[second]:
            both = [(own[line], other[line]) for line in lines]
            blind = len(lines & (labels.blind[first] | labels.blind[second]))
            observed = sum(a == b for a, b in both) / len(both)
            yield AnnotatorPair(first, second, len(both), blind, observed, kappa(both))


def kappa(both: Sequence[tuple[Hashable, Hashable]]) -> Estimate | None:
    """Cohen's. There is none for a single line, or if both people always gave one same label.

    The interval is Clopper and Pearson's for the observed agreement, put on κ's scale. A
    bootstrap's would have no width after a few lines with no disagreement.
    """
    by_chance = chance_agreement(both)
    if len(both) < 2 or by_chance == 1:
        return None
    observed = binomtest(sum(a == b for a, b in both), len(both))
    shares = map(float, (observed.statistic, *observed.proportion_ci(method="exact")))
    return Estimate(*(max((share - by_chance) / (1 - by_chance), -1) for share in shares))
