"""Find the runs of tokens that are spelled like WordNet's multiwords, meant as such or not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from sys import intern

from polyseme.base.text import Token
from polyseme.finders.english.morphology import Morphology
from polyseme.finders.english.parse import Parse
from polyseme.finders.english.spelling import american_spellings
from polyseme.inventories.vocabulary import Vocabulary

_LONGEST = 12
_LONGEST_OBJECT = 12
_PARTICLES = {
    "about", "across", "along", "apart", "around", "aside", "away", "back", "down", "forth",
    "forward", "in", "off", "on", "out", "over", "round", "through", "together", "up",
}  # fmt: skip
_PREFIXES = ("over", "under")
_OPEN_A_PHRASE = ("DET", "PRON", "NOUN", "PROPN", "ADJ", "NUM")
_SHORTEST_PART = 3
_HEAD_OF_DEFINITION = 2
_REMEMBERED = 1 << 14
_NOTHING: frozenset[str] = frozenset()
_HEAD = re.compile(r"[^\W_]+|.?")
_HEADS = re.compile(rf"\n({_HEAD.pattern})")

_Paths = tuple[tuple[str, str], ...]
"""Beginnings of lemmas, each with the letter of the part of speech that it implies, if any."""


@dataclass(frozen=True, slots=True)
class LemmaRun:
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
        self._followers = lru_cache(_REMEMBERED)(self._list_followers)
        self._heads = lru_cache(_REMEMBERED)(self._list_heads)

    def _list_spellings(self, word: str) -> _Paths:
        american = list(dict.fromkeys(american_spellings(word)))
        stems = [
            (stem, letter)
            for own in (word, *american)
            for letter in "nv"
            for stem in self._morphology.stems(own, letter)
            if stem
        ]
        if "-" in word[1:]:
            # The tokeniser keeps the end of "cul-de-sac" whole.
            stems += [(own.replace("-", "_"), letter) for own, letter in [(word, ""), *stems]]
        return ((word, ""), *[(own, "") for own in american], *stems)

    def _list_followers(self, word: str) -> frozenset[str]:
        """The words that follow this one in some multiword."""
        found = [own for spelling, _ in self._spellings(word) if (own := self._heads(spelling))]
        return found[0] if len(found) == 1 else _NOTHING.union(*found) if found else _NOTHING

    def _list_heads(self, spelling: str) -> frozenset[str]:
        """The same for one spelling, which a word's inflections share."""
        found: list[str] = []
        for prefix in (f"{spelling}_", f"{spelling}-"):
            if lemmas := self._wordnet.lemmas_from(prefix):
                found += _HEADS.findall("\n".join(["", *lemmas]).replace(f"\n{prefix}", "\n"))
        return frozenset(map(intern, found)) if found else _NOTHING

    def _may_follow(self, first: str, second: str) -> bool:
        """Whether a multiword may begin with these two. It rules out most pairs cheaply."""
        if followers := self._followers(first):
            for spelling, _ in self._spellings(second):
                if (spelling if spelling.isalpha() else _head(spelling)) in followers:
                    return True
        return False

    def adjacent(self, tokens: Sequence[Token], words: Sequence[str]) -> list[LemmaRun]:
        matches = []
        for first, (word, following) in enumerate(pairwise(words)):
            if not word[:1].isalnum() or following == ",":
                continue
            is_spaced = tokens[first].end != tokens[first + 1].start and following[:1] not in "-'"
            if not is_spaced or self._may_follow(word, following):
                matches += self._beginning_at(tokens, words, first)
        return matches

    def _beginning_at(
        self, tokens: Sequence[Token], words: Sequence[str], first: int
    ) -> list[LemmaRun]:
        begins, paths = self._wordnet.begins_a_lemma, self._spellings(words[first])
        matches = []
        for last in range(first + 1, min(first + _LONGEST, len(tokens))):
            if words[last] == "-":
                continue
            joints, spellings = _joints(tokens, words, last), self._spellings(words[last])
            paths = tuple(
                [
                    (longer, implied or letter)
                    for prefix, implied in paths
                    for joint in joints
                    if begins(prefix + joint)
                    for spelling, letter in spellings
                    if not (implied and letter) and begins(longer := prefix + joint + spelling)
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
                matches.append(LemmaRun(tuple(range(first, last + 1)), lemma, letter))
        return matches

    def opened(self, parse: Parse) -> Iterator[LemmaRun]:
        """Two words that the dictionary writes as one: "tooth brush", "over priced"."""
        for i, (first, second) in enumerate(pairwise(parse.tags)):
            if second.pos == "NOUN" == first.pos and (
                lemma := self._closed(*parse.words[i : i + 2])
            ):
                yield LemmaRun((i, i + 1), lemma, "n")
            elif parse.words[i] in _PREFIXES and is_prefix(parse, i):
                yield from self._prefixed(parse, i)

    def _prefixed(self, parse: Parse, i: int) -> Iterator[LemmaRun]:
        word, tag = "".join(parse.words[i : i + 2]), parse.tags[i + 1]
        for letter in "av" if tag.pos == "ADJ" else "va":
            if senses := self._morphology.senses(word, letter, tag.is_inflected):
                yield LemmaRun((i, i + 1), senses[0].lemma, letter)
                return

    def _closed(self, first: str, second: str) -> str | None:
        """The lemma that is these two words written solid, unless it means just their sum.

        "Riverbank" is defined as "the bank of a river", so "river bank" stays two words.
        """
        if min(len(first), len(second)) < _SHORTEST_PART:
            return None
        for stem, _ in self._spellings(second):
            if self._wordnet.begins_a_lemma(first + stem):
                for sense in self._wordnet.entries(first + stem).get("n", ())[:1]:
                    definition = (self._wordnet.describe(sense).definition or "").split()
                    is_plain = first in definition and stem in definition[:_HEAD_OF_DEFINITION]
                    return None if is_plain else first + stem
        return None

    def split(self, parse: Parse) -> Iterator[LemmaRun]:
        """Verbs with an object before what may be their particle: "gave it up"."""
        words, tags = parse.words, parse.tags
        for at, tag in enumerate(tags):
            if not (tag.is_particle or (words[at] in _PARTICLES and _may_be_particle(parse, at))):
                continue
            reach = range(at - 1, max(at - _LONGEST_OBJECT - 2, -1), -1)
            # The nearer verb may be in a relative clause.
            for verb in [i for i in reach if tags[i].pos == "VERB"][:2]:
                senses = self._morphology.senses(words[verb], "v", tags[verb].is_inflected)
                if senses and verb < at - 1 and tags[verb + 1].pos in _OPEN_A_PHRASE:
                    lemma = f"{senses[0].lemma}_{words[at]}"
                    if "v" in self._wordnet.entries(lemma):
                        yield LemmaRun((verb, at), lemma, "v")


def is_prefix(parse: Parse, i: int) -> bool:
    """An "over" or "under" with no verb or object of its own, unlike in "ran over cut grass"."""
    before, after = parse.tags[max(i - 1, 0) : i], [tag.pos for tag in parse.tags[i + 1 : i + 3]]
    return (
        parse.words[i] in _PREFIXES
        and after[:1] in (["VERB"], ["ADJ"])
        and not (parse.tags[i].pos == "ADP" and after[1:] in (["NOUN"], ["PROPN"], ["ADJ"]))
        and not any(tag.pos == "VERB" and not tag.is_copula for tag in before)
    )


def _head(text: str) -> str:
    """Its first run of letters and digits, or else its first sign."""
    return next(_HEAD.finditer(text))[0]


def _may_be_particle(parse: Parse, i: int) -> bool:
    """Whether it may be a particle, as it is not clearly a preposition with an object."""
    is_before_object = i + 1 < len(parse.tags) and parse.tags[i + 1].pos in _OPEN_A_PHRASE
    return parse.tags[i].particle > 0.02 or parse.tags[i].pos == "ADV" or not is_before_object


def _joints(tokens: Sequence[Token], words: Sequence[str], position: int) -> tuple[str, ...]:
    """What WordNet might have between this word and the one before."""
    if words[position - 1] == "-":
        return ("-", "_", "")
    if tokens[position - 1].end == tokens[position].start:
        return ("",)
    return ("", "_") if words[position].startswith("'") else ("_", "-")
