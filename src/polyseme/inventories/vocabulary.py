"""What a finder of all words asks of an inventory. WordNet and the linked wordnets answer it."""

from typing import Protocol

from polyseme.inventories import Inventory, Sense


class Vocabulary(Inventory, Protocol):
    """Lemmas are asked for in lower case, with `_` for a space. A letter is n, v, a or r."""

    def entries(self, lemma: str, /) -> dict[str, tuple[Sense, ...]]:
        """A lemma's senses, by part-of-speech letter."""

    def has(self, lemma: str, /) -> bool: ...

    def begins_a_lemma(self, prefix: str, /) -> bool: ...

    def lemmas_from(self, prefix: str, /) -> list[str]:
        """Those that begin so, perhaps with repeats."""

    def irregular_lemmas(self, form: str, letter: str, /) -> list[str]: ...

    def words(self, label: int, /) -> list[str]:
        """A synset's words, with their capitals."""

    def is_individual(self, label: int, /) -> bool:
        """Whether the synset is one person, place or thing, and not a class of them."""
