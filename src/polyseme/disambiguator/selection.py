"""Tag only some words, and answer only when sure enough."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from polyseme.base.errors import InputError
from polyseme.base.results import Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.predictions import abstaining
from polyseme.inventories import Inventory
from polyseme.inventories.sense_keys import POS_OF_LETTER

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    words: tuple[str, ...] | None = None
    min_confidence: float = 0

    @classmethod
    def of(cls, lists: Sequence[str] | None, min_confidence: float) -> "Selection":
        """From lists of lemmas that are separated by commas."""
        words = tuple(
            word.strip() for own in lists or () for word in own.split(",") if word.strip()
        )
        if lists and not words:
            raise InputError("--words is empty. List lemmas, as in --words bank,plant")
        return cls(words or None, min_confidence)

    def check(self, inventory: Inventory) -> None:
        for word in self.words or ():
            if not any(inventory.senses(word, pos) for pos in POS_OF_LETTER.values()):
                logger.warning(
                    "The model has no senses for '%s'. Is that its dictionary form?", word
                )

    def tag(
        self, pipeline: Pipeline, sentences: Iterable[Sentence], *, keeps_all: bool = False
    ) -> Iterator[Tagged]:
        """Sentences without the words are never encoded, and are left out unless it `keeps_all`."""
        keys = set(map(word_key, self.words)) if self.words else None
        for sentence, predictions in pipeline.tag(sentences, keys):
            if predictions or keys is None or keeps_all:
                yield sentence, [abstaining(p, self.min_confidence) for p in predictions]
