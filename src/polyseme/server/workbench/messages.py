"""What the workbench's page sends."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from polyseme.annotation.actions import Author, tidy_name
from polyseme.annotation.exports import Table
from polyseme.annotation.labels import Label
from polyseme.annotation.lines import Origin
from polyseme.annotation.listing import Filter, Sort, View

# SQLite's integers end here.
Id = Annotated[int, Field(ge=0, lt=2**63)]
Name = Annotated[str, AfterValidator(lambda name: tidy_name(name, "The annotator's name"))]
Example = Annotated[str, Field(max_length=2000)]
SomeIds = Annotated[list[Id], Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Author(_Strict):
    annotator: Name
    tab: Name = "-"
    seen: Id | None = None
    request: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")] | None = None


class Message(_Strict):
    sender: _Author = Field(alias="author")

    @property
    def author(self) -> Author:
        return Author(**self.sender.model_dump())

    @property
    def annotator(self) -> str:
        return self.sender.annotator


class SoughtMeaning(_Strict):
    like: Annotated[list[Example], Field(max_length=50)] = []
    unlike: Annotated[list[Example], Field(max_length=50)] = []
    definition: Example | None = None


class Order(Message):
    view: View
    search: str = ""
    filter: Filter = "all"
    sort: Sort = "corpus"
    like: Id | None = None
    among: list[Id] | None = None
    meaning: SoughtMeaning | None = None


class Rows(Message):
    view: View
    ids: Annotated[list[Id], Field(max_length=2000)]


class OneLine(Message):
    line: Id


class SomeLines(Message):
    lines: SomeIds


class Labelling(SomeLines):
    label: Label | None
    settles: bool = False
    blind: bool | None = None


class Accepting(SomeLines):
    shown: dict[Id, Id] = Field(default_factory=dict)


class OneSense(Message):
    sense: Id


class NewSense(Message):
    name: str
    definition: str = ""
    lines: list[Id] = Field(default_factory=list)
    split_from: Id | None = None
    staying: list[Id] = Field(default_factory=list)
    settles: bool = False
    blind: bool | None = None


class EditedSense(OneSense):
    """What is not given stays as it is."""

    name: str | None = None
    definition: str | None = None


class SenseMerge(OneSense):
    into: Id


class SomeSenses(Message):
    senses: SomeIds


class Start(Message):
    origin: Origin
    clusters: Annotated[int, Field(ge=2, le=50)] | None = None


class Draw(Message):
    size: Annotated[int, Field(ge=1, le=100_000)]
    enlarges: bool = False


class NewWords(Message):
    words: str
    origin: Origin = "inventory"


class Undoing(Message):
    """With no `action`, it is the author's latest on the `word`."""

    undone: bool
    action: Id | None = None
    word: Id | None = None


class History(Message):
    length: Annotated[int, Field(ge=1, le=10**7)]


class Export(Message):
    table: Table
    kind: Literal["csv", "xlsx", "jsonl"]


class Saving(Message):
    name: str
    overwrite: bool = False


class Upload(BaseModel):
    """`namesake` is the real name of whoever worked under the annotator's name in that file."""

    name: Name
    annotator: Name
    namesake: Name | None = None
    dry_run: bool = False
    encoding: str | None = None
    input_format: str | None = None
    text_column: str | None = None
    word_column: str | None = None
    sense_column: str | None = None

    @property
    def renamed(self) -> dict[str, str]:
        return {self.annotator: self.namesake} if self.namesake else {}
