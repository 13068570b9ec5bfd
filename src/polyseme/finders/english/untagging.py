"""Read a sentence as if its tags of HTML or XML were not there."""

import re
from collections.abc import Callable, Sequence

from polyseme.base.text import Token
from polyseme.languages.markup import is_inline_tag, is_tag

_WORD_WITH_TAGS = re.compile(r"[^\W_]+(?:(?:<[^<>]*>|\[[^][]*\])+[^\W_]+)+")
_INNER_TAG = re.compile(r"<[^<>]*>|\[[^][]*\]")


def joined_across_tags(
    tokens: Sequence[Token], is_word: Callable[[str], bool]
) -> tuple[Token, ...]:
    """The pieces of "<b>B</b>ank" become one token, if together they are a word."""
    joined: list[Token] = []
    first = 0
    while first < len(tokens):
        last = _last_piece(tokens, first)
        form = "".join(token.form for token in tokens[first : last + 1])
        if last > first and is_word(_INNER_TAG.sub("", form)):
            joined.append(Token(form, tokens[first].start, tokens[last].end))
        else:
            joined += tokens[first : last + 1]
        first = last + 1
    return tuple(joined)


def _last_piece(tokens: Sequence[Token], first: int) -> int:
    """The last run of letters that only inline tags part from this one."""
    last = first
    for i in range(first + 1, len(tokens) if tokens[first].form.isalpha() else 0):
        if tokens[i - 1].end != tokens[i].start:
            break
        if tokens[i].form.isalpha() and i > last + 1:
            last = i
        elif not is_inline_tag(tokens[i].form):
            break
    return last


def without_tags(tokens: Sequence[Token]) -> tuple[tuple[Token, ...], list[int]]:
    """The other tokens, with the offsets that they would then have, and their positions."""
    kept, places, n_removed = [], [], 0
    for i, token in enumerate(tokens):
        form = token.form
        if is_tag(form):
            n_removed += len(form) - (not is_inline_tag(form))
            continue
        if not form.isalpha() and _WORD_WITH_TAGS.fullmatch(form):
            form = _INNER_TAG.sub("", form)
        start = token.start - n_removed
        kept.append(Token(form, start, start + len(form)))
        places.append(i)
        n_removed += len(token.form) - len(form)
    return tuple(kept), places
