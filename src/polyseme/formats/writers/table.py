"""The terminal view of tagged text: each sentence, then a row for each of its words."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.style import Style

from polyseme.base.escaping import printable
from polyseme.base.results import Prediction, Tagged, is_doubted_only_sense, meaning
from polyseme.base.text import Sentence

_HEADINGS = ("word", "sense", "confidence", "definition")
_WIDEST_COLUMN = 40
_NARROWEST_DEFINITION = 30
_UNLIMITED = 1 << 20
_SURE, _LIKELY = 0.8, 0.5
_BOLD, _DIM, _CYAN = Style(bold=True), Style(dim=True), Style(color="cyan")
_GREEN, _YELLOW, _RED = (Style(color=name) for name in ("green", "yellow", "red"))
_ALL_DIM = (_DIM,) * len(_HEADINGS)
_SPACES = re.compile(r"\s+")


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    """Rich's own tables take longer to lay out than the model takes to tag, so this does it."""
    console = Console(file=stream)
    # Files and pipes get one line for each word, for grep's sake.
    width = console.width if console.is_terminal else _UNLIMITED
    has_headings = False
    for number, (sentence, targets) in enumerate(tagged):
        segments = [Segment("\n" if number else ""), *_sentence(sentence, targets)]
        segments += _rows(sentence, targets, width, with_headings=not has_headings)
        has_headings = has_headings or bool(targets)
        with console.capture() as capture:
            console.print(Segments(segments), crop=False, end="")
        stream.write(capture.get())


def _one_line(text: str) -> str:
    return printable(_SPACES.sub(" ", text))


def _sentence(sentence: Sentence, targets: list[Prediction]) -> Iterator[Segment]:
    position = sentence.start
    for start, end in sorted(span for target in targets if target.sense for span in target.spans):
        yield Segment(_one_line(sentence.slice(position, start)))
        yield Segment(_one_line(sentence.slice(start, end)), _BOLD)
        position = end
    yield Segment(_one_line(sentence.text[position - sentence.start :]) + "\n")


def _cells(sentence: Sentence, target: Prediction) -> tuple[str, ...]:
    word = " … ".join(sentence.slice(*span) for span in target.spans)
    if target.sense is None:
        reason = "not sure enough" if target.alternatives else "no sense is known for it"
        reason = reason if target.fits else "no listed sense fits well"
        reason = f"none of these, says {target.decided_by}" if target.decided_by else reason
        return _one_line(word), "-", "", _one_line(reason)
    chance = target.confidence or 0
    # A choice between senses is never shown as certain.
    confidence = f"{'█' * round(5 * chance):░<5} {min(chance, 0.99):4.0%}"
    if target.decided_by:
        confidence = _one_line(f"by {target.decided_by}")
    elif target.basis != "model" and not is_doubted_only_sense(target):
        confidence = target.basis.replace("-", " ")
    doubts = ["[no listed sense fits well]"] * (not target.fits) + ["[guessed]"] * target.guessed
    name = target.own_name or target.name or target.sense
    return (
        _one_line(word),
        _one_line(f"{target.group} ({name})" if target.group not in (None, name) else name),
        confidence,
        _one_line(" ".join([*doubts, meaning(target)]).strip()),
    )


def _styles(target: Prediction) -> tuple[Style | None, ...]:
    if target.sense is None:
        return _ALL_DIM
    chance = target.confidence or 0
    chance *= target.fits
    colour = _GREEN if chance >= _SURE else _YELLOW if chance >= _LIKELY else _RED
    is_ours = target.basis == "model" and not target.decided_by
    return _BOLD, _CYAN, colour if is_ours else _DIM, None


def _rows(
    sentence: Sentence, targets: list[Prediction], width: int, *, with_headings: bool
) -> Iterator[Segment]:
    rows = [(_cells(sentence, target), _styles(target)) for target in targets]
    if rows and with_headings:
        rows.insert(0, ((*_HEADINGS[:-1], _HEADINGS[-1] * any(r[0][-1] for r in rows)), _ALL_DIM))
    columns = list(zip(*(cells for cells, _ in rows), strict=True))[:-1]
    widths = [min(max(map(cell_len, column)), _WIDEST_COLUMN) for column in columns]
    indent = 2 + sum(column + 2 for column in widths)
    is_narrow = width - indent < _NARROWEST_DEFINITION
    margin = " " * (6 if is_narrow else indent)
    for (*cells, gloss), styles in rows:
        for cell, column, style in zip(cells, widths, styles, strict=False):
            yield Segment(f"  {cell}{' ' * (column - cell_len(cell))}", style)
        lines = textwrap.wrap(gloss, max(width - len(margin), 10))
        if lines:
            yield Segment(f"\n{margin}" if is_narrow else "  ")
            yield Segment(f"\n{margin}".join(lines), styles[-1])
        yield Segment("\n")
