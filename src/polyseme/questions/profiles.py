"""What is known of a word's senses in a corpus, whether they are listed or were induced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from polyseme.base.products import Matrix
from polyseme.questions.collocates import Collocate
from polyseme.questions.sizes import FEWEST_LINES, Sizes, numbered
from polyseme.questions.statistics.clustering import Labels
from polyseme.questions.statistics.intervals import (
    Interval,
    effective_size,
    intraclass_correlation,
    share_interval,
)
from polyseme.questions.wording import some_of
from polyseme.uses.use import Listed, Use

Trend = Literal["gained", "lost", "rose", "fell"]


@dataclass(frozen=True)
class Share:
    """A sense in one group: `count` of the word's `uses` there. Too few get no `share`.

    The uses are worth `effective_uses` independent ones. If a person has `checked` some, `share`
    and `per_million` are corrected, while `count` is still the model's.
    """

    group: str
    count: int
    uses: int
    documents: int
    share: float | None
    interval: Interval | None
    per_million: float | None = None
    per_million_interval: Interval | None = None
    effective_uses: float = 0
    checked: int = 0


@dataclass(frozen=True)
class SenseProfile:
    """An induced sense has the `nearest` listed one, or else `is_new`, as even that fits badly.

    In a comparison, it has `more_in` some groups, and a `trend` only if they have an order.
    """

    sense: str | None
    name: str
    definition: str | None
    count: int
    shares: tuple[Share, ...]
    collocations: tuple[Collocate, ...]
    typical: tuple[Use, ...]
    doubtful: tuple[Use, ...] = ()
    dispersion: float | None = None
    nearest: Listed | None = None
    fit: float | None = None
    is_new: bool | None = None
    trend: Trend | None = None
    more_in: tuple[str, ...] = ()

    @property
    def collocates(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(collocate.word for collocate in self.collocations))

    @property
    def gloss(self) -> str:
        if self.is_new:
            return "no listed sense is near"
        if self.nearest:
            return f"near {self.nearest.name}: {self.nearest.definition or ''}".rstrip(": ")
        return self.definition or ""

    @property
    def movement(self) -> str:
        """What follows its name in a heading."""
        more = self.more_in and f"more in {some_of(self.more_in)}"
        return f" ({self.trend or more})" if self.trend or more else ""

    def is_called(self, name: str) -> bool:
        return name.casefold() in (self.name.casefold(), (self.sense or "").casefold())

    def fields(self, *names: str) -> dict[str, Any]:
        return {name: _plain(getattr(self, name)) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Use):
        return value.to_dict() | ({"group": value.group} if value.group else {})
    return asdict(value) if isinstance(value, Listed | Share | Collocate) else value


@dataclass(frozen=True)
class WordProfile:
    """`labels[i]` is the position in `senses` of `lines[i]`. `uses` counts any left unsampled too.

    `mapped` holds the positions and the points of the lines that a map shows.
    """

    word: str
    uses: int
    senses: tuple[SenseProfile, ...] = ()
    notes: tuple[str, ...] = ()
    outside: float | None = None
    change: float | None = None
    p_value: float | None = None
    q_value: float | None = None
    lines: Sequence[Use] = field(default=(), repr=False)
    labels: Sequence[int] = field(default=(), repr=False)
    mapped: tuple[Labels, Matrix] | None = field(default=None, repr=False, compare=False)


def shares_of(
    uses: Sequence[Use],
    labels: Labels,
    n_senses: int,
    originals: Labels,
    groups: Sequence[str],
    sizes: Sizes,
    reliability: float = 1,
) -> list[tuple[Share, ...]]:
    """For each sense, its share of each group. `originals` are the uses that repeat no other.

    `reliability` is that of the labels, if a check has measured it.
    """
    n_distinct = Counter(uses[i].group for i in originals)
    positions: dict[str, list[int]] = {group: [] for group in groups}
    for i, use in enumerate(uses):
        positions[use.group].append(i)
    cells, n_documents = {}, {}
    for group, own in positions.items():
        units = numbered(sizes.unit_of(uses[i]) for i in own)
        documents = numbered(uses[i].document for i in own)
        totals, own_labels = np.bincount(units), labels[own]
        for label in range(n_senses):
            has = own_labels == label
            cells[label, group] = np.bincount(units[has], minlength=len(totals)), totals
            n_documents[label, group] = len(np.unique(documents[has]))
    correlation = min(intraclass_correlation(cells.values()) / reliability, 1)

    def share(label: int, group: str) -> Share:
        hits, totals = cells[label, group]
        counts = group, int(hits.sum()), len(positions[group]), n_documents[label, group]
        if n_distinct[group] < FEWEST_LINES:
            return Share(*counts, None, None)
        value = counts[1] / counts[2]
        size = effective_size(hits, totals, n_distinct[group], correlation)
        return Share(*counts, value, share_interval(value, size), effective_uses=size)

    return [tuple(share(label, group) for group in groups) for label in range(n_senses)]


def cautions(uses: Sequence[Use], originals: Labels, groups: Sequence[str]) -> list[str]:
    """What a reader must know before trusting a word's figures."""
    if not uses:
        return ["It does not occur."]
    notes = []
    if repeats := len(uses) - len(originals):
        notes.append(f"Duplicate lines: {repeats:,}. They are counted, but add no evidence.")
    n_distinct = Counter(uses[i].group for i in originals)
    if few := [group for group in groups if n_distinct[group] < FEWEST_LINES]:
        where = f" in {some_of(few)}" * any(few)
        notes.append(
            f"Too few uses{where}: under {FEWEST_LINES} distinct lines get a count and no more."
        )
    return notes
