"""Key word in context: a line for each target, with the words one below the other."""

from collections.abc import Iterable
from typing import TextIO

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from polyseme.base.escaping import printable
from polyseme.base.results import Tagged

WINDOW = 45
_NARROWEST, _NODE, _SENSE, _SOURCE = 15, 8, 22, 16


def one_line(text: str) -> str:
    """A space at either end is kept, so that punctuation stays where it was."""
    return printable(" ".join(f"|{text}|".split())[1:-1])


def aligned(left: str, node: str, right: str, window: int) -> Text:
    """`window` is the number of the terminal's cells on each side. All lines are as wide."""
    left, node = one_line(left[-4 * window :]).strip(), one_line(node)
    before = set_cell_size(left[::-1], window)[::-1]
    room = max(window + _NODE - cell_len(node), 0)
    after = set_cell_size(one_line(right[: 4 * window]).strip(), room)
    return Text.assemble(before, "  ", (node, "bold"), "  ", after)


def write(tagged: Iterable[Tagged], stream: TextIO, window: int | None = None) -> None:
    console = Console(file=stream, soft_wrap=True)
    if window is None:
        fitting = max((console.width - _NODE - _SENSE - _SOURCE - 8) // 2, _NARROWEST)
        window = fitting if console.is_terminal else WINDOW
    room = console.width - 2 * window - _NODE - _SENSE - 8
    for sentence, targets in tagged:
        source = one_line(sentence.source)
        if console.is_terminal and len(source) > room >= _SOURCE:
            source = "…" + source[1 - room :]
        for target in targets:
            start, end = target.start - sentence.start, target.spans[-1][1] - sentence.start
            text = sentence.text
            line = aligned(text[:start], text[start:end], text[end:], window)
            sense = one_line(target.own_name or target.name or target.sense or "-")
            line.append(f"  {sense:{_SENSE}}", "cyan").append(f"  {source}", "dim")
            if target.decided_by:
                line.append(one_line(f" by {target.decided_by}"), "dim")
            if console.is_terminal:
                console.print(line)
            else:
                stream.write(line.plain + "\n")
