"""Corpora of running text: a paragraph or a sentence on each line."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from polyseme.base.files import open_bytes
from polyseme.formats.decoding import whole_lines

_DOCUMENT_TAG = re.compile(r"<doc(\s.*)?>|</doc>")


def read_paragraphs(paths: Iterable[Path], encoding: str | None = None) -> Iterator[str]:
    """The lines that hold text. WikiExtractor's <doc> and </doc> lines do not."""
    for path in paths:
        with open_bytes(path) as stream:
            for line in whole_lines(stream, encoding):
                if (text := line.strip()) and not _DOCUMENT_TAG.fullmatch(text):
                    yield text
