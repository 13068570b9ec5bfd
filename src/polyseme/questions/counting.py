"""`count`: how often each listed sense of a word occurs in each group."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName
from polyseme.base.plurals import counted
from polyseme.base.results import LEAST_FIT
from polyseme.corpora.given import Data
from polyseme.model import Disambiguator, Words
from polyseme.questions.checking.choices import NONE, UNSURE
from polyseme.questions.checking.correction import corrected, estimates, reliability
from polyseme.questions.checking.method import method_sentence, workbench_senses
from polyseme.questions.checking.sheet import CheckedSample, SampleSheet, read_checked, sample_sheet
from polyseme.questions.collocates import collocates
from polyseme.questions.examples import good_examples
from polyseme.questions.profiles import SenseProfile, WordProfile, cautions, shares_of
from polyseme.questions.rates import Rates
from polyseme.questions.reports.blocks import Remark, ReportBlock
from polyseme.questions.reports.drawing import Figure
from polyseme.questions.reports.figures import Chart
from polyseme.questions.reports.words import WordsReport, share_fields
from polyseme.questions.settings import Counting
from polyseme.questions.sizes import FEWEST_LINES, distinct
from polyseme.questions.statistics.clustering import Labels, sample_of
from polyseme.questions.statistics.estimates import Estimate
from polyseme.questions.statistics.maps import MOST_MAPPED
from polyseme.questions.study import Model, Study
from polyseme.questions.survey import Survey, survey
from polyseme.questions.wording import some_of
from polyseme.second_opinion.settings import ASK_BELOW, ASK_PARALLEL, ASK_TIMEOUT
from polyseme.uses.use import Listed, Use

_NO_SENSE = "a name or a function word, or not listed, or not sure enough"
_UNCHECKED = "Not checked: the intervals allow for sampling, and not for wrong senses."
# Any inventory lacks the sense of some uses, so fewer than this are not worth a note.
_SHARE_UNFIT = 0.2
_PARTLY_CORRECTED = (
    "Only shares and rates are corrected. Counts, documents and dispersion are by the model's "
    "tags, and so are examples and collocates, apart from the checked lines."
)


def count(
    data: Data,
    words: Words = None,
    *,
    by: str | None = None,
    groups: Words = None,
    metadata: Data | None = None,
    date_order: str | None = None,
    document: str | None = None,
    seed: int = 0,
    scheme: Data | None = None,
    multiwords: str = "keep",
    sample: int | None = None,
    checked: Data | None = None,
    top: int = 10,
    examples: int = 3,
    title: str | None = None,
    labels: Mapping[str, str] | str | None = None,
    show: Words = None,
    measure: str = "share",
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
    ask: str | None = None,
    ask_url: str | None = None,
    ask_below: float = ASK_BELOW,
    ask_limit: int | None = None,
    ask_dry_run: bool = False,
    ask_parallel: int = ASK_PARALLEL,
    ask_timeout: float = ASK_TIMEOUT,
) -> "SenseCounts | SampleSheet":
    """The senses of some words, by group. The options are those of `polyseme count`.

    With `sample`, it gives the sheet of lines to check, which `checked` takes once it is labelled.
    With both, the new sheet has the old one's labels for the lines that they share.
    """
    arguments = locals()
    counting, study = Counting.of(arguments), Study.of(arguments)
    found = survey(study, study.sources(data), points=False)
    if counting.sample:
        return sample_sheet(found, counting.sample, checked)
    return count_senses(found, None if checked is None else read_checked(checked, found), measure)


@dataclass(frozen=True, repr=False)
class SenseCounts(WordsReport):
    """`method` says how the figures were made, in words that a paper can use."""

    title = "Senses counted"
    columns = ("word", "sense", "name", "group", "count", "uses", "share")

    method: str
    measure: str
    _wsd: Disambiguator = field(compare=False)

    def word_fields(self, word: WordProfile) -> dict[str, Any]:
        names = ("sense", "name", "definition", "count", "dispersion", "shares", "collocates")
        senses = [
            sense.fields(*names, "collocations", "typical") | {"own_name": sense.name}
            for sense in word.senses
        ]
        return {"uses": word.uses, "senses": senses}

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"method": self.method}

    def rows(self) -> Iterator[dict[str, Any]]:
        for word in self.words:
            if not word.senses:
                yield {"word": word.word, "count": 0, "uses": 0, "note": " ".join(word.notes)}
            note = " ".join([*word.notes, *[_UNCHECKED] * (not _is_checked(word))])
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
                    "typical": next((use.text for use in sense.typical), None),
                    "note": note,
                    "checked": share.checked,
                    # So that the table can be joined to what `tag` wrote.
                    "own_name": sense.name,
                }

    def cautions(self) -> list[str]:
        return [*super().cautions(), f"Method: {self.method}"]

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        yield from super().blocks(pictures=pictures)
        yield from (Remark(""), Remark(f"Method: {self.method}"))

    def chart(self, word: WordProfile) -> Chart:
        basis = "The senses are not checked."
        if n := _n_checked(word):
            basis = f"Corrected from {counted(n, 'checked line')}."
        elif n := workbench_senses(word.lines)["person"]:
            basis = f"A person labelled {n:,} of {counted(word.uses, 'line')}."
            basis += " The rest are not checked." * (n < word.uses)
        return Chart(word, self.style, basis, self.measure)

    def map_of(self, word: WordProfile) -> Figure:
        """Counting needs no points, so only the lines on a map are given any."""
        originals = distinct(word.lines)
        chosen = originals[sample_of(len(originals), MOST_MAPPED, self.seed)]
        points = self._wsd.embed_many(
            (u.text, u.start, u.end) for u in (word.lines[i] for i in chosen)
        )
        return self.chart(word).map(chosen, points, self.seed)


def _n_checked(word: WordProfile) -> int:
    return sum(share.checked for sense in word.senses[:1] for share in sense.shares)


def _is_checked(word: WordProfile) -> bool:
    return bool(_n_checked(word)) or workbench_senses(word.lines)["person"] == word.uses


def count_senses(found: Survey, checked: CheckedSample | None, measure: str) -> SenseCounts:
    notes = list(found.notes)
    rates = Rates(found.sizes) if found.sizes.is_whole_text else None
    if rates is None:
        if measure == "rate":
            raise InputError("--measure rate needs the whole text, and this is only chosen lines.")
        notes.append(
            "There are no rates per million words, as the input has only chosen lines. "
            "Collocates are scored against those."
        )
    words = [_profile(word, found, rates, checked) for word in found.words]
    if checked is None and not all(map(_is_checked, words)):
        notes.append(f"{_UNCHECKED} --sample draws lines for you to check.")
    if checked:
        notes.append(_PARTLY_CORRECTED)
    shared = words, found.groups, notes, found.provenance, found.study.style
    return SenseCounts(*shared, method_sentence(found, checked), measure, found.wsd)


def _profile(
    word: str, found: Survey, rates: Rates | None, checked: CheckedSample | None
) -> WordProfile:
    uses = found.uses(word)
    originals = distinct(uses)
    notes = cautions(uses, originals, found.groups)
    if not uses:
        return WordProfile(word, 0, notes=tuple(notes))
    if not checked and (n := sum(map(_is_unfit, uses))) >= _SHARE_UNFIT * len(uses):
        notes.append(
            f"No listed sense fits well in {n:,} of {counted(len(uses), 'use')}, yet each is "
            f"counted under one. --min-fit {LEAST_FIT} counts them as no sense."
        )
    # A line that could not be judged is like one that was not checked, and is no sense.
    given = {line: own for line, own in checked.labels.items() if own != UNSURE} if checked else {}
    listed, labels, truths = _numbered(uses, given)
    reliable = reliability(labels.tolist(), truths)
    shares = shares_of(uses, labels, len(listed), originals, found.groups, found.sizes, reliable)
    by_group = _estimates(uses, labels, truths, len(listed), found.grouping.seed)
    n_checked = Counter(uses[i].group for i in truths)
    few = [own.group for own in shares[0] if own.share is not None and own.group not in by_group]
    if checked and few:
        where = f" in {some_of(few)}" * any(few)
        notes.append(f"Too few checked lines{where}: under {FEWEST_LINES} give no share.")
    # A line that a person has checked is an example of the sense that they gave it.
    best = labels.copy()
    best[list(truths)] = list(truths.values())
    senses = []
    for label, sense in enumerate(listed):
        own = [uses[i] for i in np.flatnonzero(labels == label)]
        lines = [uses[i] for i in originals[best[originals] == label]]
        surest = sorted(lines or own, key=lambda use: (id(use) not in given, -_sureness(use)))
        surest = [use for use in surest if id(use) in given or not _is_unfit(use)] or surest
        checks = {group: estimated[label] for group, estimated in by_group.items()}
        if checked:
            shares[label] = tuple(
                corrected(share, checks.get(share.group), n_checked[share.group])
                for share in shares[label]
            )
        profile = SenseProfile(
            sense.sense if sense else None,
            sense.name if sense else "no sense",
            sense.definition if sense else _NO_SENSE,
            len(own),
            shares[label],
            collocates(lines, found.frequencies),
            good_examples(surest, found.study.style.examples),
        )
        n_distinct = int((labels[originals] == label).sum())
        senses.append(rates.added_to(profile, own, n_distinct, checks) if rates else profile)
    return WordProfile(
        word, len(uses), tuple(senses), tuple(notes), lines=uses, labels=labels.tolist()
    )


def _sureness(use: Use) -> float:
    return (use.confidence or 0) * (1 if use.fit is None else use.fit)


def _is_unfit(use: Use) -> bool:
    return use.listed is not None and use.fit is not None and use.fit < LEAST_FIT


def _numbered(
    uses: Sequence[Use], given: Mapping[int, Listed]
) -> tuple[list[Listed | None], Labels, dict[int, int]]:
    """The senses, the commonest first; the number of each use's; and that of each checked use's.

    A sense that only the person found is among them.
    """
    verdicts = {i: given[id(use)] for i, use in enumerate(uses) if id(use) in given}
    truths = {i: None if label == NONE else label for i, label in verdicts.items()}
    tagged, true = Counter(use.listed for use in uses), Counter(truths.values())
    listed = sorted(tagged | true, key=lambda sense: (-true[sense], -tagged[sense]))
    number = {sense: n for n, sense in enumerate(listed)}
    labels = np.array([number[use.listed] for use in uses])
    return listed, labels, {i: number[sense] for i, sense in truths.items()}


def _estimates(
    uses: Sequence[Use], labels: Labels, truths: Mapping[int, int], n_senses: int, seed: int
) -> dict[str, dict[int, Estimate]]:
    """For each group that has enough checked lines, the true share of each sense."""
    positions: dict[str, list[int]] = defaultdict(list)
    for i, use in enumerate(uses):
        positions[use.group].append(i)
    found = {}
    for group, own in positions.items():
        checked = {line: truths[i] for line, i in enumerate(own) if i in truths}
        found[group] = estimates(labels[own].tolist(), checked, n_senses, seed)
    return {group: own for group, own in found.items() if own}
