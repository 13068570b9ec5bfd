"""Find a user's words in text, in all their inflections."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import pairwise

from polyseme.base.text import UNSPACED
from polyseme.base.words import WordKey, folded, units, word_key
from polyseme.languages.readings import readings_in

# With no lemmatiser, a word this long is also found with up to this many letters after it.
_SHORTEST_STEM, _LONGEST_ENDING = 4, 6
# "Them" and "whom" are forms that WordNet does not list.
_LONGEST_PRONOUN = 5
_REMEMBERED = 1 << 16
_HYPHEN = re.compile(r"[-\u2010\u2011](?:[ \t]*[\r\n]\s*)?")


def has_wildcard(word: str) -> bool:
    """A star stands for any letters, and a question mark for one."""
    return "*" in word or "?" in word


def wildcard_parts(word: str) -> list[str]:
    return re.split(r"[\s_-]+", folded(word).strip())


def _has_its_hyphens(wildcard: str, gaps: Iterable[str]) -> bool:
    """Or "well-*" would find "well in". `gaps` are what stands between the parts in the text."""
    typed = re.findall(r"[\s_-]+", folded(wildcard).strip())
    return all(own != "-" or _HYPHEN.fullmatch(gap) for own, gap in zip(typed, gaps, strict=True))


@dataclass(frozen=True, slots=True)
class Occurrence:
    word: str
    start: int
    end: int


class WordMatcher:
    """Words of scripts that put no spaces between words are matched as strings, anywhere."""

    def __init__(
        self,
        words: Iterable[str],
        language: str,
        forms: Mapping[str, str],
        irregular: Mapping[str, Sequence[str]] | None = None,
        wildcards: Iterable[str] = (),
        *,
        has_all_irregular: bool = False,
    ) -> None:
        """`forms` are other spellings of the words, and may be inflected. `irregular` has
        lemmas that the language's lemmatiser may not know. If it `has_all_irregular` forms, as
        WordNet does, most of a text's words need not be lemmatised.
        """
        self._lemmas, self._irregular = readings_in(language), irregular or {}
        spellings = {**forms, **{word: word for word in words}}
        self._patterns = {word: wildcard_parts(word) for word in wildcards}
        self._strings = {s.lower(): word for s, word in spellings.items() if UNSPACED.search(s)}
        longest_first = sorted(self._strings, key=len, reverse=True)
        self._string = re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)
        self._by_first_unit: dict[str, list[tuple[WordKey, str]]] = defaultdict(list)
        for spelling, word in spellings.items():
            if (key := word_key(spelling)) and not UNSPACED.search(spelling):
                for reading in self._accepted(key, 0):
                    self._by_first_unit[reading].append((key, word))
        keys = [key for own in self._by_first_unit.values() for key, _ in own]
        self._has_multiwords = any(len(parts) > 1 for parts in (*keys, *self._patterns.values()))
        is_by_initial = has_all_irregular and not self._patterns
        self._initials = {first[:1] for first in self._by_first_unit} if is_by_initial else None
        self._is_promising = lru_cache(_REMEMBERED)(self._has_a_beginning)

    @property
    def matches_strings(self) -> bool:
        return self._lemmas is None or bool(self._strings)

    @property
    def strings(self) -> list[str]:
        return list(self._strings)

    @property
    def patterns(self) -> list[list[str]]:
        """The parts of each word that has a wildcard."""
        return list(self._patterns.values())

    def sought(self) -> Iterator[list[frozenset[str]]]:
        """For each of the other words, the readings that will do for each of its parts."""
        for key in {key for own in self._by_first_unit.values() for key, _ in own}:
            yield [self._accepted(key, position) for position in range(len(key))]

    def readings(self, unit: str) -> frozenset[str]:
        """The word, folded, and every lemma that it might have."""
        if self._lemmas:
            return self._lemmas(unit).union(self._irregular.get(folded(unit), ()))
        word = folded(unit)
        lengths = range(max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING), len(word))
        return frozenset([word, *(word[:length] for length in lengths)])

    def _accepted(self, key: WordKey, position: int) -> frozenset[str]:
        """The parts of a multiword may themselves be inflected: "железная дорога"."""
        part = key[position]
        return self._lemmas(part) if self._lemmas and len(key) > 1 else frozenset([part])

    def _is_ruled_out(self, unit: str) -> bool:
        """By its spelling alone, as a regular form begins as its lemma does."""
        if self._initials is None or (word := unit.lower())[0] in self._initials:
            return False
        is_regular = len(word) > _LONGEST_PRONOUN and word not in self._irregular
        return is_regular and unit.isascii() and unit.isalnum()

    def may_begin_with(self, unit: str) -> bool:
        if self._is_ruled_out(unit):
            return False
        return not self._by_first_unit.keys().isdisjoint(self.readings(unit)) or any(
            self._fits(unit, parts[0]) for parts in self._patterns.values()
        )

    def _fits(self, unit: str, pattern: str) -> bool:
        readings = self.readings(unit) if self._lemmas else [folded(unit)]
        return unit[0].isalnum() and any(fnmatchcase(reading, pattern) for reading in readings)

    def _has_a_beginning(self, chunk: str) -> bool:
        if chunk.isascii() and chunk.isalnum():
            return self.may_begin_with(chunk)
        if chunk.isascii() and chunk[:-1].isalnum():
            return self._is_promising(chunk[:-1]) or self._is_promising(chunk[-1])
        return any(self.may_begin_with(unit) for unit, _, _ in units(UNSPACED.sub("\0", chunk)))

    def _stretch_to_search(self, text: str) -> tuple[int, int]:
        """Cutting text into units is slow, so what cannot be part of a match is left out."""
        if not (self._by_first_unit or self._patterns):
            return 0, 0
        # A word may be broken over two lines.
        if not text.isprintable():
            return 0, len(text)
        if not (chunks := list(filter(self._is_promising, text.split(" ")))):
            return 0, 0
        low = text.rfind(" ", 0, text.find(chunks[0])) + 1
        high = -1 if self._has_multiwords else text.find(" ", text.rfind(chunks[-1]))
        return low, len(text) if high < 0 else high

    def every_match(self, text: str) -> Iterator[Occurrence]:
        """At each place, the longest first, and then the one that is spelled most like the text."""
        for match in self._string.finditer(text):
            if word := self._strings.get(match[0].lower()):
                yield Occurrence(word, *match.span())
        low, high = self._stretch_to_search(text)
        spaced = UNSPACED.sub("\0", text[low:high])
        found = [(unit, low + start, low + end) for unit, start, end in units(spaced)]
        for i, (unit, start, _) in enumerate(found):
            if not (self._patterns or self.may_begin_with(unit)):
                continue
            entries = {e for r in self.readings(unit) for e in self._by_first_unit.get(r, ())}
            for key, word in sorted(entries, key=lambda e: _preference(e[0], e[1], unit)):
                rest = found[i + 1 : i + len(key)]
                if len(rest) == len(key) - 1 and all(
                    self.readings(other) & self._accepted(key, position)
                    for position, (other, _, _) in enumerate(rest, 1)
                ):
                    yield Occurrence(word, start, found[i + len(key) - 1][2])
            for word, parts in self._patterns.items():
                run = found[i : i + len(parts)]
                if len(run) == len(parts) and all(map(self._fits, (u for u, _, _ in run), parts)):
                    gaps = (text[before[2] : after[1]] for before, after in pairwise(run))
                    if _has_its_hyphens(word, gaps):
                        yield Occurrence(word, start, run[-1][2])

    def find(self, text: str) -> list[Occurrence]:
        """In order, and never overlapping."""
        kept: list[Occurrence] = []
        for match in sorted(self.every_match(text), key=lambda match: match.start):
            if not kept or match.start >= kept[-1].end:
                kept.append(match)
        return kept


def _preference(key: WordKey, word: str, unit: str) -> tuple[int, bool, int, str]:
    return -len(key), key[0] != folded(unit), -len(key[0]), word
