"""The reading text of a TEI document or corpus, with the header's title, author and date."""

import io
import re
from collections.abc import Iterator
from typing import Any

from polyseme.formats.columns import ReadOptions
from polyseme.formats.metadata import Part, Piece
from polyseme.formats.web_pages import Paragraphs
from polyseme.formats.xml_events import local_name, xml_content

ROOTS = ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2")
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_BLOCKS = re.compile(
    r"ab|argument|back|bibl|body|byline|castItem|cell|closer|dateline|div\d?|docAuthor|docDate"
    r"|docImprint|entry|epigraph|figDesc|front|head|item|label|lg|opener|p|postscript|row|s|salute"
    r"|signed|sp|speaker|stage|text|titlePart|trailer|u"
)
_LINES = ("l", "lb", "pb", "cb")
# Deletions, running heads and descriptions of what is missing.
_NOT_TEXT = ("del", "fw", "desc", "rdg", "facsimile", "standOff", "binaryObject", "fs")
# In a <choice>, each of these stands beside the editor's reading.
_UNEDITED = ("sic", "orig", "abbr")
_FIELDS = {
    ("titleStmt", "title"): "title",
    ("titleStmt", "author"): "author",
    ("creation", "date"): "date",
    ("sourceDesc", "date"): "date",
}
_LONGEST_FIELD = 1000
_LONGEST_NOTES = 1 << 20


class _Header:
    def __init__(self) -> None:
        self.fields: dict[str, str] = {}
        self._open: Any = None
        self._key = self._text = ""

    def meet(self, event: str, element: Any, text: str) -> None:
        if event == "start" and self._open is None:
            places = ((local_name(outer), local_name(element)) for outer in element.iterancestors())
            self._key = next(filter(None, map(_FIELDS.get, places)), "")
            self._open, self._text = element if self._key else None, ""
        elif event == "text" and len(self._text) < _LONGEST_FIELD:
            self._text += text
        elif event == "end" and element is self._open:
            if value := element.get("when") or " ".join(self._text.split()):
                self.fields.setdefault(self._key, value)
            self._open = None


class _Body:
    """A note waits for the end of its paragraph, so that it does not break a sentence."""

    def __init__(self) -> None:
        self.text, self._notes = Paragraphs(), Paragraphs()
        self._n_hidden = self._n_notes = self._length_of_notes = 0
        self._is_joined = False

    def meet(self, event: str, element: Any, text: str) -> None:
        name = local_name(element)
        own = self._notes if self._n_notes else self.text
        step = {"start": 1, "end": -1}.get(event, 0)
        if step and (name in _NOT_TEXT or (name in _UNEDITED and _is_in_choice(element))):
            self._n_hidden += step
        elif self._n_hidden:
            return
        elif not step:
            self._add(own, "" if name in ("choice", "subst") else text)
        elif name == "note":
            self._n_notes += step
            self._notes.gap("\n\n")
        elif name in _LINES and element.get("break") == "no":
            own.join()
            self._is_joined = True
        elif name in _LINES:
            own.gap("\n")
        elif (
            name == "w"
            and step == 1
            and not self._is_joined
            and element.get("join") not in ("left", "both")
            and not _is_in_word(element)
        ):
            own.gap(" ")
        elif name == "w" and step == -1:
            self._is_joined = element.get("join") in ("right", "both")
        elif _BLOCKS.fullmatch(name):
            own.gap("\n\n")
            if not self._n_notes:
                self._place_notes()

    def _add(self, own: Paragraphs, text: str) -> None:
        own.add(text.lstrip() if self._is_joined else text)
        self._is_joined = self._is_joined and not text.strip()
        self._length_of_notes += len(text) * bool(self._n_notes)
        if self._length_of_notes > _LONGEST_NOTES:
            self._place_notes()

    def _place_notes(self) -> None:
        for paragraph in filter(None, self._notes.take().split("\n\n")):
            self.text.gap("\n\n")
            self.text.add(paragraph)
            self.text.gap("\n\n")
        self._length_of_notes = 0


def _is_in_choice(element: Any) -> bool:
    return local_name(element.getparent()) == "choice"


def _is_in_word(element: Any) -> bool:
    return local_name(element.getparent()) == "w"


def read_tei(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Each <TEI> of a corpus is a document."""
    header, body, part = _Header(), _Body(), None
    source, n_documents, in_header = stream.name, 0, False
    for event, element, text in xml_content(stream, stream.name):
        name = local_name(element)
        if event == "start" and name in ROOTS:
            header, body, part = _Header(), _Body(), None
            n_documents += name.startswith("TEI")
            if element.getparent() is not None:
                source = f"{stream.name}#{element.get(_ID) or n_documents}"
        elif event != "text" and name == "teiHeader":
            in_header = event == "start"
        elif in_header:
            header.meet(event, element, text)
        else:
            body.meet(event, element, text)
            if piece := body.text.take():
                part = part or Part(source, header.fields)
                yield part, piece
