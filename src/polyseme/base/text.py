"""Sentences, tokens and targets: what every reader yields and every model takes."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError

if TYPE_CHECKING:
    from polyseme.base.products import Matrix

UPOS_TAGS = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
# A sentence that came tokenised may not be longer, so that its vectors fit in memory.
MOST_TOKENS = 50_000
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese, Chinese, and Korean with its attached particles.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff]"
)
UNTAGGED = "X"
_WORDNET_TAGS = {"N": "NOUN", "V": "VERB", "A": "ADJ", "S": "ADJ", "R": "ADV"}


def universal_tag(pos: str) -> str:
    """A UPOS tag, from one in either case or from WordNet's letter."""
    tag = _WORDNET_TAGS.get(pos.upper(), pos.upper())
    if tag not in UPOS_TAGS:
        raise InputError(f"Unknown part of speech '{pos}'. Use a UPOS tag: NOUN, VERB, ADJ, ADV...")
    return tag


@dataclass(frozen=True, slots=True)
class Token:
    """A word as written. `start` and `end` are code points into its document."""

    form: str
    start: int
    end: int
    lemma: str | None = None
    pos: str | None = None
    relation: str | None = None


@dataclass(frozen=True, slots=True)
class Target:
    """A word or multiword that is to get a sense.

    `tokens` are positions in its sentence, in order; they need not be adjacent ("gave it up").
    Any one of the `gold` labels is right.
    """

    tokens: tuple[int, ...]
    lemma: str
    pos: str
    id: str | None = None
    gold: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Context:
    """Words that are encoded around a sentence, and get no senses."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Script:
    """The form that the encoder reads for each token, and whether its vector is needed."""

    forms: Sequence[str]
    wanted: Sequence[bool] | None


@dataclass(frozen=True, slots=True)
class Sentence:
    """A tokenised sentence. `text` begins at code point `start` of the document `source`.

    `targets` is None for raw text, in which a model finds them. `origin` is the row or the
    lines that it was read from, for writers that keep them. `language` is a code, once it is
    known, and `metadata` is what the file says of the sentence and its document. A finder may
    add a `script`, and tagging leaves its tokens' `vectors` on it if asked to.
    """

    text: str
    tokens: tuple[Token, ...]
    targets: tuple[Target, ...] | None = None
    start: int = 0
    source: str = ""
    id: str | None = None
    origin: object = field(default=None, compare=False, repr=False)
    context: Context | None = None
    language: str | None = None
    metadata: Mapping[str, str] = field(default_factory=dict, compare=False)
    script: Script | None = field(default=None, compare=False, repr=False)
    vectors: "Matrix | None" = field(default=None, compare=False, repr=False)

    @property
    def forms(self) -> list[str]:
        return [token.form for token in self.tokens]

    def slice(self, start: int, end: int) -> str:
        """The text between two offsets into the document."""
        return self.text[start - self.start : end - self.start]


def spaced_tokens(forms: Sequence[str], start: int = 0) -> tuple[Token, ...]:
    """The tokens of the text that is `forms` joined by spaces."""
    starts = accumulate((len(form) + 1 for form in forms), initial=start)
    return tuple(Token(form, at, at + len(form)) for form, at in zip(forms, starts, strict=False))


_PENN_FORMS = {
    "``": '"', "''": '"', "`": "'",
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
}  # fmt: skip
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys("\u2018\u2019\u201a\u201b\u02bc\u00b4", "'"),
        **dict.fromkeys("\u201c\u201d\u201e\u201f", '"'),
        **dict.fromkeys("\u2010\u2011", "-"),
        **dict.fromkeys("\u00ad\u200b\u2060\ufeff"),
    }
)
# What may interrupt a word in pasted text: a hyphen at a line's end, or something invisible.
WORD_BREAK = (
    r"(?<=[A-Za-z\u00c0-\u052f])"
    r"(?:[-\u00ad\u2010][ \t]{0,3}(?:\r\n?|\n)[ \t]{0,80}(?=[a-z\u00df-\u052f])"
    r"|[\x00-\x08\x0e-\x1a\x7f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\ufffe\uffff]+"
    r"(?=[A-Za-z\u00c0-\u052f]))"
)
_WORD_BREAK = re.compile(WORD_BREAK)
_CYRILLIC_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")
_CYRILLIC_VARIANTS = str.maketrans("ёЁѐѝ", "еЕеи")
_SURROGATE = re.compile("[\ud800-\udfff]")


def plain_form(form: str) -> str:
    """A token without its typography: ligatures, soft hyphens, quote styles, ё, stress marks."""
    if not form.isprintable():
        form = _WORD_BREAK.sub("", form)
    if form.isascii():
        return _PENN_FORMS.get(form, form)
    form = unicodedata.normalize("NFKC", _SURROGATE.sub("\ufffd", form).translate(_TYPOGRAPHY))
    return _CYRILLIC_STRESS.sub("", form).translate(_CYRILLIC_VARIANTS)


def plain_forms(forms: Sequence[str]) -> list[str]:
    """The tokens as a model reads them, in training and in tagging alike.

    A sentence in capitals is lowered, as cased encoders shatter such words into letters.
    """
    text = "".join(forms)
    is_plain = text.isascii() and text.isprintable()
    plain = list(map(_PENN_FORMS.get, forms, forms) if is_plain else map(plain_form, forms))
    if "".join(plain).isupper() and sum(len(form) > 1 and form.isalpha() for form in plain) > 1:
        plain = [form if form == "I" else form.lower() for form in plain]
        plain[0] = plain[0].capitalize()
    return plain
