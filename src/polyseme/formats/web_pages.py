"""The text of an HTML page, as a browser shows it."""

import io
import re
from collections.abc import Iterator, Mapping

from lxml import etree

from polyseme.base.errors import InputError
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.metadata import Part, Piece

DEEPEST = 10_000
LONGEST_MARKUP = 10_000_000
_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body)[\s>]",
    re.DOTALL | re.IGNORECASE,
)
_NOT_TEXT = frozenset(["script", "style", "template", "iframe", "noembed", "noframes", "rt", "rp"])
_BLOCKS = frozenset(
    [
        "address",
        "article",
        "aside",
        "blockquote",
        "body",
        "button",
        "caption",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "hr",
        "label",
        "legend",
        "li",
        "main",
        "nav",
        "noscript",
        "ol",
        "option",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "td",
        "text",
        "textarea",
        "th",
        "title",
        "tr",
        "ul",
    ]
)
_SPACES = re.compile(r"[ \t\r\n\f]+")


def is_html(head: str) -> bool:
    return bool(_START.match(head))


class Paragraphs:
    """Joins the text of markup, in which any run of white space is one space."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._gap: str | None = None

    def gap(self, gap: str) -> None:
        """Of the gaps between two words, the widest counts: "", a space, a line, a paragraph."""
        if self._gap is not None:
            self._gap = max(self._gap, gap, key=("", " ", "\n", "\n\n").index)

    def join(self) -> None:
        """The next text goes on with the last word."""
        self._gap = self._gap and ""

    def add(self, text: str) -> None:
        text = _SPACES.sub(" ", text)
        self.gap(" " if text.startswith(" ") else "")
        if words := text.strip(" "):
            self._pieces += [self._gap or "", words]
            self._gap = " " if text.endswith(" ") else ""

    def take(self) -> str:
        text, self._pieces = "".join(self._pieces), []
        return text


class _Page:
    """What lxml calls as it parses, so that no tree is built."""

    def __init__(self) -> None:
        self.paragraphs = Paragraphs()
        self.depth = self.n_events = self._n_hidden = self._n_verbatim = self._n_breaks = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._cross(tag, 1)
        if tag == "br":
            self._break()

    def end(self, tag: str) -> None:
        self._cross(tag, -1)

    def _cross(self, tag: str, step: int) -> None:
        self.n_events += 1
        self.depth += step
        self._n_hidden += step * (tag in _NOT_TEXT)
        self._n_verbatim += step * (tag == "pre")
        if tag in _BLOCKS:
            self.paragraphs.gap("\n\n")

    def _break(self) -> None:
        self._n_breaks += 1
        self.paragraphs.gap("\n" * min(self._n_breaks, 2))

    def data(self, text: str) -> None:
        self.n_events += 1
        if self._n_hidden:
            return
        for number, line in enumerate(text.split("\n") if self._n_verbatim else [text]):
            if number:
                self._break()
            self._n_breaks *= not line.strip()
            self.paragraphs.add(line)

    def close(self) -> None:
        pass


def read_html(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """The title and the body, with a blank line between blocks. Scripts and styles are no text."""
    page, part = _Page(), Part(stream.name)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(b" ")
    waiting = 0
    for block in decode_blocks(stream, options.encoding):
        before = page.n_events
        parser.feed(block.encode(errors="replace"))
        waiting = waiting + len(block) if page.n_events == before else 0
        if waiting > LONGEST_MARKUP:
            raise InputError(
                f"{stream.name}: a tag or a comment is over {LONGEST_MARKUP:,} characters long. "
                "Save the page as text."
            )
        if page.depth > DEEPEST:
            raise InputError(f"{stream.name}: its tags nest over {DEEPEST:,} deep, the limit.")
        yield part, page.paragraphs.take()
    parser.close()
    yield part, page.paragraphs.take()
