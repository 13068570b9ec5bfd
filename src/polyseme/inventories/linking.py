"""Join a file's words and synsets to those that are known already."""

import json
import logging
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, cached_property

from polyseme.base.errors import InputError
from polyseme.formats.listing import Concept, Listing, Word
from polyseme.formats.omw_tab import offset_id
from polyseme.inventories.linked import LinkedWordnet, label_of_offset
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row, spelling
from polyseme.inventories.wordnet import WordNet, shipped_wordnet

logger = logging.getLogger(__name__)

# Published tab files have a few mistyped offsets. With more, they are of another WordNet.
_MOST_STRAY = 0.02


@dataclass(frozen=True)
class Added:
    """A synset that has no label yet, with its words and the labels of its neighbours."""

    concept: Concept
    words: list[Word]
    neighbours: list[int]


@cache
def _wordnet_ids() -> dict[str, int]:
    """Labels by ILI and by id in Open English WordNet."""
    wordnet = shipped_wordnet()
    ids = (wordnet.glosses[label].split("\t")[:2] for label in range(wordnet.n_labels))
    return {name: label for label, names in enumerate(ids) for name in names if name}


def known_label(name: str) -> int | None:
    """Of a synset of WordNet 3.0, by its offset, its ILI, or its id in OMW or OEWN."""
    offset = offset_id(name.removeprefix("omw-en-"))
    return label_of_offset(offset) if offset else _wordnet_ids().get(name)


class Linking:
    """`inventory` has all the words, but no prototypes yet for the synsets that are `added`."""

    def __init__(
        self,
        listing: Listing,
        heading: Heading,
        extended: WordNet | LinkedWordnet | None,
        file: str,
    ) -> None:
        self._listing, self._extended, self._file = listing, extended, file
        self._is_native = heading.language == shipped_wordnet().language
        self._first_label = (extended or shipped_wordnet()).n_labels
        self._labels: dict[str, int | None] = {}
        self._new: dict[int, tuple[Concept, list[Word]]] = {}
        words = self._usable_words()
        tables = LinkedTables.of(heading, self._rows(words))
        self.added = [
            Added(concept, own, [n for n in map(self._near, concept.neighbours) if n is not None])
            for concept, own in self._new.values()
        ]
        forms = {
            f"{spelling(form)}\t{word.letter}\t{spelling(self._lemma(word))}"
            for word in words
            for form in word.forms
        }
        concepts = [_stored(added.concept) for added in self.added]
        tables = replace(tables, forms=sorted(forms), concepts=concepts)
        self.inventory = LinkedWordnet(tables, extended)

    @cached_property
    def _earlier(self) -> dict[str, int]:
        """The synsets that the extended wordnet had added."""
        if not isinstance(self._extended, LinkedWordnet):
            return {}
        labels = range(shipped_wordnet().n_labels, self._first_label)
        return {self._extended.concept(label).id: label for label in labels}

    def _label(self, name: str) -> int | None:
        if name not in self._labels:
            concept = self._listing.concepts.get(name)
            if concept and concept.ili:
                label = known_label(concept.ili)
            elif concept and (concept.definition or not self._extended):
                label = None
            else:
                label = self._earlier.get(name) or known_label(name)
                if concept and label is not None:
                    self._check_examples(concept, label)
            if concept and label is None:
                label = self._first_label + len(self._new)
                self._new[label] = (concept, [])
            self._labels[name] = label
        return self._labels[name]

    def _check_examples(self, concept: Concept, label: int) -> None:
        known = self._extended or shipped_wordnet()
        if set(concept.examples) - set(known.examples(known.sense_of_label(label))):
            logger.warning(
                "%s: %s exists already, so its examples are not used. "
                "Give it a definition, to make it a sense of your own.",
                self._file,
                concept.id,
            )

    def _near(self, name: str) -> int | None:
        concept = self._listing.concepts.get(name)
        if name in self._labels or concept is None:
            return self._label(name)
        return known_label(concept.ili) if concept.ili else None

    def _usable_words(self) -> list[Word]:
        words = [word for word in self._listing.words if word.letter and word.lemma]
        if others := len(self._listing.words) - len(words):
            logger.warning(
                "%s: %d senses are left out, as they are of no noun, verb, adjective or adverb.",
                self._file,
                others,
            )
        if stray := [word for word in words if self._label(word.concept) is None]:
            problem = (
                f"{self._file}, line {stray[0].line}: the synset {stray[0].concept} is neither in "
                f"the file nor in WordNet 3.0. That is so of {len(stray)} of {len(words)} senses"
            )
            if len(stray) > _MOST_STRAY * len(words):
                raise InputError(f"{problem}. Offsets must be those of WordNet 3.0, not of 3.1.")
            logger.warning("%s, which are left out.", problem)
        return [word for word in words if self._label(word.concept) is not None]

    def _lemma(self, word: Word) -> str:
        """WordNet writes no accents, and its language's words are looked up without them."""
        if not self._is_native or word.lemma.isascii():
            return word.lemma
        letters = unicodedata.normalize("NFD", word.lemma)
        return "".join(letter for letter in letters if not unicodedata.combining(letter))

    def _rows(self, words: list[Word]) -> list[Row]:
        rows: dict[tuple[str, str, int], Row] = {}
        for word in words:
            lemma, label = self._lemma(word), self._labels[word.concept]
            assert label is not None
            if label in self._new:
                self._new[label][1].append(replace(word, lemma=lemma))
            earlier = self._extended.entries(spelling(lemma)) if self._extended else {}
            if all(sense.label != label for sense in earlier.get(word.letter, ())):
                row = Row(lemma, word.letter, label, word.key)
                rows.setdefault((spelling(lemma), word.letter, label), row)
        return list(rows.values())


def _stored(concept: Concept) -> str:
    names = ("id", "ili", "supersense", "definition", "examples", "is_individual")
    return json.dumps({name: getattr(concept, name) for name in names}, ensure_ascii=False)
