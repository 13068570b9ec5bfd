"""Choose the lines that show a sense best: whole, short and clear.

The criteria are those of Kilgarriff and others' GDEX (2008).
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from polyseme.base.text import UNSPACED
from polyseme.uses.use import Use

_FEWEST_WORDS, _MOST_WORDS, _LONG_WORD = 8, 25, 13
_FEWEST_CONSIDERED, _MOST_CONSIDERED = 10, 300
_ENDING = re.compile(r"[.!?。！？।؟][\"'”’»」]?$")
_CLUTTER = re.compile(r"\d+|[(\[{<|/\\@#*_=;:…]|--|\.\.\.")
# Such a line leans on the one before it.
_ANAPHOR = re.compile(r"(?:This|That|These|Those|It|They|Such|And|But|Or|So|Also|Yet|Thus)\b")


def flaws(text: str) -> float:
    """0 for a whole sentence of 8 to 25 plain words, and more for each thing that is amiss."""
    text = text.strip()
    words = text.split()
    length = len(text) / 2 if UNSPACED.search(text) else len(words)
    is_whole = _ENDING.search(text) and not text[0].islower() and not text.isupper()
    return (
        4 * (not is_whole)
        + max(_FEWEST_WORDS - length, 0) / 2
        + max(length - _MOST_WORDS, 0) / 5
        + len(_CLUTTER.findall(text)) / 2
        + text.count(",") / 5
        + text.count('"') % 2
        + bool(_ANAPHOR.match(text))
        + sum(len(word) > _LONG_WORD or word[0].isupper() for word in words[1:]) / 4
    )


def good_examples(ranked: Sequence[Use], n: int) -> tuple[Use, ...]:
    """Of lines that are ranked by how surely they have the sense, each from another document."""
    leading = ranked[: max(min(len(ranked) // 2, _MOST_CONSIDERED), _FEWEST_CONSIDERED, n)]
    # Between equally good lines, the surer wins.
    scored = [(flaws(use.text) + rank / len(leading), use) for rank, use in enumerate(leading)]
    texts: set[str] = set()
    seen: Counter[Hashable] = Counter()
    chosen = []
    for score, use in sorted(scored, key=lambda pair: pair[0]):
        if use.text not in texts:
            texts.add(use.text)
            chosen.append((score + 2 * seen[use.document], use))
            seen[use.document] += 1
    return tuple(use for _, use in sorted(chosen, key=lambda pair: pair[0])[:n])
