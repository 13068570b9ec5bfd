"""Cut tokens further, where a language writes several words as one run of letters."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Any

import regex

from polyseme.base.text import UNSPACED, Token, plain_form
from polyseme.languages.tokens import cut_tokens

Word = tuple[str, str | None, str | None]
"""A form, with its lemma and universal part of speech where the segmenter knows them."""
Segmenter = Callable[[str], Iterable[Word]]

_APOSTROPHE = re.compile("['\u2019\u02bc\u00b4](?=.)")
_GRAPHEME = regex.compile(r"\X")

# IPADIC's classes. The longest that matches is taken.
_JAPANESE_TAGS = {
    "名詞": "NOUN", "名詞,固有名詞": "PROPN", "名詞,代名詞": "PRON", "名詞,数": "NUM",
    "名詞,非自立": "PART", "名詞,特殊": "AUX", "名詞,形容動詞語幹": "ADJ", "名詞,接尾": "PART",
    "名詞,接尾,一般": "NOUN", "名詞,接尾,助数詞": "NOUN", "名詞,接尾,地域": "NOUN",
    "動詞": "AUX", "動詞,自立": "VERB", "形容詞": "AUX", "形容詞,自立": "ADJ", "副詞": "ADV",
    "助動詞": "AUX", "助詞": "ADP", "助詞,接続助詞": "SCONJ", "助詞,終助詞": "PART",
    "連体詞": "DET", "接続詞": "CCONJ", "接頭詞": "PART", "感動詞": "INTJ", "記号": "PUNCT",
}  # fmt: skip
_VERBAL_NOUN, _LIGHT_VERBS = "名詞,サ変接続", ("する", "できる")
# Jieba has one tag for a word wherever it stands, so only those of closed classes are taken.
_CHINESE_TAGS = {"c": "CCONJ", "e": "INTJ", "p": "ADP", "r": "PRON", "u": "PART", "y": "PART"}


def split_elisions(tokens: Sequence[Token], elided: Collection[str]) -> tuple[Token, ...]:
    """ "l'eau" becomes "l'" and "eau", while "aujourd'hui" stays whole."""
    edges = []
    for token in tokens:
        start = 0
        for apostrophe in _APOSTROPHE.finditer(token.form):
            if token.form[start : apostrophe.start()].lower() not in elided:
                break
            start = apostrophe.end()
            edges.append(token.start + start)
    return cut_tokens(tokens, edges) if edges else tuple(tokens)


def segmented(tokens: Sequence[Token], segmenter: Segmenter) -> tuple[Token, ...]:
    """Addresses, numbers and words of other scripts stay as they are."""
    return tuple(
        word
        for token in tokens
        for word in (
            _words_of(token, segmenter) if UNSPACED.search(plain_form(token.form)) else [token]
        )
    )


def _words_of(token: Token, segmenter: Segmenter) -> Iterator[Token]:
    """The segmenter reads plain forms, as its dictionary has no half-width or decomposed kana."""
    plain, offsets = "", []
    for grapheme in _GRAPHEME.finditer(token.form):
        spelled = plain_form(grapheme[0]).replace(" ", "")
        plain += spelled
        offsets += [grapheme.start()] * len(spelled)
    offsets.append(len(token.form))
    position = 0
    for form, lemma, pos in segmenter(plain):
        start, end = offsets[position], offsets[position + len(form)]
        position += len(form)
        if start < end:
            yield Token(token.form[start:end], token.start + start, token.start + end, lemma, pos)


@cache
def _janome() -> Segmenter:
    from janome.tokenizer import Tokenizer

    tokenizer, lock = Tokenizer(), Lock()

    def words(text: str) -> Iterator[Word]:
        with lock:  # Its caches are not safe to share between threads.
            found: list[Any] = list(tokenizer.tokenize(text))
        tags = []
        for word in found:
            classes = word.part_of_speech.split(",")
            known = (_JAPANESE_TAGS.get(",".join(classes[:depth])) for depth in (3, 2, 1))
            tags.append(next(filter(None, known), "X"))
        for i, (word, following) in enumerate(pairwise(found)):
            if word.part_of_speech.startswith(_VERBAL_NOUN) and following.base_form in _LIGHT_VERBS:
                tags[i : i + 2] = "VERB", "AUX"
        return ((word.surface, word.base_form, tag) for word, tag in zip(found, tags, strict=True))

    return words


@cache
def _jieba() -> Segmenter:
    import rjieba

    def words(text: str) -> Iterator[Word]:
        for whole in rjieba.tag(text):
            # Its guesses at new words are good for names, but may swallow a pronoun: 他花.
            parts = rjieba.tag(whole[0], hmm=False)
            has_closed = any(tag[:1] in _CHINESE_TAGS for _, tag in parts)
            for form, tag in parts if has_closed else [whole]:
                yield form, None, _CHINESE_TAGS.get(tag[:1])

    return words


SEGMENTERS: dict[str, Callable[[], Segmenter]] = {"janome": _janome, "jieba": _jieba}
