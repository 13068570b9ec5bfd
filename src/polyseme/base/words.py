"""One spelling for a word, whatever its case, typography, hyphens or underscores."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex

from polyseme.base.text import WORD_BREAK, plain_form

# Raised digits and letters, and digits in circles.
_FOOTNOTE_MARKS = r"\u00b2\u00b3\u00b9\u2070-\u2079\u1d43-\u1d5b\u1d9c\u1da0\u2460-\u2473"
# Soft hyphens and invisible joiners belong to the word that they stand in.
_JOINT = rf"(?:[\u00ad\u200c\u200d\u2060\ufeff]+|{WORD_BREAK})"
_LETTERS = rf"(?:[^\P{{L}}\u02bc{_FOOTNOTE_MARKS}]\p{{M}}*|[^\P{{N}}{_FOOTNOTE_MARKS}]\p{{M}}*)++"
WORD = rf"{_LETTERS}(?:{_JOINT}{_LETTERS})*"
# Passes over a terminal's colour code, which would otherwise stick to the next word.
COLOUR_CODE = r"\x1b\[[\d;]*[mK](*SKIP)(*FAIL)"
_UNIT = regex.compile(rf"{COLOUR_CODE}|{WORD}|[^\s\p{{Cf}}_'\u2019\u02bc\u2010\u2011\-]")
# The same for printable ASCII, and several times as fast.
_PLAIN_UNIT = re.compile(r"[A-Za-z0-9]+|[^ _'-]")

WordKey = tuple[str, ...]


def units(text: str) -> Iterator[tuple[str, int, int]]:
    """Runs of letters, and symbols, with their offsets. Hyphens and apostrophes only separate."""
    unit = _PLAIN_UNIT if text.isascii() and text.isprintable() else _UNIT
    return ((match[0], match.start(), match.end()) for match in unit.finditer(text))


@lru_cache(1 << 15)
def folded(unit: str) -> str:
    # Turkish İ would otherwise keep a dot of its own.
    return plain_form(unit).casefold().replace("i\u0307", "i")


@lru_cache(1 << 15)
def word_key(word: str) -> WordKey:
    """The same for "Hot dog", "hot-dog" and "hot_dog"."""
    if word.isascii() and word.isalnum():
        return (word.lower(),)
    return tuple(folded(unit) for unit, _, _ in units(word))
