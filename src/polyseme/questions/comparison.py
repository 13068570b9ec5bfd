"""`compare`: which words are used differently in two or more groups, and in which senses."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName
from polyseme.base.plurals import counted
from polyseme.base.progress import stage
from polyseme.corpora.given import Data
from polyseme.model import Words, pipeline_of
from polyseme.questions.grouping import are_ordered, short_names
from polyseme.questions.induction import induced
from polyseme.questions.profiles import SenseProfile, Share, Trend, WordProfile
from polyseme.questions.reports.blocks import Cell, Remark, ReportBlock, TableBlock
from polyseme.questions.reports.words import WordsReport, share_fields
from polyseme.questions.settings import Clustering
from polyseme.questions.sizes import FEWEST_LINES, distinct, numbered
from polyseme.questions.statistics.change import change, p_value, q_values
from polyseme.questions.statistics.clustering import landmarks_of, sample_of
from polyseme.questions.statistics.trends import direction, groups_with_more
from polyseme.questions.study import Model, Study
from polyseme.questions.survey import Survey, survey

_MOST_TESTED = 1000
_FEWEST_SHUFFLES, _SHUFFLES_A_WORD = 10_000, 40
_FALSE_ALARMS = 0.05
_RANKED = 30
# A sense is as good as absent from a group in which it has no more than this share, if the
# group has so many lines.
_TRACE, _LINES_TO_SHOW_ABSENCE = 0.02, 10
_UNIT_NOTES = {
    "passages": "A group has under five documents, so its passages are shuffled instead. The test "
    "then speaks of these texts, and not of others of their kind.",
    "lines": "Each line is taken to be independent, as a group has under five documents. "
    "--document names their column.",
}


def compare(
    *corpora: Data,
    words: Words = None,
    clusters: int | None = None,
    min_uses: int = 10,
    by: str | None = None,
    groups: Words = None,
    metadata: Data | None = None,
    date_order: str | None = None,
    document: str | None = None,
    seed: int = 0,
    multiwords: str = "keep",
    top: int = 10,
    examples: int = 3,
    title: str | None = None,
    labels: Mapping[str, str] | str | None = None,
    show: Words = None,
    min_confidence: float = 0,
    min_fit: float = 0,
    coarse: str | None = None,
    model: Model = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
) -> "Comparison":
    """Of two or more corpora, or of one with `by`. The options are those of `polyseme compare`."""
    arguments = locals()
    if not by and len(corpora) < 2:
        raise InputError("Name two corpora to compare, or one with --by COLUMN.")
    last = corpora[-1] if len(corpora) > (1 if by else 2) else None
    if isinstance(last, str) and not (words or os.path.exists(last)):
        raise InputError(f"{last}: no such file. If it is a word, write words={last!r}.")
    clustering, study = Clustering.of(arguments), Study.of(arguments, needs_senses=False)
    named = zip(corpora, _names(corpora), strict=True)
    sources = [source for corpus, name in named for source in study.sources(corpus, name)]
    return compare_senses(survey(study, sources, points=True), clustering)


def _names(corpora: Sequence[Data]) -> list[str]:
    """Their paths if those tell them apart, and else letters."""
    paths = [os.fspath(corpus) for corpus in corpora if isinstance(corpus, str | os.PathLike)]
    if len(set(paths)) == len(corpora):
        return list(short_names(paths).values())
    return [chr(ord("A") + position) for position in range(len(corpora))]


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
        senses = [sense.fields(*names, "more_in", "collocations") for sense in word.senses]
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
                about: dict[str, Any] = {
                    "gloss": sense.gloss,
                    "typical": sense.typical[0].text,
                } | note
                about["has_more"] = share.group in sense.more_in
                yield own | sense.fields("sense", "trend") | share_fields(share) | about

    def summary(self, word: WordProfile) -> str:
        if word.change is None:
            return counted(word.uses, "use")
        chances = f"p {_chance(word.p_value)}, q {_chance(word.q_value)}"
        return f"{counted(word.uses, 'use')}; change {word.change:.2f}; {chances}: {_verdict(word)}"

    def overview(self) -> Iterator[ReportBlock]:
        n_tested = sum(word.q_value is not None for word in self.words)
        yield Remark(
            f"{', '.join(self.groups)}: of {counted(n_tested, 'word')} tested, "
            f"{sum(map(_is_flagged, self.words)):,} differ (q < {_FALSE_ALARMS})."
        )
        rows: list[list[Cell]] = [
            [
                self.link(word),
                "" if word.change is None else f"{word.change:.2f}",
                _chance(word.p_value),
                _chance(word.q_value),
                f"{word.uses:,}",
                _verdict(word),
                ", ".join(_moved(word)),
            ]
            for word in self.words[: max(self.top, _RANKED)]
        ]
        yield TableBlock(["word", "change", "p", "q", "uses", "", ""], rows, (0, 5, 6))


def _moved(word: WordProfile) -> list[str]:
    """A listed sense lends its name to the largest cluster that is near it."""
    names = {sense.name: sense.name for sense in word.senses}
    largest = {s.nearest: s.name for s in reversed(word.senses) if not s.is_new}
    names |= {name: nearest.name for nearest, name in largest.items() if nearest}
    return [
        f"{sense.trend} {names[sense.name]}" if sense.trend else names[sense.name] + sense.movement
        for sense in word.senses
        if sense.movement
    ][:3]


def compare_senses(survey: Survey, clustering: Clustering) -> Comparison:
    if len(survey.groups) < 2:
        has = f"only '{survey.groups[0]}'" if survey.groups else "no value"
        raise InputError(f"--by {survey.grouping.by} has {has}, so there is nothing to compare.")
    chosen = survey.frequent(clustering.min_uses)
    shuffles = max(_FEWEST_SHUFFLES, _SHUFFLES_A_WORD * len(chosen))
    words = []
    with (
        stage("Comparing", len(chosen)) as advance,
        threadpool_limits(pipeline_of(survey.wsd).loading.threads),
    ):
        for word in chosen:
            words.append(
                _tested(induced(word, survey, clustering), survey, shuffles, survey.grouping.seed)
            )
            advance(1)
    corrected = iter(q_values([word.p_value for word in words if word.p_value is not None]))
    # Corpora and --groups come in the user's order.
    grouping = survey.grouping
    is_ordered = not grouping.by or bool(grouping.groups) or are_ordered(survey.groups)
    words = [
        w if w.p_value is None else _explained(replace(w, q_value=next(corrected)), is_ordered)
        for w in words
    ]
    words.sort(key=lambda word: (word.change is None, -(word.change or 0)))
    notes = [*survey.notes, *survey.ranking_notes(clustering.min_uses), *_unit_notes(survey)]
    return Comparison(words, survey.groups, notes, survey.provenance, survey.study.style)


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


def _explained(word: WordProfile, is_ordered: bool) -> WordProfile:
    if not _is_flagged(word):
        return word
    return replace(word, senses=tuple(_with_movement(sense, is_ordered) for sense in word.senses))


def _is_absent(share: Share) -> bool:
    return (share.share or 0) <= _TRACE and share.uses >= _LINES_TO_SHOW_ABSENCE


def _with_movement(sense: SenseProfile, is_ordered: bool) -> SenseProfile:
    """With the groups that have more of it and, if they have an order, its trend."""
    known = [share for share in sense.shares if share.share is not None]
    shares, sizes = [own.share or 0 for own in known], [own.effective_uses for own in known]
    trend: Trend | None = None
    if is_ordered and (sign := direction(shares, sizes)):
        if sign > 0:
            trend = "gained" if _is_absent(known[0]) else "rose"
        else:
            trend = "lost" if _is_absent(known[-1]) else "fell"
    more_in = tuple(known[position].group for position in groups_with_more(shares, sizes))
    return replace(sense, trend=trend, more_in=more_in)
