"""Running text: a plain file, or documents in <doc> tags as WikiExtractor writes them."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from polyseme.base.files import open_bytes
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks, whole_lines
from polyseme.formats.metadata import Part, Piece
from polyseme.formats.structures import DOCUMENTS, SENTENCES, Structures, tag_on, unescaped

_STRUCTURES = (*DOCUMENTS, *SENTENCES, "p", "head", "corpus")


def read_text(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    part = Part(stream.name)
    return ((part, block) for block in decode_blocks(stream, options.encoding))


def has_documents(head: str) -> bool:
    tag = tag_on(next(iter(head.lstrip().splitlines()), ""))
    return tag is not None and tag.name in DOCUMENTS


def read_documents(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Each line is a paragraph. A tag that is no structure of a corpus stays in the text."""
    structures = Structures(stream.name)
    part = structures.part()
    for number, line in enumerate(whole_lines(stream, options.encoding), 1):
        if (tag := tag_on(line)) and tag.name in _STRUCTURES:
            structures.meet(tag, number)
            if tag.name in DOCUMENTS:
                part = structures.part()
        elif text := line.strip():
            yield part, unescaped(text) + "\n\n"


def text_lines(stream: io.BufferedReader, encoding: str | None) -> Iterator[str]:
    """The lines that hold text. WikiExtractor's <doc> and </doc> lines do not."""
    for line in whole_lines(stream, encoding):
        if (text := line.strip()) and not ((tag := tag_on(text)) and tag.name == "doc"):
            yield text


def read_paragraphs(paths: Iterable[Path], encoding: str | None = None) -> Iterator[str]:
    """The paragraphs of files that are known to be plain text."""
    for path in paths:
        with open_bytes(path) as stream:
            yield from text_lines(stream, encoding)
