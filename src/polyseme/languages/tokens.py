"""Split a sentence into tokens, much as the English Web Treebank does."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import regex

from polyseme.base.records import quick
from polyseme.base.text import Token
from polyseme.base.words import COLOUR_CODE, WORD
from polyseme.languages.markup import NOT_LANGUAGE, SIGN

_APOSTROPHE = r"['\u2019\u02bc\u00b4]"
_ENDS = r"(?![\p{L}\p{N}\p{M}])"
_CLITIC = rf"(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|re|ve|ll|d|m)){_ENDS}"
_BOUND_PREFIX = r"(?:anti|bi|co|de|e|ex|inter|mid|multi|neo|non|pre|pro|re|semi|sub|un)"
_ABBREVIATION = (
    r"(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Capt|Col|Lt|Sgt|Inc|Ltd|Corp|Co|Ave"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Ph\.D|etc|vs|approx|[A-HJ-Z](?=\.\s))\."
)
_PLAIN_WORD = r"(?![Cc][Aa][Nn][Nn][Oo][Tt])[A-Za-z]++(?=[ ,])|,"
_LANGUAGE = "|".join(
    [
        r"-[LR][RSC]B-|``|''|\.{2,}|-{2,}",
        rf"(?:\p{{L}}\.){{2,}}|{_ABBREVIATION}|\p{{Lu}}{{1,3}}&\p{{Lu}}{{1,3}}{_ENDS}",
        rf"(?i:{_CLITIC})",
        r"\d+(?:[.,:]\d+)+",
        rf"(?i:\p{{L}}{{1,6}}(?=n{_APOSTROPHE}t{_ENDS})|can(?=not{_ENDS}))",
        rf"(?i:{_BOUND_PREFIX}[-\u2010\u2011](?=\p{{L}}))?{WORD}"
        rf"(?:(?!(?i:{_CLITIC})){_APOSTROPHE}{WORD})*",
        r"(?![\s\p{Cc}\p{Cf}])\X",
    ]
)
_token = quick(Token)


@cache
def _pattern(*special: str) -> "regex.Pattern[str]":
    """Plain words are tried first only because most tokens are such."""
    return regex.compile("|".join([_PLAIN_WORD, COLOUR_CODE, *special, _LANGUAGE]))


def tokenize(text: str, start: int = 0) -> tuple[Token, ...]:
    """Offsets count from `start`. Hyphens and clitics ("n't", "'s") are tokens of their own.

    So is each address, path, piece of code and tag of markup. A word that is broken across lines
    is one token.
    """
    pattern = _pattern(NOT_LANGUAGE) if SIGN.search(text) else _pattern()
    spans = map(regex.Match.span, pattern.finditer(text, concurrent=False))
    return tuple([_token(text[low:high], start + low, start + high) for low, high in spans])


def cut_tokens(tokens: Sequence[Token], edges: Sequence[int]) -> tuple[Token, ...]:
    """The tokens, with any that lies across one of the sorted `edges` cut there."""
    parts = []
    for token in tokens:
        inside = edges[bisect_right(edges, token.start) : bisect_left(edges, token.end)]
        parts += [
            Token(token.form[low - token.start : high - token.start], low, high)
            if inside
            else token
            for low, high in pairwise(dict.fromkeys([token.start, *inside, token.end]))
        ] or [token]
    return tuple(parts)


def tokens_within(tokens: Sequence[Token], start: int, end: int) -> tuple[int, ...]:
    first, last = (bisect_left(tokens, at, key=lambda token: token.start) for at in (start, end))
    return tuple(range(first, last))
