"""What every reader of a dictionary yields."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from unicodedata import normalize


@dataclass(frozen=True, slots=True)
class SenseExample:
    """`span` is where the headword stands in the text, if the dictionary marks it."""

    text: str
    span: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class DictionarySense:
    """One sense of one headword.

    `id` is empty if the dictionary gives none, and compiling then numbers the sense. `pos` is a
    universal tag. A bilingual dictionary that has only equivalents has them as the `definition`;
    `translations` are any further ones. `subjects` are labels of field and register.

    `spellings` are other headwords of the same sense, such as kana for kanji, and `reading` is how
    the word is said. Under one of its `rare_spellings` the sense is seldom the one that is meant.
    `form_of` is the lemma that the definition only points to, as "plural of mouse" does.
    `language` is the headword's, as the file spells it.
    """

    word: str
    id: str
    pos: str | None
    definition: str
    examples: tuple[SenseExample, ...] = ()
    translations: tuple[str, ...] = ()
    subjects: tuple[str, ...] = ()
    synonyms: tuple[str, ...] = ()
    spellings: tuple[str, ...] = ()
    rare_spellings: tuple[str, ...] = ()
    reading: str | None = None
    form_of: str | None = None
    language: str | None = None
    place: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class WordForm:
    """An inflected form or a variant that the dictionary lists for a lemma."""

    form: str
    lemma: str
    pos: str | None = None
    language: str | None = None
    place: str = field(default="", compare=False)


@dataclass(frozen=True, slots=True)
class PassedOver:
    """Something that could have been a sense. `reason` follows a count: "3 with no definition"."""

    reason: str
    place: str


DictionaryRecord = DictionarySense | WordForm | PassedOver

NO_DEFINITION, NO_HEADWORD = "with no definition", "with no headword"


def one_line(text: str) -> str:
    """With its accents composed, which a file from a Mac may not have."""
    return normalize("NFC", " ".join(text.split()))


def distinct(texts: Iterable[str]) -> tuple[str, ...]:
    """In order, each on one line, and without the empty ones."""
    return tuple(dict.fromkeys(filter(None, map(one_line, texts))))


def marked_example(before: str, word: str, after: str) -> SenseExample:
    """An example on one line, with the span of `word` in it."""
    text, word = one_line(before + word + after), one_line(word)
    start = len(one_line(before + "x")) - 1
    start += text[start : start + 1] == " "
    return SenseExample(text, (start, start + len(word)) if word else None)
