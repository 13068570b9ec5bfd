"""One spelling for a word, whatever its case, typography, hyphens or underscores."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from polyseme.base.text import plain_form

# Soft hyphens and invisible joiners belong to the word that they stand in.
_LETTER = r"(?!\u02bc)[\p{L}\p{N}]\p{M}*"
WORD = rf"{_LETTER}(?:[\u00ad\u200c\u200d\u2060\ufeff]*{_LETTER})*"
# Passes over a terminal's colour code, which would otherwise stick to the next word.
COLOUR_CODE = r"\x1b\[[\d;]*[mK](*SKIP)(*FAIL)"
_UNIT = regex.compile(rf"{COLOUR_CODE}|{WORD}|[^\s\p{{Cf}}_'\u2019\u02bc\u2010\u2011\-]")

WordKey = tuple[str, ...]


def units(text: str) -> Iterator[tuple[str, int, int]]:
    """Runs of letters, and symbols, with their offsets. Hyphens and apostrophes only separate."""
    return ((match[0], *match.span()) for match in _UNIT.finditer(text))


@lru_cache(1 << 15)
def folded(unit: str) -> str:
    # Turkish İ would otherwise keep a dot of its own.
    return plain_form(unit).casefold().replace("i\u0307", "i")


@lru_cache(1 << 15)
def word_key(word: str) -> WordKey:
    """The same for "Hot dog", "hot-dog" and "hot_dog"."""
    return tuple(folded(unit) for unit, _, _ in units(word))
