"""Match a corpus's gold keys to the inventory, and report those that it lacks."""

import logging
from collections import Counter

from polyseme.base.text import Target
from polyseme.inventories import Inventory, Sense

logger = logging.getLogger(__name__)

_EXAMPLES = 3


class GoldSenses:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._unknown: Counter[str] = Counter()
        self._first_seen: dict[str, str] = {}

    def of(self, target: Target) -> list[Sense]:
        senses = []
        for key in target.gold:
            if sense := self.inventory.named(target.lemma, key):
                senses.append(sense)
            else:
                self._unknown[key] += 1
                self._first_seen.setdefault(key, target.id or target.lemma)
        return senses

    def report(self, corpus: object, consequence: str) -> None:
        if self._unknown:
            examples = [f"{key} at {at}" for key, at in list(self._first_seen.items())[:_EXAMPLES]]
            logger.warning(
                "%s: %d gold key(s), %d distinct, not in %s, and %s: %s%s",
                corpus,
                self._unknown.total(),
                len(self._unknown),
                f"{own.name} {own.version}" if (own := self.inventory).version else "the model",
                consequence,
                ", ".join(examples),
                ", ..." if len(self._unknown) > _EXAMPLES else "",
            )
