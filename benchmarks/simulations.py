"""How often the 95% intervals hold the truth, and how often a steady sense "rose" or "fell".

The corpora are simulated, with a seed, so that the truth is known. No model is needed.
"""

import argparse
from itertools import product

import numpy as np

from polyseme.questions.checking.correction import corrected, estimates, reliability
from polyseme.questions.profiles import Share
from polyseme.questions.statistics.intervals import (
    effective_size,
    intraclass_correlation,
    overdispersion,
    rate_interval,
    share_interval,
)
from polyseme.questions.statistics.trends import direction, groups_with_more

DOCUMENTS, GROUPS = (5, 10, 30), (2, 3, 5, 10, 20)
SHARES = np.array([0.6, 0.3, 0.1])
CORRELATIONS = (0.001, 0.1, 0.3, 0.7)
# Row i is how uses of sense i are tagged. The rarest is mostly missed.
BIASED_MODEL = np.array([[0.95, 0.05, 0], [0.3, 0.68, 0.02], [0.7, 0.1, 0.2]])


def documents(
    rng: np.random.Generator, n: int, shares: np.ndarray, correlation: float
) -> np.ndarray:
    """(n, senses): counts in documents of unequal size, each with its own mixture of senses."""
    sizes = np.ceil(rng.lognormal(2.5, 0.8, n)).astype(int)
    return rng.multinomial(sizes, rng.dirichlet(shares * (1 / correlation - 1), n))


def effective_sizes(groups: list[np.ndarray], reliable: float = 1) -> list[list[float]]:
    """For each group and sense, as `count` works them out."""
    cells = [[(hits, counts.sum(1)) for hits in counts.T] for counts in groups]
    pooled = min(intraclass_correlation(cell for own in cells for cell in own) / reliable, 1)
    return [[effective_size(h, uses, uses.sum(), pooled) for h, uses in own] for own in cells]


def share_coverage(n: int, correlation: float, trials: int) -> np.ndarray:
    """For each sense."""
    rng, covered = np.random.default_rng(n), []
    for _ in range(trials):
        counts = documents(rng, n, SHARES, correlation)
        intervals = map(share_interval, counts.sum(0) / counts.sum(), *effective_sizes([counts]))
        covered.append([a <= true <= b for true, (a, b) in zip(SHARES, intervals, strict=True)])
    return np.mean(covered, 0)


def rate_coverage(n: int, mean: float, variation: float, trials: int) -> float:
    """Of one of two groups. A document's own rate has that coefficient of `variation`."""
    rng, covered = np.random.default_rng(n), []
    for _ in range(trials):
        words = rng.lognormal(0, 0.5, (2, n))
        hits = rng.poisson(mean * words * rng.gamma(variation**-2, variation**2, (2, n)))
        low, high = rate_interval(hits[0], words[0], overdispersion(zip(hits, words, strict=True)))
        covered.append(low <= mean <= high)
    return float(np.mean(covered))


def corrected_coverage(n: int, n_checked: int, trials: int) -> np.ndarray:
    """(3, senses): of the true share, of this corpus's own share, and with no correction."""
    rng, covered = np.random.default_rng(n), []
    for seed in range(trials):
        counts = documents(rng, n, SHARES, 0.1)
        truth = np.repeat(np.tile(range(3), n), counts.ravel())
        tagged = (rng.random((len(truth), 1)) > BIASED_MODEL[truth].cumsum(1)).sum(1)
        tagged_counts = np.zeros_like(counts)
        np.add.at(tagged_counts, (np.repeat(range(n), counts.sum(1)), tagged), 1)
        checked = {int(line): int(truth[line]) for line in rng.permutation(len(truth))[:n_checked]}
        (raw_sizes,) = effective_sizes([tagged_counts])
        reliable = reliability(tagged.tolist(), checked)
        found, row = estimates(tagged.tolist(), checked, 3, seed), []
        for sense, size in enumerate(*effective_sizes([tagged_counts], reliable)):
            raw = float((tagged == sense).mean())
            share = Share("", 0, len(truth), n, raw, None, effective_uses=size)
            low, high = corrected(share, found[sense], len(checked)).interval
            raw_low, raw_high = share_interval(raw, raw_sizes[sense])
            true, own = SHARES[sense], (truth == sense).mean()
            row.append([low <= true <= high, low <= own <= high, raw_low <= true <= raw_high])
        covered.append(row)
    return np.mean(covered, 0).T


def claims(n_groups: int, correlation: float, trials: int) -> np.ndarray:
    """(2, senses): how often a trend is claimed, and how often that some group has more.

    Sense 0 is steady, while sense 1 rises from 20% to 50% at the cost of sense 2.
    """
    rng, made = np.random.default_rng(n_groups), []
    mixtures = [np.array([0.3, own, 0.7 - own]) for own in np.linspace(0.2, 0.5, n_groups)]
    for _ in range(trials):
        groups = [documents(rng, 10, shares, correlation) for shares in mixtures]
        shares = np.array([counts.sum(0) / counts.sum() for counts in groups]).T
        senses = list(zip(shares, np.array(effective_sizes(groups)).T, strict=True))
        made.append(
            [[bool(test(*own)) for own in senses] for test in (direction, groups_with_more)]
        )
    return np.mean(made, 0)


def show(title: str, figures: np.ndarray) -> None:
    mean, least, most = np.mean(figures), np.min(figures), np.max(figures)
    print(f"{title}: mean {mean:.1%}, from {least:.1%} to {most:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    for n in DOCUMENTS:
        show(f"{n} documents, shares", [share_coverage(n, own, trials) for own in CORRELATIONS])
        settings = product((2, 20), (0.1, 0.7, 1.4))
        show(f"{n} documents, rates", [rate_coverage(n, *own, trials) for own in settings])
        found = np.array([corrected_coverage(n, checked, trials) for checked in (20, 100)])
        for row, title in enumerate(("corrected", "corrected, of the corpus", "uncorrected")):
            show(f"{n} documents, biased model, {title}", found[:, row])
    for n in GROUPS:
        found = np.array([claims(n, own, trials) for own in CORRELATIONS[:3]])
        show(f"{n} groups, a false trend", found[:, 0, 0])
        show(f"{n} groups, a false 'more in'", found[:, 1, 0])
        show(f"{n} groups, the true rise is found", found[:, 0, 1])


if __name__ == "__main__":
    main()
