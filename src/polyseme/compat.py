"""Stand-ins for `nltk.wsd.lesk` and `pywsd.disambiguate`. Both give NLTK synsets by default."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

from polyseme.base.errors import InputError, ResourceError
from polyseme.base.interop import nltk_synset
from polyseme.base.results import Prediction
from polyseme.base.text import UPOS_TAGS, spaced_tokens
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.languages.tokenised import covered, in_sentences
from polyseme.languages.tokens import tokenize
from polyseme.languages.word_matcher import WordMatcher
from polyseme.model import Disambiguator, pipeline_of
from polyseme.word_search.selection import EVERYTHING

__all__ = ["disambiguate", "lesk"]

_FUNCTION_WORD, _UNKNOWN_WORD = "#STOPWORD/PUNCTUATION#", "#NOT_IN_WN#"
_LETTERS = ("n", "v", "a", "s", "r")


@cache
def _model() -> Disambiguator:
    return Disambiguator.load(inventory="wordnet")


def lesk(
    context_sentence: Iterable[str],
    ambiguous_word: str,
    pos: str | None = None,
    synsets: Iterable[Any] | None = None,
    lang: str = "eng",
) -> Any:
    """The synset of the word's first occurrence in the context, or None if it has none.

    The context is a list of tokens or a string. `synsets` narrows the choice.
    """
    if lang != "eng":
        raise InputError(f"lesk() knows English alone, not '{lang}'. Train a model for it.")
    allowed = None if synsets is None else list(synsets)
    if not ambiguous_word.strip() or (
        pos and pos.lower() not in _LETTERS and pos.upper() not in UPOS_TAGS
    ):
        return next((s for s in allowed or () if not pos), None)
    text = context_sentence if isinstance(context_sentence, str) else " ".join(context_sentence)
    found = WordMatcher([ambiguous_word], "en", {}).find(text)
    start, end = (found[0].start, found[0].end) if found else (0, len(ambiguous_word))
    text = text if found else f"{ambiguous_word}: {text}"
    # NLTK answers for any word that WordNet has, so the tagger's view is only tried first.
    for tag in [pos] if pos else [None, *POS_OF_LETTER]:
        word = _model().disambiguate(text, start, end, pos=tag)
        keys = [word.sense, *(other.sense for other in word.alternatives)]
        for synset in (nltk_synset(key) for key in keys if key):
            # NLTK keeps adjectives, "a", apart from their satellites, "s".
            is_of_kind = pos not in _LETTERS or synset.pos() == pos
            if is_of_kind and (allowed is None or synset in allowed):
                return synset
    return next((s for s in allowed or () if pos is None or s.pos() == pos), None)


def disambiguate(
    sentence: str,
    algorithm: object = None,
    context_is_lemmatized: bool = False,
    similarity_option: str = "path",
    keepLemmas: bool = False,  # noqa: N803
    prefersNone: bool = True,  # noqa: N803
    from_cache: bool = True,
    tokenizer: Callable[[str], Sequence[str]] | None = None,
    *,
    wordnet: Any = None,
) -> list[tuple[Any, ...]]:
    """(word, synset) for every token, or with `keepLemmas` (word, lemma, synset).

    Every word of a multiword gets its synset. The arguments that choose among pywsd's
    algorithms are accepted, and have no effect. Given a `wn.Wordnet`, it gives that one's synsets,
    as pywsd has done since 1.3.
    """
    tokens = spaced_tokens(tokenizer(sentence)) if tokenizer else tokenize(sentence)
    text = " ".join(token.form for token in tokens) if tokenizer else sentence
    answers: dict[int, Prediction] = {
        position: prediction
        for _, predictions in EVERYTHING.tag(
            pipeline_of(_model()), in_sentences(text, tokens, "en")
        )
        for prediction in predictions
        for part in covered(tokens, prediction)
        for position in part
    }
    rows: list[tuple[Any, ...]] = []
    for position, token in enumerate(tokens):
        answer = answers.get(position)
        synset = _synset(answer, wordnet) if answer else None
        if synset is None and not prefersNone:
            synset = _UNKNOWN_WORD if answer else _FUNCTION_WORD
        lemma = answer.lemma if answer else token.form.lower()
        rows.append((token.form, lemma, synset) if keepLemmas else (token.form, synset))
    return rows


def _synset(answer: Prediction, wordnet: Any) -> Any:
    """A later wordnet has dropped a few senses, and one such must not lose the whole sentence."""
    if wordnet is None:
        return answer.to_nltk()
    try:
        return answer.to_wn(wordnet)
    except ResourceError:
        return None
