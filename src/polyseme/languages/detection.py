"""Which language a text is in."""

from polyseme.base.text import plain_form
from polyseme.base.words import units
from polyseme.languages import Language, described_languages, language_named

DETECTED_FROM = 4000
# Log odds that are added to the detector's, which cannot tell a line of Spanish from Galician.
_IF_COMMON, _IF_DESCRIBED, _IF_FREQUENT = 12.0, 6.0, 4.0
_MOST_FREQUENT = 4


def detect_language(text: str) -> str:
    """An ISO 639 code. A text with no letters is taken for English."""
    sample = plain_form(text[:DETECTED_FROM]).lower()
    if not any(map(str.isalpha, sample)):
        return "en"
    import py3langid

    words = {unit for unit, _, _ in units(sample)}

    def prior(language: Language) -> float:
        if language.code not in described_languages():
            return 0
        n_frequent = min(len(words.intersection(language.frequent.split())), _MOST_FREQUENT)
        return (_IF_COMMON if language.is_common else _IF_DESCRIBED) + _IF_FREQUENT * n_frequent

    ranked = ((language_named(label), score) for label, score in py3langid.rank(f" {sample} "))
    return max(ranked, key=lambda pair: pair[1] + prior(pair[0]))[0].code
