"""How often each listed sense of a word occurs in each group."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from polyseme.model import Disambiguator
from polyseme.questions.profiles import (
    SenseProfile,
    Share,
    WordProfile,
    best_lines,
    cautions,
    shares_of,
)
from polyseme.questions.reports import figures
from polyseme.questions.reports.drawing import Figure
from polyseme.questions.reports.report import WordsReport, share_fields
from polyseme.questions.settings import Asking
from polyseme.questions.sizes import FEWEST_LINES, Sizes, distinct
from polyseme.questions.statistics.clustering import sample_of
from polyseme.questions.statistics.collocates import collocates
from polyseme.questions.statistics.intervals import dispersion, rate_interval
from polyseme.questions.statistics.maps import MOST_MAPPED
from polyseme.questions.survey import Survey
from polyseme.uses.use import Use

_NO_SENSE = "a name or a function word, or not listed, or not sure enough"


@dataclass(frozen=True, repr=False)
class SenseCounts(WordsReport):
    title = "Senses counted"
    columns = ("word", "sense", "name", "group", "count", "uses", "share")

    _wsd: Disambiguator = field(compare=False)

    def word_fields(self, word: WordProfile) -> dict[str, Any]:
        names = ("sense", "name", "definition", "count", "dispersion", "shares", "collocates")
        return {"uses": word.uses, "senses": [s.fields(*names, "typical") for s in word.senses]}

    def rows(self) -> Iterator[dict[str, Any]]:
        for word in self.words:
            note = {"note": " ".join(word.notes)}
            if not word.senses:
                yield {"word": word.word, "count": 0, "uses": 0, **note}
            for sense, share in ((s, share) for s in word.senses for share in s.shares):
                low, high = share.per_million_interval or (None, None)
                yield {
                    "word": word.word,
                    **sense.fields("sense", "name"),
                    **share_fields(share),
                    "per_million": share.per_million,
                    "per_million_low": low,
                    "per_million_high": high,
                    **sense.fields("dispersion", "definition"),
                    "collocates": ", ".join(sense.collocates),
                    "typical": sense.typical[0].text,
                    **note,
                }

    def map_of(self, word: WordProfile) -> Figure:
        """Counting needs no points, so only the lines on a map are given any."""
        originals = distinct(word.lines)
        chosen = originals[sample_of(len(originals), MOST_MAPPED, self.seed)]
        points = self._wsd.embed_many(
            (u.text, u.start, u.end) for u in (word.lines[i] for i in chosen)
        )
        return figures.map_of_uses(word, chosen, points, self.seed)


def count_senses(survey: Survey, asking: Asking) -> SenseCounts:
    words = [_profile(word, survey) for word in survey.words]
    notes = list(survey.notes)
    if not survey.sizes.is_whole_text:
        notes.append("There are no rates per million words, as the input has only chosen lines.")
    wsd = survey.wsd
    return SenseCounts(words, survey.groups, notes, wsd.name, asking.top, asking.seed, wsd)


def _profile(word: str, survey: Survey) -> WordProfile:
    uses, sizes = survey.uses(word), survey.sizes
    originals = distinct(uses)
    notes = tuple(cautions(uses, originals, survey.groups))
    if not uses:
        return WordProfile(word, 0, notes=notes)
    listed = [sense for sense, _ in Counter(use.listed for use in uses).most_common()]
    label_of = {sense: label for label, sense in enumerate(listed)}
    labels = np.array([label_of[use.listed] for use in uses])
    shares = shares_of(uses, labels, originals, survey.groups, sizes)
    lines = [[uses[i] for i in originals[labels[originals] == n]] for n in range(len(listed))]
    rates = _Rates(sizes) if sizes.is_whole_text else None
    senses = []
    for label, (sense, near) in enumerate(zip(listed, collocates(lines), strict=True)):
        own = [uses[i] for i in np.flatnonzero(labels == label)]
        surest = sorted(
            lines[label] or own, key=lambda use: -(use.confidence or 0) * (use.fit or 1)
        )
        profile = SenseProfile(
            sense.sense if sense else None,
            sense.name if sense else "no sense",
            sense.definition if sense else _NO_SENSE,
            len(own),
            shares[label],
            near,
            best_lines(surest),
        )
        senses.append(rates.added_to(profile, own, len(surest)) if rates else profile)
    return WordProfile(word, len(uses), tuple(senses), notes, lines=uses, labels=labels.tolist())


class _Rates:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._words: dict[str, np.ndarray[Any, Any]] = {}
        self._positions: dict[Hashable, int] = {}
        for group in sizes.groups:
            by_unit = sizes.words_by_unit(group)
            self._words[group] = np.array(list(by_unit.values()))
            self._positions |= {unit: position for position, unit in enumerate(by_unit)}

    def added_to(self, sense: SenseProfile, uses: Sequence[Use], n_distinct: int) -> SenseProfile:
        hits = {group: np.zeros(len(words)) for group, words in self._words.items()}
        for use in uses:
            hits[use.group][self._positions[self._sizes.unit_of(use)]] += 1
        shares = (self._rated(s, hits[s.group], len(uses) / n_distinct) for s in sense.shares)
        everywhere = (np.concatenate(list(part.values())) for part in (hits, self._words))
        spread = dispersion(*everywhere) if n_distinct >= FEWEST_LINES else None
        return replace(sense, shares=tuple(shares), dispersion=spread)

    def _rated(self, share: Share, hits: np.ndarray[Any, Any], copies: float) -> Share:
        words = self._words[share.group]
        if share.share is None or not words.any():
            return share
        low, high = rate_interval(hits, words, copies)
        rate = float(1e6 * share.count / words.sum())
        return replace(share, per_million=rate, per_million_interval=(1e6 * low, 1e6 * high))
