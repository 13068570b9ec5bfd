"""What a model does about the language of the sentences that it is given."""

from collections.abc import Callable, Iterable

from polyseme.base.text import Sentence
from polyseme.disambiguator.lexicons import Lexicons
from polyseme.finders.english.morphology import Morphology, lookup_form
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.languages.documents import with_languages
from polyseme.languages.foreign import ForeignTextWarning
from polyseme.saved.parts import Parts

Check = Callable[[Iterable[Sentence]], Iterable[Sentence]]


def language_check(parts: Parts, lexicons: Lexicons, name: str) -> Check:
    """A step that detects the language if none is set, or warns an English model of other text."""
    if lexicons.language is None:
        return with_languages
    wordnet = parts.inventory.wordnet
    if parts.is_multilingual or wordnet is None or lexicons.language != wordnet.language:
        return iter
    return ForeignTextWarning(name.partition("@")[0], english_test(wordnet)).watch


def english_test(wordnet: Vocabulary) -> Callable[[str], bool]:
    """Whether a word is in the wordnet, in any of its forms."""
    morphology = Morphology(wordnet)
    return lambda word: any(
        morphology.senses(lookup_form(word), letter, True) for letter in POS_OF_LETTER
    )
