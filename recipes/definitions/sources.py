"""Dictionaries with labelled uses, read into one shape: a word, its definitions and its uses."""

import csv
import html
import json
import lzma
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from polyseme.definitions.passages import Passage, example_passage
from polyseme.formats.dictionaries.records import SenseExample

_MARKED = re.compile("⟦(.+?)⟧")
_TAG = re.compile(r"<[^>]*>")
_TAGS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}
_TAGS |= {"adjective": "ADJ", "adverb": "ADV"}


class Citation(NamedTuple):
    """A use of a word. `sense` is a place among the word's definitions."""

    passage: Passage
    sense: int


@dataclass
class CitedWord:
    headword: str
    pos: str
    definitions: list[str]
    citations: list[Citation] = field(default_factory=list)

    def defining(self) -> list[Passage]:
        return [Passage.defining(self.headword, text) for text in self.definitions]


def read_sheets(dictionary: Path, uses: Path) -> list[CitedWord]:
    """The words that have uses. If the uses give a part of speech, it narrows the senses."""
    rows = read_rows(uses)
    by_pos = "pos" in rows[0]
    senses = defaultdict(list)
    for row in read_rows(dictionary):
        senses[row["word"], row["pos"] if by_pos else ""].append(row)
    words: dict[tuple[str, str], CitedWord] = {}
    for row in rows:
        key = row["word"], row.get("pos", "")
        own = senses[key]
        if key not in words:
            definitions = [sense["definition"] for sense in own]
            words[key] = CitedWord(row["word"], own[0]["pos"], definitions)
        place = [sense["sense"] for sense in own].index(row["sense"])
        passage = Passage.around(row["text"], int(row["start"]), int(row["end"]))
        if passage.start < passage.end:
            words[key].citations.append(Citation(passage, place))
    return [word for word in words.values() if word.citations]


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_entries(path: Path) -> Iterator[CitedWord]:
    """The words of a file of entries that have several senses and some example."""
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for entry in map(json.loads, lines):
            senses = [sense for sense in entry["senses"] if sense["gloss"].strip()]
            if len(senses) < 2:
                continue
            pos = _TAGS.get(entry.get("pos", "").lower(), "")
            word = CitedWord(entry["word"], pos, [_plain(s["gloss"]) for s in senses])
            for place, sense in enumerate(senses):
                found = (example_passage(_example(s), (word.headword,)) for s in sense["examples"])
                word.citations += [Citation(passage, place) for passage in found if passage]
            if word.citations:
                yield word


def _plain(text: str) -> str:
    return html.unescape(_TAG.sub("", text))


def _example(text: str) -> SenseExample:
    marked = _MARKED.search(text := _plain(text))
    return SenseExample(_MARKED.sub(r"\1", text), marked and (marked.start(), marked.end() - 2))
