"""What the words around a word look like, for the judge to weigh."""

from functools import lru_cache

from polyseme.finders.english.morphology import Morphology
from polyseme.finders.english.names import Names
from polyseme.finders.english.parse import CONTENT_TAGS, Parse

_EDGE = "edge"
_LIVING = ("noun.person", "noun.animal")
_LONGEST_PHRASE = 12
_REMEMBERED = 1 << 14


class Cues:
    """Each cue is the end of a feature's name, and says nothing by itself of what it favours."""

    def __init__(self, morphology: Morphology, names: Names) -> None:
        self._morphology, self._names = morphology, names
        self._is_living = lru_cache(_REMEMBERED)(self._means_a_living_being)

    def of_word(self, parse: Parse, i: int) -> tuple[str, ...]:
        """For the part of speech: the tags on each side, and any function word there."""
        before, after = _function_word(parse, i - 1), _function_word(parse, i + 1)
        return f" after {before}", f" before {after}"

    def of_name(self, parse: Parse, i: int) -> tuple[str, ...]:
        """For a word that may be a name: "my niece April", "Dr. Rose", "the Pension Board"."""
        before, after = self._neighbour(parse, i - 1), self._neighbour(parse, i + 1)
        opener = determiner(parse, i)
        return (
            f" follows {before}",
            f" follows word {_word(parse, i - 1)}",
            f" follows {_function_word(parse, i - 2)} then {before}",
            f" precedes {after}",
            f" precedes word {_function_word(parse, i + 1)}",
            f" between {before} and {after}",
            f" under {opener}",
            f" under {opener} precedes {after}",
        )

    def _neighbour(self, parse: Parse, i: int) -> str:
        if not 0 <= i < len(parse.tags):
            return _EDGE
        pos = parse.tags[i].pos
        is_living = pos in ("NOUN", "PROPN") and self._is_living(parse.words[i])
        return f"{pos}{' living' * is_living}{' cased' * (parse.shapes[i] == 'title')}"

    def _means_a_living_being(self, word: str) -> bool:
        senses = self._morphology.senses(word, "n", True)
        return bool(senses) and self._names.supersense(senses[0]) in _LIVING


def determiner(parse: Parse, i: int) -> str | None:
    """The one before the name that this word is in, with only adjectives between."""
    for j in range(i - 1, max(i - _LONGEST_PHRASE, -1), -1):
        if parse.tags[j].pos not in ("PROPN", "ADJ"):
            return parse.words[j] if parse.tags[j].pos == "DET" else None
    return None


def _word(parse: Parse, i: int) -> str:
    return parse.words[i].rstrip(".") if 0 <= i < len(parse.words) else _EDGE


def _function_word(parse: Parse, i: int) -> str:
    """Of any other word, only the tag."""
    if not 0 <= i < len(parse.tags):
        return _EDGE
    tag = parse.tags[i]
    is_open = (tag.pos in CONTENT_TAGS and not tag.is_copula) or tag.pos in ("NUM", "X")
    return tag.pos if is_open else parse.words[i]
