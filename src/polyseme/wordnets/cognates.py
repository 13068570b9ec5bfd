"""English words that are spelled much like a foreign one, as "conference" is like "Konferenz"."""

import re
from bisect import bisect_left
from functools import cache, lru_cache
from itertools import takewhile
from unicodedata import normalize

from polyseme.inventories.wordnet import shipped_wordnet

_SHORTEST, _MOST = 4, 3
# Languages differ most in their suffixes, so a shared beginning is what counts.
_LEAST_SHARE = 0.65
_ALIKE = str.maketrans("kzqyw", "ccciv", "h")
_UNSOUNDED = re.compile(r"[\u0300-\u036f]|([a-z])(?=\1)")


def _skeleton(text: str) -> str:
    return _UNSOUNDED.sub("", normalize("NFD", text).replace("ph", "f").translate(_ALIKE))


@cache
def _english() -> list[str]:
    """Lines of a skeleton and its lemma, sorted."""
    lemmas = {line[: line.index("%")] for line in shipped_wordnet().tables.senses}
    words = list(filter(str.isalpha, lemmas))
    return sorted(map(" ".join, zip(_skeleton(" ".join(words)).split(" "), words, strict=True)))


@lru_cache(1 << 14)
def english_cognates(lemma: str, pos: str) -> tuple[tuple[str, float], ...]:
    """Each with the share of its letters that agree. The most alike come first."""
    ours = _skeleton(lemma.lower())
    if not ours.isascii() or len(lemma) < _SHORTEST:
        return ()
    lines, start = _english(), ours[: max(_SHORTEST, int(len(ours) * _LEAST_SHARE))]
    found = []
    for line in lines[bisect_left(lines, start) : bisect_left(lines, f"{start}~")]:
        theirs, _, word = line.partition(" ")
        agreeing = takewhile(bool, map(str.__eq__, ours, theirs))
        share = sum(agreeing) / max(len(ours), len(theirs))
        if share >= _LEAST_SHARE and shipped_wordnet().senses(word, pos):
            found.append((word, share))
    return tuple(sorted(found, key=lambda pair: -pair[1])[:_MOST])
