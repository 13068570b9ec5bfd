"""Find the outputs of `tag` that lie beside their own sources, and would count twice."""

import html
import logging
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Protocol, TypeVar

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes, suffix_of
from polyseme.formats.tables import TableRow

logger = logging.getLogger(__name__)

ROW_OF_FILE = re.compile(r":\d+$|#[^/\\]*$")
_CONCORDANCE = {"source", "left", "word", "right", "sense", "basis"}
_HEAD_BYTES = 1 << 15
# By suffix: what only `tag` writes, and where it names its first source.
_SIGNS = {
    ".html": ("<title>Word senses</title>", r"<h2>([^<>]*)</h2>"),
    ".conllu": ("SenseConfidence=", r"(?m)^# newdoc id = (.*)"),
    **dict.fromkeys((".vrt", ".vert"), ("sense_confidence", r'<doc\b[^<>]* file="([^"]*)"')),
}


class _Source(Protocol):
    @property
    def content(self) -> object: ...
    @property
    def first_row(self) -> TableRow | None: ...
    @property
    def is_tagged(self) -> bool: ...


S = TypeVar("S", bound=_Source)


def _first_source(source: _Source, path: Path) -> str | None:
    """None if `tag` did not write it. A file that cannot be read is reported in its turn."""
    with suppress(InputError):
        if signs := _SIGNS.get(suffix_of(path)):
            with open_bytes(path) as stream:
                head = stream.read(_HEAD_BYTES).decode(errors="replace")
            found = re.search(signs[1], head) if signs[0] in head else None
            return html.unescape(found[1]) if found else None
        if (row := source.first_row) and (source.is_tagged or {*row.header} >= _CONCORDANCE):
            return str(row.values[row.header.index("source")])
    return None


def _end_of(name: str) -> tuple[str, ...]:
    return tuple(part for part in PurePath(name).parts[-2:] if part != "..")


def without_own_outputs(sources: list[S], named: Collection[Path]) -> list[S]:
    """One that is `named` is read. A source is known by its path's end, as corpora get moved."""
    files = {own.content: own for own in sources if isinstance(own.content, Path)}
    outputs = {
        path: first
        for path, own in files.items()
        if path not in named and (first := _first_source(own, path))
    }
    if not outputs:
        return sources
    texts = [path for path in files if path not in outputs]
    # A link may have been tagged under its own name, or under that of its file.
    places = [*map(Path.absolute, texts), *map(Path.resolve, texts)]
    ends = {place.parts[-n:] for place in places for n in (1, 2)}
    doubles = set()
    for path, first in outputs.items():
        # What looks like the number of a row may be part of the name: "talk #1.txt".
        names = (first, ROW_OF_FILE.sub("", first))
        if file := next((name for name in names if _end_of(name) in ends), None):
            doubles.add(path)
            logger.warning(
                "%s is not read, as tag made it from %s, which is. To read it, name it.", path, file
            )
    return [
        own for own in sources if not (isinstance(own.content, Path) and own.content in doubles)
    ]
