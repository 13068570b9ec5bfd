"""Draw the lines that are to be checked. A sheet of them can be drawn again from its stamp.

The order comes from hashes of the uses' places, so it does not depend on the order of the files,
the model, the way that sentences are split, or the version of any library.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from hashlib import blake2b

from polyseme.questions.sizes import line_of
from polyseme.questions.survey import Survey
from polyseme.uses.use import Use

_STAMP = re.compile(r"(\d{1,9}) lines, seed (\d{1,10}), (?:by (.+), )?corpus ([0-9a-f]{8})")
_SHOWN_CHARACTERS = 400
_ROUND_BRACKETS = str.maketrans("[]", "()")


@dataclass(frozen=True)
class Stamp:
    """How a sample was drawn. `corpus` is a digest of all the lines that it was drawn from."""

    size: int
    seed: int
    by: str | None
    corpus: str

    def __str__(self) -> str:
        by = f"by {self.by}, " if self.by else ""
        return f"{self.size} lines, seed {self.seed}, {by}corpus {self.corpus}"

    @classmethod
    def read(cls, text: str) -> "Stamp | None":
        found = _STAMP.fullmatch(" ".join(text.split()))
        return cls(int(found[1]), int(found[2]), found[3], found[4]) if found else None


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def _place(use: Use) -> str:
    name = re.split(r"[/\\]", use.source)[-1]
    return f"{name}\0{use.offset + use.start}"


def draw(survey: Survey, size: int, seed: int, by: str | None) -> tuple[Stamp, list[Use]]:
    """Equally many of each word and, with `by`, of each group, as far as they have enough.

    They take turns, so the first lines of a sample are a smaller sample.
    """
    kept = (use for uses in survey.words.values() for use in uses)
    strata: dict[tuple[str, str], list[tuple[str, Use]]] = defaultdict(list)
    # A sheet's rows may be sorted, so they are known by their text.
    identity = _place if survey.sizes.is_running_text else line_of
    copies: Counter[str] = Counter()
    for use in kept if by else (use for use in survey.rows if use.span):
        copies[line := identity(use)] += 1
        key = _digest(f"{seed}\0{line}\0{copies[line]}")
        strata[use.word, use.group if by else ""].append((key, use))
    contents = (sorted(identity(use) for _, use in own) for own in strata.values())
    corpus = _digest(" ".join(sorted(_digest("\n".join(lines)) for lines in contents)))[:8]
    turns = [
        (turn, key, use)
        for own in strata.values()
        for turn, (key, use) in enumerate(sorted(own, key=lambda pair: pair[0]))
    ]
    lines = [use for *_, use in sorted(turns, key=lambda turn: turn[:2])[:size]]
    return Stamp(len(lines), seed, by, corpus), lines


def marked_text(use: Use) -> str:
    """With the word in square brackets, as `train` reads it."""
    parts = use.left[-_SHOWN_CHARACTERS:], use.form, use.right[:_SHOWN_CHARACTERS]
    return " ".join("{}[{}]{}".format(*(p.translate(_ROUND_BRACKETS) for p in parts)).split())
