"""Tag only some words, and answer only when sure enough."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from polyseme.base.errors import InputError
from polyseme.base.results import Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import EVERY_ANSWER, Answering
from polyseme.inventories import Inventory

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    words: tuple[str, ...] | None = None
    answering: Answering = EVERY_ANSWER

    @classmethod
    def of(cls, lists: str | Iterable[str] | None, answering: Answering) -> "Selection":
        """From lists of lemmas that are separated by commas."""
        if lists is None:
            return cls(None, answering)
        lists = [lists] if isinstance(lists, str) else lists
        words = tuple(word.strip() for own in lists for word in own.split(",") if word.strip())
        if not words:
            raise InputError("--words is empty. List lemmas, as in --words bank,plant")
        return cls(words, answering)

    def check(self, inventory: Inventory) -> None:
        for word in self.words or ():
            if not inventory.every_sense(word):
                logger.warning(
                    "The model has no senses for '%s'. Is that its dictionary form?", word
                )

    def tag(
        self, pipeline: Pipeline, sentences: Iterable[Sentence], *, keeps_all: bool = False
    ) -> Iterator[Tagged]:
        """Sentences without the words are never encoded, and are left out unless it `keeps_all`."""
        keys = set(map(word_key, self.words)) if self.words else None
        for sentence, predictions in pipeline.tag(sentences, keys, self.answering):
            if predictions or keys is None or keeps_all:
                yield sentence, predictions


EVERYTHING = Selection()
