"""A sentence's words, their letter case and their parts of speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from polyseme.base.products import Matrix
from polyseme.base.text import Token
from polyseme.finders.tagger import Tag

Shape = Literal["lower", "first", "title", "upper", "caseless"]
"""A word's letter case. `first` is a capital that opens a sentence or a quotation, and `title` one
elsewhere. A `caseless` word is in a headline, or in a sentence that is all in one case."""

CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")

_SMALL_IN_HEADLINES = {
    "a", "an", "the", "and", "but", "or", "nor", "as", "at", "by", "for", "from", "in", "into",
    "of", "off", "on", "onto", "out", "over", "per", "to", "up", "v", "vs", "via", "with", "'s",
    "n't",
}  # fmt: skip
_FEWEST_IN_HEADLINE = 3
_OPENERS = frozenset("\"':([*•-–—")
# The tagger is not asked about these, as they are never anything else.
_FIXED = {
    word: Tag(pos, {pos: 1.0})
    for pos, words in {
        "DET": "the a an",
        "CCONJ": "and or nor",
        "ADP": "of from at into with during between among",
        "PRON": "he she it they we you him them his its their our my your which who",
        "PUNCT": ', . ; : ! ? ( ) [ ] " - – — --',
    }.items()
    for word in words.split()
}
_NUMBER = Tag("NUM", {"NUM": 1.0})
NOT_A_WORD = Tag("X", {"X": 1.0})


@dataclass(frozen=True, slots=True)
class Parse:
    """A sentence without its markup. `words` are the tokens as the dictionary would spell them.

    If there was markup, `places` gives each token's position in the sentence.
    """

    tokens: tuple[Token, ...]
    words: list[str]
    shapes: list[Shape]
    tags: list[Tag]
    vectors: Matrix
    places: Sequence[int] | None


def fixed_tags(forms: Sequence[str]) -> list[Tag | None]:
    known = map(_FIXED.get, [*(form.lower() for form in forms[:1]), *forms[1:]])
    return [_NUMBER if form.isdigit() else tag for form, tag in zip(forms, known, strict=True)]


def is_headline(forms: Sequence[str]) -> bool:
    """Whether it is in Title Case. With a full stop, such a line is more often a list of names."""
    for form in forms:
        if form.islower() and form not in _SMALL_IN_HEADLINES:
            return False
    n_titled = sum(form.istitle() and len(form) > 1 for form in forms)
    return n_titled >= _FEWEST_IN_HEADLINE + (forms[-1:] == ["."])


def without_title_case(forms: Sequence[str]) -> list[str]:
    return [*forms[:1], *(f.lower() if f.istitle() and f != "I" else f for f in forms[1:])]


def shapes_of(written: Sequence[str], *, is_caseless: bool) -> list[Shape]:
    text = "".join(written)
    is_one_case = text.isupper() or text.islower()
    if is_one_case and sum(map(str.isalpha, written)) > 1 + text.islower():
        return ["caseless"] * len(written)
    shapes: list[Shape] = ["lower"] * len(written)
    for i, form in enumerate(written):
        if form[:1].isupper():
            if len(form) > 1 and form.removesuffix("s").isupper() and form[1] != "s":
                shapes[i] = "upper"
            elif is_caseless:
                shapes[i] = "caseless"
            else:
                shapes[i] = "first" if not i or written[i - 1][-1:] in _OPENERS - {"-"} else "title"
    return shapes
