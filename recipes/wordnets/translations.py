"""English sentences with their translations, from NTREX, Tatoeba and the PUD treebanks."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from polyseme.languages import language_named

# Held out: the last sentences of NTREX, which are whole articles, and a share of Tatoeba.
_HELD_OUT_NEWS, _HELD_OUT_ONE_IN = 200, 40
_TEXT = "# text = "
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

    def found(pattern: str) -> list[Path]:
        return sorted(path for folder in folders for path in folder.rglob(pattern))

    pairs: dict[str, list[Pair]] = defaultdict(list)
    for original in found("newstest2019-src.eng.txt")[:1]:
        for path in found("newstest2019-ref.*.txt"):
            pairs[_code(path.stem.rpartition(".")[2])] += _news(original, path)
    for original in found("en_pud-ud-test.conllu")[:1]:
        for path in found("*_pud-ud-test.conllu"):
            pairs[_code(path.stem.partition("_")[0])] += map(Pair, _texts(original), _texts(path))
    for path in found("eng-*.tsv"):
        pairs[_code(path.stem.partition("-")[2])] += _everyday(path)
    return {code: own for code, own in pairs.items() if code != "en"}


def _code(name: str) -> str:
    return language_named(name).code


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8").rstrip("\n").split("\n")


def _texts(treebank: Path) -> list[str]:
    return [line.removeprefix(_TEXT) for line in _lines(treebank) if line.startswith(_TEXT)]


def _news(original: Path, translation: Path) -> Iterator[Pair]:
    english = _lines(original)
    for number, texts in enumerate(zip(english, _lines(translation), strict=True)):
        yield Pair(*texts, is_held_out=number >= len(english) - _HELD_OUT_NEWS)


def _everyday(path: Path) -> Iterator[Pair]:
    """An English sentence is held out in every language or in none."""
    for line in _lines(path):
        english, foreign = line.split("\t")[:2]
        is_held_out = zlib.crc32(english.encode()) % _HELD_OUT_ONE_IN == 0
        yield Pair(english, foreign, is_held_out, is_news=False)
