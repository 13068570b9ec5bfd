"""English compounds that translate a foreign one part by part: "Gasfirma" is "gas company"."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from polyseme.inventories import Sense
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages.inflections import OPEN_CLASSES

_LIKELIEST_SENSES, _USUAL_WORDS = 5, 4


def english_calques(
    wordnet: LinkedWordnet, modifiers: Sequence[str], head: Sequence[Sense]
) -> Iterator[Sense]:
    """`modifiers` are the lemmas that the first part may have."""
    firsts = _english(
        sense
        for lemma in modifiers
        for pos in OPEN_CLASSES
        for sense in _with_guesses(wordnet, lemma, pos)
    )
    lasts = _english(_with_guesses(wordnet, head[0].lemma, "NOUN"))
    for first in firsts:
        for last in filter(_endings_after(first).__contains__, lasts):
            for joint in ("_", ""):
                yield from shipped_wordnet().senses(first + joint + last, "NOUN")


def _with_guesses(wordnet: LinkedWordnet, lemma: str, pos: str) -> list[Sense]:
    senses = (*wordnet.senses(lemma, pos), *wordnet.guesses(lemma, pos))
    return sorted(senses, key=lambda sense: -sense.prior)[:_LIKELIEST_SENSES]


def _english(senses: Iterable[Sense]) -> list[str]:
    words = (word for it in senses for word in shipped_wordnet().words(it.label)[:_USUAL_WORDS])
    # A symbol such as "C" would begin thousands of words.
    return [word for word in dict.fromkeys(map(str.lower, words)) if len(word) > 2]


@lru_cache(1 << 11)
def _endings_after(word: str) -> frozenset[str]:
    lemmas = shipped_wordnet().lemmas_from(word)
    return frozenset(lemma[len(word) :].removeprefix("_") for lemma in lemmas)
