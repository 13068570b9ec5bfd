"""The lemmas that a word could be a form of, by the dictionary of its language."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import Any

from polyseme.base.text import plain_form
from polyseme.base.words import folded
from polyseme.languages.english_endings import regular_stems

Readings = Callable[[str], frozenset[str]]

_REMEMBERED = 1 << 16
_LEMMATISER_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


@cache
def readings_in(language: str, *, low_memory: bool = False) -> Readings | None:
    """Gives a word, folded, with every lemma that it might have. None if there is no lemmatiser."""
    lemmas = lemmas_in(language, low_memory=low_memory)
    if lemmas is None:
        return None

    @lru_cache(_REMEMBERED)
    def readings(form: str) -> frozenset[str]:
        word = plain_form(form)
        return frozenset(map(folded, [word, *(lemmas(word) if word.isalpha() else ())]))

    return readings


@cache
def lemmas_in(language: str, *, low_memory: bool = False) -> Callable[[str], Iterable[str]] | None:
    """Gives a word's lemmas as the language's dictionary spells them. None if there is none.

    With `low_memory`, the dictionary is read from a file in the cache.
    """
    return _russian() if language == "ru" else _by_dictionary(language, low_memory)


def is_known_in(language: str) -> Callable[[str], bool]:
    """Tells whether the language's dictionary has a form, and does not merely guess its lemma."""
    from polyseme.languages.form_lists import is_known

    if language == "ru":
        return lambda word: bool(_russian_analyser().word_is_known(word))
    code = dictionary_code(language)
    return lambda word: code is not None and is_known(word, code)


@cache
def _russian_analyser() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()


def _russian() -> Callable[[str], Iterable[str]]:
    """Every parse, as many forms have several: "лука" is of "лук" and of "лука"."""
    analyser = _russian_analyser()
    return lambda word: analyser.normal_forms(word.lower())


def dictionary_code(language: str) -> str | None:
    """What simplemma calls the language. None if it has no dictionary of it."""
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _LEMMATISER_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def _by_dictionary(language: str, low_memory: bool) -> Callable[[str], Iterable[str]] | None:
    import simplemma

    from polyseme.languages import form_lists

    if (code := dictionary_code(language)) is None:
        return None
    lemmatize = form_lists.lemmatize if low_memory else simplemma.lemmatize

    def lemmas(word: str) -> list[str]:
        lower = word.lower()
        found = [lemmatize(spelling, code) for spelling in (lower, word.capitalize())]
        if language == "en":
            # The dictionary gives one lemma, and has no new words: "leaves", "retweeted".
            found += regular_stems(lower, "n")
            if found[0] == lower:
                found += regular_stems(lower, "v")
        return found

    return lemmas
