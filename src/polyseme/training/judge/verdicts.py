"""What a labelled corpus says of the readings that the finder considers in its text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.finders.english.cues import determiner
from polyseme.finders.english.finder import Analysis
from polyseme.finders.english.matcher import LemmaRun
from polyseme.finders.english.parse import CONTENT_TAGS
from polyseme.finders.english.word_readings import KINDS_OF_NAME, Reading
from polyseme.inventories.sense_keys import LETTER_OF_POS, supersense_of_key
from polyseme.languages.tokens import tokens_within

Marking = Literal["senses", "multiwords", "verbs", "names"]
"""What a corpus marks: every word's sense, every multiword, the multiwords that are verbs, or only
some names and words that look like them."""

# A kind of person that is this common in WordNet's counts is a title when it precedes a name.
_LEAST_COUNT_OF_TITLE = 5


@dataclass(frozen=True, slots=True)
class Choice:
    """The features of some rivals, and which of them are right.

    It `is_on_name` if the tagger takes the word for one.
    """

    rivals: list[dict[str, float]]
    are_right: list[bool]
    is_on_name: bool = False


def is_fully_tagged(sentence: Sentence) -> bool:
    """Half of SemCor has only its verbs tagged, and says nothing about the rest."""
    return any(target.pos != "VERB" for target in sentence.targets or ())


class Verdicts:
    """Of one sentence, which the finder has tokenised in its own way."""

    def __init__(self, gold: Sentence, analysis: Analysis, marking: Marking) -> None:
        self._analysis, self._marking = analysis, marking
        self._targets: dict[tuple[int, ...], Target] = {}
        for target in gold.targets or ():
            tokens = (gold.tokens[i] for i in target.tokens)
            span = (i for t in tokens for i in tokens_within(analysis.parse.tokens, t.start, t.end))
            self._targets[tuple(span)] = target
        self._is_whole = marking == "multiwords" or is_fully_tagged(gold)

    def on_matches(self) -> Iterator[Choice]:
        for match, features in self._analysis.matches:
            if (is_meant := self.is_meant(match)) is not None:
                yield Choice([features.by_name(), {}], [is_meant, not is_meant])

    def is_meant(self, match: LemmaRun) -> bool | None:
        """None if the corpus does not say."""
        is_spaced_out = self._marking != "senses" and "-" in map(
            self._analysis.parse.words.__getitem__, match.tokens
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
        is_all_marked = self._is_whole and self._marking == "senses"
        for i, features in self._analysis.features.items():
            if not (is_all_marked or (self._marking == "names" and i in spans)):
                continue
            readings = self._analysis.readings(i)
            are_right = [self._is_right(reading, i, spans.get(i)) for reading in readings]
            if any(are_right):
                is_on_name = self._analysis.parse.tags[i].pos == "PROPN"
                yield Choice([own.by_name() for own in features], are_right, is_on_name)

    def _is_right(self, reading: Reading, i: int, span: tuple[int, ...] | None) -> bool:
        parse = self._analysis.parse
        pos = parse.tags[i].pos
        if span is None:
            is_name = pos == "PROPN" and parse.shapes[i] != "lower"
            return not reading.senses and (is_name or pos not in CONTENT_TAGS)
        target = self._targets[span]
        if target.lemma not in KINDS_OF_NAME or parse.words[i].startswith(target.lemma):
            return span == (i,) and any(sense.key in target.gold for sense in reading.senses)
        # The corpus gives a name its kind and no more, whatever the dictionary has on its words.
        if target.lemma == "person":
            has_title = i != span[-1] and any(map(_is_title, self._analysis.readings(i)))
            return _is_title(reading) if has_title else not reading.senses
        # "The Finance Committee" is made of ordinary words.
        if determiner(parse, i):
            return bool(reading.senses)
        has_name = any(
            supersense_of_key(sense.key) in ("noun.group", "noun.location")
            for own in self._analysis.readings(i)
            for sense in own.senses
            if own.pos == "PROPN"
        )
        if len(span) > 1:
            return not reading.senses and not has_name and pos == "PROPN"
        return reading.pos == "PROPN" and bool(reading.senses) == has_name


def _is_title(reading: Reading) -> bool:
    return any(
        supersense_of_key(sense.key) == "noun.person" and sense.count >= _LEAST_COUNT_OF_TITLE
        for sense in reading.senses[:1]
    ) and not reading.kind.startswith("person")
