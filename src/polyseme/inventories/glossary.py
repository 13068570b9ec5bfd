"""A user's own senses, alone or on top of another inventory's."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from polyseme.base.packing import Stored, Tensors, pack_lines, unpack_lines
from polyseme.base.words import WordKey, folded, word_key
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS


@dataclass(frozen=True, slots=True)
class Entry:
    word: str
    sense: str
    pos: str | None
    about: Description


class Glossary(Inventory):
    """Entry i has label i, counted from after the base's labels.

    `forms` maps inflections that the user showed, and that no rule finds, to their words.
    """

    name = "glossary"
    entries: Sequence[Entry]
    forms: Mapping[str, str]

    def __init__(
        self,
        entries: Sequence[Entry],
        language: str,
        forms: Mapping[str, str],
        base: Inventory | None = None,
        cased: Iterable[str] = (),
    ) -> None:
        self.cased = frozenset(cased).union(base.cased if base else ())
        # One list holds every round of added senses, and the earlier ones keep their labels.
        if isinstance(base, Glossary):
            entries, forms, base = [*base.entries, *entries], {**base.forms, **forms}, base.base
        self.entries, self.language, self.forms, self.base = entries, language, forms, base
        self.listed = {**forms, **{entry.word: entry.word for entry in entries}}
        self._first_label = base.n_labels if base else 0
        self.n_labels = self._first_label + len(entries)
        self._senses: dict[WordKey, list[Sense]] = defaultdict(list)
        for sense in self.own_senses():
            self._senses[word_key(sense.lemma)].append(sense)

    def own_senses(self) -> list[Sense]:
        return [self.sense_of_label(label) for label in range(self._first_label, self.n_labels)]

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """With no base there is no tagger, so the classifier chooses among all parts of speech."""
        own = self._senses.get(word_key(lemma), ())
        if self.base is None:
            return tuple(own)
        letter = LETTER_OF_POS.get(pos)
        fitting = (s for s in own if s.pos is None or LETTER_OF_POS.get(s.pos) == letter)
        return (*self.base.senses(lemma, pos), *fitting)

    def named(self, lemma: str, label: str) -> Sense | None:
        own = (s for s in self._senses.get(word_key(lemma), ()) if folded(s.key) == folded(label))
        return next(own, None) or (self.base.named(lemma, label) if self.base else None)

    def sense_of_key(self, lemma: str, key: str) -> Sense | None:
        return self.named(lemma, key) or (self.base.sense_of_key(lemma, key) if self.base else None)

    def describe(self, sense: Sense) -> Description:
        if self.base and sense.label < self._first_label:
            return self.base.describe(sense)
        return self.entries[sense.label - self._first_label].about

    def examples(self, sense: Sense) -> tuple[str, ...]:
        return self.base.examples(sense) if self.base and sense.label < self._first_label else ()

    def sense_of_label(self, label: int) -> Sense:
        if self.base and label < self._first_label:
            return self.base.sense_of_label(label)
        entry = self.entries[label - self._first_label]
        return Sense(entry.sense, entry.word, entry.pos, label)

    def stored(self) -> Stored:
        manifest, tensors = self.base.stored() if self.base else ({}, {})
        own: dict[str, Any] = {"language": self.language, "forms": self.forms}
        own |= {"cased": sorted(self.cased)} if self.cased else {}
        lines = pack_lines([json.dumps(asdict(entry)) for entry in self.entries])
        return manifest | {"glossary": own}, tensors | {"glossary": lines}

    @classmethod
    def restored(
        cls, manifest: Mapping[str, Any], tensors: Tensors, base: Inventory | None
    ) -> "Glossary":
        entries = []
        for entry in map(json.loads, unpack_lines(tensors["glossary"])):
            about = Description(**entry["about"] | {"synonyms": tuple(entry["about"]["synonyms"])})
            entries.append(Entry(**entry | {"about": about}))
        return cls(entries, **manifest["glossary"], base=base)
