"""Find whatever is spelled like one of WordNet's multiwords, meant as one or not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from polyseme.base.text import Token
from polyseme.finders.english.morphology import Morphology
from polyseme.finders.english.parse import Parse
from polyseme.inventories.vocabulary import Vocabulary

_LONGEST = 12
_LONGEST_OBJECT = 12
_PARTICLES = {
    "about", "across", "along", "apart", "around", "aside", "away", "back", "down", "forth",
    "forward", "in", "off", "on", "out", "over", "round", "through", "together", "up",
}  # fmt: skip
_OPEN_A_PHRASE = ("DET", "PRON", "NOUN", "PROPN", "ADJ", "NUM")
_SHORTEST_PART = 3
_HEAD_OF_DEFINITION = 2
_REMEMBERED = 1 << 14

_Paths = tuple[tuple[str, str], ...]
"""Beginnings of lemmas, each with the letter of the part of speech that it implies, if any."""


@dataclass(frozen=True, slots=True)
class Match:
    tokens: tuple[int, ...]
    lemma: str
    letter: str

    @property
    def is_split(self) -> bool:
        return self.tokens[-1] - self.tokens[0] >= len(self.tokens)


class Matcher:
    """Walks WordNet's sorted lemmas as a tree of prefixes. One word of a match may be inflected."""

    def __init__(self, wordnet: Vocabulary, morphology: Morphology) -> None:
        self._wordnet = wordnet
        self._morphology = morphology
        self._spellings = lru_cache(_REMEMBERED)(self._list_spellings)
        self._openings = lru_cache(_REMEMBERED)(self._list_openings)

    def _list_spellings(self, word: str) -> _Paths:
        stems = [
            (stem, letter)
            for letter in "nv"
            for stem in self._morphology.stems(word, letter)
            if stem
        ]
        if "-" in word[1:]:
            # The tokeniser keeps the end of "cul-de-sac" whole.
            stems += [(own.replace("-", "_"), letter) for own, letter in [(word, ""), *stems]]
        return ((word, ""), *stems)

    def _list_openings(self, word: str) -> tuple[str, ...]:
        """What a lemma may begin with, if a space and another word follow this one."""
        prefixes = {own + joint for own, _ in self._spellings(word) for joint in "_-"}
        return tuple(filter(self._wordnet.begins_a_lemma, prefixes))

    def _may_follow(self, openings: tuple[str, ...], word: str) -> bool:
        """A quick test, which most pairs of words fail."""
        begins = self._wordnet.begins_a_lemma
        for opening in openings:
            for spelling, _ in self._spellings(word):
                # The shorter question has mostly been asked before.
                if begins(opening + spelling[0]) and begins(opening + spelling):
                    return True
        return False

    def adjacent(self, tokens: Sequence[Token], words: Sequence[str]) -> list[Match]:
        matches = []
        for first, (word, following) in enumerate(pairwise(words)):
            if not word[:1].isalnum() or following == ",":
                continue
            is_spaced = following.isalpha() and tokens[first].end != tokens[first + 1].start
            if is_spaced and not self._may_follow(self._openings(word), following):
                continue
            matches += self._beginning_at(tokens, words, first)
        return matches

    def _beginning_at(
        self, tokens: Sequence[Token], words: Sequence[str], first: int
    ) -> list[Match]:
        begins, paths = self._wordnet.begins_a_lemma, self._spellings(words[first])
        matches = []
        for last in range(first + 1, min(first + _LONGEST, len(tokens))):
            if words[last] == "-":
                continue
            joints, spellings = _joints(tokens, words, last), self._spellings(words[last])
            paths = tuple(
                [
                    (prefix + joint + spelling, implied or letter)
                    for prefix, implied in paths
                    for joint in joints
                    for spelling, letter in spellings
                    if not (implied and letter) and begins(prefix + joint + spelling)
                ]
            )
            if not paths:
                break
            # The spelling nearest to the text wins, for each part of speech.
            lemmas: dict[str, str] = {}
            for lemma, implied in paths:
                for letter in self._wordnet.entries(lemma):
                    if implied in ("", letter):
                        lemmas.setdefault(letter, lemma)
            for letter, lemma in lemmas.items():
                matches.append(Match(tuple(range(first, last + 1)), lemma, letter))
        return matches

    def opened(self, parse: Parse) -> Iterator[Match]:
        """Two nouns that the dictionary writes as one word: "tooth brush"."""
        for i, (first, second) in enumerate(pairwise(parse.tags)):
            if second.pos == "NOUN" == first.pos and (
                lemma := self._closed(*parse.words[i : i + 2])
            ):
                yield Match((i, i + 1), lemma, "n")

    def _closed(self, first: str, second: str) -> str | None:
        """A riverbank is "the bank of a river", so there the two words say it all."""
        if min(len(first), len(second)) < _SHORTEST_PART:
            return None
        for stem, _ in self._spellings(second):
            if self._wordnet.begins_a_lemma(first + stem):
                for sense in self._wordnet.entries(first + stem).get("n", ())[:1]:
                    definition = (self._wordnet.describe(sense).definition or "").split()
                    is_plain = first in definition and stem in definition[:_HEAD_OF_DEFINITION]
                    return None if is_plain else first + stem
        return None

    def split(self, parse: Parse) -> Iterator[Match]:
        """Verbs with an object before what may be their particle: "gave it up"."""
        words, tags = parse.words, parse.tags
        for at, tag in enumerate(tags):
            if not (tag.is_particle or (words[at] in _PARTICLES and _is_loose(parse, at))):
                continue
            reach = range(at - 1, max(at - _LONGEST_OBJECT - 2, -1), -1)
            # The nearer verb may be in a relative clause.
            for verb in [i for i in reach if tags[i].pos == "VERB"][:2]:
                senses = self._morphology.senses(words[verb], "v", tags[verb].is_inflected)
                if senses and verb < at - 1 and tags[verb + 1].pos in _OPEN_A_PHRASE:
                    lemma = f"{senses[0].lemma}_{words[at]}"
                    if "v" in self._wordnet.entries(lemma):
                        yield Match((verb, at), lemma, "v")


def _is_loose(parse: Parse, i: int) -> bool:
    """Not plainly a preposition with its object."""
    is_before_object = i + 1 < len(parse.tags) and parse.tags[i + 1].pos in _OPEN_A_PHRASE
    return parse.tags[i].particle > 0.02 or parse.tags[i].pos == "ADV" or not is_before_object


def _joints(tokens: Sequence[Token], words: Sequence[str], position: int) -> tuple[str, ...]:
    """What WordNet might have between this word and the one before."""
    if words[position - 1] == "-":
        return ("-", "_", "")
    if tokens[position - 1].end == tokens[position].start:
        return ("",)
    return ("", "_") if words[position].startswith("'") else ("_", "-")
