"""The readings of one word: "saw" is a tool or a form of "see", and "Bill" may be a name."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from polyseme.finders.english.judge import NO_FIT, Fit, Labels, ReadingFeatures, Span
from polyseme.finders.english.morphology import Morphology, Senses, count
from polyseme.finders.english.names import Names, Role
from polyseme.finders.english.parse import CONTENT_TAGS, Parse, Shape
from polyseme.finders.tagger import LEAST_CHANCE, Tag
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary

_PLAUSIBLE = 0.003
_ENDINGS = ("ing", "ed", "ly", "er", "est", "s")
# SemCor gives every name one of these, so their prototypes are those of names.
KINDS_OF_NAME = ("person", "location", "group")
_ONLY = (0,)
_REMEMBERED = 1 << 14


Situation = tuple[str, bool, Shape, Role | None]
"""The tagger's first choice, whether it finds an inflection, the shape, and any role as a name."""


class Reading(NamedTuple):
    """`kind` is a letter or `name`, and then `own` or `stem`; or `none` if it has no senses.

    `share` is its part in the counts of all the word's readings. One that `is_expected` is
    considered whatever chance the tagger gives it.
    """

    kind: str
    pos: str
    senses: Senses
    share: float
    is_expected: bool


_NO_SENSE = Reading("none", "PROPN", (), 0.0, True)
_KINDS = {
    (own, origin): f"{own} {origin}" for own in (*"nvar", "name") for origin in ("own", "stem")
}


class Cohort(NamedTuple):
    """All of a word's readings in one situation. `constants` caches their fixed features."""

    situation: Situation
    readings: tuple[Reading, ...]
    constants: dict[int, tuple[Labels, tuple[str, ...], str, float]]


class WordReadings:
    def __init__(self, wordnet: Vocabulary, morphology: Morphology, names: Names) -> None:
        self._wordnet, self._morphology, self._names = wordnet, morphology, names
        self._cohort = lru_cache(_REMEMBERED)(self._build_cohort)
        self._kinds_of_name = [
            tuple(sense.label for sense in wordnet.senses(lemma, "NOUN")[:1]) or (0,)
            for lemma in KINDS_OF_NAME
        ]

    def plausible(self, parse: Parse, i: int) -> tuple[Cohort, Sequence[int]]:
        """Those that the tagger gives a chance, and those that treebanks do not tell apart."""
        tag, shape = parse.tags[i], parse.shapes[i]
        chances, role = tag.chances, None
        if tag.pos == "PROPN" or shape == "title" or (shape != "lower" and "PROPN" in chances):
            role = self._names.role(parse, i)
        situation = (tag.pos, tag.is_inflected, shape, role)
        cohort = self._cohort(parse.tokens[i].form, parse.words[i], situation)
        readings = cohort.readings
        if len(readings) == 1:
            return cohort, _ONLY
        kept = [
            n
            for n, own in enumerate(readings)
            if own.is_expected or chances.get(own.pos, 0) > _PLAUSIBLE
        ]
        if not tag.inflection and any(readings[n].kind == "v own" for n in kept):
            kept = [n for n in kept if readings[n].kind != "v stem"]
        return cohort, kept

    def _readings(
        self, form: str, word: str, situation: Situation
    ) -> Iterator[tuple[str, str, Senses]]:
        _, _, shape, role = situation
        for letter, (own, stemmed) in self._morphology.entries(word).items():
            for origin, senses in [("own", own), *(("stem", entry) for entry in stemmed)]:
                if letter == "n":
                    senses = self._names.fitting(form, senses)
                if letter == "n" and shape != "lower":
                    names = self._names.capitalised(senses)
                    names = self._names.allowed(names, role or "title", origin == "stem")
                    yield _KINDS["name", origin], "PROPN", names
                    senses = tuple(s for s in senses if not self._names.is_only_capitalised(s))
                if role not in ("introduced", "addressed"):
                    yield _KINDS[letter, origin], POS_OF_LETTER[letter], senses

    def _build_cohort(self, form: str, word: str, situation: Situation) -> Cohort:
        found = [own for own in self._readings(form, word, situation) if own[2]]
        counts = [count(senses) + 0.5 for _, _, senses in found]
        pos, _, shape, role = situation
        expected, total = _expected(pos, word, shape), sum(counts)
        has_own_tag = pos in [own_pos for _, own_pos, _ in found]
        readings = [
            Reading(kind, own_pos, senses, own / total, own_pos in expected or not has_own_tag)
            for (kind, own_pos, senses), own in zip(found, counts, strict=True)
        ]
        is_acronym = shape == "upper" and any(
            self._names.is_acronym(sense) for reading in readings for sense in reading.senses
        )
        if pos not in CONTENT_TAGS or ((role or not has_own_tag) and not is_acronym):
            readings.append(_NO_SENSE)
        return Cohort(situation, tuple(readings), {})

    def _constants(
        self, cohort: Cohort, n: int, word: str
    ) -> tuple[Labels, tuple[str, ...], str, float]:
        """A reading's labels, indicators, family and share. Lazy, as few words need them."""
        if n not in cohort.constants:
            reading, shape = cohort.readings[n], cohort.situation[2]
            cohort.constants[n] = (
                tuple([sense.label for sense in reading.senses]),
                tuple(map(intern, self._indicators(reading, word, cohort.situation))),
                intern(f"{reading.kind} {'lower' if shape == 'lower' else 'cased'}"),
                _log(reading.share),
            )
        return cohort.constants[n]

    def _indicators(self, reading: Reading, word: str, situation: Situation) -> list[str]:
        pos, is_inflected, shape, role = situation
        kind, ending = reading.kind, next(filter(word.endswith, _ENDINGS), "")
        indicators = [
            f"{kind} {shape}",
            f"{kind} {shape} {pos}",
            f"{kind} -{ending} {pos} {is_inflected}",
            f"{kind} is {word}",
            f"{kind} is {word} {pos}",
        ]
        if role:
            indicators += [f"{kind} {role}", f"{kind} {role} {shape}"]
        if role and reading.senses and reading.pos in ("NOUN", "PROPN"):
            first = reading.senses[0]
            is_one = self._wordnet.is_individual(first.label)
            is_acronym = self._names.is_acronym(first)
            sort = f"{kind} {self._names.supersense(first)} {is_one}"
            indicators += [sort, f"{sort} {role}", f"{kind} acronym {is_acronym} {shape}"]
        return indicators

    def queries(
        self, parse: Parse, i: int, cohort: Cohort, kept: Sequence[int]
    ) -> list[tuple[Span, Labels]]:
        """The spans and senses whose fits `features` takes, in that order."""
        groups = [labels for n in kept if (labels := self._constants(cohort, n, parse.words[i])[0])]
        if parse.shapes[i] != "lower":
            groups = self._kinds_of_name + groups
        return [((i,), labels) for labels in groups]

    def features(
        self, parse: Parse, i: int, cohort: Cohort, kept: Sequence[int], fits: Iterator[Fit]
    ) -> list[ReadingFeatures]:
        tag = parse.tags[i]
        as_names = [next(fits)[0] for _ in KINDS_OF_NAME] if parse.shapes[i] != "lower" else []
        as_name, inflected = _log(tag.chances.get("PROPN", 0)), _log(tag.inflection)
        found = []
        for n in kept:
            labels, indicators, family, share = self._constants(cohort, n, parse.words[i])
            fit, prior = next(fits) if labels else NO_FIT
            chance = tag.chances.get(cohort.readings[n].pos, 0) if labels else _is_function(tag)
            measures = (_log(chance), as_name, inflected, fit, prior, share, *as_names)
            found.append(ReadingFeatures(indicators, family, measures))
        return found


def _expected(pos: str, word: str, shape: Shape) -> set[str]:
    """The parts of speech that a dictionary may give a word that a treebank tags as `pos`."""
    expected = {pos}
    if pos in ("NOUN", "PROPN") and (shape != "lower" or pos == "PROPN"):
        expected |= {"NOUN", "PROPN", "ADJ"}
    if word.endswith(("ed", "ing")) and pos in ("VERB", "ADJ", "NOUN"):
        expected |= {"VERB", "ADJ"}
    return expected


def _is_function(tag: Tag) -> float:
    return 1 - sum([tag.chances.get(pos, 0) for pos in CONTENT_TAGS])


def _log(chance: float) -> float:
    return math.log(chance + LEAST_CHANCE) / 2 if chance > 0 else math.log(LEAST_CHANCE) / 2
