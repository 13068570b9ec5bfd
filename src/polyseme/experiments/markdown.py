"""Tables of results, in which users' words and names stay text."""

import re
from collections.abc import Iterable, Sequence

from polyseme.base.escaping import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Padded, so as to be read in a terminal too. A column with nothing in it is left out."""
    body = [list(map(plain, row)) for row in rows]
    columns = [column for column in zip(headings, *body, strict=True) if any(column[1:])]
    padded = []
    for position, (heading, *cells) in enumerate(columns):
        width = max(3, *map(len, (heading, *cells)))
        align, rule = (str.rjust, "-" * (width - 1) + ":") if position else (str.ljust, "-" * width)
        padded.append([align(cell, width) for cell in (heading, rule, *cells)])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True)) or "None."
