"""What a finder hands to the classifier."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

from polyseme.base.products import Matrix
from polyseme.base.text import Sentence, Target
from polyseme.base.words import WordKey
from polyseme.inventories import Sense


@dataclass(frozen=True, slots=True)
class Mention:
    """A target with the senses that it might have; none if the inventory lacks the word."""

    target: Target
    candidates: tuple[Sense, ...]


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
