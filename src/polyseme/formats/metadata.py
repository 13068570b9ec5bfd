"""What files say of their sentences, and the names that users know it by."""

import re
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from polyseme.base.text import Sentence
from polyseme.formats.tables import TableRow, cell_text

# Sketch Engine writes doc.genre, the Corpus Workbench text_genre, and GUM meta::genre.
_PREFIX = re.compile(r"^(?:\w+\.|meta::|(?:doc|text|newdoc)[_ ])")
_SYNONYMS = {"doc": ("newdoc", "id"), "document": ("newdoc", "id"), "id": ("newdoc",)}


@dataclass(frozen=True, eq=False)
class Part:
    """A file of running text, or one of the documents in it. Offsets count from its start.

    As it reads, a reader may add to `changes` the metadata that holds from an offset onwards.
    """

    source: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    changes: deque[tuple[int, Mapping[str, str]]] = field(default_factory=deque)

    def metadata_at(self, offset: int) -> Mapping[str, str]:
        """Offsets must be asked for in order, as what lies before is forgotten."""
        while len(self.changes) > 1 and self.changes[1][0] <= offset:
            self.changes.popleft()
        return {**self.metadata, **self.changes[0][1]} if self.changes else self.metadata


Piece = tuple[Part, str]
"""Some of a part's text, which may be cut anywhere."""


def of_file(name: str) -> dict[str, str]:
    return {"file": name, "folder": str(Path(name).parent)}


def renamed(sentences: Iterable[Sentence], old: str, new: str) -> Iterable[Sentence]:
    """As if their file had been called `new`."""
    olds, news = of_file(old), of_file(new)

    def one(sentence: Sentence) -> Sentence:
        changes = {key: news[key] for key in olds if sentence.metadata.get(key) == olds[key]}
        source = sentence.source.replace(old, new, 1)
        return replace(sentence, source=source, metadata={**sentence.metadata, **changes})

    return sentences if old == new else map(one, sentences)


def of_row(row: TableRow) -> dict[str, str]:
    return {name: cell_text(value) for name, value in row.columns_besides("sentence").items()}


def key_named(keys: Collection[str], name: str) -> str | None:
    """The key that a user means, whatever its case and with or without its structure's name."""
    if name in keys:
        return name
    wanted = name.casefold()
    bare = _PREFIX.sub("", wanted)
    folded = {key.casefold(): key for key in keys}
    unprefixed = {_PREFIX.sub("", key): original for key, original in folded.items()}
    found = (folded.get(one) for one in (wanted, bare, *_SYNONYMS.get(bare, ())))
    return next(filter(None, found), unprefixed.get(wanted))


def document_of(sentence: Sentence) -> Hashable:
    """CoNLL-U's documents share their file's name as their source. All others have their own."""
    return sentence.source, sentence.metadata.get("newdoc")
