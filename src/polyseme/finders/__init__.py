"""Finders: from a sentence to the words that get a sense, with their candidates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from polyseme.base.packing import Stored
from polyseme.base.products import Matrix
from polyseme.base.text import Sentence, Target
from polyseme.base.words import WordKey
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tagger
from polyseme.inventories import Inventory, Sense


@dataclass(frozen=True, slots=True)
class Mention:
    """A target with the senses that it might have; none if the inventory lacks the word.

    `query` is the word that a user asked for, if this is one of its occurrences. `chance` is
    that the span, the lemma and the part of speech are right.
    """

    target: Target
    candidates: tuple[Sense, ...]
    query: str | None = None
    chance: float = 1.0


class Finder(Protocol):
    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        """False only if none of these lemmas can be in the sentence. It costs no encoding."""

    def prepare(self, sentence: Sentence) -> Sentence:
        """The sentence as it is to be encoded, with its targets if they need no vectors."""

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        """The words that get a sense, in order. No token is in two of them."""

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        """Exactly these tokens as one mention. A lemma or tag that is given is trusted."""


@runtime_checkable
class Annotator(Protocol):
    """A finder that can also tag and lemmatise every token."""

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        """Tags and lemmas that came with the tokens are kept."""


@runtime_checkable
class BatchFinder(Protocol):
    """A finder that is quicker with several sentences at once."""

    def find_many(
        self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]
    ) -> list[list[Mention]]:
        """What `find` gives for each."""


class FinderFactory(Protocol):
    """What a model has learned about raw text, from which it makes a finder of all words."""

    @property
    def tagger(self) -> Tagger: ...

    def finder(self, inventory: Inventory, scorer: Scorer) -> Finder: ...

    def stored(self) -> Stored: ...
