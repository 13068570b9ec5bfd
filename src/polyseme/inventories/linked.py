"""A wordnet in any language whose synsets are WordNet 3.0's, or are added to those."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from polyseme.classifiers.linear import LinearClassifier
from polyseme.formats.listing import Concept
from polyseme.formats.omw_tab import offset_id
from polyseme.inventories import Description, Inventory, Sense
from polyseme.inventories.linked_tables import LinkedTables, Row, spelling
from polyseme.inventories.sense_keys import LETTER_OF_POS, POS_OF_LETTER
from polyseme.inventories.wordnet import WordNet, shipped_wordnet
from polyseme.languages.scripts import simplified

_REMEMBERED = 1 << 15
_MOST_SYNONYMS = 10
# The prior of a sense that the ranking wordnet lacks, from that of the word's likeliest there.
_UNRANKED = -2.5

Entries = dict[str, tuple[Sense, ...]]


class LinkedWordnet(Inventory):
    """Labels are WordNet 3.0's, then those that `extended` adds, then those of the own concepts.

    A sense with no key of its own is called by its lemma and its synset, as in banco#08420278-n.
    With `ranking`, a word's senses get the priors that they have in that wordnet.
    """

    def __init__(
        self,
        tables: LinkedTables,
        extended: "WordNet | LinkedWordnet | None" = None,
        ranking: "LinkedWordnet | None" = None,
    ) -> None:
        self.tables, self.extended, self._ranking = tables, extended, ranking
        heading = tables.heading
        self.name, self.version, self.language = heading.name, heading.version, heading.language
        self._below = extended or self.wordnet
        self.first_label: int = self._below.n_labels
        self.n_labels: int = self.first_label + len(tables.concepts)
        # In WordNet's own language, lemmas are spelled as there, and inflect by its lists.
        self._is_native = self.language == self.wordnet.language
        self._listed_and_guessed = lru_cache(_REMEMBERED)(self._look_up)
        self.begins_a_lemma = lru_cache(_REMEMBERED)(self._begins_a_lemma)
        self._described = lru_cache(_REMEMBERED)(self._describe)

    @property
    def wordnet(self) -> WordNet:
        return shipped_wordnet()

    def amending(self, space: LinearClassifier) -> LinearClassifier:
        """The classifier of WordNet's synsets, with a row for each added one."""
        if isinstance(self.extended, LinkedWordnet):
            space = self.extended.amending(space)
        if self.tables.prototypes is None:
            return space
        return space.amended(np.arange(self.first_label, self.n_labels), self.tables.prototypes)

    def _look_up(self, lemma: str) -> tuple[Entries, Entries]:
        spelled = spelling(lemma)
        listed: dict[str, list[Sense]] = defaultdict(list)
        guessed: dict[str, list[Sense]] = defaultdict(list)
        positions = list(_starting_with(self.tables.senses, f"{spelled}\t"))
        if not positions and self.language == "zh":
            positions = list(_starting_with(self.tables.senses, f"{simplified(spelled)}\t"))
        for row in map(self.tables.row, positions):
            (listed if row.sources else guessed)[row.letter].append(self._sense(row))
        entries = dict(self.extended.entries(spelled)) if self.extended else {}
        for letter, own in listed.items():
            # An extension may define a sense anew, under the same key.
            keys = {sense.key for sense in own}
            earlier = (sense for sense in entries.get(letter, ()) if sense.key not in keys)
            entries[letter] = (*earlier, *self._ranked(own))
        return entries, {letter: tuple(own) for letter, own in guessed.items()}

    def _ranked(self, senses: list[Sense]) -> list[Sense]:
        """Of one word. An added synset's prior was set against others of 0, so those keep it."""
        if self._ranking is None or any(self._is_added(it.label) for it in senses):
            return senses
        word = senses[0].lemma, str(senses[0].pos)
        known = (*self._ranking.senses(*word), *self._ranking.guesses(*word))
        priors = {sense.label: sense.prior for sense in known}
        best = max((priors[it.label] for it in senses if it.label in priors), default=None)
        if best is None:
            return senses
        unranked = min(max(priors.values()) + _UNRANKED, best)
        return [replace(it, prior=priors.get(it.label, unranked) - best) for it in senses]

    def _sense(self, row: Row) -> Sense:
        lemma = spelling(row.lemma) if self._is_native else row.lemma
        pos = POS_OF_LETTER[row.letter]
        if self._is_native and (twin := self._twin(lemma, pos, row.label)):
            return replace(twin, key=row.key or twin.key, prior=row.prior)
        key = row.key or f"{lemma.replace(' ', '_')}#{self._synset(row.label)}"
        return Sense(key, lemma, pos, row.label, 0, row.prior, not row.sources)

    def _twin(self, lemma: str, pos: str, label: int) -> Sense | None:
        return next((s for s in self.wordnet.senses(lemma, pos) if s.label == label), None)

    def guess(self, lemma: str, letter: str, label: int, prior: float) -> Sense:
        """A sense that the wordnet does not list."""
        return self._sense(Row(lemma, letter, label, prior=prior, sources=0))

    def entries(self, lemma: str) -> Entries:
        """A lemma's senses, by part-of-speech letter."""
        return self._listed_and_guessed(lemma)[0]

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        return self.entries(" ".join(lemma.split())).get(LETTER_OF_POS.get(pos, ""), ())

    def guesses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """Senses that no source lists, but that like words have in other languages."""
        own = self._listed_and_guessed(lemma)[1].get(LETTER_OF_POS.get(pos, ""), ())
        return own + (
            self.extended.guesses(lemma, pos) if isinstance(self.extended, LinkedWordnet) else ()
        )

    def has(self, lemma: str) -> bool:
        return bool(self.entries(lemma))

    def _begins_a_lemma(self, prefix: str) -> bool:
        spelled = spelling(prefix)
        is_own = next(_starting_with(self.tables.senses, spelled), None) is not None
        return is_own or bool(self.extended and self.extended.begins_a_lemma(spelled))

    def lemmas_from(self, prefix: str) -> list[str]:
        lines, spelled = self.tables.senses, spelling(prefix)
        own = [lines[position].partition("\t")[0] for position in _starting_with(lines, spelled)]
        return own + (self.extended.lemmas_from(spelled) if self.extended else [])

    def irregular_lemmas(self, form: str, letter: str) -> list[str]:
        forms = self.tables.forms
        lines = (forms[i] for i in _starting_with(forms, f"{spelling(form)}\t{letter}\t"))
        below = self.extended or (self.wordnet if self._is_native else None)
        known = below.irregular_lemmas(form, letter) if below else []
        return list(dict.fromkeys([*known, *(line.rpartition("\t")[2] for line in lines)]))

    def named(self, lemma: str, label: str) -> Sense | None:
        """By its key, its synset's id, ILI or name, or WordNet's key for it."""
        twin = self.wordnet.sense(label) if "%" in label else None
        offset = offset_id(label.rpartition("#")[2])
        same = twin.label if twin else label_of_offset(offset) if offset else None
        for sense in self.every_sense(lemma):
            about = self.describe(sense)
            if sense.label == same or label in (sense.key, about.synset, about.ili, about.name):
                return sense
        return self.extended.named(lemma, label) if self.extended else None

    def sense_of_key(self, lemma: str, key: str) -> Sense | None:
        spelled, _, synset = key.rpartition("#")
        lemma = spelled.replace("_", " ") or lemma
        if listed := self.named(lemma, key):
            return listed
        label = label_of_offset(offset) if (offset := offset_id(synset)) else None
        return None if label is None else self.guess(lemma, synset[-1].replace("s", "a"), label, 0)

    def concept(self, label: int) -> Concept:
        """Of a label past WordNet's."""
        if label < self.first_label and isinstance(self.extended, LinkedWordnet):
            return self.extended.concept(label)
        fields = json.loads(self.tables.concepts[label - self.first_label])
        return Concept(**fields | {"examples": tuple(fields["examples"])})

    def _is_added(self, label: int) -> bool:
        return label >= self.wordnet.n_labels

    def _synset(self, label: int) -> str:
        if self._is_added(label):
            return self.concept(label).id
        return self.wordnet.tables.synsets[label][:10]

    @cached_property
    def _by_label(self) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """The listed senses' positions, in order of label and the likeliest first; their labels."""
        tables = self.tables
        order = np.lexsort((-tables.priors, tables.labels))
        order = order[tables.sources[order] > 0]
        return order, tables.labels[order]

    def _rows_of(self, label: int) -> list[Row]:
        order, labels = self._by_label
        start, end = labels.searchsorted(np.array([label, label + 1], labels.dtype))
        return [self.tables.row(position) for position in order[start:end].tolist()]

    def words(self, label: int) -> list[str]:
        """A synset's words in this language, with their capitals, and `_` for a space."""
        is_earlier = self.extended and label < self.first_label
        earlier = self._below.words(label) if is_earlier else []
        own = (row.lemma.replace(" ", "_") for row in self._rows_of(label))
        return list(dict.fromkeys([*earlier, *own]))

    def is_name(self, sense: Sense) -> bool:
        """By its English words, as German capitalises every noun and Chinese none."""
        if sense.label >= self.wordnet.n_labels:
            return not sense.lemma.islower()
        return not self.wordnet.words(sense.label)[0].islower()

    def is_person(self, sense: Sense) -> bool:
        return self.describe(sense).supersense == "noun.person"

    def is_individual(self, label: int) -> bool:
        if self._is_added(label):
            return self.concept(label).is_individual
        return self.wordnet.is_individual(label)

    def sense_of_label(self, label: int) -> Sense:
        rows = [] if self.extended and label < self.first_label else self._rows_of(label)
        return self._sense(rows[0]) if rows else self._below.sense_of_label(label)

    def describe(self, sense: Sense) -> Description:
        return self._described(sense)

    def _describe(self, sense: Sense) -> Description:
        label, spelled = sense.label, spelling(sense.lemma)
        others = tuple(word for word in self.words(label) if spelling(word) != spelled)
        if self._is_added(label):
            it = self.concept(label)
            oewn = it.id if it.id.startswith("oewn-") else None
            fields = (it.id, it.id, it.supersense, others, it.definition, it.ili, oewn)
            return Description(*fields, own_name=self._readable(sense))
        if not self._is_native:
            about = self.wordnet.describe(self.wordnet.sense_of_label(label))
            return replace(about, synonyms=others[:_MOST_SYNONYMS])
        twin = self._twin(sense.lemma, str(sense.pos), label) or self.wordnet.sense_of_label(label)
        return replace(self.wordnet.describe(twin), synonyms=others)

    def _readable(self, sense: Sense) -> str:
        """As in thread.n.new, and thread.n.new2 for the word's next added sense."""
        letter = LETTER_OF_POS[str(sense.pos)]
        labels = (own.label for own in self.entries(sense.lemma).get(letter, ()))
        earlier = sum(self._is_added(label) and label < sense.label for label in labels)
        return f"{sense.lemma.replace(' ', '_')}.{letter}.new{earlier + 1 if earlier else ''}"

    def examples(self, sense: Sense) -> tuple[str, ...]:
        if self._is_added(sense.label):
            return self.concept(sense.label).examples
        return self.wordnet.examples(self.wordnet.sense_of_label(sense.label))


def label_of_offset(offset: str) -> int | None:
    """Of a synset of WordNet 3.0, as `offset_id` spells it."""

    def place(line: str) -> tuple[int, str]:
        return "nvar".index(_letter(line[:10])), line[:8]

    lines = shipped_wordnet().tables.synsets
    label = bisect_left(lines, place(offset), key=place)
    return label if label < len(lines) and place(lines[label]) == place(offset) else None


def _letter(synset: str) -> str:
    return synset[-1].replace("s", "a")


def _starting_with(lines: list[str], prefix: str) -> Iterator[int]:
    position = bisect_left(lines, prefix)
    while position < len(lines) and lines[position].startswith(prefix):
        yield position
        position += 1
