"""The text of a Word document.

python-docx holds the whole document in memory, and its paragraphs leave out footnotes, text boxes
and tracked insertions, so the XML is streamed here.
"""

import io
import logging
import re
from collections.abc import Iterator
from typing import IO

from polyseme.formats.archives import damaged, open_archive
from polyseme.formats.columns import ReadOptions
from polyseme.formats.metadata import Part, Piece
from polyseme.formats.xml_events import local_name, xml_content

logger = logging.getLogger(__name__)

KIND = "a Word document"
_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = re.compile(r"word/(footnotes|endnotes)\.xml")
_MARGINS = re.compile(r"word/(header|footer|comments)\d*\.xml")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Deleted and moved text, a drawing's second copy, tab stops, and the reading above a character.
_NOT_TEXT = ("del", "moveFrom", "Fallback", "pPr", "rt")


def read_docx(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """The body with its tables and text boxes, then the notes. Tracked changes are accepted."""
    part = Part(stream.name)
    with open_archive(stream, KIND) as (archive, _):
        names = archive.namelist()
        if not (bodies := list(filter(_BODY.fullmatch, names))):
            raise damaged(stream.name, KIND)
        for name in [*bodies, *sorted(filter(_NOTES.fullmatch, names), reverse=True)]:
            with archive.open(name) as member:
                yield from ((part, text) for text in _text(member, stream.name))
        unread = set()
        for margin in filter(None, map(_MARGINS.fullmatch, names)):
            with archive.open(margin[0]) as member:
                if any(text.strip() for text in _text(member, stream.name)):
                    unread.add(margin[1].removesuffix("s") + "s")
    if unread:
        logger.warning("%s: its %s are not read.", stream.name, " and ".join(sorted(unread)))


def _text(member: IO[bytes], file: str) -> Iterator[str]:
    n_hidden, has_text = 0, False
    for event, element, text in xml_content(member, file):
        name = local_name(element)
        if event != "text" and name in _NOT_TEXT:
            n_hidden += 1 if event == "start" else -1
        elif n_hidden:
            continue
        elif event == "text" and name == "t":
            has_text = True
            yield text
        elif event == "start" and name in _CHARACTERS:
            yield _CHARACTERS[name]
        elif event != "text" and name == "p" and has_text:
            has_text = False
            yield "\n\n"
