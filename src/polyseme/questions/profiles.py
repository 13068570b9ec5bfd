"""What is known of a word's senses in a corpus, whether they are listed or were induced."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from polyseme.base.products import Matrix
from polyseme.questions.sizes import FEWEST_LINES, Sizes, numbered
from polyseme.questions.statistics.clustering import Labels
from polyseme.questions.statistics.intervals import Interval, loyalty, share_interval
from polyseme.uses.use import Listed, Use

Trend = Literal["gained", "lost", "rose", "fell"]

SHOWN_LINES = 3
_READABLE = range(40, 300)


@dataclass(frozen=True)
class Share:
    """A sense in one group: `count` of the word's `uses` there. Too few get no `share`."""

    group: str
    count: int
    uses: int
    documents: int
    share: float | None
    interval: Interval | None
    per_million: float | None = None
    per_million_interval: Interval | None = None


@dataclass(frozen=True)
class SenseProfile:
    """An induced sense has the `nearest` listed one, and `is_new` if even that one fits badly."""

    sense: str | None
    name: str
    definition: str | None
    count: int
    shares: tuple[Share, ...]
    collocates: tuple[str, ...]
    typical: tuple[Use, ...]
    doubtful: tuple[Use, ...] = ()
    dispersion: float | None = None
    nearest: Listed | None = None
    fit: float | None = None
    is_new: bool | None = None
    trend: Trend | None = None

    @property
    def gloss(self) -> str:
        if self.is_new:
            return "no listed sense is near"
        if self.nearest:
            return f"near {self.nearest.name}: {self.nearest.definition or ''}".rstrip(": ")
        return self.definition or ""

    def fields(self, *names: str) -> dict[str, Any]:
        return {name: _plain(getattr(self, name)) for name in names}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Use):
        return value.to_dict() | ({"group": value.group} if value.group else {})
    return asdict(value) if isinstance(value, Listed | Share) else value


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


def counted(n: int, thing: str) -> str:
    return f"{n:,} {thing}{'s' * (n != 1)}"


def shares_of(
    uses: Sequence[Use], labels: Labels, originals: Labels, groups: Sequence[str], sizes: Sizes
) -> list[tuple[Share, ...]]:
    """For each label, its share of each group. `originals` are the uses that repeat no other."""
    n_distinct = Counter(uses[i].group for i in originals)
    positions: dict[str, list[int]] = {group: [] for group in groups}
    for i, use in enumerate(uses):
        positions[use.group].append(i)
    cells, n_documents = {}, {}
    for group, own in positions.items():
        units = numbered(sizes.unit_of(uses[i]) for i in own)
        documents = numbered(uses[i].document for i in own)
        totals, own_labels = np.bincount(units), labels[own]
        for label in range(labels.max() + 1):
            has = own_labels == label
            cells[label, group] = np.bincount(units[has], minlength=len(totals)), totals
            n_documents[label, group] = len(np.unique(documents[has]))
    usual = loyalty(cells.values())

    def share(label: int, group: str) -> Share:
        hits, totals = cells[label, group]
        counts = group, int(hits.sum()), len(positions[group]), n_documents[label, group]
        if n_distinct[group] < FEWEST_LINES:
            return Share(*counts, None, None)
        interval = share_interval(hits, totals, n_distinct[group], usual)
        return Share(*counts, counts[1] / counts[2], interval)

    return [tuple(share(label, group) for group in groups) for label in range(labels.max() + 1)]


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    return ">99%" if 0.995 <= share < 1 else "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def cautions(uses: Sequence[Use], originals: Labels, groups: Sequence[str]) -> list[str]:
    """What a reader must know before trusting a word's figures."""
    if not uses:
        return ["It does not occur."]
    notes = []
    if repeats := len(uses) - len(originals):
        notes.append(f"Duplicate lines: {repeats:,}. They are counted, but add no evidence.")
    n_distinct = Counter(uses[i].group for i in originals)
    few = [group for group in groups if n_distinct[group] < FEWEST_LINES]
    if few:
        more = f" and {len(few) - 4:,} more" * (len(few) > 4)
        where = f" in {', '.join(few[:4])}{more}" * any(few)
        notes.append(
            f"Too few uses{where}: under {FEWEST_LINES} distinct lines get a count and no more."
        )
    return notes


def best_lines(ranked: Sequence[Use]) -> tuple[Use, ...]:
    """Of the leading lines, those that are easy to read, each of another document if it can be."""
    leading = ranked[: max(len(ranked) // 3, SHOWN_LINES)]
    seen: Counter[Hashable] = Counter()

    def drawbacks(use: Use) -> tuple[bool, int]:
        seen[use.document] += 1
        return len(use.text) not in _READABLE, seen[use.document]

    return tuple(sorted(leading, key=drawbacks)[:SHOWN_LINES])
