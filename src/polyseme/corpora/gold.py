"""Match a corpus's gold keys to the inventory, and report those that it lacks."""

import logging
import re
from collections import Counter

from polyseme.base.text import Target
from polyseme.inventories import Inventory, Sense

logger = logging.getLogger(__name__)

_EXAMPLES = 3
_SYNSET = re.compile(r"(?:wn:|.*#)?(\d{8})-?([nvars])")


def synset_in(label: str | None) -> str | None:
    """One spelling of wn:08913434n, 08913434-n and banco#08913434-n. None for other labels."""
    found = _SYNSET.fullmatch(label or "")
    return f"{found[1]}-{found[2].replace('s', 'a')}" if found else None


class GoldSenses:
    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self._unknown: Counter[str] = Counter()
        self._first_seen: dict[str, str] = {}

    def of(self, target: Target) -> list[Sense]:
        senses = []
        for key in target.gold:
            if sense := self._named(target, key):
                senses.append(sense)
            else:
                self._unknown[key] += 1
                self._first_seen.setdefault(key, target.id or target.lemma)
        return senses

    def _named(self, target: Target, key: str) -> Sense | None:
        inventory = self.inventory
        if (synset := synset_in(key)) is None:
            return inventory.named(target.lemma, key)
        senses = inventory.every_sense(target.lemma)
        return next((s for s in senses if synset_in(inventory.describe(s).synset) == synset), None)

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
