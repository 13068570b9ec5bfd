"""The words that the encoder is shown for a sense: its definition, and its examples."""

import re
from typing import NamedTuple

from polyseme.formats.dictionaries.records import DictionarySense, SenseExample

_TOKEN = re.compile(r"\w+|[^\w\s]")
# A long definition has said what the word means by then, and goes on to remarks.
_MOST_TOKENS, _MOST_CHARACTERS = 32, 400
_MOST_SUBJECTS, _MOST_EXAMPLES = 2, 3
_EXAMPLE_REACH = 14
_LONGEST_ENDING = 2
# Thai and the scripts after it put no space around a word, or join particles to it.
_FIRST_UNSPACED = "\u0e00"


class Passage(NamedTuple):
    """A word, `tokens[start:end]`, among the tokens that tell what it means."""

    tokens: tuple[str, ...]
    start: int
    end: int

    @classmethod
    def around(cls, text: str, start: int, end: int) -> "Passage":
        before, word, after = map(_TOKEN.findall, (text[:start], text[start:end], text[end:]))
        return cls((*before, *word, *after), len(before), len(before) + len(word))

    @classmethod
    def defining(cls, headword: str, definition: str) -> "Passage":
        """ "headword - definition", which is how the built-in models met WordNet's glosses."""
        head, body = (_TOKEN.findall(text[:_MOST_CHARACTERS]) for text in (headword, definition))
        head = head[:_MOST_TOKENS] or ["?"]
        return cls((*head, "-", *body[:_MOST_TOKENS]), 0, len(head))

    def alone(self) -> "Passage":
        """The word with no context."""
        return self.cut(0)

    def cut(self, reach: int = _EXAMPLE_REACH) -> "Passage":
        """With at most `reach` tokens on either side of the word."""
        low = max(self.start - reach, 0)
        return Passage(self.tokens[low : self.end + reach], self.start - low, self.end - low)


def passages_of(sense: DictionarySense) -> list[Passage]:
    """The definition, with its subjects, synonyms and translations; then the first few examples."""
    subjects = ", ".join(sense.subjects[:_MOST_SUBJECTS])
    equivalents = (word for word in sense.synonyms + sense.translations if word != sense.word)
    meaning = "; ".join([sense.definition, *equivalents])
    definition = Passage.defining(sense.word, f"({subjects}) {meaning}" if subjects else meaning)
    examples = (example_passage(it, (sense.word, *sense.spellings)) for it in sense.examples)
    return [definition, *list(filter(None, examples))[:_MOST_EXAMPLES]]


def example_passage(example: SenseExample, spellings: tuple[str, ...]) -> Passage | None:
    """None if the word is not marked and cannot be found, or stands alone."""
    found = (_span_of(spelling, example.text) for spelling in spellings)
    if (span := example.span or next(filter(None, found), None)) is None:
        return None
    low, high = max(span[0] - _MOST_CHARACTERS, 0), span[1] + _MOST_CHARACTERS
    passage = Passage.around(example.text[low:high], span[0] - low, span[1] - low)
    return passage.cut() if 0 < passage.end - passage.start < len(passage.tokens) else None


def _span_of(word: str, text: str) -> tuple[int, int] | None:
    """Of the word itself, or else of the first token that begins like it."""
    stems = [word[: len(word) - cut] for cut in range(_LONGEST_ENDING + 1)]
    patterns = [rf"\b{re.escape(word)}\b"]
    patterns += [rf"\b{re.escape(stem)}\w{{0,5}}\b" for stem in stems if len(stem) > 2]
    if word >= _FIRST_UNSPACED:
        patterns += [re.escape(stem) for stem in stems[:2] if stem]
    matches = (re.search(pattern, text, re.IGNORECASE) for pattern in patterns)
    return next((match.span() for match in matches if match), None)
