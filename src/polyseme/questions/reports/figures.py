"""A word's shares or rates as a timeline or as bars, and the map of its uses.

Senses differ in marker and dashes as well as in colour, so that a figure can be printed in grey.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from rich.cells import cell_len, set_cell_size

from polyseme.base.products import Matrix
from polyseme.formats.writers.kwic import one_line
from polyseme.questions.profiles import SenseProfile, Share, WordProfile
from polyseme.questions.reports.drawing import (
    GREY,
    INK,
    PALE,
    WIDTH,
    Area,
    Dot,
    Figure,
    Label,
    Place,
    Shape,
    Stroke,
    box,
)
from polyseme.questions.settings import Presentation
from polyseme.questions.statistics.clustering import Labels
from polyseme.questions.statistics.maps import flatten
from polyseme.questions.wording import percent, rate, some_of

_MARGIN, _TOP, _ROW = 16, 62, 19
_PLOT_HEIGHT = 260
_FEWEST_TIMES, _MOST_WITH_WHISKERS = 3, 14
_MOST_CURVES, _LEAST_CURVED = 5, 0.04
_MOST_GROUPS_NESTED, _MOST_PANELS = 4, 4
# The average width of a letter, as a part of its size.
_LETTER = 0.53
_TIME = re.compile(r"([12]\d{3})(?:s|-(\d\d)(?:-(\d\d))?|[-–][12]\d{3})?")


@dataclass(frozen=True)
class Pen:
    colour: str
    marker: str
    dashes: tuple[float, ...] = ()
    is_hollow: bool = False

    def dot(self, at: Place, tip: str = "", caption: Label | None = None) -> Dot:
        return Dot(
            at, self.colour, 4 - 0.6 * self.is_hollow, self.marker, self.is_hollow, tip, caption
        )

    def line(self, points: Sequence[Place]) -> Stroke:
        return Stroke(points, self.colour, 2, self.dashes)


# Okabe and Ito's colours, which the colour-blind can tell apart.
PENS = (
    Pen("#0072b2", "circle"),
    Pen("#d55e00", "square", (7, 3), is_hollow=True),
    Pen("#009e73", "triangle", (2, 3)),
    Pen("#1c2330", "diamond", (9, 3, 2, 3), is_hollow=True),
    Pen("#cc79a7", "square", (13, 4)),
    Pen("#e69f00", "circle", (4, 4), is_hollow=True),
    Pen("#56b4e9", "diamond", (2, 3, 2, 7)),
)
_RARER = Pen("#8b93a1", "triangle", is_hollow=True)


def pen(position: int) -> Pen:
    return PENS[position] if position < len(PENS) else _RARER


def _times(groups: Sequence[str]) -> list[float] | None:
    """In years, if the groups are years, decades, months or days."""
    found = [match for group in groups if (match := _TIME.fullmatch(group))]
    if len(found) < max(len(groups), _FEWEST_TIMES):
        return None
    years = [int(m[1]) + (int(m[2] or 1) - 1) / 12 + (int(m[3] or 1) - 1) / 372 for m in found]
    return years if len(set(years)) == len(years) else None


def _width(text: str, size: int = 12) -> float:
    return cell_len(text) * size * _LETTER


def _cut(text: str, room: float, size: int = 12) -> str:
    text, cells = one_line(text), max(round(room / size / _LETTER), 1)
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1).rstrip() + "…"


def _is_prominent(sense: SenseProfile) -> bool:
    """Common overall, or surely so at some time, as a new sense may be."""
    known = [(own.share or 0, own.interval[0], own.uses) for own in sense.shares if own.interval]
    overall = sum(share * uses for share, _, uses in known) / sum(uses for *_, uses in known)
    return max(overall, *(low for _, low, _ in known)) >= _LEAST_CURVED


def axis_ticks(highest: float) -> list[float]:
    """Round numbers from 0 to just above `highest`, in at most five steps."""
    unit = 10.0 ** floor(log10(highest / 5)) if highest > 0 else 1.0
    step = next(unit * size for size in (1, 2, 5, 10) if highest <= 5 * unit * size)
    return [n * step for n in range(max(ceil(highest / step - 1e-9), 1) + 1)]


@dataclass(frozen=True)
class Chart:
    """Draws one word. `basis` says what its figures rest on."""

    word: WordProfile
    style: Presentation
    basis: str
    measure: str = "share"

    def estimate(self, share: Share) -> tuple[float, float, float] | None:
        """The value that is drawn, and its interval."""
        if self.measure == "rate":
            value, interval = share.per_million, share.per_million_interval
        else:
            value, interval = share.share, share.interval
        return None if value is None or interval is None else (value, *interval)

    def shares(self) -> Figure | None:
        """Over time as lines, and otherwise as bars. None if there is nothing to draw."""
        senses = self._chosen() if self.style.show else self.word.senses
        groups = senses[0].shares if senses else ()
        if not (n_known := sum(self.estimate(share) is not None for share in groups)):
            return None
        if n_known > 1 and (years := _times([share.group for share in groups])):
            common = list(filter(_is_prominent, senses))[:_MOST_CURVES]
            return self._timeline(senses if self.style.show else common or senses[:1], years)
        if len(groups) <= _MOST_GROUPS_NESTED:
            return self._bars(senses if self.style.show else senses[: len(PENS)])
        return self._panels(senses if self.style.show else senses[:_MOST_PANELS])

    def _chosen(self) -> list[SenseProfile]:
        names = self.style.show or ()
        return [sense for name in names for sense in self.word.senses if sense.is_called(name)]

    def _label(self, name: str) -> str:
        return one_line(dict(self.style.labels or {}).get(name, name))

    def _name(self, sense: SenseProfile) -> tuple[str, str]:
        """Its name and its gloss. The user's own label needs no gloss."""
        labels = dict(self.style.labels or {})
        own = next((label for name, label in labels.items() if sense.is_called(name)), None)
        return one_line(own or sense.name) + sense.movement, "" if own else sense.gloss

    def _heading(self, subtitle: str = "") -> list[Shape]:
        what = "Per million words" if self.measure == "rate" else "Share of its uses"
        subtitle = subtitle or f"{what}, with 95% intervals. {self.basis}"
        title = self.style.title or self._label(self.word.word)
        room = WIDTH - 2 * _MARGIN
        return [
            Label((_MARGIN, 24), _cut(title, room, 16), 15, is_bold=True),
            Label((_MARGIN, 42), _cut(subtitle, room, 11), 11, GREY),
        ]

    def _ticks(self, senses: Sequence[SenseProfile]) -> list[float]:
        known = [own for sense in senses for own in map(self.estimate, sense.shares) if own]
        highest = max(high for *_, high in known)
        if self.measure == "rate":
            # One small group's interval must not flatten all the rest.
            highest = min(highest, 2 * max(value for value, *_ in known) or highest)
        return axis_ticks(highest)

    def _tick_label(self, value: float) -> str:
        return f"{value:,.10g}" if self.measure == "rate" else f"{100 * value:g}%"

    def _left_out(self, shown: Sequence[SenseProfile], y: float) -> Iterator[Shape]:
        if rest := [sense for sense in self.word.senses if sense not in shown]:
            note = f"Not shown: {some_of([self._name(sense)[0] for sense in rest])}."
            yield Label((_MARGIN, y), _cut(note, WIDTH - 2 * _MARGIN, 11), 11, GREY)

    def _named(self, sense: SenseProfile, x: float, y: float) -> Iterator[Shape]:
        name, gloss = self._name(sense)
        name = _cut(name, WIDTH - _MARGIN - x, 13)
        yield Label((x, y), name, is_bold=True)
        start = x + _width(name, 14) + 8
        if gloss and (room := WIDTH - _MARGIN - start) > 60:
            yield Label((start, y), _cut(gloss, room, 11), 11, GREY)

    def _pens(self, senses: Sequence[SenseProfile]) -> list[Pen]:
        """Each sense keeps its pen in all a page's figures, unless it is too rare to have one."""
        ranks = [self.word.senses.index(sense) for sense in senses]
        return list(map(pen, ranks if max(ranks) < len(PENS) else range(len(senses))))

    def _legend(
        self, senses: Sequence[SenseProfile], y: float, *, lines: bool
    ) -> tuple[list[Shape], float]:
        """With the place of the row after it. Senses share a row unless there are glosses."""
        shapes: list[Shape] = []
        x, key = float(_MARGIN), 52 if lines else 18
        has_glosses = any(self._name(sense)[1] for sense in senses)
        for sense, own in zip(senses, self._pens(senses), strict=True):
            width = key + _width(self._name(sense)[0], 14)
            if shapes and (has_glosses or x + width > WIDTH - _MARGIN):
                x, y = _MARGIN, y + _ROW
            shapes += [own.line([(x, y - 4), (x + 44, y - 4)])] * lines
            shapes.append(own.dot((x + (22 if lines else 6), y - 4)))
            shapes += self._named(sense, x + key, y)
            x += width + _MARGIN
        return shapes, y + _ROW

    def _timeline(self, senses: Sequence[SenseProfile], years: list[float]) -> Figure:
        ticks, left, bottom = self._ticks(senses), 58, _TOP + _PLOT_HEIGHT
        first, span = min(years), max(years) - min(years)
        xs = [left + 28 + (year - first) / span * (WIDTH - _MARGIN - left - 56) for year in years]

        def y(value: float) -> float:
            return bottom - min(value / ticks[-1], 1) * _PLOT_HEIGHT

        shapes = self._heading()
        for tick in ticks:
            shapes.append(
                Stroke([(left, y(tick)), (WIDTH - _MARGIN, y(tick))], PALE if tick else INK)
            )
            shapes.append(Label((left - 6, y(tick) + 4), self._tick_label(tick), anchor="end"))
        shapes += self._time_axis(xs, bottom)
        for position, sense in reversed(list(enumerate(senses))):
            estimates = zip(xs, map(self.estimate, sense.shares), strict=True)
            known = sorted((x, *map(y, own)) for x, own in estimates if own)
            shapes += _curve(known, self._pens(senses)[position], position - (len(senses) - 1) / 2)
        legend, end = self._legend(senses, bottom + 56, lines=True)
        shapes += [*legend, *self._left_out(senses, end)]
        return Figure(f"The senses of {self.word.word} over time", end + 10, shapes)

    def _time_axis(self, xs: Sequence[float], y: float) -> Iterator[Shape]:
        free = 0.0
        for x, group in sorted(
            zip(xs, self.word.senses[0].shares, strict=True), key=lambda t: t[0]
        ):
            name = re.sub(r"^(\d\d)(\d\d–)\1", r"\1\2", self._label(group.group))
            size = f"n = {group.uses:,}"
            half = max(_width(name, 11), _width(size, 10)) / 2 + 3
            yield Stroke([(x, y), (x, y + 3)], INK)
            if x - half >= free:
                yield Label((x, y + 17), name, 11, anchor="middle")
                yield Label((x, y + 30), size, 10, GREY, "middle")
                free = x + half

    def _group_labels(self) -> tuple[list[str], float]:
        """Each group's name and size, and where the bars beside them can begin."""
        labels = [
            f"{_cut(self._label(share.group), 150)} (n = {share.uses:,})".lstrip()
            for share in self.word.senses[0].shares
        ]
        return labels, _MARGIN + max(map(_width, labels)) + 12

    def _bars(self, senses: Sequence[SenseProfile]) -> Figure:
        """Under each sense, a bar for each group."""
        (labels, left), ticks = self._group_labels(), self._ticks(senses)
        length, y = WIDTH - _MARGIN - 44 - left, float(_TOP + 6)
        shapes = self._heading()
        for sense in senses:
            shapes += self._named(sense, _MARGIN, y)
            shapes += _grid(ticks, left, length, y + 6, y + 8 + len(labels) * _ROW)
            for label, share in zip(labels, sense.shares, strict=True):
                y += _ROW
                shapes.append(Label((left - 8, y + 1), label, anchor="end"))
                shapes += self._bar(share, (left, y - 3), length, ticks[-1])
                if own := self.estimate(share):
                    value = rate(own[0]) if self.measure == "rate" else percent(own[0])
                    shapes.append(Label((WIDTH - _MARGIN, y + 1), value, anchor="end"))
            y += 26
        shapes += self._value_axis(ticks, left, length, y - 18)
        shapes += self._left_out(senses, y + 16)
        return Figure(f"Shares of the senses of {self.word.word}", y + 26, shapes)

    def _panels(self, senses: Sequence[SenseProfile]) -> Figure:
        """Side by side, a panel for each sense, with a row for each group."""
        (labels, left), ticks = self._group_labels(), self._ticks(senses)
        step, top = (WIDTH - left) / len(senses), _TOP + 14
        length, bottom = step - 34, top + len(labels) * _ROW
        ys = [top + (row + 0.5) * _ROW for row in range(len(labels))]
        shapes = self._heading()
        shapes += (
            Label((left - 8, y + 4), own, anchor="end") for y, own in zip(ys, labels, strict=True)
        )
        for column, sense in enumerate(senses):
            x = left + column * step
            shapes.append(Label((x, top - 7), _cut(self._name(sense)[0], step, 13), is_bold=True))
            shapes += [
                *_grid(ticks, x, length, top, bottom),
                *self._value_axis(ticks, x, length, bottom),
            ]
            for y, share in zip(ys, sense.shares, strict=True):
                shapes += self._bar(share, (x, y), length, ticks[-1])
        end = bottom + 38.0
        for sense in senses:
            if self._name(sense)[1]:
                shapes += self._named(sense, _MARGIN, end)
                end += _ROW
        shapes += self._left_out(senses, end)
        return Figure(f"Shares of the senses of {self.word.word}", end + 10, shapes)

    def _value_axis(self, ticks: list[float], x: float, length: float, y: float) -> Iterator[Shape]:
        yield Stroke([(x, y), (x + length, y)], INK)
        for tick in ticks if length > 40 * len(ticks) else (ticks[0], ticks[-1]):
            at = x + length * tick / ticks[-1]
            yield Label((at, y + 14), self._tick_label(tick), 11, anchor="middle")

    def _bar(self, share: Share, at: Place, length: float, highest: float) -> Iterator[Shape]:
        x, y = at
        if (own := self.estimate(share)) is None:
            yield Label((x + 4, y + 4), "too few", 11, GREY)
            return
        end, low, high = (x + length * min(value / highest, 1) for value in own)
        yield box(x, y - 6.5, end - x, 13, "#86b6d8")
        yield Stroke([(low, y), (high, y)], INK)
        yield from (Stroke([(edge, y - 3), (edge, y + 3)], INK) for edge in (low, high))

    def map(self, positions: Labels, points: Matrix, seed: int) -> Figure:
        word, top, width, height = self.word, _TOP - 10, WIDTH - 2 * _MARGIN, _PLOT_HEIGHT + 60
        shown, bottom = word.senses[: len(PENS)], top + height
        shapes = self._heading(f"{len(positions):,} of its uses. Similar ones lie together.")
        shapes.append(box(_MARGIN, top, width, height, "#f5f6f8"))
        places = flatten(points.astype("float32"), seed=seed).tolist()
        # The keyboard then goes through one sense after another.
        dots = sorted(zip(positions, places, strict=True), key=lambda dot: word.labels[dot[0]])
        for position, (x, y) in dots:
            use = word.lines[position]
            left, right = one_line(use.left[-300:]), one_line(use.right[:300])
            form = f"[{one_line(use.form)}]"
            caption = Label((_MARGIN, bottom + 17), f"{left[-48:]}{form}{right[:48]}")
            tip = f"{left}{form}{right}\n{use.group} {use.source}"
            at = (_MARGIN + 12 + x * (width - 24), top + 12 + y * (height - 24))
            shapes.append(pen(word.labels[position]).dot(at, tip, caption))
        legend, end = self._legend(shown, bottom + 40, lines=False)
        shapes += legend
        if rest := word.senses[len(shown) :]:
            shapes.append(_RARER.dot((_MARGIN + 6, end - 4)))
            shapes.append(Label((_MARGIN + 18, end), f"{len(rest)} rarer", colour=GREY))
        return Figure(f"A map of the uses of {word.word}", end + 10, shapes)


def _grid(ticks: list[float], x: float, length: float, top: float, bottom: float) -> list[Shape]:
    places = (x + length * tick / ticks[-1] for tick in ticks)
    return [Stroke([(at, top), (at, bottom)], GREY if at == x else PALE) for at in places]


def _curve(known: Sequence[Sequence[float]], drawn: Pen, shift: float) -> Iterator[Shape]:
    """`known` has x, y and the interval's two y. Whiskers are shifted, so as not to overlap."""
    if len(known) > _MOST_WITH_WHISKERS:
        band = [(x, low) for x, _, low, _ in known] + [(x, high) for x, *_, high in known[::-1]]
        yield Area(band, drawn.colour, 0.08)
    else:
        known = [(x + 5 * shift, *ys) for x, *ys in known]
        yield from (Stroke([(x, low), (x, high)], drawn.colour) for x, _, low, high in known)
    line = [(x, y) for x, y, *_ in known]
    yield drawn.line(line)
    # Of very many markers, a few are enough to tell the lines apart.
    yield from map(drawn.dot, line[:: len(line) // 30 + 1])
