"""From raw text to sentences, tokens and lemmas. A language is an entry of languages.toml."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.text import Token, plain_form
from polyseme.languages.scripts import simplified, without_vowel_points
from polyseme.languages.segmenters import SEGMENTERS, join_gendered, segmented, split_elisions
from polyseme.languages.tokens import tokenize

_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")


@dataclass(frozen=True)
class Language:
    """languages.toml explains the fields. One that it lacks has only a code."""

    code: str
    name: str
    aliases: Sequence[str] = ()
    is_common: bool = False
    is_trained: bool = False
    is_uninflected: bool = False
    has_prefixes: bool = False
    frequent: str = ""
    segmenter: str | None = None
    elisions: Sequence[str] = ()
    contractions: Mapping[str, str] = field(default_factory=dict)
    endings: Mapping[str, str] = field(default_factory=dict)
    conjugates_adjectives: bool = False
    shared_stems: Mapping[str, Sequence[str]] = field(default_factory=dict)
    copulas: Sequence[str] = ()
    clitics: Sequence[str] = ()
    reflexives: Sequence[str] = ()
    attached_words: str = ""
    respellings: str = ""
    small_letters: Mapping[str, str] = field(default_factory=dict)
    gender_mark: str | None = None
    ungendered_endings: Sequence[str] = ("",)
    feminine_endings: Sequence[str] = ()
    linking_letters: Sequence[str] = ()
    capitalises_nouns: bool = False
    particles: Sequence[str] = ()
    verb_frames: Sequence[str] = ()
    infinitives: Mapping[str, str] = field(default_factory=dict)

    def tokenize(self, text: str, start: int = 0) -> tuple[Token, ...]:
        """Of one sentence. Offsets count from `start`."""
        tokens = tokenize(text, start)
        if self.elisions:
            tokens = split_elisions(tokens, self.elisions)
        if self.gender_mark:
            tokens = join_gendered(tokens, text, start, self.gender_mark)
        return segmented(tokens, SEGMENTERS[self.segmenter]()) if self.segmenter else tokens

    def cited(self, stem: str, pos: str) -> str:
        """As dictionaries have it, where the lemmatiser gives a verb's bare stem."""
        if pos != "VERB" or not self.infinitives or stem.endswith(tuple(self.infinitives)):
            return stem
        endings = (it for c in reversed(stem) for it, own in self.infinitives.items() if c in own)
        return stem + next(endings, "")

    def is_reflexive(self, verb: str) -> bool:
        """Whether it is cited with its pronoun, in a language that lists its `reflexives`."""
        return bool(self.reflexives and self._framed_verb.fullmatch(verb))

    @cached_property
    def _framed_verb(self) -> re.Pattern[str]:
        return re.compile("|".join(re.sub("{.*}", ".+", frame) for frame in self.verb_frames))

    def follows_reflexive(self, words: Sequence[str], at: int) -> bool:
        """An auxiliary may stand between the pronoun and its verb."""
        return any(
            words[i] in self.reflexives or (i and f"{words[i - 1]} {words[i]}" in self.reflexives)
            for i in range(max(at - 2, 0), at)
        )

    def standard(self, form: str) -> str:
        """In the script that the language's wordnet and most of its text are written in."""
        if form.isascii():
            return form
        return simplified(form) if self.code == "zh" else without_vowel_points(form) or form

    def lower(self, form: str) -> str:
        """As a word is looked up: in the standard script, without typography or capitals."""
        plain = self.standard(plain_form(form))
        for capital, small in self.small_letters.items():
            plain = plain.replace(capital, small)
        return plain.lower()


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
