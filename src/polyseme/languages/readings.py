"""Which language a text is in, and what a word of it could be an inflection of."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from polyseme.base.text import plain_form
from polyseme.base.words import folded
from polyseme.languages.english_endings import regular_stems

Readings = Callable[[str], frozenset[str]]

_REMEMBERED = 1 << 16
_LEMMATISER_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def detect_language(text: str) -> str:
    """An ISO 639-1 code."""
    import py3langid

    return str(py3langid.classify(plain_form(text).lower())[0])


@cache
def readings_in(language: str) -> Readings | None:
    """Gives a word, folded, with every lemma that it might have. None if there is no lemmatiser."""
    lemmas = _russian() if language == "ru" else _by_dictionary(language)
    if lemmas is None:
        return None

    @lru_cache(_REMEMBERED)
    def readings(form: str) -> frozenset[str]:
        word = plain_form(form)
        return frozenset(map(folded, [word, *(lemmas(word) if word.isalpha() else ())]))

    return readings


def _russian() -> Callable[[str], Iterable[str]]:
    """Every parse, as many forms have several: "лука" is of "лук" and of "лука"."""
    from pymorphy3 import MorphAnalyzer

    analyser = MorphAnalyzer()
    return lambda word: analyser.normal_forms(word.lower())


def dictionary_code(language: str) -> str | None:
    """What simplemma calls the language. None if it has no dictionary of it."""
    from simplemma import lemmatize

    code = _LEMMATISER_CODES.get(language, language)
    try:
        lemmatize("a", code)
    except ValueError:
        return None
    return code


def _by_dictionary(language: str) -> Callable[[str], Iterable[str]] | None:
    from simplemma import lemmatize

    if (code := dictionary_code(language)) is None:
        return None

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
