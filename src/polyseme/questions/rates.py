"""A sense's rate per million words in each group, and its spread over the documents."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from polyseme.questions.profiles import SenseProfile, Share
from polyseme.questions.sizes import FEWEST_LINES, Sizes
from polyseme.questions.statistics.estimates import Estimate
from polyseme.questions.statistics.intervals import (
    Counts,
    combined,
    dispersion,
    overdispersion,
    rate_interval,
)
from polyseme.uses.use import Use


class Rates:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._words: dict[str, Counts] = {}
        self._positions: dict[Hashable, int] = {}
        for group in sizes.groups:
            by_unit = sizes.words_by_unit(group)
            self._words[group] = np.array(list(by_unit.values()))
            self._positions |= {unit: position for position, unit in enumerate(by_unit)}

    def added_to(
        self,
        sense: SenseProfile,
        uses: Sequence[Use],
        n_distinct: int,
        checks: Mapping[str, Estimate],
    ) -> SenseProfile:
        """`checks` has the sense's corrected share in each group that was checked."""
        hits = {group: np.zeros(len(words)) for group, words in self._words.items()}
        for use in uses:
            hits[use.group][self._positions[self._sizes.unit_of(use)]] += 1
        pooled = overdispersion((hits[group], words) for group, words in self._words.items())
        copies = len(uses) / n_distinct if uses else 1

        def rated(share: Share) -> Share:
            words, own, check = self._words[share.group], hits[share.group], checks.get(share.group)
            if share.share is None or not words.any():
                return share
            size, n = float(words.sum()), check.value * share.uses if check else share.count
            # The corrected uses are taken to lie in the documents as the tagged ones do.
            spread = own if own.any() else words
            interval = rate_interval(spread * n / spread.sum(), words, pooled, copies)
            if check:
                of_check = check.low * share.uses / size, check.high * share.uses / size
                interval = combined(n / size, interval, of_check)
            limits = 1e6 * interval[0], 1e6 * interval[1]
            return replace(share, per_million=1e6 * n / size, per_million_interval=limits)

        everywhere = (np.concatenate(list(part.values())) for part in (hits, self._words))
        spread = dispersion(*everywhere) if n_distinct >= FEWEST_LINES else None
        return replace(sense, shares=tuple(map(rated, sense.shares)), dispersion=spread)
