"""The readings of one word: "saw" is a tool or a form of "see", and "Bill" may be a name."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from polyseme.finders.english.cues import Cues
from polyseme.finders.english.judge import NEVER_A_NAME, NO_FIT, Fit, Labels, ReadingFeatures, Span
from polyseme.finders.english.morphology import Morphology, Senses, count
from polyseme.finders.english.names import Names
from polyseme.finders.english.parse import CONTENT_TAGS, Parse, Shape
from polyseme.finders.english.spelling import lookup_form
from polyseme.finders.tagger import LEAST_CHANCE, Tag
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary

_PLAUSIBLE = 0.003
_ENDINGS = ("ing", "ed", "ly", "er", "est", "s")
# SemCor gives every name one of these, so their prototypes are those of names.
KINDS_OF_NAME = ("person", "location", "group")
_ONLY = (0,)
_REMEMBERED = 1 << 14


class Situation(NamedTuple):
    """`pos` is the tagger's first choice. If that `is_settled`, only readings as a noun compete."""

    pos: str
    is_inflected: bool
    shape: Shape
    may_be_name: bool
    is_settled: bool


class Reading(NamedTuple):
    """`kind` is a letter or a `NameKind`, and then `own` or `stem`; or `none` if it has no senses.

    `share` is its part in the counts of all the word's readings. One that `is_expected` is
    considered whatever chance the tagger gives it.
    """

    kind: str
    pos: str
    senses: Senses
    share: float
    is_expected: bool


_NO_SENSE = Reading("none", "PROPN", (), 0.0, True)


class _Constants(NamedTuple):
    """What a reading's features are in any sentence. Cues are weighed anew for each of `sorts`."""

    labels: Labels
    indicators: tuple[str, ...]
    sorts: tuple[str, ...]
    family: str
    share: float


class Cohort(NamedTuple):
    """All of a word's readings in one situation. `constants` is filled as they are needed."""

    word: str
    situation: Situation
    readings: tuple[Reading, ...]
    constants: dict[int, _Constants]


class WordReadings:
    def __init__(
        self, wordnet: Vocabulary, morphology: Morphology, names: Names, name_use: Mapping[str, str]
    ) -> None:
        self._morphology, self._names, self._name_use = morphology, names, name_use
        self._cues = Cues(morphology, names)
        self._cohort = lru_cache(_REMEMBERED)(self._build_cohort)
        self._kinds_of_name = [
            tuple(sense.label for sense in wordnet.senses(lemma, "NOUN")[:1]) or (0,)
            for lemma in KINDS_OF_NAME
        ]

    def plausible(self, parse: Parse, i: int, is_settled: bool) -> tuple[Cohort, Sequence[int]]:
        """Those that the tagger gives a chance, and those that treebanks do not tell apart."""
        token, tag, shape = parse.tokens[i], parse.tags[i], parse.shapes[i]
        chances = tag.chances
        may_be_name = (
            tag.pos == "PROPN" or shape == "title" or (shape != "lower" and "PROPN" in chances)
        )
        word = lookup_form(token.lemma) if token.lemma else parse.words[i]
        cohort = self._cohort(
            token.form, word, tag.pos, tag.is_inflected, shape, may_be_name, is_settled
        )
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
        for letter, (own, stemmed) in self._morphology.entries(word).items():
            if situation.is_settled and letter != "n":
                continue
            for origin, senses in [("own", own), *(("stem", entry) for entry in stemmed)]:
                if letter == "n":
                    senses = self._names.fitting(form, senses)
                if letter == "n" and situation.shape != "lower":
                    for kind, names in self._names.by_kind(senses).items():
                        yield intern(f"{kind} {origin}"), "PROPN", names
                    senses = tuple(s for s in senses if not self._names.is_only_capitalised(s))
                yield intern(f"{letter} {origin}"), POS_OF_LETTER[letter], senses

    def _build_cohort(
        self,
        form: str,
        word: str,
        pos: str,
        is_inflected: bool,
        shape: Shape,
        may_be_name: bool,
        is_settled: bool,
    ) -> Cohort:
        situation = Situation(pos, is_inflected, shape, may_be_name, is_settled)
        found = [own for own in self._readings(form, word, situation) if own[2]]
        counts = [count(senses) + 0.5 for _, _, senses in found]
        expected, total = _expected(pos, word, shape), sum(counts)
        has_own_tag = pos in [own_pos for _, own_pos, _ in found]
        readings = [
            Reading(kind, own_pos, senses, own / total, own_pos in expected or not has_own_tag)
            for (kind, own_pos, senses), own in zip(found, counts, strict=True)
        ]
        is_acronym = shape == "upper" and any(
            self._names.is_acronym(sense) for reading in readings for sense in reading.senses
        )
        if pos not in CONTENT_TAGS or ((may_be_name or not has_own_tag) and not is_acronym):
            readings.append(_NO_SENSE)
        return Cohort(word, situation, tuple(readings), {})

    def _constants(self, cohort: Cohort, n: int) -> _Constants:
        if n not in cohort.constants:
            reading, situation = cohort.readings[n], cohort.situation
            sorts = self._sorts(cohort, reading)
            cohort.constants[n] = _Constants(
                tuple([sense.label for sense in reading.senses]),
                tuple(map(intern, self._indicators(cohort, reading))),
                sorts,
                intern(f"{reading.kind} {'lower' if situation.shape == 'lower' else 'cased'}"),
                _log(reading.share),
            )
        return cohort.constants[n]

    def _sorts(self, cohort: Cohort, reading: Reading) -> tuple[str, ...]:
        """A month and a language differ in where they stand, and so do "Mark" and "Slack"."""
        kind = reading.kind
        if not cohort.situation.may_be_name:
            return (f"{kind} as {cohort.situation.pos}",)
        if not reading.senses:
            is_given = self._name_use.get(cohort.word, NEVER_A_NAME)[0] != "0"
            return kind, f"{kind} given {is_given}"
        if kind.startswith("name"):
            return kind, f"{kind} {self._names.supersense(reading.senses[0])}"
        return (kind,)

    def _indicators(self, cohort: Cohort, reading: Reading) -> list[str]:
        word, (pos, is_inflected, shape, may_be_name, _) = cohort.word, cohort.situation
        kind, ending = reading.kind, next(filter(word.endswith, _ENDINGS), "")
        indicators = [
            f"{kind} {shape}",
            f"{kind} {shape} {pos}",
            f"{kind} -{ending} {pos} {is_inflected}",
            f"{kind} is {word}",
            f"{kind} is {word} {pos}",
        ]
        if not may_be_name:
            return indicators
        given, surname, capitals = tuple(self._name_use.get(word, NEVER_A_NAME))
        indicators += [
            f"{kind} given name {given}",
            f"{kind} surname {surname}",
            f"{kind} capitals {capitals}",
            f"{kind} {shape} use {given}{surname}{capitals}",
            f"{kind} {shape} a name {given + surname != '00'} capitals {capitals != '0'}",
        ]
        if reading.senses and reading.pos in ("NOUN", "PROPN"):
            first = reading.senses[0]
            indicators += [
                f"{kind} of {self._names.supersense(first)}",
                f"{kind} acronym {self._names.is_acronym(first)} {shape}",
            ]
        return indicators

    def queries(self, i: int, cohort: Cohort, kept: Sequence[int]) -> list[tuple[Span, Labels]]:
        """The spans and senses whose fits `features` takes, in that order."""
        groups = [labels for n in kept if (labels := self._constants(cohort, n).labels)]
        if cohort.situation.shape != "lower":
            groups = self._kinds_of_name + groups
        return [((i,), labels) for labels in groups]

    def features(
        self, parse: Parse, i: int, cohort: Cohort, kept: Sequence[int], fits: Iterator[Fit]
    ) -> list[ReadingFeatures]:
        tag, situation = parse.tags[i], cohort.situation
        as_names = [next(fits)[0] for _ in KINDS_OF_NAME] if situation.shape != "lower" else []
        as_name, inflected = _log(tag.chances.get("PROPN", 0)), _log(tag.inflection)
        around = (self._cues.of_name if situation.may_be_name else self._cues.of_word)(parse, i)
        found = []
        for n in kept:
            labels, indicators, sorts, family, share = self._constants(cohort, n)
            fit, prior = next(fits) if labels else NO_FIT
            chance = tag.chances.get(cohort.readings[n].pos, 0) if labels else _is_function(tag)
            measures = (_log(chance), as_name, inflected, fit, prior, share, *as_names)
            cues = [sort + cue for sort in sorts for cue in around]
            found.append(ReadingFeatures(indicators, family, measures, cues))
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
