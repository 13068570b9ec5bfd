"""What a model does about the language of the sentences that it is given."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from polyseme.base.text import Sentence
from polyseme.disambiguator.lexicons import Lexicons
from polyseme.finders.english.morphology import Morphology, lookup_form
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.languages import language_named
from polyseme.languages.documents import with_languages
from polyseme.languages.foreign import ForeignTextWarning, foreign_language, language_other_than
from polyseme.saved.parts import Parts

Check = Callable[[Iterable[Sentence]], Iterable[Sentence]]


def language_check(parts: Parts, lexicons: Lexicons, name: str) -> Check:
    """A step that detects the language if none is set, or warns of text in another one."""
    if lexicons.language is None:
        return with_languages
    wordnet = parts.inventory.wordnet
    if wordnet is None:
        return iter
    is_english, lexicon = lexicons.language == wordnet.language, lexicons.of()
    foreign: Callable[[Sequence[str]], str | None]
    if is_english:
        foreign = partial(foreign_language, is_english=english_test(wordnet))
    else:
        foreign = partial(language_other_than, lexicons.language)
    own = language_named(lexicons.language).name

    def consequence(code: str) -> str:
        if lexicon.definitions:
            return (
                f"{lexicon.inventory.name} is read as a dictionary of {own}, so the senses will "
                f"be wrong. If its words are {language_named(code).name}, add --language {code}."
            )
        if parts.language != lexicons.language:
            return f"it is read as {own}, so the senses will be wrong. Give --language {code}."
        return (
            f"{name.partition('@')[0]} knows only {own}, so its senses will be wrong. "
            "Use the model multi (--model multi)."
        )

    return ForeignTextWarning(foreign, consequence).watch


def english_test(wordnet: Vocabulary) -> Callable[[str], bool]:
    """Whether a word is in the wordnet, in any of its forms."""
    morphology = Morphology(wordnet)
    return lambda word: any(
        morphology.senses(lookup_form(word), letter, True) for letter in POS_OF_LETTER
    )
