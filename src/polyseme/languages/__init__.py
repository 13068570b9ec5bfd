"""From raw text to sentences, tokens and lemmas, in any language."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from polyseme.base.errors import InputError
from polyseme.base.text import Token
from polyseme.languages.tokens import tokenize


@dataclass(frozen=True)
class Language:
    """`code` is of ISO 639. `tokenize` takes a sentence and the offset at which it starts."""

    code: str
    tokenize: Callable[[str, int], tuple[Token, ...]] = tokenize


def language_named(code: str) -> Language:
    if not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"--language takes a code such as en or ru, not '{code}'.")
    return Language(code)
