"""Labels that any word may have: parts of speech, supersenses, or whatever a column holds."""

from collections.abc import Sequence

from polyseme.base.packing import Stored
from polyseme.inventories import Description, Inventory, Sense


class TagSet(Inventory):
    """Tag i has label i. `column` is where CoNLL-U keeps them."""

    name = "tag set"

    def __init__(self, tags: Sequence[str], column: str, language: str) -> None:
        self.tags, self.column, self.language = tuple(tags), column, language
        self.n_labels = len(tags)
        self.labels = {tag: label for label, tag in enumerate(tags)}

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]:
        return tuple(Sense(tag, lemma, None, label) for tag, label in self.labels.items())

    def named(self, lemma: str, label: str) -> Sense | None:
        return Sense(label, lemma, None, self.labels[label]) if label in self.labels else None

    def describe(self, sense: Sense) -> Description:
        return Description(name=sense.key)

    def sense_of_label(self, label: int) -> Sense:
        return Sense(self.tags[label], "", None, label)

    def stored(self) -> Stored:
        own = {"tags": self.tags, "column": self.column, "language": self.language}
        return {"tag_set": own}, {}
