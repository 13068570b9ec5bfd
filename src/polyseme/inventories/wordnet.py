"""WordNet 3.0 with every sense and irregular form, as the package or a model carries it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from sys import intern
from typing import Any

import safetensors.numpy

from polyseme.base.errors import InputError
from polyseme.base.lines import Lines
from polyseme.base.packing import (
    SHIPPED,
    BlockedLines,
    Stored,
    Tensors,
    deflate,
    inflate,
    pack_blocks,
    prefixed,
    under,
)
from polyseme.base.records import quick
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.sense_keys import (
    LETTER_OF_POS,
    LETTER_OF_TYPE,
    POS_OF_LETTER,
    canonical_key,
    lemma_of_key,
    letter_of_key,
    supersense_of_key,
)
from polyseme.inventories.wordnet_files import FILE_SUFFIXES, WordNetFiles

SHIPPED_WORDNET = SHIPPED / "space" / "wordnet.safetensors"
_REMEMBERED = 1 << 14
_TYPE_OF_KIND = {"n": 1, "v": 2, "r": 4, "s": 5}
_new_sense, _description = quick(Sense), quick(Description)


@dataclass(frozen=True)
class WordNetTables:
    """Lines of space-separated fields, which load far faster than objects would.

    senses:     key, label, sense number, count; sorted
    synsets:    id, `i` for an individual or else `c`, words; a line's position is its label
    exceptions: form, part-of-speech letter, lemmas; sorted
    """

    senses: Lines
    synsets: Lines
    exceptions: Lines

    def packed(self) -> Tensors:
        return {f"wordnet.{name}": deflate(own.text.encode()) for name, own in vars(self).items()}

    @classmethod
    def unpacked(cls, tensors: Tensors) -> "WordNetTables":
        texts = (inflate(tensors[f"wordnet.{name}"]).decode() for name in cls.__annotations__)
        return cls(*map(Lines, texts))


def read_tables(files: WordNetFiles) -> WordNetTables:
    synsets: list[str] = []
    labels: dict[tuple[str, int], int] = {}
    exceptions: list[str] = []
    for letter, synset in files.every_synset():
        labels[letter, synset.offset] = len(synsets)
        kind = "i" if "@i" in synset.pointers else "c"
        words = " ".join(word for word, _ in synset.words)
        synsets.append(f"{synset.offset:08d}-{synset.type} {kind} {words}")
    for letter, suffix in FILE_SUFFIXES.items():
        exceptions += [line.replace(" ", f" {letter} ", 1) for line in files.lines(f"{suffix}.exc")]
    senses = []
    for line in files.lines("index.sense"):
        try:
            key, offset, number, count = line.split()
            label = labels[letter_of_key(key), int(offset)]
            senses.append(f"{key} {label} {int(number)} {int(count)}")
        except (ValueError, LookupError):
            raise InputError(
                f"{files.path}: the line {line[:80]!r} of index.sense fits no synset. "
                "For a whole copy, run: polyseme data fetch wordnet"
            ) from None
    return WordNetTables(*map(Lines.of, (sorted(senses), synsets, sorted(exceptions))))


def _sense(fields: list[str]) -> Sense:
    key, label, _, count = fields
    lemma, _, place = key.rpartition("%")
    return _new_sense(
        key, intern(lemma), POS_OF_LETTER[LETTER_OF_TYPE[place[0]]], int(label), int(count)
    )


def _spelled(lemma: str) -> str:
    return "_".join(lemma.lower().split())


class WordNet(Inventory):
    """The inventory. Labels are synsets, so synonyms share their evidence."""

    name, language = "WordNet", "en"
    version: str | None = "3.0"

    def __init__(self, tables: WordNetTables) -> None:
        self.tables = tables
        self.n_labels = len(tables.synsets)
        self.entries = lru_cache(_REMEMBERED)(self._entries)
        self.begins_a_lemma = lru_cache(_REMEMBERED // 4)(tables.senses.has_prefix)
        self._irregular = frozenset(line.partition(" ")[0] for line in tables.exceptions)
        self._described: dict[str, Description] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the tables travel to a worker."""
        return WordNet, (self.tables,)

    @property
    def wordnet(self) -> "WordNet":
        return self

    def _entries(self, lemma: str) -> dict[str, tuple[Sense, ...]]:
        """A lemma's senses, by part-of-speech letter."""
        found: dict[str, tuple[Sense, ...]] = {}
        lemma = intern(lemma)
        for key, label, _, count in self._in_order(f"{lemma}%"):
            letter = LETTER_OF_TYPE[key[key.rindex("%") + 1]]
            sense = _new_sense(key, lemma, POS_OF_LETTER[letter], int(label), int(count))
            found[letter] = (*found.get(letter, ()), sense)
        return found

    def _in_order(self, prefix: str) -> list[list[str]]:
        """The fields of the senses whose keys begin so, by sense number."""
        lines = list(map(str.split, self.tables.senses.starting_with(prefix)))
        return sorted(lines, key=lambda fields: int(fields[2])) if len(lines) > 1 else lines

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        return self.entries(_spelled(lemma)).get(LETTER_OF_POS.get(pos, ""), ())

    def has(self, lemma: str) -> bool:
        return bool(self.entries(_spelled(lemma)))

    def named(self, lemma: str, label: str) -> Sense | None:
        """By its key, or by a name such as bank.n.01."""
        senses = (sense for own in self.entries(_spelled(lemma)).values() for sense in own)
        by_name = (sense for sense in senses if label.lower() in self._names(sense))
        return self.sense(label) if "%" in label else next(by_name, None)

    def _names(self, sense: Sense) -> tuple[str | None, ...]:
        about = self.describe(sense)
        return about.name, about.own_name

    def sense(self, key: str) -> Sense | None:
        lines = self.tables.senses.starting_with(f"{canonical_key(key)} ")
        return _sense(lines[0].split()) if lines else None

    def lemmas_from(self, prefix: str) -> list[str]:
        return [line.rpartition("%")[0] for line in self.tables.senses.starting_with(prefix)]

    def irregular_lemmas(self, form: str, letter: str) -> list[str]:
        if form not in self._irregular:
            return []
        lines = self.tables.exceptions.starting_with(f"{form} {letter} ")
        return [lemma for line in lines for lemma in line.split()[2:]]

    def words(self, label: int) -> list[str]:
        """A synset's words, with their capitals."""
        return self.tables.synsets[label].split()[2:]

    def is_individual(self, label: int) -> bool:
        """Whether the synset is one person, place or thing, and not a class of them."""
        return self.tables.synsets[label].split()[1] == "i"

    def competing_labels(self) -> set[int]:
        """The synsets that share a lemma and part of speech with another."""
        rivals = defaultdict(set)
        for line in self.tables.senses:
            key, label, _ = line.split(" ", 2)
            rivals[lemma_of_key(key), letter_of_key(key)].add(int(label))
        return {label for labels in rivals.values() if len(labels) > 1 for label in labels}

    def sense_of_label(self, label: int) -> Sense:
        synset, _, first_word, *_ = self.tables.synsets[label].split()
        fellows = self.senses(first_word, POS_OF_LETTER.get(synset[-1], "ADJ"))
        return next(sense for sense in fellows if sense.label == label)

    def describe(self, sense: Sense) -> Description:
        """Remembered by key, as hashing a whole sense would take most of the time."""
        if (found := self._described.get(sense.key)) is None:
            if len(self._described) > 2 * _REMEMBERED:
                self._described.clear()
            found = self._described[sense.key] = self._describe(sense)
        return found

    def _describe(self, sense: Sense) -> Description:
        synset, _, *words = self.tables.synsets[sense.label].split()
        ili, oewn, definition = self._gloss(sense).split("\t")
        first, kind = words[0].lower(), synset[-1]
        own_name = self._name(sense.lemma, kind, sense.label)
        return _description(
            synset,
            own_name if first == sense.lemma else self._first_name(first, kind, sense.label),
            supersense_of_key(sense.key),
            tuple([word for word in words if word.lower() != sense.lemma]),
            definition or None,
            ili or None,
            oewn or None,
            own_name,
        )

    def _first_name(self, word: str, kind: str, label: int) -> str:
        """A synonym is seldom in the text too, so its senses are not worth building."""
        if kind == "a":
            return self._name(word, kind, label)
        fellows = self._in_order(f"{word}%{_TYPE_OF_KIND[kind]}")
        number = [fields[1] for fields in fellows].index(str(label)) + 1
        return f"{word}.{kind}.{number:02d}"

    def _name(self, word: str, kind: str, label: int) -> str:
        """Names follow NLTK, which numbers satellites among themselves."""
        number = 0
        for other in self.entries(word)["a" if kind == "s" else kind]:
            number += kind != "s" or "%5" in other.key
            if other.label == label:
                return f"{word}.{kind}.{number:02d}"
        raise ValueError(f"{word} is not in synset {label}")

    def _gloss(self, sense: Sense) -> str:
        """Found by sense key, since some copies of WordNet 3.0 have other offsets."""
        twin = shipped_wordnet().sense(sense.key)
        return shipped_wordnet().glosses[twin.label] if twin else "\t\t"

    def examples(self, sense: Sense) -> tuple[str, ...]:
        twin = shipped_wordnet().sense(sense.key)
        return shipped_wordnet().examples(twin) if twin else ()

    def stored(self) -> Stored:
        return {}, {} if self.tables == shipped_wordnet().tables else self.tables.packed()


class ShippedWordNet(WordNet):
    """`glosses[label]` is the synset's ILI, its id in Open English WordNet and its definition."""

    def __init__(self) -> None:
        tensors = safetensors.numpy.load_file(SHIPPED_WORDNET)
        super().__init__(WordNetTables.unpacked(tensors))
        self.glosses = BlockedLines(under("glosses.", tensors))
        self._examples = BlockedLines(under("examples.", tensors))

    def __reduce__(self) -> tuple[Any, ...]:
        return shipped_wordnet, ()

    def _gloss(self, sense: Sense) -> str:
        return self.glosses[sense.label]

    def examples(self, sense: Sense) -> tuple[str, ...]:
        return tuple(filter(None, self._examples[sense.label].split("\t")))


shipped_wordnet = cache(ShippedWordNet)


def pack_wordnet(files: WordNetFiles, ilis: Mapping[str, str], oewn: Mapping[str, str]) -> Tensors:
    """The shipped file. `ilis` is keyed by synset, as in 09213565-n, and `oewn` by ILI."""
    glosses, examples = [], []
    for letter, synset in files.every_synset():
        ili = ilis.get(f"{synset.offset:08d}-{letter}", "")
        glosses.append(f"{ili}\t{oewn.get(ili, '')}\t{synset.definition}")
        examples.append("\t".join(synset.examples))
    own = prefixed("glosses.", pack_blocks(glosses)) | prefixed("examples.", pack_blocks(examples))
    return read_tables(files).packed() | own
