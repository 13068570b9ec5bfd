"""Which dictionaries each model learns from, and how much of each."""

import random
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from polyseme.definitions.passages import Passage
from recipes.definitions.glossaries import abbreviations, named_things
from recipes.definitions.sources import CitedWord, read_entries, read_sheets

ELEXIS = ("es", "nl", "da", "bg", "et")
ABBREVIATIONS = "abbreviations"
# Encoding takes most of the time, so large sources are sampled.
_USES_OF_A_SENSE = 3
_MOST_SENSES = 16


@dataclass(frozen=True)
class CitedDictionary:
    """Its citations are a dictionary's own examples, unless they are of `running_text`."""

    name: str
    language: str
    words: list[CitedWord]
    running_text: bool = False

    def passages(self) -> Iterator[Passage]:
        for word in self.words:
            yield from (definitions := word.defining())
            yield definitions[0].alone()
            yield from (citation.passage for citation in word.citations)


def is_held_out(word: CitedWord) -> bool:
    """A tenth of the words of each file of entries are kept for measuring."""
    return zlib.crc32(word.headword.lower().encode()) % 10 == 0


def training_dictionaries(data: Path, model: str) -> Iterator[CitedDictionary]:
    """`data` holds the files of entries, the folder `labelled`, and Wikipedia's articles."""

    def entries(name: str, language: str, n_uses: int) -> CitedDictionary:
        words = (word for word in read_entries(data / f"{name}.jsonl.xz") if not is_held_out(word))
        return CitedDictionary(name, language, _sampled(words, n_uses))

    labelled = data / "labelled"
    if model == "multi":
        for code in ELEXIS:
            folder = labelled / f"elexis-{code}"
            words = read_sheets(folder / "dictionary.csv", folder / "train.csv")
            yield CitedDictionary(folder.name, code, words, running_text=True)
        yield entries("wiktionary-ru", "ru", 14_000)
        yield entries("wiktionary-fr-en", "fr", 4_000)
        yield entries("wiktionary-es-en", "es", 3_000)
        yield entries("jmdict-tanaka", "ja", 6_000)
        yield (english := entries("wiktionary-en", "en", 8_000))
        n_abbreviated, n_named = 2_000, 600
    else:
        yield (english := entries("wiktionary-en", "en", 22_000))
        folder = labelled / "webster"
        words = read_sheets(folder / "train-dictionary.csv", folder / "train.csv")
        yield CitedDictionary(folder.name, "en", _sampled(words, 9_000))
        n_abbreviated, n_named = 3_600, 1_000
    wikipedia = data / "enwiki.txt.xz"
    yield CitedDictionary(ABBREVIATIONS, "en", abbreviations(wikipedia, n_abbreviated), True)
    yield CitedDictionary("named-things", "en", named_things(wikipedia, english.words, n_named))


def _sampled(words: Iterable[CitedWord], n_uses: int) -> list[CitedWord]:
    """Words with many uses for each definition come first: they teach the most for their cost."""
    chance = random.Random(0)
    trimmed = [_trimmed(word) for word in words if len(word.definitions) <= _MOST_SENSES]
    trimmed.sort(key=lambda word: chance.random() * len(word.definitions) / len(word.citations))
    chosen = []
    for word in trimmed:
        if n_uses <= 0:
            break
        chosen.append(word)
        n_uses -= len(word.citations)
    return chosen


def _trimmed(word: CitedWord) -> CitedWord:
    seen: Counter[int] = Counter()
    kept = []
    for citation in word.citations:
        seen[citation.sense] += 1
        if seen[citation.sense] <= _USES_OF_A_SENSE:
            kept.append(citation._replace(passage=citation.passage.cut()))
    return replace(word, citations=kept)
