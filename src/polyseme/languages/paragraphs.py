"""Running text as a language model reads it: sentences of tokens or of lemmas."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from polyseme.base.text import plain_forms
from polyseme.languages.detection import detect_language
from polyseme.languages.lemmatizers import Lemmatizer, open_lemmatizer
from polyseme.languages.sentences import split_sentences

logger = logging.getLogger(__name__)

_PARAGRAPHS_TO_DETECT_FROM = 200


def with_language(paragraphs: Iterable[str]) -> tuple[str, Iterator[str]]:
    """The language of the first paragraphs, and all the paragraphs again."""
    rest = iter(paragraphs)
    first = list(islice(rest, _PARAGRAPHS_TO_DETECT_FROM))
    sample = " ".join(paragraph[:500] for paragraph in first)
    return detect_language(sample) if first else "en", chain(first, rest)


def is_word(form: str) -> bool:
    return any(map(str.isalnum, form))


def sentence_forms(paragraphs: Iterable[str], language: str) -> Iterator[list[str]]:
    """No sentence runs from one paragraph into the next."""
    for paragraph in paragraphs:
        for sentence in split_sentences([paragraph], language=language):
            # Normalising can put a space in a token, as it does in a lone diaeresis.
            if forms := " ".join(plain_forms(sentence.forms)).split():
                yield forms


def normalised(
    forms: Sequence[str], lemmatizer: Lemmatizer | None, *, words_only: bool = False
) -> list[str]:
    """Punctuation is dropped last, since a lemmatizer may go by it."""
    lemmas = lemmatizer(forms) if lemmatizer else forms
    pairs = zip(forms, lemmas, strict=True)
    return [lemma for form, lemma in pairs if not words_only or is_word(form)]


def lemmatized(
    paragraphs: Iterable[str], lemmatizer: str | None = None, *, words_only: bool = False
) -> Iterator[list[str]]:
    """Each sentence's lemmas. With no lemmatizer named, that of the text's language is used."""
    language, paragraphs = with_language(paragraphs)
    if lemmatizer is None:
        logger.info("The language looks like '%s'. If it is not, use --lemmatizer.", language)
    opened = open_lemmatizer(lemmatizer or language)
    for forms in sentence_forms(paragraphs, language):
        if lemmas := normalised(forms, opened, words_only=words_only):
            yield lemmas
