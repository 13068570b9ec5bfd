"""What a model does about the language of the sentences that it is given."""

from collections.abc import Callable, Iterable

from polyseme.base.text import Sentence
from polyseme.disambiguator.lexicons import Lexicons
from polyseme.finders.english.morphology import Morphology, lookup_form
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.languages.documents import with_languages
from polyseme.languages.foreign import ForeignTextWarning
from polyseme.saved.parts import Parts

Check = Callable[[Iterable[Sentence]], Iterable[Sentence]]


def language_check(parts: Parts, lexicons: Lexicons, name: str) -> Check:
    """Detects it, if none is set. A model that knows only WordNet's language warns of others."""
    if lexicons.language is None:
        return with_languages
    wordnet = parts.inventory.wordnet
    if parts.is_multilingual or wordnet is None or lexicons.language != wordnet.language:
        return iter
    morphology = Morphology(wordnet)

    def is_english(word: str) -> bool:
        return any(morphology.senses(lookup_form(word), letter, True) for letter in POS_OF_LETTER)

    return ForeignTextWarning(name.partition("@")[0], is_english).watch
