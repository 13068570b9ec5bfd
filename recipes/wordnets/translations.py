"""English sentences with their translations, from NTREX, Tatoeba and the PUD treebanks."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from polyseme.training.multilingual.sources import SentencePair, read_translations, text_of

_NAMES = ("newstest2019-*.txt", "*_pud-ud-test.conllu", "eng-*.tsv")
TRANSLATIONS_LICENCE = """\
Guesses, priors and affixes were counted in these. No sentence is included.

NTREX-128, by Christian Federmann, Tom Kocmi and Ying Xin:
  CC BY-SA 4.0, https://creativecommons.org/licenses/by-sa/4.0/legalcode
The PUD treebanks of Universal Dependencies, by their contributors:
  CC BY-SA 3.0, https://creativecommons.org/licenses/by-sa/3.0/legalcode
Tatoeba (https://tatoeba.org), by its contributors:
  CC BY 2.0 FR, https://creativecommons.org/licenses/by/2.0/fr/legalcode"""


class Pair(NamedTuple):
    english: str
    foreign: str
    is_held_out: bool = False
    is_news: bool = True


def read_pairs(folders: Sequence[Path]) -> dict[str, list[Pair]]:
    """By the code of the foreign language."""
    files = (path for name in _NAMES for folder in folders for path in sorted(folder.rglob(name)))
    return {
        code: sorted(map(_pair, own), key=lambda pair: not pair.is_news)
        for code, own in read_translations(list(files)).items()
    }


def _pair(pair: SentencePair) -> Pair:
    return Pair(pair.english, text_of(pair.foreign), pair.is_held_out, not pair.is_everyday)
