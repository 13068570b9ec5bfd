"""The text of a Word document, as Word shows it with every tracked change accepted.

python-docx holds the whole document in memory, and its paragraphs leave out footnotes, text boxes
and tracked insertions, so the XML is streamed here.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice

from polyseme.base.files import named_stream
from polyseme.formats.archives import damaged, open_archive
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.documents.flow import PARAGRAPH, Flow, Omissions, Style
from polyseme.formats.documents.mail import message_text, messages_in
from polyseme.formats.documents.web_pages import page_text
from polyseme.formats.documents.xinclude import XmlEvent, rest_of_element, skip_element
from polyseme.formats.metadata import Part, Piece
from polyseme.formats.xml_events import local_name, xml_content

KIND = "a Word document"
_BODY = re.compile(r"word/document\d*\.xml")
_NOTES = re.compile(r"word/(footnotes|endnotes)\.xml")
_MARGINS = re.compile(r"word/(header|footer|comment)s?\d*\.xml")
_OBJECTS = re.compile(r"word/(charts/chart\d*\.xml|diagrams/data\d*\.xml|embeddings/.+)")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# What is not read, with its name in the report. Moved text is read where it went.
_NOT_TEXT = {"del": "deletions", "moveFrom": "", "rt": "ruby"}
_DRAWINGS = ("drawing", "pict", "object", "txbxContent")
# The paragraph's end was deleted or moved, or the paragraph is only an initial letter.
_RUNS_ON = ("del", "moveFrom", "dropCap")
_APART = ("sym", "oMath", "num", "den", "fName")
_OFF = ("0", "false", "off")
# Styles and links past these are not looked up, so that memory stays small.
_MOST_STYLES, _MOST_LINKS = 10_000, 300_000

Properties = dict[str, str]
"""Of a run, a paragraph or a style: the value of each of `_PROPERTIES` that is set."""
_PROPERTIES = ("vanish", "vertAlign", "rStyle", "pStyle", "basedOn", "del", "moveFrom")


def read_docx(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """The body with its tables and text boxes, then the notes."""
    part, omissions = Part(stream.name), Omissions()
    with open_archive(stream, KIND) as (archive, _):
        names = archive.namelist()
        if not (bodies := list(filter(_BODY.fullmatch, names))):
            raise damaged(stream.name, KIND)
        package = _Package(archive, stream.name)
        for name in [*bodies, *sorted(filter(_NOTES.fullmatch, names), reverse=True)]:
            yield from ((part, text) for text in _Story(package, name, omissions).text())
        for margin in filter(None, map(_MARGINS.fullmatch, names)):
            texts = _Story(package, margin[0], Omissions()).text()
            omissions[f"{margin[1]}s"] += any(map(str.strip, texts))
    omissions["charts and embedded objects"] += len(list(filter(_OBJECTS.fullmatch, names)))
    omissions.report(stream.name)


class _Package:
    """The parts of a document that its text refers to."""

    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self._archive, self.file = archive, file
        self._unread = set(archive.namelist())
        self._styles: dict[str, Properties] = {}
        events = self.events("word/styles.xml")
        for event in events:
            if event.name == "style" and len(self._styles) < _MOST_STYLES:
                self._styles[event.attributes.get("styleId", "")] = _properties(events)

    def events(self, name: str) -> Iterator[XmlEvent]:
        """None if there is no such part. Strict and transitional files differ in namespaces."""
        if name not in self._unread:
            return
        with self._archive.open(name) as member:
            for kind, element, text in xml_content(member, self.file):
                if kind == "start":
                    attributes = {key.rpartition("}")[2]: value for key, value in element.items()}
                    yield XmlEvent(1, local_name(element), attributes)
                else:
                    yield XmlEvent(0, text=text) if text else XmlEvent(-1, local_name(element))

    def inherited(self, style: str | None) -> Properties:
        """A style's properties, with those of the few styles that it is based on."""
        found: Properties = {}
        for _ in range(16):
            if not (own := self._styles.get(style or "")):
                break
            found, style = own | found, own.get("basedOn")
        return found

    def imports(self, story: str) -> dict[str, str]:
        """The part that each <altChunk> of a story may name."""
        folder, name = posixpath.split(story)
        return {
            own.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, own["Target"]))[1:]
            for _, _, own, _ in islice(self.events(f"{folder}/_rels/{name}.rels"), _MOST_LINKS)
            if "Target" in own and own.get("Type", "chunk").lower().endswith("chunk")
        }

    def imported_text(self, name: str, omissions: Omissions) -> Iterator[str]:
        """A page or text that Word would convert as it opens the document. Each is read once."""
        suffix = posixpath.splitext(name)[1].lower()
        if name not in self._unread or not suffix.startswith((".htm", ".xht", ".mht", ".txt")):
            omissions["imported documents, which Word takes in when it saves the file"] += 1
            return
        self._unread.remove(name)
        with self._archive.open(name) as member:
            stream = named_stream(member, f"{self.file}[{name}]")
            if suffix == ".txt":
                yield from decode_blocks(stream)
            elif suffix.startswith(".mht"):
                for message in messages_in(stream):
                    yield from message_text(message, stream.name, omissions)
            else:
                yield from page_text(decode_blocks(stream), stream.name, omissions)


def _properties(events: Iterator[XmlEvent]) -> Properties:
    """Of an element that has just started. A tracked change holds the properties of before."""
    found, inside = {}, rest_of_element(events)
    for event in inside:
        if event.step == 1 and event.name.endswith("PrChange"):
            skip_element(inside)
        elif event.step == 1 and event.name in _PROPERTIES:
            found[event.name] = event.attributes.get("val", "true")
        elif event.name == "framePr" and event.attributes.get("dropCap", "none") != "none":
            found["dropCap"] = "true"
    return found


def _is_hidden(properties: Mapping[str, str]) -> bool:
    return properties.get("vanish", "0") not in _OFF


@dataclass
class _Paragraph:
    """`mark` has the properties of the paragraph's end, and `run` those of its current run."""

    style: Properties = field(default_factory=dict)
    mark: Properties = field(default_factory=dict)
    run: Properties = field(default_factory=dict)
    is_note_mark: bool = False


class _Story:
    """One part's text: the body, the footnotes or a header."""

    def __init__(self, package: _Package, name: str, omissions: Omissions) -> None:
        self._package, self._omissions = package, omissions
        self._events, self._imports = package.events(name), package.imports(name)
        self._flow = Flow(omissions, keeps_spaces=True)
        self._paragraphs = [_Paragraph()]
        # For each open <AlternateContent>, how much text had been read before it.
        self._alternatives: list[int] = []
        self._n_texts = 0

    def text(self) -> Iterator[str]:
        for event in self._events:
            if event.name == "altChunk" and event.step == 1:
                name = self._imports.get(event.attributes.get("id", ""), "")
                yield self._finish()
                yield from self._package.imported_text(name, self._omissions)
                yield PARAGRAPH
            elif event.step == 1:
                self._start(event)
            elif event.step:
                self._end(event.name)
            if piece := self._flow.take():
                yield piece
        yield self._finish()

    def _finish(self) -> str:
        return (rest := self._flow.finish()) and rest + PARAGRAPH

    def _start(self, event: XmlEvent) -> None:
        name, events, paragraph = event.name, self._events, self._paragraphs[-1]
        if name == "t":
            self._add("".join(inner.text for inner in rest_of_element(events)))
        elif name == "r":
            paragraph.run, paragraph.is_note_mark = paragraph.style, False
        elif name == "rPr":
            own = _properties(events)
            paragraph.run = paragraph.style | self._package.inherited(own.get("rStyle")) | own
        elif name == "p":
            self._paragraphs.append(_Paragraph())
        elif name == "pPr":
            paragraph.mark = _properties(events)
            paragraph.style = self._package.inherited(paragraph.mark.get("pStyle"))
        elif name in _CHARACTERS:
            self._add(_CHARACTERS[name])
        elif name in _NOT_TEXT:
            if skip_element(events) and _NOT_TEXT[name]:
                self._omissions[_NOT_TEXT[name]] += 1
        elif name == "sdtPr":
            # An empty field of a form shows a prompt, such as "Click here to enter text".
            if "showingPlcHdr" in {own.name for own in rest_of_element(events)}:
                self._omissions["prompts of empty fields"] += skip_element(events)
                self._flow.text.part()
        elif name in _DRAWINGS:
            self._flow.open_aside()
        elif name == "AlternateContent":
            self._alternatives.append(self._n_texts)
        elif name in ("Choice", "Fallback"):
            # Each shows the same thing, for another version of Word.
            if self._alternatives and self._n_texts > self._alternatives[-1]:
                skip_element(events)
        elif name in ("footnoteReference", "endnoteReference"):
            paragraph.is_note_mark = event.attributes.get("customMarkFollows", "0") not in _OFF
        elif name in _APART:
            self._flow.text.part()

    def _end(self, name: str) -> None:
        if name == "p":
            mark = self._paragraphs.pop().mark
            if mark.keys().isdisjoint(_RUNS_ON) and not _is_hidden(mark):
                self._flow.end_paragraph()
        elif name in ("tc", "footnote", "endnote"):
            self._flow.end_paragraph()
        elif name in _DRAWINGS:
            self._flow.close_aside()
        elif name == "AlternateContent":
            self._alternatives.pop()
        elif name in _APART:
            self._flow.text.part()

    def _add(self, text: str) -> None:
        paragraph = self._paragraphs[-1]
        self._n_texts += 1
        if paragraph.is_note_mark:
            self._omissions["footnote marks"] += 1
        elif _is_hidden(paragraph.run):
            self._omissions["hidden text"] += bool(text.strip())
        else:
            is_raised = paragraph.run.get("vertAlign") == "superscript"
            self._flow.text.add(text, Style.RAISED if is_raised else Style.PLAIN)
