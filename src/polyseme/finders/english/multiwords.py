"""The features that tell whether a match is meant as a multiword.

"Gave up" usually is, and "go to" usually is not. "Red tape" is unless it ties a parcel, and then
the sense of "tape" fits better than that of the whole.
"""

import math
import re
from collections.abc import Iterator
from functools import lru_cache

from polyseme.finders.english.judge import NO_FIT, Fit, Labels, ReadingFeatures, Span
from polyseme.finders.english.matcher import LemmaRun, is_prefix
from polyseme.finders.english.morphology import Morphology, count
from polyseme.finders.english.names import Names
from polyseme.finders.english.parse import Parse
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.inventories.vocabulary import Vocabulary

_ENDS_OF_OBJECT = {"DET", "NUM", "NOUN", "PROPN", "PRON"}
_IN_OBJECT = _ENDS_OF_OBJECT | {"ADJ", "ADV", "PART", "ADP", "PUNCT", "CCONJ"}
# How WordNet defines "good morning", "so long" and their like, which it lists as nouns.
_FORMULA = re.compile(
    r"an? (?:\w+ )?(?:expression of (?:greeting|farewell|gratitude)|farewell remark)"
)
_REMEMBERED = 1 << 15


class MultiwordReadings:
    def __init__(self, wordnet: Vocabulary, morphology: Morphology, names: Names) -> None:
        self._wordnet, self._morphology, self._names = wordnet, morphology, names
        self._entry = lru_cache(_REMEMBERED)(self._describe_entry)
        self._labels_of = lru_cache(_REMEMBERED)(self._list_labels)

    def _describe_entry(
        self, lemma: str, letter: str
    ) -> tuple[Labels, float, bool, tuple[str, ...]]:
        """Its labels, how common it is, whether it always has a capital, and its indicators."""
        senses = self._wordnet.entries(lemma)[letter]
        is_name = all(map(self._names.is_only_capitalised, senses))
        kind = self._names.supersense(senses[0])
        words = re.split("[_-]", lemma)
        head = self._wordnet.entries(words[-1 if letter == "n" else 0]).get(letter, ())
        # A "stone wall" is a wall, but a "hot dog" is no dog.
        is_like_head = kind in map(self._names.supersense, head[:3])
        definition = (self._wordnet.describe(senses[0]).definition or "").split()
        indicators = (
            f"{letter} means {kind}",
            f"{letter} like its head {is_like_head}",
            f"{letter} defined by {min(sum(len(w) > 3 and w in definition for w in words), 2)}",
            f"{letter} senses {min(len(senses), 3)}",
        )
        labels = tuple([sense.label for sense in senses])
        return labels, math.log1p(count(senses)), is_name, indicators

    def _list_labels(self, word: str, pos: str, is_inflected: bool) -> Labels:
        senses = self._morphology.senses(word, LETTER_OF_POS.get(pos, ""), is_inflected)
        return tuple([sense.label for sense in senses])

    def _ends(self, parse: Parse, match: LemmaRun) -> list[tuple[Span, Labels]]:
        """The first and the last word, each by itself."""
        return [
            ((i,), self._labels_of(parse.words[i], parse.tags[i].pos, parse.tags[i].is_inflected))
            for i in (match.tokens[0], match.tokens[-1])
        ]

    def is_possible(self, parse: Parse, match: LemmaRun) -> bool:
        """A name such as "White House" needs a capital, or the tagger's word that it is a name.

        A common noun has no capital on its last word alone: "our dog Biscuit" is no dog biscuit.
        """
        last = match.tokens[-1]
        if parse.shapes[last] == "title" and parse.shapes[match.tokens[0]] == "lower":
            return bool(self._names.capitalised(self._wordnet.entries(match.lemma)[match.letter]))
        if match.letter != "n" or parse.tags[last].pos == "PROPN":
            return True
        is_lower = parse.shapes[last] == "lower" and parse.shapes[match.tokens[0]] != "title"
        return not (is_lower and self._is_name(match.lemma))

    def _is_name(self, lemma: str) -> bool:
        """Unlike "French fries", it has a capital on its last word too."""
        senses = self._wordnet.entries(lemma)["n"]
        words = [word for sense in senses for word in self._names.spellings(sense)]
        return bool(words) and all("_" in own and own.rpartition("_")[2].istitle() for own in words)

    def is_certain(self, parse: Parse, match: LemmaRun) -> bool:
        """Greetings and detached prefixes, which are too rare in corpora for the judge to learn."""
        if match.letter == "n":
            return _is_uttered(parse, match) and self._is_formula(match.lemma)
        return match.lemma.isalpha() and is_prefix(parse, match.tokens[0])

    def _is_formula(self, lemma: str) -> bool:
        first = self._wordnet.entries(lemma)["n"][0]
        return bool(_FORMULA.match(self._wordnet.describe(first).definition or ""))

    def queries(self, parse: Parse, match: LemmaRun) -> list[tuple[Span, Labels]]:
        """The spans and senses whose fits `features` takes, in that order."""
        whole = match.tokens, self._entry(match.lemma, match.letter)[0]
        return [whole, *(end for end in self._ends(parse, match) if end[1])]

    def features(self, parse: Parse, match: LemmaRun, fits: Iterator[Fit]) -> ReadingFeatures:
        _, commonness, is_name, of_entry = self._entry(match.lemma, match.letter)
        whole = next(fits)
        first, last = (next(fits) if labels else NO_FIT for _, labels in self._ends(parse, match))
        particle = math.log(parse.tags[match.tokens[-1]].particle + 0.01) / 2
        measures = (*whole, *first, *last, commonness, particle)
        if match.is_split:
            return ReadingFeatures(_split_indicators(parse, match), "split", measures)
        shapes = (parse.shapes[i] for i in (match.tokens[0], match.tokens[-1]))
        written = f"{match.letter} {'name' if is_name else 'word'} written {' '.join(shapes)}"
        parts = f"{match.letter} parts {first is not NO_FIT} {last is not NO_FIT}"
        indicators = _indicators(parse, match)
        family = "solid" if indicators[0].endswith("solid") else match.letter
        return ReadingFeatures((*indicators, written, parts, *of_entry), family, measures)


def _kind(parse: Parse, i: int) -> str:
    if not 0 <= i < len(parse.tags):
        return "PUNCT"
    return parse.tags[i].pos


def _is_uttered(parse: Parse, match: LemmaRun) -> bool:
    """Whether it opens a clause and is not its subject, as a greeting does."""
    first, last = match.tokens[0], match.tokens[-1]
    return _kind(parse, first - 1) in ("PUNCT", "INTJ") and (
        _kind(parse, last + 1) in ("PUNCT", "PROPN") or _kind(parse, first) == "VERB"
    )


def _indicators(parse: Parse, match: LemmaRun) -> tuple[str, ...]:
    """Saved models store their weights under these names, so they must not change."""
    tokens, tags = parse.tokens, parse.tags
    shape = ["PRT" if tags[i].is_particle else tags[i].pos for i in match.tokens]
    is_solid = all(tokens[i].end == tokens[i + 1].start for i in match.tokens[:-1])
    kind, shapes = f"{match.letter} {'solid' if is_solid else 'spaced'}", " ".join(shape)
    return (
        kind,
        f"{kind} length {min(len(shape), 4)}",
        f"{kind} first {shape[0]}",
        f"{kind} last {shape[-1]}",
        f"{kind} before {_kind(parse, match.tokens[-1] + 1)}",
        f"{kind} after {_kind(parse, match.tokens[0] - 1)}",
        f"{kind} shape {shapes}",
        f"{kind} ending {match.lemma.rpartition('_')[2]} {shape[-1]}",
        f"{match.letter} lemma {match.lemma}",
        f"{match.letter} lemma {match.lemma} as {shapes}",
    )


def _split_indicators(parse: Parse, match: LemmaRun) -> tuple[str, ...]:
    particle = match.tokens[-1]
    between = _between(parse, match)
    return (
        "split",
        f"split plainly {is_plainly_split(parse, match)}",
        f"split over {min(len(between).bit_length(), 3)}",
        f"split over a verb {'VERB' in between}",
        f"split over a clause {not {'SCONJ', 'AUX', 'CCONJ'}.isdisjoint(between)}",
        f"split after {between[-1]}",
        f"split before {_kind(parse, particle + 1)}",
        f"split at {parse.words[particle]}",
        f"split lemma {match.lemma}",
    )


def _between(parse: Parse, match: LemmaRun) -> list[str]:
    """The tags in the gap. A participle before a noun is as good as an adjective."""
    verb, particle = match.tokens
    return [
        "ADJ" if _kind(parse, i) == "VERB" and _is_modifier(parse, i) else _kind(parse, i)
        for i in range(verb + 1, particle)
    ]


def _is_modifier(parse: Parse, i: int) -> bool:
    is_in_phrase = _kind(parse, i - 1) in ("DET", "ADJ") or parse.words[i - 1] == "-"
    return is_in_phrase and _kind(parse, i + 1) in ("NOUN", "ADJ")


def is_plainly_split(parse: Parse, match: LemmaRun) -> bool:
    """The gap is an object, and the last word has none of its own."""
    last, between = match.tokens[-1], _between(parse, match)
    is_particle = parse.tags[last].is_particle or _kind(parse, last + 1) in ("PUNCT", "CCONJ")
    return is_particle and between[-1] in _ENDS_OF_OBJECT and _IN_OBJECT.issuperset(between)


def has_inner_plural(parse: Parse, match: LemmaRun) -> bool:
    """A noun that modifies another is singular, so "attorneys general" must be a compound."""
    inner = (parse.tags[i] for i in match.tokens[:-1])
    return match.letter == "n" and any(tag.pos == "NOUN" and tag.is_inflected for tag in inner)
