"""One occurrence of a word, and the groups and documents that such occurrences fall into."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Listed:
    """A sense of the inventory, or a label that came with a sheet."""

    sense: str
    name: str
    definition: str | None = None


@dataclass(frozen=True, slots=True)
class Use:
    """`start` and `end` are offsets into `text`, which begins at `offset` in its document."""

    word: str
    text: str
    start: int
    end: int
    source: str
    offset: int = 0
    lemma: str = ""
    pos: str | None = None
    listed: Listed | None = None
    confidence: float | None = None
    fit: float | None = None
    language: str | None = None
    group: str = ""
    document: Hashable = None
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def left(self) -> str:
        return self.text[: self.start]

    @property
    def form(self) -> str:
        return self.text[self.start : self.end]

    @property
    def right(self) -> str:
        return self.text[self.end :]

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "start": self.start, "end": self.end, "source": self.source}
