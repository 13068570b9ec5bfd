"""A report with a section for each word, and in it one for each sense."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.plurals import counted
from polyseme.questions.profiles import SenseProfile, Share, WordProfile
from polyseme.questions.provenance import Provenance
from polyseme.questions.reports.blocks import (
    Cell,
    Examples,
    HeadingBlock,
    Link,
    Picture,
    Remark,
    ReportBlock,
    TableBlock,
)
from polyseme.questions.reports.drawing import Figure
from polyseme.questions.reports.figures import PENS, Chart, pen
from polyseme.questions.reports.report import Report
from polyseme.questions.settings import Presentation
from polyseme.questions.wording import percent, rate, some_of

_MOST_GROUPS_LISTED = 30


@dataclass(frozen=True, repr=False)
class WordsReport(Report):
    """The first `top` of the `words` are shown in full. `report["bank"]` is one of them."""

    words: Sequence[WordProfile]
    groups: Sequence[str]
    notes: Sequence[str]
    provenance: Provenance
    style: Presentation

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", self.provenance.inputs)
        senses = [sense for word in self.words for sense in word.senses]
        names = [*self.groups, *(word.word for word in self.words)]
        labelled = [name for name in self.style.labels or () if name not in names]
        for flag, named in (("--show", self.style.show or ()), ("--labels", labelled)):
            if unknown := [n for n in named if not any(sense.is_called(n) for sense in senses)]:
                there = some_of([sense.name for sense in senses], 20) or "none"
                raise InputError(f"{flag}: '{unknown[0]}' was not found. The senses are: {there}.")

    @property
    def model(self) -> str:
        return self.provenance.model

    @property
    def seed(self) -> int:
        return self.provenance.seed

    @property
    def top(self) -> int:
        return self.style.top

    def __getitem__(self, word: str) -> WordProfile:
        return {profile.word: profile for profile in self.words}[word]

    def __iter__(self) -> Iterator[WordProfile]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {counted(len(self.words), 'word')}>"

    @abstractmethod
    def word_fields(self, word: WordProfile) -> dict[str, Any]: ...

    def cautions(self) -> list[str]:
        own = [f"{word.word}: {' '.join(word.notes)}" for word in self.words if word.notes]
        more = [f"{len(own) - self.top:,} more words have notes, which --json shows."]
        return [*self.notes, *own[: self.top], *more * (len(own) > self.top)]

    def overview(self) -> Iterator[ReportBlock]:
        if len(self.words) > 1:
            rows: list[list[Cell]] = [[self.link(w), self.summary(w)] for w in self.words]
            yield TableBlock(["word", ""], rows[: max(self.top, _MOST_GROUPS_LISTED)], (0, 1))

    def link(self, word: WordProfile) -> Cell:
        is_shown = any(word is own for own in self.words[: self.top])
        return Link(word.word) if is_shown else word.word

    def summary(self, word: WordProfile) -> str:
        return counted(word.uses, "use")

    def chart(self, word: WordProfile) -> Chart:
        return Chart(word, self.style, "The clusters are not checked.")

    def map_of(self, word: WordProfile) -> Figure | None:
        return self.chart(word).map(*word.mapped, self.seed) if word.mapped else None

    def to_dict(self) -> dict[str, Any]:
        words = [
            {"word": word.word, **self.word_fields(word), "notes": list(word.notes)}
            for word in self.words
        ]
        about = {"model": self.model, "corpus": self.provenance.corpus, "seed": self.seed}
        groups = [group for group in self.groups if group]
        return {"words": words, "groups": groups, **about, "notes": list(self.notes)}

    def figures(self) -> list[Figure]:
        return list(filter(None, (self.chart(word).shares() for word in self.words[: self.top])))

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        yield Remark(f"Corpus: {self.provenance.corpus}. Tagged by {self.provenance.tagger}.")
        yield from (Remark(note, is_caution=True) for note in self.notes)
        yield from self.overview()
        for word in self.words[: self.top]:
            yield HeadingBlock(word.word, self.summary(word))
            yield from (Remark(note, 2, is_caution=True) for note in word.notes)
            if pictures and any(own.share is not None for s in word.senses for own in s.shares):
                drawn = self.chart(word).shares(), self.map_of(word)
                yield from (Picture(figure, word.word) for figure in drawn if figure)
            for position, sense in enumerate(word.senses):
                yield from _sense_blocks(sense, position)
        if (hidden := len(self.words) - self.top) > 0:
            more = counted(hidden, "more word")
            yield HeadingBlock(more, "are in the table and the JSON. To show them, raise --top.")


def _sense_blocks(sense: SenseProfile, position: int) -> Iterator[ReportBlock]:
    yield HeadingBlock(sense.name + sense.movement, sense.gloss, pen(position).colour)
    typical = [(use.group or "typical", use) for use in sense.typical]
    if position >= len(PENS):
        yield Examples([(counted(sense.count, "use"), use) for use in sense.typical[:1]])
        return
    has_rates = any(share.per_million is not None for share in sense.shares)
    is_checked = any(share.checked for share in sense.shares)
    headings = ["", "", "share", "95%", "tagged" if is_checked else "uses", "documents"]
    shares = sense.shares
    if len(shares) > _MOST_GROUPS_LISTED:
        shares = tuple(sorted(shares, key=lambda share: -share.count)[:_MOST_GROUPS_LISTED])
        yield Remark(f"The {len(shares)} groups that have it most, of {len(sense.shares)}:", 4)
    rows = [_share_cells(share, has_rates) for share in shares]
    yield TableBlock(headings + ["per million", "95%"] * has_rates, rows, (0, 1), 4)
    for relation, own in groupby(sense.collocations, lambda collocate: collocate.relation):
        words = ", ".join(f"{c.word} ({c.count:,}; {c.log_dice:.1f})" for c in own)
        yield Remark(f"{relation or 'Near it'} (lines; logDice): {words}", 4)
    yield Examples([*typical, *(("doubtful", use) for use in sense.doubtful)])


def _share_cells(share: Share, has_rates: bool) -> list[Cell]:
    cells: list[Cell] = [share.group, "", "too few", ""]
    if share.share is not None and share.interval:
        low, high = share.interval
        cells[1:] = share.share, percent(share.share), f"{100 * low:.0f}–{high:.0%}"
    cells += [f"{share.count:,} of {share.uses:,}", f"{share.documents:,}"]
    if share.per_million is not None and share.per_million_interval:
        return [*cells, rate(share.per_million), "–".join(map(rate, share.per_million_interval))]
    return cells + ["", ""] * has_rates


def share_fields(share: Share) -> dict[str, Any]:
    low, high = share.interval or (None, None)
    return {
        "group": share.group,
        "count": share.count,
        "uses": share.uses,
        "share": share.share,
        "share_low": low,
        "share_high": high,
        "documents": share.documents,
    }
