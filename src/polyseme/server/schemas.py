"""The bodies of requests and replies."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from polyseme.base.results import Prediction


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class TagRequest(_Request):
    """Either one text or a batch. The other fields are the options of `stream`."""

    text: str | None = Field(None, examples=["She sat on the bank of the river."])
    texts: list[str] | None = Field(None, examples=[None])
    words: str | list[str] | None = Field(None, examples=[None])
    min_confidence: float = 0
    min_fit: float = 0
    coarse: str | None = Field(None, examples=[None])
    language: str | None = Field(None, examples=[None])

    @model_validator(mode="after")
    def _has_one_of_them(self) -> "TagRequest":
        if (self.text is None) == (self.texts is None):
            raise ValueError('give either "text" or "texts"')
        return self


class TargetRequest(_Request):
    """One word, chosen by its offsets in code points."""

    text: str = Field(examples=["She sat on the bank of the river."])
    start: int = Field(examples=[15])
    end: int = Field(examples=[19])
    lemma: str | None = None
    pos: str | None = None


class ExplainRequest(TargetRequest):
    atoms: bool = Field(True, description="Without them the reply is quicker.")


class PageRequest(_Request):
    text: str


class SensesRequest(_Request):
    """A word of the tagging page, and any `lemma` that was typed for it."""

    text: str
    start: int
    end: int
    lemma: str | None = None
    language: str | None = None


class ShownSense(_Request):
    """A word's sense, or None if none fits. The offsets are in its sentence."""

    word: str
    sense: str | None
    pos: str | None
    name: str | None
    definition: str | None
    start: int
    end: int
    confidence: float | None = None
    basis: str = "person"


class ShownSentence(_Request):
    text: str
    words: list[ShownSense]


class SheetRequest(_Request):
    """What the tagging page shows."""

    sentences: list[ShownSentence]
    kind: Literal["csv", "xlsx", "jsonl"]


class Span(BaseModel):
    start: int
    end: int


class TaggedText(BaseModel):
    text: str
    sentences: list[Span]
    targets: list[Prediction]


class TaggedBatch(BaseModel):
    documents: list[TaggedText]


class Health(BaseModel):
    status: str
    model: str
    version: str
    waiting: int


class Problem(BaseModel):
    detail: str
