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


class SheetRequest(_Request):
    """`choices` has a sense, or "" for none, under the start of each word that was checked."""

    text: str
    choices: dict[str, str]
    kind: Literal["csv", "xlsx", "jsonl"]
    only_checked: bool = False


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
