"""One occurrence of a word: the record that every command reads."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix
from polyseme.base.results import Prediction
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.inventories import Inventory, Sense
from polyseme.languages.sentences import sentence_around

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Listed:
    """A sense of the inventory, or a label that came with a sheet."""

    sense: str
    name: str
    definition: str | None = None

    @classmethod
    def of(cls, sense: Sense, inventory: Inventory) -> "Listed":
        about = inventory.describe(sense)
        return cls(sense.key, about.own_name or about.name or sense.key, about.definition)


@dataclass(frozen=True, slots=True)
class Use:
    """`word` is as the user typed it, and `span` is where it is in `text`.

    A sheet's row whose word cannot be placed has no span, and its `doubt` says why. `context` is
    the text before and after. `text` begins at `offset` in its document.

    `label` is the sense that a sheet gives it. `listed`, `confidence` and `fit` sum up its
    `prediction`, which may be of a multiword round the word. Whoever holds very many uses can
    drop the prediction and the tokenised `sentence`, which take most of the room, and keep its
    `relations`: the grammatical relation and lemma of the words that a parse links it to.
    """

    word: str
    text: str
    span: Span | None
    source: str
    context: tuple[str, str] = ("", "")
    metadata: Mapping[str, str] = field(default_factory=dict)
    offset: int = 0
    document: Hashable = None
    group: str = ""
    language: str | None = None
    lemma: str = ""
    pos: str | None = None
    doubt: str = ""
    label: str = ""
    listed: Listed | None = None
    confidence: float | None = None
    fit: float | None = None
    relations: tuple[tuple[str, str], ...] | None = None
    prediction: Prediction | None = field(default=None, compare=False, repr=False)
    sentence: Sentence | None = field(default=None, compare=False, repr=False)
    point: Matrix | None = field(default=None, compare=False, repr=False)

    def _placed(self) -> Span:
        if self.span is None:
            raise InputError(f"{self.source}: {self.doubt}.")
        return self.span

    @property
    def start(self) -> int:
        return self._placed()[0]

    @property
    def end(self) -> int:
        return self._placed()[1]

    @property
    def left(self) -> str:
        return self.text[: self.start]

    @property
    def form(self) -> str:
        return self.text[self.start : self.end]

    @property
    def right(self) -> str:
        return self.text[self.end :]

    def in_sentence(self, context: int = 0) -> Sentence:
        """The sentence round the word, with the word as its one target and the label as gold.

        The encoder will also see `context` words of each neighbouring sentence.
        """
        sentence, tokens = sentence_around(self.text, *self._placed(), self.language, context)
        gold = (self.label,) if self.label else ()
        target = Target(tokens, self.lemma or self.word, self.pos or UNTAGGED, self.source, gold)
        return replace(sentence, targets=(target,), source=self.source)

    def to_dict(self) -> dict[str, Any]:
        return {"text": self.text, "start": self.start, "end": self.end, "source": self.source}
