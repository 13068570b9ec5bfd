"""A word's shares, its timeline, and the map of its uses."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from polyseme.base.products import Matrix
from polyseme.formats.writers.kwic import one_line
from polyseme.questions.profiles import SenseProfile, Share, WordProfile, counted, percent
from polyseme.questions.reports.drawing import (
    GREY,
    INK,
    PALE,
    WIDTH,
    Area,
    Dot,
    Figure,
    Label,
    Shape,
    Stroke,
    box,
)
from polyseme.questions.statistics.clustering import Labels
from polyseme.questions.statistics.maps import flatten

# Okabe and Ito's, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5195")
_OTHER = "#aab0ba"
_MARGIN, _TOP, _ROW = 20, 62, 42
_PLOT_WIDTH, _PLOT_HEIGHT, _LEGEND = 470, 300, 560
_MOST_PANELS, _FEWEST_TIMES = 4, 3
_MOST_CURVES, _LEAST_CURVED = 5, 0.04
_TIME = re.compile(r"([12]\d{3})(?:s|-(\d\d)(?:-(\d\d))?|[-–][12]\d{3})?")


def colour(position: int) -> str:
    return COLOURS[position] if position < len(COLOURS) else _OTHER


def times(groups: Sequence[str]) -> list[float] | None:
    """In years, if the groups are years, decades, months or days."""
    found = [match for group in groups if (match := _TIME.fullmatch(group))]
    if len(found) < max(len(groups), _FEWEST_TIMES):
        return None
    years = [int(m[1]) + (int(m[2] or 1) - 1) / 12 + (int(m[3] or 1) - 1) / 372 for m in found]
    return years if len(set(years)) == len(years) else None


def _cut(text: str, length: int) -> str:
    text = one_line(text)
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def _heading(word: WordProfile, what: str) -> list[Shape]:
    title = Label((_MARGIN, 28), _cut(word.word, 35), 18, is_bold=True)
    return [title, Label((WIDTH - _MARGIN, 28), what, 12, GREY, "end")]


def _key(sense: SenseProfile, position: int, x: float, y: float, length: int) -> Iterator[Shape]:
    yield box(x, y - 10, 10, 10, colour(position))
    name = sense.name + (f" ({sense.trend})" if sense.trend else "")
    yield Label((x + 16, y), _cut(name, length - 8), is_bold=True)
    for number, line in enumerate(
        textwrap.wrap(one_line(sense.gloss), length, max_lines=2, placeholder="…")
    ):
        yield Label((x + 16, y + 12 * (number + 1)), line, 10, GREY)


def _legend(word: WordProfile, n_shown: int = len(COLOURS)) -> Iterator[Shape]:
    for position, sense in enumerate(word.senses[:n_shown]):
        yield from _key(sense, position, _LEGEND, _TOP + position * _ROW, 52)
    if rest := word.senses[n_shown:]:
        y, n_uses = _TOP + n_shown * _ROW, sum(sense.count for sense in rest)
        yield box(_LEGEND, y - 10, 10, 10, _OTHER)
        yield Label(
            (_LEGEND + 16, y), f"{len(rest)} rarer, with {counted(n_uses, 'use')}", colour=GREY
        )


def shares(word: WordProfile) -> Figure:
    """Over time as lines; in a few groups as bars with intervals; in many as stacked bars."""
    groups = word.senses[0].shares
    years = times([share.group for share in groups])
    if years and sum(share.share is not None for share in groups) > 1:
        return _timeline(word, years)
    return _panels(word) if len(groups) <= _MOST_PANELS else _stacks(word)


def _panels(word: WordProfile) -> Figure:
    shown, groups = word.senses[: len(COLOURS)], word.senses[0].shares
    left, top = 310, _TOP + 22
    step = (WIDTH - left - _MARGIN) / len(groups)
    length = step - 48
    shapes = _heading(word, "Share of its uses, with 95% intervals")
    for column, group in enumerate(groups):
        x = left + column * step
        shapes.append(Label((x, _TOP - 8), _cut(group.group, int(step / 8)), is_bold=True))
        shapes.append(Label((x, _TOP + 5), f"n = {group.uses:,}", 10, GREY))
    for position, sense in enumerate(shown):
        y = top + position * _ROW
        shapes += _key(sense, position, _MARGIN, y, 50)
        for column, share in enumerate(sense.shares):
            shapes += _bar(share, left + column * step, y - 8, length, colour(position))
    bottom = top + len(shown) * _ROW
    if rest := word.senses[len(shown) :]:
        note = f"Not shown: {len(rest)} rarer, with {sum(sense.count for sense in rest):,} uses"
        shapes.append(Label((_MARGIN, bottom), note, 10, GREY))
    return Figure(f"Shares of the senses of {word.word}", bottom + 16, shapes)


def _bar(share: Share, x: float, y: float, length: float, fill: str) -> Iterator[Shape]:
    if share.share is None or share.interval is None:
        yield Label((x, y + 13), f"{share.count} of {share.uses}: too few", 11, GREY)
        return
    low, high = (x + length * edge for edge in share.interval)
    yield box(x, y, length, 18, PALE)
    yield box(x, y, length * share.share, 18, fill)
    yield Stroke([(low, y + 9), (high, y + 9)], INK)
    yield from (Stroke([(edge, y + 5), (edge, y + 13)], INK) for edge in (low, high))
    yield Label((x + length + 5, y + 13), percent(share.share), 11)


def _stacks(word: WordProfile) -> Figure:
    groups, left, length = word.senses[0].shares, 170, 320
    shapes = [*_heading(word, "Share of its uses"), *_legend(word)]
    for row, group in enumerate(groups):
        x, y = float(left), _TOP - 10 + row * 20
        shapes.append(Label((left - 8, y + 12), _cut(group.group, 24), 11, anchor="end"))
        shapes.append(Label((left + length + 5, y + 12), f"n = {group.uses:,}", 10, GREY))
        if group.share is None:
            shapes.append(Label((left, y + 12), "too few", 10, GREY))
        for position, sense in enumerate(word.senses):
            if share := sense.shares[row].share:
                shapes.append(box(x, y, length * share, 16, colour(position)))
                x += length * share
    height = _TOP + max(len(groups) * 20, min(len(word.senses), len(COLOURS) + 1) * _ROW)
    return Figure(f"Shares of the senses of {word.word}", height, shapes)


def _timeline(word: WordProfile, years: list[float]) -> Figure:
    left, top, first, span = 60, _TOP - 10, min(years), max(years) - min(years)
    xs = [left + 10 + (year - first) / span * (_PLOT_WIDTH - 20) for year in years]

    def y(share: float) -> float:
        return top + (1 - share) * _PLOT_HEIGHT

    # The bands of many rare senses would hide the rest.
    shown = [s for s in word.senses[:_MOST_CURVES] if s.count >= _LEAST_CURVED * len(word.lines)]
    shapes = [*_heading(word, "Share of its uses, with 95% intervals"), *_legend(word, len(shown))]
    for level in (0, 0.25, 0.5, 0.75, 1):
        shapes.append(Stroke([(left, y(level)), (left + _PLOT_WIDTH, y(level))], PALE))
        shapes.append(Label((left - 6, y(level) + 4), f"{level:.0%}", 11, GREY, "end"))
    ticks = sorted(zip(xs, word.senses[0].shares, strict=True), key=lambda tick: tick[0])
    last = -float(WIDTH)
    for x, group in ticks:
        # A span of years is named by its first.
        name = group.group[:5] if "–" in group.group else group.group
        if x - last >= max(7 * len(name) + 7, 44):
            shapes.append(Label((x, y(0) + 16), name, 11, anchor="middle"))
            shapes.append(Label((x, y(0) + 29), f"n = {group.uses:,}", 9, GREY, "middle"))
            last = x
    if rest := word.senses[len(shown) :]:
        totals = (
            (x, y(sum(sense.shares[i].share or 0 for sense in rest)))
            for i, x in enumerate(xs)
            if rest[0].shares[i].share is not None
        )
        shapes.append(Stroke(sorted(totals), _OTHER, 1.5))
    for position, sense in reversed(list(enumerate(shown))):
        known = sorted(
            (x, y(share.share), y(share.interval[0]), y(share.interval[1]))
            for x, share in zip(xs, sense.shares, strict=True)
            if share.share is not None and share.interval
        )
        band = [(x, low) for x, _, low, _ in known] + [(x, high) for x, *_, high in known[::-1]]
        line = [(x, middle) for x, middle, *_ in known]
        shapes += [Area(band, colour(position), 0.13), Stroke(line, colour(position), 2)]
        shapes += [Dot(place, colour(position), 3.5) for place in line]
    return Figure(f"The senses of {word.word} over time", y(0) + 46, shapes)


def map_of_uses(word: WordProfile, positions: Labels, points: Matrix, seed: int) -> Figure:
    top = _TOP - 14
    bottom = top + _PLOT_HEIGHT + 20
    what = f"{len(positions):,} of its uses; like ones lie together"
    shapes = [*_heading(word, what), *_legend(word)]
    shapes.append(box(_MARGIN, top, _PLOT_WIDTH + 40, _PLOT_HEIGHT + 20, "#f5f6f8"))
    places = flatten(points.astype("float32"), seed=seed).tolist()
    for position, (x, y) in zip(positions, places, strict=True):
        use = word.lines[position]
        left, right = one_line(use.left[-300:]), one_line(use.right[:300])
        form = f"[{one_line(use.form)}]"
        caption = Label((_MARGIN, bottom + 18), f"{left[-60:]}{form}{right[:60]}")
        tip = f"{left}{form}{right}\n{use.group} {use.source}"
        at = (_MARGIN + 20 + x * _PLOT_WIDTH, top + 10 + y * _PLOT_HEIGHT)
        shapes.append(Dot(at, colour(word.labels[position]), 4, tip, caption))
    return Figure(f"A map of the uses of {word.word}", bottom + 30, shapes)
