"""The text of an HTML page, as the standard's section on rendering has a browser show it."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from lxml import etree

from polyseme.base.errors import InputError
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.documents.flow import LINE, PARAGRAPH, Omissions, Paragraphs, Style
from polyseme.formats.metadata import Part, Piece

DEEPEST = 10_000
LONGEST_MARKUP = 10_000_000
_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*+<(!doctype\s+html|html|head|body)[\s>]",
    re.DOTALL | re.IGNORECASE,
)
_CODE = ("script", "style", "template", "rp", "annotation", "annotation-xml", "metadata")
# What is not read, with its name in the report. Code is not worth reporting.
_NOT_SHOWN = {
    **dict.fromkeys(_CODE, ""),
    **dict.fromkeys(
        ["noscript", "noembed", "noframes", "iframe", "audio", "video", "canvas"], "fallback text"
    ),
    "datalist": "hidden text",
    "del": "deletions",
    "rt": "ruby",
}
_BLOCKS = frozenset([
    "address", "article", "aside", "blockquote", "body", "button", "caption", "center", "dd",
    "details", "dialog", "dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer",
    "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup", "hr", "label", "legend", "li",
    "listing", "main", "menu", "nav", "ol", "optgroup", "option", "p", "plaintext", "pre", "search",
    "section", "summary", "table", "td", "text", "textarea", "th", "title", "tr", "ul", "xmp",
])  # fmt: skip
# These take up room in a line, so no word runs through them.
_BOXES = frozenset([
    "audio", "canvas", "embed", "iframe", "img", "input", "marquee", "math", "meter", "object",
    "progress", "q", "select", "svg", "video",
])  # fmt: skip
# The parser does not know that these have no content, and puts what follows inside them.
_VOID = ("embed", "keygen", "source", "track", "wbr")
_INLINE_BLOCKS = ("button", "label", "option", "optgroup", "text", "textarea", "title")
_PAGE_NUMBERS = "page numbers"
# An address whose quote is not closed runs on to the next one, and so holds the end of its tag.
_SWALLOWED = re.compile(r"(?is)(?!\s*(?:data|javascript):)[^<>]*>.*<[/a-z]")
_OPENS_ADDRESS = re.compile(r'(?i)\s(?:href|src)="\Z')
_UNCLOSED = "text after an address whose quote is not closed"
_VERBATIM = ("pre", "listing", "plaintext", "xmp")
_PROPERTY = re.compile(r"(?:^|;)\s*(display|visibility|vertical-align)\s*:\s*([\w-]+)")
_BLOCK_DISPLAYS = ("block", "flex", "grid", "list-item", "table", "table-row", "table-cell")


def is_html(head: str) -> bool:
    return bool(_START.match(head))


class _Element(NamedTuple):
    """How an open element shows its text. `hidden_as` is None if it does."""

    hidden_as: str | None = None
    style: Style = Style.PLAIN
    is_verbatim: bool = False
    is_block: bool = False
    is_box: bool = False
    link: str | None = None
    has_items: bool = False


def _rendered(tag: str, attributes: Mapping[str, str], parent: _Element) -> _Element:
    """By the browser's own style sheet and the `style` attribute. No other CSS is applied."""
    if parent.hidden_as is not None:
        return _Element(_NOT_SHOWN[tag] if tag in _CODE else parent.hidden_as)
    css = dict(_PROPERTY.findall(attributes["style"].lower())) if "style" in attributes else {}
    display = css.get("display", "")
    is_hidden = (
        display == "none"
        or css.get("visibility") in ("hidden", "collapse")
        or attributes.get("hidden", "until-found").lower() != "until-found"
        or (tag == "dialog" and "open" not in attributes)
    )
    # A page that hides all of itself does so only until its scripts have run.
    if is_hidden and tag not in ("html", "body"):
        return _Element(_NOT_SHOWN.get(tag, "hidden text"))
    role = attributes.get("role", "") + attributes.get("epub:type", "")
    if "noteref" in role:
        return _Element("footnote marks", is_box=True)
    if "pagebreak" in role:
        return _Element(_PAGE_NUMBERS, is_block=tag in _BLOCKS)
    link = attributes.get("href") if tag == "a" else None
    style = parent.style
    if tag == "sup" or css.get("vertical-align") == "super":
        style |= Style.RAISED
    if link and "#" in link:
        style |= Style.LINKED
    return _Element(
        _NOT_SHOWN.get(tag),
        style,
        parent.is_verbatim or tag in _VERBATIM,
        display in _BLOCK_DISPLAYS or (tag in _BLOCKS and display != "inline"),
        tag in _BOXES or tag in _BLOCKS or display.startswith("inline-") or parent.has_items,
        link,
        display.endswith(("flex", "grid")),
    )


class _Page:
    """What lxml calls as it parses, so that no tree is built."""

    def __init__(self, file: str, omissions: Omissions) -> None:
        self._file, self._omissions = file, omissions
        self.text = Paragraphs(omissions)
        self.n_events = self._n_breaks = 0
        self._open, self._tags = [_Element()], [""]
        self._last_link: str | None = None
        self._is_omitting = self._follows_initial = False
        self.last_comment = ""

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > DEEPEST:
            raise InputError(f"{self._file}: its tags nest over {DEEPEST:,} deep, the limit.")
        if attributes:
            self.check_length(sum(map(len, attributes.values())))
            if _SWALLOWED.match(attributes.get("href") or attributes.get("src") or ""):
                self._omissions[_UNCLOSED] += 1
        if self._tags[-1] == "p" and tag in _BLOCKS and tag not in _INLINE_BLOCKS:
            # A block ends a paragraph, though the parser knows that only of HTML 4's blocks.
            self._open[-1] = self._open[-2]
        parent = self._open[-1]
        element = _rendered(tag, attributes or {}, parent)
        self._is_omitting &= parent.hidden_as is not None
        self.last_comment = ""
        self._tags.append(tag)
        self._open.append(_Element(*parent[:3]) if tag in _VOID else element)
        self._cross(element)
        if element.hidden_as is not None:
            return
        if tag == "img" and (description := attributes.get("alt", "").strip()):
            self._omissions["descriptions of pictures"] += len(description) > 1
            if len(description) == 1 and description.isupper():
                # A picture of an initial letter runs into the rest of its word.
                self._open[-1], self._follows_initial = element._replace(is_box=False), True
                self.text.add(description)
        if tag == "br":
            self._break()
        # Style sheets set the links of a menu apart. An index is no part of a word, as in CO₂.
        is_next_link = element.link is not None and self._last_link not in (None, element.link)
        word = self.text.last_word if tag == "sub" else ""
        if is_next_link or (len(word) > 2 and word[1:].islower()):
            self.text.part()

    def end(self, tag: str) -> None:
        element, _ = self._open.pop(), self._tags.pop()
        self._cross(element)
        if element.link is not None:
            self._last_link = element.link

    def _cross(self, element: _Element) -> None:
        self.n_events += 1
        if element.is_block:
            self.text.gap(PARAGRAPH)
        elif element.is_box:
            self.text.part()

    def _break(self) -> None:
        self._n_breaks += 1
        self.text.gap(LINE if self._n_breaks == 1 else PARAGRAPH)

    def data(self, text: str) -> None:
        self.n_events += 1
        element = self._open[-1]
        if element.hidden_as is not None:
            if element.hidden_as and not self._is_omitting and text.strip():
                self._omissions[element.hidden_as] += 1
                self._is_omitting = True
                # Only a number parts words. An empty marker may stand inside one.
                if element.hidden_as == _PAGE_NUMBERS:
                    self.text.part()
            return
        # Before "Follow", a picture of an X is an icon and no initial.
        if self._follows_initial and text[:1].isupper() and text[1:2].islower():
            self.text.part()
        self._last_link, self._follows_initial, self.last_comment = None, False, ""
        for number, line in enumerate(text.split("\n") if element.is_verbatim else [text]):
            if number:
                self._break()
            if line.strip():
                self._n_breaks = 0
            self.text.add(line, element.style)

    def comment(self, text: str) -> None:
        self.n_events += 1
        self.check_length(len(text))
        self.last_comment = text

    def check_length(self, length: int) -> None:
        if length > LONGEST_MARKUP:
            raise InputError(
                f"{self._file}: a tag or a comment is over {LONGEST_MARKUP:,} characters long. "
                "Save the page as text."
            )

    def close(self) -> None:
        pass


def page_text(blocks: Iterable[str], file: str, omissions: Omissions) -> Iterator[str]:
    """The title and the body, with a blank line between blocks."""
    page = _Page(file, omissions)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    parser.feed(b" ")
    waiting, end, recent, last_quoted = 0, "", "", ""
    for block in blocks:
        before = page.n_events
        parser.feed(block.encode(errors="replace"))
        waiting = waiting + len(block) if page.n_events == before else 0
        page.check_length(waiting)
        end = (end + block).rstrip()[-len("-->") :]
        recent = recent[-len(" href=") :] + block
        if '"' in block:
            last_quoted = recent[: recent.rfind('"') + 1][-len(' href="') :]
        yield page.text.take()
    parser.close()
    # Only a comment that was never closed runs to the very end of the file.
    if end and end != "-->" and page.last_comment.rstrip().endswith(end):
        omissions["the rest of the page, after a <!-- that is never closed"] += 1
    if _OPENS_ADDRESS.search(last_quoted):
        omissions[_UNCLOSED] += 1
    yield page.text.take(is_last=True)


def read_html(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    part, omissions = Part(stream.name), Omissions()
    for text in page_text(decode_blocks(stream, options.encoding), stream.name, omissions):
        yield part, text
    omissions.report(stream.name)
