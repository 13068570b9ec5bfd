"""Sense inventories: which senses a word can have, and what each one is."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Protocol

from polyseme.base.packing import Stored
from polyseme.base.words import word_key
from polyseme.inventories.sense_keys import POS_OF_LETTER

if TYPE_CHECKING:
    from polyseme.inventories.wordnet import WordNet

# The lemma and letter of each word that `modern` adds to. It is read far faster than the table.
MODERN_WORDS = Path(__file__).with_name("wordnets") / "modern.words.txt"


@dataclass(frozen=True, slots=True)
class Sense:
    """One sense of one lemma. Synonyms share a `label`, which is a row of the classifier.

    `count` is how often the inventory's makers met the sense, where they say. `prior` is added to
    the label's score for this lemma alone. A `guessed` sense is in no dictionary.
    """

    key: str
    lemma: str
    pos: str | None
    label: int
    count: int = 0
    prior: float = 0.0
    guessed: bool = False


@dataclass(frozen=True, slots=True)
class Description:
    """`name` is the synset's, as in displace.v.03, and `own_name` the word's: sack.v.02."""

    synset: str | None = None
    name: str | None = None
    supersense: str | None = None
    synonyms: tuple[str, ...] = ()
    definition: str | None = None
    ili: str | None = None
    oewn: str | None = None
    own_name: str | None = None


class Inventory(Protocol):
    """An inventory that subclasses this gets its defaults.

    `listed` maps the spellings that are found by a list, and not by a tagger, to their words. Their
    senses are added to those of the `base`. With a `column` of CoNLL-U, every token gets a label.
    A listed word that is `cased` is found only with its capitals.
    """

    name: str
    language: str
    n_labels: int
    version: str | None = None
    listed: Mapping[str, str] = MappingProxyType({})
    cased: frozenset[str] = frozenset()
    base: "Inventory | None" = None
    column: str | None = None

    def __hash__(self) -> int:
        """By identity: what is worked out from an inventory is cached under it."""
        return id(self)

    @property
    def wordnet(self) -> "WordNet | None":
        """The WordNet 3.0 whose synsets are the first labels, if they are."""
        return self.base.wordnet if self.base else None

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        """The senses of a lemma with this universal part of speech, first sense first."""

    def every_sense(self, lemma: str) -> tuple[Sense, ...]:
        found = (sense for pos in POS_OF_LETTER.values() for sense in self.senses(lemma, pos))
        return tuple(dict.fromkeys(found))

    def forms_of(self, lemma: str) -> list[str]:
        """Other spellings and inflections that the inventory lists for a word."""
        return [form for form, word in self.listed.items() if word_key(word) == word_key(lemma)]

    def named(self, lemma: str, label: str) -> Sense | None:
        """The sense that a corpus or a sheet means by this label."""

    def sense_of_key(self, lemma: str, key: str) -> Sense | None:
        """A candidate that a target with this lemma was given, even if it was only guessed."""
        return self.named(lemma, key)

    def describe(self, sense: Sense) -> Description: ...

    def examples(self, sense: Sense) -> tuple[str, ...]:
        """Phrases that show the sense, perhaps by one of its synonyms."""
        return ()

    def sense_of_label(self, label: int) -> Sense:
        """A sense that has this label."""

    def competing_labels(self) -> set[int]:
        """Those that need weights, as some word has to choose between them."""
        return set(range(self.n_labels))

    def stored(self) -> Stored:
        """What a saved model needs to restore it. One that ships needs only its name."""
        return {}, {}
