"""How much text a corpus has, and how often each of its words occurs.

`tag --words` keeps only some lines. So that `count` can still give rates and collocates, the last
of those lines has a census of all that was read.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from polyseme.base.escaping import json_text
from polyseme.base.text import UNSPACED, Sentence
from polyseme.base.words import folded, units, word_key
from polyseme.formats.decoding import LONGEST_LINE
from polyseme.formats.metadata import document_of
from polyseme.uses.sources import Source, cell_named, not_tagged

FIELD = "corpus"

_WORD = re.compile(rf"{UNSPACED.pattern}|\w[^\s/—–]*")
_PAIR = re.compile(rf"(?=((?:{UNSPACED.pattern}){{2}}))")
_MOST_WAITING = 200_000
# More would make a line of JSON too long to be read back.
_MOST_STRETCHES, _LONGEST = 30_000, LONGEST_LINE // 2


def _pairs(text: str) -> list[str]:
    return [] if text.isascii() else _PAIR.findall(text)


class Frequencies:
    """Of words as they are written, whatever their case and punctuation.

    `lemmas` counts those that a parsed corpus gives. To cut an unspaced script into words is slow,
    so its characters are counted, and each pair of them.
    """

    def __init__(self, counts: Mapping[str, int] | None = None, total: int = 0) -> None:
        self.total = total
        self.lemmas: Counter[str] = Counter()
        self._counts: Counter[str] = Counter(counts)
        # Counting is quick, but stripping punctuation is not, so that is done once for each type.
        self._waiting: Counter[str] = Counter()

    def add(self, text: str) -> int:
        """Gives the number of words in the text. In an unspaced script, each character is one."""
        words = _WORD.findall(text)
        self._waiting.update(words)
        self._counts.update(_pairs(text))
        self.total += len(words)
        if len(self._waiting) > _MOST_WAITING:
            self._settle()
        return len(words)

    def of(self, word: str) -> int:
        """An unspaced word is taken to be as common as the rarest pair of characters in it."""
        counts = self.counts if self._waiting else self._counts
        return min(counts[unit] for unit in _pairs(word) or [word])

    def merge(self, other: "Frequencies") -> None:
        self._counts.update(other.counts)
        self.lemmas.update(other.lemmas)
        self.total += other.total

    def _settle(self) -> None:
        for written, n in self._waiting.items():
            is_plain = written.isascii() and written.isalpha()
            for unit in [written.lower()] if is_plain else word_key(written):
                self._counts[unit] += n
        self._waiting.clear()

    @property
    def counts(self) -> Counter[str]:
        self._settle()
        return self._counts


@dataclass(slots=True)
class Stretch:
    """Consecutive sentences of one document that have the same metadata."""

    source: str
    metadata: Mapping[str, str]
    start: int
    end: int
    words: int

    @property
    def sentence(self) -> Sentence:
        """With no text. It is in the same group and document."""
        return Sentence("", (), (), self.start, self.source, metadata=self.metadata)


@dataclass
class Census:
    """Of a corpus that was searched for `queries`."""

    queries: Sequence[str]
    stretches: list[Stretch]
    frequencies: Frequencies
    _vocabulary: set[str] = field(default_factory=set)

    def counting(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Passes them on."""
        last = None
        for sentence in sentences:
            if len(self.stretches) <= _MOST_STRETCHES:
                if (own := (document_of(sentence), sentence.metadata)) != last:
                    self.stretches.append(Stretch(sentence.source, own[1], sentence.start, 0, 0))
                    last = own
                self.stretches[-1].end = sentence.start + len(sentence.text)
                self.stretches[-1].words += self.frequencies.add(sentence.text)
                if sentence.tokens:
                    self._vocabulary.update(folded(unit) for unit, _, _ in units(sentence.text))
                    self._vocabulary.update(_pairs(sentence.text))
            yield sentence

    def fields(self, n_lines: int) -> dict[str, Any]:
        """What is added to the last of `n_lines`. Only their words can be collocates."""
        if len(self.stretches) > _MOST_STRETCHES:
            return {}
        counts = self.frequencies.counts
        census = {
            "lines": n_lines,
            "queries": list(self.queries),
            "documents": [
                [s.source, dict(s.metadata), s.start, s.end, s.words] for s in self.stretches
            ],
            "frequencies": {
                word: counts[word] for word in sorted(self._vocabulary) if word in counts
            },
        }
        return {FIELD: census} if len(json_text(census)) <= _LONGEST else {}


def stored_census(source: Source) -> Census | None:
    """None if the file has none, or if lines have been added or taken out since it was written."""
    n_lines, row = 0, None
    for row in source.rows():  # noqa: B007
        n_lines += 1
    if row is None or not (stored := cell_named(row, FIELD)):
        return None
    try:
        stretches = [Stretch(*fields) for fields in stored["documents"]]
        frequencies = Frequencies(stored["frequencies"], sum(s.words for s in stretches))
        census = Census(list(stored["queries"]), stretches, frequencies)
        return census if stored["lines"] == n_lines else None
    except (KeyError, TypeError, ValueError):
        raise not_tagged(row) from None
