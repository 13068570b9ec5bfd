"""How each of WordNet's words is used as a name, by a census and by running text."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from polyseme.base.files import open_bytes
from polyseme.finders.english.judge import NEVER_A_NAME
from polyseme.formats.decoding import numbered_lines

# A word after a word in lower case, where only being a name can give it a capital.
_INNER_WORD = re.compile(r"\b[a-z]+ (?=([A-Za-z][a-z]+)\b)")
# The bearers in 100,000 people at which a name's digit rises.
_GIVEN_STEPS, _SURNAME_STEPS = (1, 30), (1, 10)
# The same for the share of a word's uses that have a capital.
_CAPITAL_STEPS = (0.1, 0.4, 0.85)


def count_name_use(census: Path, text: Path, is_word: Callable[[str], object]) -> dict[str, str]:
    """`census` is a folder with the three lists of names of the US census of 1990."""
    given = _bearers(census / "dist.female.first") | _bearers(census / "dist.male.first")
    surnames = _bearers(census / "dist.all.last")
    with open_bytes(text) as stream:
        forms = Counter(w for _, line in numbered_lines(stream) for w in _INNER_WORD.findall(line))
    uses = {}
    for word in {*given, *surnames, *(form.lower() for form in forms if form.istitle())}:
        n_capitals = forms[word.title()]
        share = n_capitals / (n_capitals + forms[word] + 1) if n_capitals > 1 else 0
        digits = (
            bisect(_GIVEN_STEPS, given[word]),
            bisect(_SURNAME_STEPS, surnames[word]),
            bisect(_CAPITAL_STEPS, share),
        )
        if (use := "".join(map(str, digits))) != NEVER_A_NAME and is_word(word):
            uses[word] = use
    return uses


def _bearers(path: Path) -> Counter[str]:
    """In 100,000 people. The file has percents."""
    with open_bytes(path) as stream:
        rows = [line.split() for _, line in numbered_lines(stream) if line.strip()]
    return Counter({row[0].lower(): round(float(row[1]) * 1000) for row in rows})
