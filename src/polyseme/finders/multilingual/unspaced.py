"""Cut a run of letters into an inventory's words, where no segmenter has."""

import re
from collections.abc import Sequence
from unicodedata import category

from polyseme.base.text import UNSPACED, Token
from polyseme.finders.multilingual.entries import Headwords
from polyseme.languages import Language, language_named
from polyseme.languages.tokens import cut_tokens

# Korean has spaces, and what is written onto a word is its ending.
_HANGUL = re.compile("[\uac00-\ud7af]")


def cut_into_words(tokens: Sequence[Token], headwords: Headwords) -> tuple[Token, ...]:
    """In a script without spaces, a token that is not listed may hold words that are."""
    language = language_named(headwords.language)
    edges = [
        token.start + edge
        for token in tokens
        if token.pos is None and UNSPACED.match(token.form) and not _HANGUL.match(token.form)
        for edge in _word_edges(token.form, headwords)
        or _word_edges(language.standard(token.form), headwords)
        or _attachment(token.form, language, headwords)
    ]
    return cut_tokens(tokens, edges) if edges else tuple(tokens)


def _attachment(form: str, language: Language, headwords: Headwords) -> list[int]:
    """Where "very" or "the" ends and a listed word begins, in a token of two characters."""
    word = language.standard(form)
    if len(form) == len(word) == 2:
        for attached, host in ((0, 1), (1, 0)):
            is_listed = headwords.has(form[host]) or headwords.has(word[host])
            if word[attached] in language.attached_words and is_listed:
                return [1]
    return []


def _word_edges(text: str, headwords: Headwords) -> list[int]:
    """Of the fewest words that cover the most. Nearly any one character is a word, so none is."""
    # For the text from each position on: characters left over, words, and its first word's end.
    best: list[tuple[int, int, int | None]] = [(0, 0, None)] * (len(text) + 1)
    for start in reversed(range(len(text))):
        best[start] = (best[start + 1][0] + 1, best[start + 1][1], None)
        for end in range(start + 2, len(text) + 1):
            if not headwords.begins_a_lemma(text[start:end]):
                break
            is_whole = end == len(text) or not category(text[end]).startswith("M")
            cost = (best[end][0], best[end][1] + 1)
            if is_whole and cost <= best[start][:2] and headwords.has(text[start:end]):
                best[start] = (*cost, end)
    edges, start = [], 0
    while start < len(text):
        if word_end := best[start][2]:
            edges += [start, word_end]
        start = word_end or start + 1
    return edges
