"""Makes a finder for each language from the one tagger that a multilingual model stores."""

from dataclasses import dataclass

from polyseme.base.packing import Stored
from polyseme.finders import Finder
from polyseme.finders.english.weights import EnglishWeights
from polyseme.finders.multilingual.finder import MultilingualFinder
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tagger
from polyseme.inventories import Inventory
from polyseme.inventories.linked import LinkedWordnet


@dataclass(frozen=True)
class MultilingualFinderFactory:
    """`by_head` is the finder's."""

    tagger: Tagger
    by_head: bool = False

    def finder(self, inventory: Inventory, scorer: Scorer) -> Finder:
        assert isinstance(inventory, LinkedWordnet)
        return MultilingualFinder(
            inventory, self.tagger, scorer, inventory.guesses, by_head=self.by_head
        )

    def stored(self) -> Stored:
        return EnglishWeights(self.tagger).stored()
