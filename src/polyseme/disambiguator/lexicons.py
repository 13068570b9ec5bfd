"""What a model tags one language with: an inventory, its scorer and its finder."""

from dataclasses import dataclass
from functools import cached_property

from polyseme.base.errors import InputError, ModelError
from polyseme.disambiguator.parts import Parts
from polyseme.finders import Finder, Finding
from polyseme.finders.every_token import TokenFinder
from polyseme.finders.own_words import ExtendedFinder, GlossaryFinder
from polyseme.finders.scorer import Scorer, Transformer
from polyseme.inventories import Inventory


@dataclass(frozen=True)
class Lexicon:
    inventory: Inventory
    scorer: Scorer
    finding: Finding | None

    @cached_property
    def finder(self) -> Finder:
        inventory = self.inventory
        if inventory.column:
            return TokenFinder(inventory)
        if inventory.listed and not inventory.base:
            return GlossaryFinder(inventory)
        all_words = self.required_finding().finder(inventory.base or inventory, self.scorer)
        return ExtendedFinder(inventory, all_words) if inventory.listed else all_words

    def required_finding(self) -> Finding:
        if self.finding is None:
            raise ModelError(
                "This model has no part-of-speech tagger, as it was trained with no treebank. "
                "Give it Raganato XML, or train it again with --treebank."
            )
        return self.finding


class Lexicons:
    """`language` is that of all the text, or None if it is detected for each document."""

    def __init__(
        self, parts: Parts, transformer: Transformer | None, language: str | None = None
    ) -> None:
        if language and parts.language and language != parts.language:
            raise InputError(f"This model reads '{parts.language}', and not '{language}'.")
        self.language = language or parts.language
        scorer = Scorer(transformer, parts.classifier, parts.calibration, parts.space)
        self._own = Lexicon(parts.inventory, scorer, parts.finding)

    def of(self, language: str | None = None) -> Lexicon:
        return self._own
