"""Join the text of any markup, so that no word is fused, cut, lost or doubled."""

import logging
import re
from collections import Counter
from enum import IntFlag
from functools import partial

from polyseme.base.text import UNSPACED

logger = logging.getLogger(__name__)

SPACE, LINE, PARAGRAPH = " ", "\n", "\n\n"
_WIDTHS = {"": 0, SPACE: 1, LINE: 2, PARAGRAPH: 3}
_SPACES = re.compile(r"[ \t\r\n\f]+")
_HYPHENS = ("-", "\u00ad", "\u2010", "\u2011", "¬", "⸗")
_SIGN = re.compile(r"[(\[]?(?:(?:\d{1,4}[a-z]?\b|[*†‡§¶↩])[\s,;–-]*)+[)\]]?")
_LETTER_SIGN = re.compile(
    r"[a-z]|[ivx]{2,4}|TM|\[[^\[\]]+\]|\([a-z]\)|[Nn]ote \d+"
    r"|(?:[a-z*†‡§¶]|\d\d?)(?:[,–] ?(?:[a-z*†‡§¶]|\d\d?))+"
)
# Too long, or in the wrong case, for the end of an abbreviation.
_LABEL = re.compile(r"[^\W\d_]{4}|[A-Z]|\w+ \w")
# A variable or a unit of length, perhaps with its number.
_HAS_POWERS = re.compile(r"\d*(?:.|[A-Z]{2}|[cdkmnµμ]m|mc|ft|in|yd|mi)")
_ROMAN_NUMBER = re.compile("[IVXL]+")
_RAISED_DIGITS = str.maketrans("-−0123456789", "⁻⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LAST_WORD = re.compile(r"[^\W_]*\Z")
_LONGEST_MARK = 24
_TAIL = 8
_PIECE = 1 << 12
_LONGEST_ASIDES = 1 << 20


class Omissions(Counter[str]):
    """What a reader has passed over, by kind."""

    def report(self, file: str) -> None:
        if kinds := [f"{kind} ({count:,})" for kind, count in self.items() if count]:
            logger.warning("%s: not read: %s.", file, ", ".join(kinds))


class Style(IntFlag):
    """What may show that some text is a footnote mark. LINKED is to a place in the document."""

    PLAIN = 0
    RAISED = 1
    LINKED = 2


def _is_footnote_mark(text: str, style: Style, before: str) -> bool:
    """As in bank¹ and bankª, but not in m², 10³, 1ˢᵗ, XVᵉ, Mʳ or a link to "section 1"."""
    is_sign = bool(_SIGN.fullmatch(text))
    word = next(_LAST_WORD.finditer(before))[0]
    if Style.RAISED not in style:
        return is_sign and bool(before[-1:].strip()) and bool(word.isalpha() or not text.isdigit())
    if not (is_sign or _LETTER_SIGN.fullmatch(text)):
        return False
    if Style.LINKED in style or not word or not text.isalnum():
        return True
    if word[-1].isdigit():
        return False
    if is_sign:
        return text not in ("2", "3") or not _HAS_POWERS.fullmatch(word)
    if _ROMAN_NUMBER.fullmatch(word):
        return False
    # Notes are lettered from a, and abbreviations end in later letters: Revᵈ, govᵗ.
    return len(word) > (2 if text in "abc" else 3)


class Paragraphs:
    """One run of text. Unless it `keeps_spaces`, any run of white space in it is one space."""

    def __init__(self, omissions: Omissions, keeps_spaces: bool = False) -> None:
        self._omissions, self._keeps_spaces = omissions, keeps_spaces
        self._pieces: list[str] = []
        self._length = 0
        self._tail = self._gap = ""
        self._is_parted = self._is_joined = self._drops_hyphen = False
        # Styled text waits until all of it has come, as it may be a footnote mark.
        self._styled, self._style = "", Style.PLAIN

    def __len__(self) -> int:
        return self._length

    @property
    def last_word(self) -> str:
        """Its last few letters. Empty after a space."""
        return "" if self._gap else next(_LAST_WORD.finditer(self._tail))[0]

    def ends_with(self, mark: str) -> bool:
        return self._tail.endswith(mark)

    def add(self, text: str, style: Style = Style.PLAIN) -> None:
        if self._styled and (not style or Style.RAISED in style ^ self._style):
            self._settle()
        if not style:
            self._append(text)
            return
        self._styled += text
        self._style |= style
        if len(self._styled) > _LONGEST_MARK:
            self._settle()

    def add_paragraphs(self, text: str) -> None:
        """Text that has been joined already, and stands by itself."""
        self.gap(PARAGRAPH)
        self._write(PARAGRAPH * bool(self._tail) + text.lstrip(LINE))

    def gap(self, gap: str) -> None:
        """Of the gaps between two words, the widest counts."""
        self._settle()
        self._is_joined &= gap != PARAGRAPH
        if _WIDTHS[gap] > _WIDTHS[self._gap]:
            self._gap = gap

    def part(self) -> None:
        """A word ends here, so a space is put in if another follows at once."""
        self._settle()
        self._is_parted = True

    def join(self, drops_hyphen: bool = False) -> None:
        """The next text goes on with the last word, whatever spaces and lines come between."""
        self._settle()
        self._is_joined = self._gap != PARAGRAPH
        self._drops_hyphen = drops_hyphen

    def take(self, is_last: bool = False) -> str:
        """The last character is kept back, as a hyphen may yet be dropped."""
        if is_last:
            self._settle()
        text = "".join(self._pieces)
        kept = "" if is_last else text[-1:]
        self._pieces, self._length = [kept], len(kept)
        return text.removesuffix(kept)

    def _settle(self) -> None:
        if not self._styled:
            return
        text, style = self._styled, self._style
        self._styled, self._style = "", Style.PLAIN
        mark = text.strip()
        before = self._tail + self._gap + text[: text.index(mark)]
        if mark and len(text) <= _LONGEST_MARK and _is_footnote_mark(mark, style, before):
            self._omissions["footnote marks"] += 1
            self._append(text.replace(mark, ""))
            self._is_parted = True
        elif Style.RAISED in style and mark.lstrip("-−").isdigit() and before[-1:].isdigit():
            # A power or a mark: either way, 10³ is not 103.
            self._append(text.translate(_RAISED_DIGITS))
        else:
            # A label, as in bank<sup>note</sup>, is a word of its own.
            if Style.RAISED in style and _LABEL.match(text) and _ends_in_a_word(before):
                self._is_parted = True
            self._append(text)

    def _append(self, text: str) -> None:
        words = text if self._keeps_spaces else _SPACES.sub(" ", text).strip(" ")
        if text[:1] != words[:1] and not self._gap:
            self._gap = SPACE
        if not words:
            return
        gap = self._gap if self._tail else ""
        if self._is_joined:
            gap = ""
            # Before a capital it is the word's own: Anglo-Saxon.
            is_own = words[0].isupper() and not self._tail.isupper()
            if self._drops_hyphen and self._tail.endswith(_HYPHENS) and not is_own:
                self._pieces[-1] = self._pieces[-1][:-1]
        elif self._is_parted and not gap and _would_fuse(self._tail, words):
            gap = SPACE
        self._write(gap + words)
        self._gap = "" if text[-1] == words[-1] else SPACE
        self._is_parted = self._is_joined = False

    def _write(self, text: str) -> None:
        self._pieces.append(text)
        self._length += len(text)
        self._tail = (self._tail + text[-_TAIL:])[-_TAIL:]


def _ends_in_a_word(text: str) -> bool:
    """And not in the stem of Mᵐᵉˢ or XVIIᵉᵐᵉˢ."""
    return text[-3:].isalpha() and text[-2:].islower() and len(text) > 2


def _would_fuse(before: str, after: str) -> bool:
    ends_word = before[-1:].isalnum() or before.endswith(tuple(".,;:!?"))
    return ends_word and after[0].isalnum() and not UNSPACED.match(after)


class Flow:
    """A document's text. An aside, such as a note or a text box, follows its paragraph."""

    def __init__(self, omissions: Omissions, keeps_spaces: bool = False) -> None:
        self.omissions = omissions
        self._new = partial(Paragraphs, omissions, keeps_spaces)
        # The main text, and then the asides that are open.
        self._open = [self._new()]
        self._asides: list[str] = []
        self._length_of_asides = 0

    @property
    def text(self) -> Paragraphs:
        return self._open[-1]

    def open_aside(self) -> None:
        self._open.append(self._new())

    def close_aside(self) -> None:
        self._hold(self._open.pop().take(is_last=True))

    def end_paragraph(self) -> None:
        self.text.gap(PARAGRAPH)
        if len(self._open) == 1:
            self._place_asides()

    def take(self) -> str:
        """What is ready, once that is worth handing on."""
        if len(self._open) > 1 and len(self.text) > _LONGEST_ASIDES:
            self._hold(self.text.take(is_last=True))
        return self._open[0].take() if len(self._open[0]) > _PIECE else ""

    def finish(self) -> str:
        """The rest of the document. Any further text begins another."""
        self._place_asides()
        main, self._open[0] = self._open[0], self._new()
        return main.take(is_last=True)

    def _hold(self, aside: str) -> None:
        if aside:
            self._asides.append(aside)
            self._length_of_asides += len(aside)
        if self._length_of_asides > _LONGEST_ASIDES:
            self._place_asides()

    def _place_asides(self) -> None:
        for aside in self._asides:
            self._open[0].add_paragraphs(aside)
        self._asides, self._length_of_asides = [], 0
