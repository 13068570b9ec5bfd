"""Which words are used differently in two or more groups, and in which senses."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import hypot
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.model import pipeline_of
from polyseme.questions.induction import induced
from polyseme.questions.profiles import SenseProfile, Share, Trend, WordProfile, counted
from polyseme.questions.reports.blocks import Block, Remark, Table
from polyseme.questions.reports.report import WordsReport, share_fields
from polyseme.questions.settings import Discovering
from polyseme.questions.sizes import FEWEST_LINES, distinct, numbered
from polyseme.questions.statistics.change import change, p_value, q_values
from polyseme.questions.statistics.clustering import landmarks_of, sample_of
from polyseme.questions.survey import Survey

_MOST_TESTED = 1000
_FEWEST_SHUFFLES, _SHUFFLES_A_WORD = 10_000, 40
_FALSE_ALARMS = 0.05
_RANKED = 30
# A sense is as good as absent from a group in which it has no more than this share.
_TRACE = 0.02
_UNIT_NOTES = {
    "passages": "A group has under five documents, so its passages are shuffled instead. The test "
    "then speaks of these texts, and not of others of their kind.",
    "lines": "Each line is taken to be independent, as a group has under five documents. "
    "--document names their column.",
}


def _is_flagged(word: WordProfile) -> bool:
    return word.q_value is not None and word.q_value < _FALSE_ALARMS


def _chance(value: float | None) -> str:
    return "" if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"


def _verdict(word: WordProfile) -> str:
    if word.q_value is None:
        return "too few uses" if word.uses else "does not occur"
    return "differs" if _is_flagged(word) else "no difference shown"


@dataclass(frozen=True, repr=False)
class Comparison(WordsReport):
    """The most changed word is first. One that could not be tested is last, with no figures."""

    title = "Senses compared"
    columns = ("word", "change", "p_value", "q_value", "differs")

    def _figures_of(self, word: WordProfile) -> dict[str, Any]:
        differs = None if word.q_value is None else _is_flagged(word)
        tested = {"p_value": word.p_value, "q_value": word.q_value, "differs": differs}
        return {"change": word.change, **tested}

    def word_fields(self, word: WordProfile) -> dict[str, Any]:
        names = ("sense", "trend", "count", "nearest", "is_new", "shares", "collocates", "typical")
        senses = [sense.fields(*names) for sense in word.senses]
        return {**self._figures_of(word), "uses": word.uses, "senses": senses}

    def rows(self) -> Iterator[dict[str, Any]]:
        for word in self.words:
            own, note = (
                {"word": word.word, **self._figures_of(word)},
                {"note": " ".join(word.notes)},
            )
            if not word.senses:
                yield own | {"uses": 0} | note
            for sense, share in ((s, share) for s in word.senses for share in s.shares):
                about = {"gloss": sense.gloss, "typical": sense.typical[0].text}
                yield own | sense.fields("sense", "trend") | share_fields(share) | about | note

    def summary(self, word: WordProfile) -> str:
        if word.change is None:
            return counted(word.uses, "use")
        chances = f"p {_chance(word.p_value)}, q {_chance(word.q_value)}"
        return f"{counted(word.uses, 'use')}; change {word.change:.2f}; {chances}: {_verdict(word)}"

    def overview(self) -> Iterator[Block]:
        n_tested = sum(word.q_value is not None for word in self.words)
        yield Remark(
            f"{', '.join(self.groups)}: of {counted(n_tested, 'word')} tested, "
            f"{sum(map(_is_flagged, self.words)):,} differ (q < {_FALSE_ALARMS})."
        )
        rows = [
            [
                word.word,
                "" if word.change is None else f"{word.change:.2f}",
                _chance(word.p_value),
                _chance(word.q_value),
                f"{word.uses:,}",
                _verdict(word),
                ", ".join(_moved(word)),
            ]
            for word in self.words[: max(self.top, _RANKED)]
        ]
        yield Table(["word", "change", "p", "q", "uses", "", ""], rows, (0, 5, 6))


def _moved(word: WordProfile) -> list[str]:
    """A listed sense lends its name to the largest cluster that is near it."""
    names = {sense.name: sense.name for sense in word.senses}
    largest = {s.nearest: s.name for s in reversed(word.senses) if not s.is_new}
    names |= {name: nearest.name for nearest, name in largest.items() if nearest}
    return [f"{sense.trend} {names[sense.name]}" for sense in word.senses if sense.trend][:3]


def compare_senses(survey: Survey, asking: Discovering) -> Comparison:
    if len(survey.groups) < 2:
        has = f"only '{survey.groups[0]}'" if survey.groups else "no value"
        raise InputError(f"--by {asking.by} has {has}, so there is nothing to compare.")
    chosen = survey.frequent(asking.min_uses)
    shuffles = max(_FEWEST_SHUFFLES, _SHUFFLES_A_WORD * len(chosen))
    words = []
    with (
        stage("Comparing", len(chosen)) as advance,
        threadpool_limits(pipeline_of(survey.wsd).loading.threads),
    ):
        for word in chosen:
            words.append(_tested(induced(word, survey, asking), survey, shuffles, asking.seed))
            advance(1)
    corrected = iter(q_values([word.p_value for word in words if word.p_value is not None]))
    words = [
        w if w.p_value is None else _explained(replace(w, q_value=next(corrected))) for w in words
    ]
    words.sort(key=lambda word: (word.change is None, -(word.change or 0)))
    notes = [*survey.notes, *survey.ranking_notes(asking.min_uses), *_unit_notes(survey)]
    return Comparison(words, survey.groups, notes, survey.wsd.name, asking.top, asking.seed)


def _unit_notes(survey: Survey) -> list[str]:
    units = {survey.sizes.unit(group) for group in survey.groups if survey.sizes.n_documents(group)}
    return [note for unit, note in _UNIT_NOTES.items() if unit in units]


def _tested(word: WordProfile, survey: Survey, shuffles: int, seed: int) -> WordProfile:
    uses, originals = word.lines, distinct(word.lines)
    groups = numbered(uses[i].group for i in originals)
    parts = [originals[groups == g] for g, n in enumerate(np.bincount(groups)) if n >= FEWEST_LINES]
    if len(parts) < 2:
        return word
    each = max(_MOST_TESTED // len(parts), FEWEST_LINES)
    chosen = np.concatenate([own[sample_of(len(own), each, seed)] for own in parts])
    groups = numbered(uses[i].group for i in chosen)
    units = numbered(survey.sizes.unit_of(uses[i]) for i in chosen)
    notes = list(word.notes)
    if any(len(own) > each for own in parts):
        notes.append(f"The change and the test are of a sample of {each:,} lines from each group.")
    if min(Counter(dict(zip(units, groups, strict=True)).values()).values()) < FEWEST_LINES - 1:
        notes.append(
            "In some group it is in under four documents or passages, so the test is weak."
        )
    points = survey.points(word.word)[chosen].astype(np.float32)
    if landmarks := landmarks_of(survey.wsd):
        points = landmarks.near(points).beside(points)
    chance = p_value(points, groups, units, shuffles=shuffles, seed=seed)
    return replace(word, change=change(points, groups), p_value=chance, notes=tuple(notes))


def _explained(word: WordProfile) -> WordProfile:
    if not _is_flagged(word):
        return word
    return replace(word, senses=tuple(map(_with_trend, word.senses)))


def _with_trend(sense: SenseProfile) -> SenseProfile:
    return replace(sense, trend=_trend(sense.shares))


def _trend(shares: Sequence[Share]) -> Trend | None:
    """From the earlier to the later of the groups in which it is rarest and commonest."""
    known = [
        (s.share, i, s.interval) for i, s in enumerate(shares) if s.share is not None and s.interval
    ]
    (least, rarest, (_, high)), (most, commonest, (low, _)) = min(known), max(known)
    # Newcombe's interval for the difference must exclude zero.
    if most - least <= hypot(high - least, most - low):
        return None
    if rarest < commonest:
        return "gained" if least <= _TRACE else "rose"
    return "lost" if least <= _TRACE else "fell"
