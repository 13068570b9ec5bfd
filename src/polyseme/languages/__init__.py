"""From raw text to sentences, tokens and lemmas. A language is an entry of languages.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.text import Token
from polyseme.languages.segmenters import SEGMENTERS, segmented, split_elisions
from polyseme.languages.tokens import tokenize

_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


@dataclass(frozen=True)
class Language:
    """languages.toml explains the fields. One that it lacks has only a code."""

    code: str
    name: str
    aliases: Sequence[str] = ()
    is_common: bool = False
    frequent: str = ""
    segmenter: str | None = None
    elisions: Sequence[str] = ()
    contractions: Mapping[str, str] = field(default_factory=dict)
    endings: Mapping[str, str] = field(default_factory=dict)
    capitalises_nouns: bool = False
    particles: Sequence[str] = ()
    verb_frames: Sequence[str] = ()

    def tokenize(self, text: str, start: int = 0) -> tuple[Token, ...]:
        """Of one sentence. Offsets count from `start`."""
        tokens = tokenize(text, start)
        if self.elisions:
            tokens = split_elisions(tokens, self.elisions)
        return segmented(tokens, SEGMENTERS[self.segmenter]()) if self.segmenter else tokens


@cache
def described_languages() -> dict[str, Language]:
    entries: dict[str, Any] = tomllib.loads(
        Path(__file__).with_name("languages.toml").read_text("utf-8")
    )
    return {code: Language(code, **entry) for code, entry in entries.items()}


@lru_cache(1 << 10)
def language_named(name: str) -> Language:
    """By its ISO 639 code of two or three letters, with or without a region, or in English."""
    spelled = name.strip().lower()
    code = match[1] if (match := _CODE.fullmatch(spelled)) else spelled
    for language in described_languages().values():
        if code in (language.code, language.name.lower(), *language.aliases):
            return language
    if match is None:
        raise InputError(f"Unknown language '{name}'. Give its ISO 639 code, such as es or zh.")
    return Language(code, code)
