"""Which language a text is in, and what a word of it could be an inflection of."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache

from polyseme.base.text import plain_form
from polyseme.base.words import folded, units
from polyseme.languages import Language, described_languages, language_named
from polyseme.languages.english_endings import regular_stems

Readings = Callable[[str], frozenset[str]]

DETECTED_FROM = 4000
# Log odds. A line of Spanish is often a line of Galician or Aragonese too.
_IF_COMMON, _IF_DESCRIBED, _IF_FREQUENT = 12.0, 6.0, 4.0
_MOST_FREQUENT = 4
_REMEMBERED = 1 << 16
_LEMMATISER_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}


def detect_language(text: str) -> str:
    """An ISO 639 code. A text with no letters is taken for English."""
    sample = plain_form(text[:DETECTED_FROM]).lower()
    if not any(map(str.isalpha, sample)):
        return "en"
    import py3langid

    words = {unit for unit, _, _ in units(sample)}

    def leaning(language: Language) -> float:
        if language.code not in described_languages():
            return 0
        n_frequent = min(len(words.intersection(language.frequent.split())), _MOST_FREQUENT)
        return (_IF_COMMON if language.is_common else _IF_DESCRIBED) + _IF_FREQUENT * n_frequent

    ranked = ((language_named(label), score) for label, score in py3langid.rank(f" {sample} "))
    return max(ranked, key=lambda pair: pair[1] + leaning(pair[0]))[0].code


@cache
def readings_in(language: str, *, low_memory: bool = False) -> Readings | None:
    """Gives a word, folded, with every lemma that it might have. None if there is no lemmatiser.

    With `low_memory`, a dictionary takes a sixth of the room, and a new word eight times as long.
    """
    lemmas = _russian() if language == "ru" else _by_dictionary(language, low_memory)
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
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _LEMMATISER_CODES.get(language, language)
    return code if code in SUPPORTED_LANGUAGES else None


def _by_dictionary(language: str, low_memory: bool) -> Callable[[str], Iterable[str]] | None:
    from simplemma import lemmatize

    if (code := dictionary_code(language)) is None:
        return None

    def lemmas(word: str) -> list[str]:
        lower = word.lower()
        found = [
            lemmatize(spelling, code, low_memory=low_memory)
            for spelling in (lower, word.capitalize())
        ]
        if language == "en":
            # The dictionary gives one lemma, and has no new words: "leaves", "retweeted".
            found += regular_stems(lower, "n")
            if found[0] == lower:
                found += regular_stems(lower, "v")
        return found

    return lemmas
