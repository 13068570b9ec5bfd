"""How a language inflects, as learned from translated sentences by `python -m recipes wordnets`."""

import json
import lzma
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).with_name("affixes")
SHORTEST_STEM, LONGEST_ENDING, LONGEST_PREFIX = 2, 18, 4
# Turkish and Korean string more suffixes together than any sample shows, but the first few
# letters of the string tell that a stem has ended.
_OPENINGS = (6, 4, 2, 1)

Rules = Mapping[str, Mapping[str, Mapping[str, float]]]
"""By part of speech, then by what is written: what may replace it, and at what cost."""


@dataclass(frozen=True)
class Affixes:
    """A cost is how much lower the log odds are that a lemma is right, than with no rule at all.

    Everything is in lower case and in Unicode's NFD, which takes Korean syllables apart.

    endings:    one that ends in `*` may be followed by any letters.
    irregular:  whole forms with their lemmas: Japanese kana, with the kanji that they spell.
    prefixes:   by part of speech, the cost of taking each away.
    stem_costs: by the stem's length, as short stems match by chance.
    known_cost: of using a rule on a word that the lemmatiser knows.
    """

    endings: Rules = field(default_factory=dict)
    irregular: Rules = field(default_factory=dict)
    prefixes: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    stem_costs: Sequence[float] = (0.0,)
    known_cost: float = 0.0

    def stem_cost(self, length: int) -> float:
        return self.stem_costs[min(length, len(self.stem_costs) - 1)]

    def replacements(self, ending: str, pos: str) -> dict[str, tuple[str, float]]:
        """For each, the rule that spells out most of the ending, and its cost."""
        rules = self.endings.get(pos, {})
        return {
            replacement: (key, cost)
            for key in reversed(ending_keys(ending))
            if key in rules
            for replacement, cost in rules[key].items()
        }

    def to_bytes(self) -> bytes:
        text = json.dumps(vars(self), ensure_ascii=False, separators=(",", ":"), sort_keys=True)
        return lzma.compress(text.encode())


def ending_keys(ending: str) -> list[str]:
    """The ending itself, and then ever less of it."""
    return [ending, *[f"{ending[:n]}*" for n in _OPENINGS if n < len(ending)]]


def stem_lengths(word: str) -> range:
    return range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word) + 1)


def affix_path(code: str, folder: Path = FOLDER) -> Path:
    return folder / f"{code}.json.xz"


@cache
def affixes_of(code: str) -> Affixes:
    """Empty for a language that had no translations to learn from."""
    path = affix_path(code)
    return Affixes(**json.loads(lzma.decompress(path.read_bytes()))) if path.exists() else Affixes()
