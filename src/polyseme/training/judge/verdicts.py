"""What a labelled corpus says of the readings that the finder considers in its text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.finders.english.finder import Analysis
from polyseme.finders.english.matcher import LemmaRun
from polyseme.finders.english.parse import CONTENT_TAGS
from polyseme.finders.english.word_readings import KINDS_OF_NAME, Reading
from polyseme.inventories.sense_keys import LETTER_OF_POS, supersense_of_key
from polyseme.languages.tokens import tokens_within

Marking = Literal["senses", "multiwords", "verbs"]
"""What a corpus marks: every word's sense, every multiword, or the multiwords that are verbs."""


@dataclass(frozen=True, slots=True)
class Choice:
    """The features of some rivals, and which of them are right."""

    rivals: list[dict[str, float]]
    are_right: list[bool]


def is_fully_tagged(sentence: Sentence) -> bool:
    """Half of SemCor has only its verbs tagged, and says nothing about the rest."""
    return any(target.pos != "VERB" for target in sentence.targets or ())


class Verdicts:
    """Of one sentence, which the finder has tokenised in its own way."""

    def __init__(self, gold: Sentence, hearing: Analysis, marking: Marking) -> None:
        self._hearing, self._marking = hearing, marking
        self._targets: dict[tuple[int, ...], Target] = {}
        for target in gold.targets or ():
            tokens = (gold.tokens[i] for i in target.tokens)
            span = (i for t in tokens for i in tokens_within(hearing.parse.tokens, t.start, t.end))
            self._targets[tuple(span)] = target
        self._is_whole = marking == "multiwords" or is_fully_tagged(gold)

    def on_matches(self) -> Iterator[Choice]:
        for match, evidence in self._hearing.matches:
            if (is_meant := self.is_meant(match)) is not None:
                yield Choice([evidence.by_name(), {}], [is_meant, not is_meant])

    def is_meant(self, match: LemmaRun) -> bool | None:
        """None if the corpus does not say."""
        is_spaced_out = self._marking != "senses" and "-" in map(
            self._hearing.parse.words.__getitem__, match.tokens
        )
        if is_spaced_out or (match.is_split and self._marking == "senses"):
            return None
        if whole := self._targets.get(match.tokens):
            return None if whole.pos == UNTAGGED else LETTER_OF_POS.get(whole.pos) == match.letter
        own = set(match.tokens)
        if any(own.intersection(span) and not own.issuperset(span) for span in self._targets):
            is_inside = any(map(own.issubset, self._targets))
            return False if match.is_split and not is_inside else None
        return False if self._is_whole or match.letter == "v" else None

    def on_words(self) -> Iterator[Choice]:
        spans = {i: span for span in self._targets for i in span}
        for i, evidence in self._hearing.features.items():
            readings = self._hearing.readings(i)
            are_right = [self._is_right(reading, i, spans.get(i)) for reading in readings]
            if any(are_right) and self._is_whole and self._marking == "senses":
                yield Choice([own.by_name() for own in evidence], are_right)

    def _is_right(self, reading: Reading, i: int, span: tuple[int, ...] | None) -> bool:
        parse = self._hearing.parse
        pos = parse.tags[i].pos
        if span is None:
            return not reading.senses and (pos == "PROPN" or pos not in CONTENT_TAGS)
        target = self._targets[span]
        if target.lemma not in KINDS_OF_NAME or parse.words[i].startswith(target.lemma):
            return span == (i,) and any(sense.key in target.gold for sense in reading.senses)
        # The corpus gives a name its kind and no more, whatever the dictionary has on its words.
        if target.lemma == "person":
            return not reading.senses
        if self._hearing.cohorts[i][0].situation[-1] in ("described", "in a description"):
            return bool(reading.senses)
        has_name = any(
            supersense_of_key(sense.key) in ("noun.group", "noun.location")
            for own in self._hearing.readings(i)
            for sense in own.senses
            if own.pos == "PROPN"
        )
        if len(span) > 1:
            return not reading.senses and not has_name and pos == "PROPN"
        return reading.pos == "PROPN" and bool(reading.senses) == has_name
