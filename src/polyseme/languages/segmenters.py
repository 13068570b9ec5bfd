"""Cut tokens further, where a language writes several words as one run of letters."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from threading import Lock

import regex

from polyseme.base.text import UNSPACED, Token, plain_form
from polyseme.languages.scripts import KANA, as_hiragana, simplified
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
_VERBAL_NOUN, _DEPENDENT_NOUN = ("名詞", "サ変接続"), ("名詞", "非自立")
_LIGHT_VERBS = ("する", "できる")
_LEMMA, _READING = 6, 7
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


def join_gendered(tokens: Sequence[Token], text: str, start: int, mark: str) -> tuple[Token, ...]:
    """A form such as "Leser*innen" becomes one token. `text` begins at the offset `start`."""
    ends = {start + it.start(): start + it.end() for it in re.finditer(mark, text)}
    joined: list[Token] = []
    for token in tokens if ends else ():
        if joined and token.start < joined[-1].end:
            continue
        end = ends.get(token.end, token.end)
        joined.append(Token(text[token.start - start : end - start], token.start, end))
    return tuple(joined or tokens)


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
def _mecab_analyser() -> Callable[[str], list[tuple[str, tuple[str, ...]]]]:
    """Gives each word's form, and its fields in IPADIC."""
    import ipadic
    from fugashi import GenericTagger

    tagger, lock = GenericTagger(ipadic.MECAB_ARGS), Lock()

    def analyse(text: str) -> list[tuple[str, tuple[str, ...]]]:
        with lock:  # The next call overwrites the words of this one.
            return [(word.surface, word.feature) for word in tagger(text)]

    return analyse


def japanese_reading(word: str) -> str | None:
    """In hiragana, if the analyser knows it as one word."""
    (_, fields), *others = _mecab_analyser()(word) or [("", ())]
    return as_hiragana(fields[_READING]) if len(fields) > _READING and not others else None


def _mecab() -> Segmenter:
    analyse = _mecab_analyser()

    def words(text: str) -> Iterator[Word]:
        found = analyse(text)
        lemmas = [form if fields[_LEMMA] == "*" else fields[_LEMMA] for form, fields in found]
        tags = [_japanese_tag(form, fields) for form, fields in found]
        for i, (_, fields) in enumerate(found[:-1]):
            if fields[:2] == _VERBAL_NOUN and lemmas[i + 1] in _LIGHT_VERBS:
                tags[i : i + 2] = "VERB", "AUX"
        return zip((form for form, _ in found), lemmas, tags, strict=True)

    return words


def _japanese_tag(form: str, fields: tuple[str, ...]) -> str:
    # Writers keep the kanji of a dependent noun where it keeps its meaning, as 点 and 後 do.
    if fields[:2] == _DEPENDENT_NOUN and not KANA.fullmatch(form):
        return "NOUN"
    known = (_JAPANESE_TAGS.get(",".join(fields[:depth])) for depth in (3, 2, 1))
    return next(filter(None, known), "X")


@cache
def _jieba() -> Segmenter:
    import rjieba

    def words(text: str) -> Iterator[Word]:
        # Its dictionary has only simplified characters. The caller takes the forms' lengths.
        for whole in rjieba.tag(simplified(text)):
            # Its guesses at new words are good for names, but may swallow a pronoun: 他花.
            parts = rjieba.tag(whole[0], hmm=False)
            has_closed = any(tag[:1] in _CHINESE_TAGS for _, tag in parts)
            for form, tag in parts if has_closed else [whole]:
                yield form, None, _CHINESE_TAGS.get(tag[:1])

    return words


SEGMENTERS: dict[str, Callable[[], Segmenter]] = {"mecab": _mecab, "jieba": _jieba}
