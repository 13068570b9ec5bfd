"""The readings of one word: "saw" is a tool or a form of "see", and "Bill" may be a name."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from polyseme.finders.english.judge import NO_FIT, Evidence, Fit, Labels, Span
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
_REMEMBERED = 1 << 15


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """`kind` is a letter or `name`, and then `own` or `stem`; or `none` if it has no senses.

    `share` is its part in the counts of all the word's readings.
    """

    kind: str
    pos: str
    senses: Senses
    labels: Labels
    share: float


NO_SENSE = Reading("none", "PROPN", (), (), 0.0)

Situation = tuple[str, bool, Shape, Role | None]
"""The tagger's first choice, whether it finds an inflection, the shape, and any role as a name."""


@dataclass(frozen=True, slots=True)
class Option:
    reading: Reading
    marks: tuple[str, ...]
    family: str
    is_expected: bool
    role: Role | None


class Readings:
    def __init__(self, wordnet: Vocabulary, morphology: Morphology, names: Names) -> None:
        self._wordnet, self._morphology, self._names = wordnet, morphology, names
        self._options = lru_cache(_REMEMBERED)(self._list_options)
        self._kinds_of_name = [
            tuple(sense.label for sense in wordnet.senses(lemma, "NOUN")[:1]) or (0,)
            for lemma in KINDS_OF_NAME
        ]

    def plausible(self, parse: Parse, i: int) -> list[Option]:
        """Those that the tagger gives a chance, and those that treebanks do not tell apart."""
        tag, shape = parse.tags[i], parse.shapes[i]
        may_be_name = tag.pos == "PROPN" or (shape != "lower" and "PROPN" in tag.chances)
        role = self._names.role(parse, i) if may_be_name else None
        options = self._options(
            parse.tokens[i].form, parse.words[i], (tag.pos, tag.is_inflected, shape, role)
        )
        chances = tag.chances
        found = [o for o in options if o.is_expected or chances.get(o.reading.pos, 0) > _PLAUSIBLE]
        if not tag.inflection and any(option.reading.kind == "v own" for option in found):
            return [option for option in found if option.reading.kind != "v stem"]
        return found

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
                    yield f"name {origin}", "PROPN", names
                    senses = tuple(s for s in senses if not self._names.is_only_capitalised(s))
                if role not in ("introduced", "addressed"):
                    yield f"{letter} {origin}", POS_OF_LETTER[letter], senses

    def _list_options(self, form: str, word: str, situation: Situation) -> tuple[Option, ...]:
        found = [own for own in self._readings(form, word, situation) if own[2]]
        counts = [count(senses) + 0.5 for _, _, senses in found]
        readings = [
            Reading(kind, pos, senses, tuple([s.label for s in senses]), own / sum(counts))
            for (kind, pos, senses), own in zip(found, counts, strict=True)
        ]
        pos, _, shape, role = situation
        ending = next(filter(word.endswith, _ENDINGS), "")
        expected = _expected(pos, ending, shape)
        has_own_tag = any(reading.pos == pos for reading in readings)
        if role or pos not in CONTENT_TAGS or not has_own_tag:
            readings.append(NO_SENSE)
        case = "lower" if shape == "lower" else "cased"
        return tuple(
            Option(
                reading,
                self._marks(reading, word, ending, situation),
                f"{reading.kind} {case}",
                reading.pos in expected or not (reading.senses and has_own_tag),
                role,
            )
            for reading in readings
        )

    def _marks(
        self, reading: Reading, word: str, ending: str, situation: Situation
    ) -> tuple[str, ...]:
        pos, is_inflected, shape, role = situation
        kind = reading.kind
        marks = [
            f"{kind} {shape}",
            f"{kind} {shape} {pos}",
            f"{kind} -{ending} {pos} {is_inflected}",
            f"{kind} is {word}",
            f"{kind} is {word} {pos}",
        ]
        if role:
            marks += [f"{kind} {role}", f"{kind} {role} {shape}"]
        if role and reading.senses and reading.pos in ("NOUN", "PROPN"):
            first = reading.senses[0]
            is_one, is_acronym = (
                self._wordnet.is_individual(first.label),
                self._names.is_acronym(first),
            )
            sort = f"{kind} {self._names.supersense(first)} {is_one}"
            marks += [sort, f"{sort} {role}", f"{kind} acronym {is_acronym} {shape}"]
        return tuple(marks)

    def questions(
        self, parse: Parse, i: int, options: Sequence[Option]
    ) -> list[tuple[Span, Labels]]:
        """Whose fits `evidence` needs, in order."""
        groups = [option.reading.labels for option in options if option.reading.labels]
        if parse.shapes[i] != "lower":
            groups = self._kinds_of_name + groups
        return [((i,), labels) for labels in groups]

    def evidence(
        self, parse: Parse, i: int, options: Sequence[Option], fits: Iterator[Fit]
    ) -> list[Evidence]:
        tag = parse.tags[i]
        as_names = [next(fits)[0] for _ in KINDS_OF_NAME] if parse.shapes[i] != "lower" else []
        as_name, inflected = _log(tag.chances.get("PROPN", 0)), _log(tag.inflection)
        found = []
        for option in options:
            reading = option.reading
            fit, prior = next(fits) if reading.labels else NO_FIT
            chance = _log(tag.chances.get(reading.pos, 0) if reading.senses else _is_function(tag))
            measures = (chance, as_name, inflected, fit, prior, _log(reading.share), *as_names)
            found.append(Evidence(option.marks, option.family, measures))
        return found


def _expected(pos: str, ending: str, shape: Shape) -> set[str]:
    """The parts of speech that a dictionary may give a word that a treebank tags as `pos`."""
    expected = {pos}
    if pos in ("NOUN", "PROPN") and (shape != "lower" or pos == "PROPN"):
        expected |= {"NOUN", "PROPN", "ADJ"}
    if ending in ("ed", "ing") and pos in ("VERB", "ADJ", "NOUN"):
        expected |= {"VERB", "ADJ"}
    return expected


def _is_function(tag: Tag) -> float:
    return 1 - sum([tag.chances.get(pos, 0) for pos in CONTENT_TAGS])


def _log(chance: float) -> float:
    return math.log(chance + LEAST_CHANCE) / 2 if chance > 0 else math.log(LEAST_CHANCE) / 2
