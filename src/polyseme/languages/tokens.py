"""Split a sentence into tokens, much as the English Web Treebank does."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

import regex

from polyseme.base.text import Token
from polyseme.base.words import COLOUR_CODE, WORD

_APOSTROPHE = r"['\u2019\u02bc\u00b4]"
_ENDS = r"(?![\p{L}\p{N}\p{M}])"
_CLITIC = rf"(?:n{_APOSTROPHE}t|{_APOSTROPHE}(?:s|re|ve|ll|d|m)){_ENDS}"
_BOUND_PREFIX = r"(?:anti|bi|co|de|e|ex|inter|mid|multi|neo|non|pre|pro|re|semi|sub|un)"
_ABBREVIATION = (
    r"(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Gov|Sen|Rep|Rev|Capt|Col|Lt|Sgt|Inc|Ltd|Corp|Co|Ave"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Ph\.D|etc|vs|approx|[A-HJ-Z](?=\.\s))\."
)
_TOKEN = regex.compile(
    "|".join(
        [
            COLOUR_CODE,
            r"(?i:https?://|www\.)[^\s<>\"]*[^\s<>\".,;:!?')\]\u2019\u201d]",
            r"\w[\w.+-]{0,63}@\w[\w-]{0,62}(?:\.[\w-]+)+",
            r"-[LR][RSC]B-|``|''|\.{2,}|-{2,}",
            rf"(?:\p{{L}}\.){{2,}}|{_ABBREVIATION}|\p{{Lu}}{{1,3}}&\p{{Lu}}{{1,3}}{_ENDS}",
            rf"(?i:{_CLITIC})",
            r"\d+(?:[.,:]\d+)+",
            rf"(?i:\p{{L}}{{1,6}}(?=n{_APOSTROPHE}t{_ENDS})|can(?=not{_ENDS}))",
            rf"(?i:(?:{_BOUND_PREFIX}[-\u2010\u2011](?=\p{{L}}))?{WORD}"
            rf"(?:(?!{_CLITIC}){_APOSTROPHE}{WORD})*)",
            r"(?![\s\p{Cc}\p{Cf}])\X",
        ]
    )
)


def tokenize(text: str, start: int = 0) -> tuple[Token, ...]:
    """Offsets count from `start`. Hyphens and clitics ("n't", "'s") are tokens of their own."""
    return tuple(
        Token(match[0], start + match.start(), start + match.end())
        for match in _TOKEN.finditer(text)
    )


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
