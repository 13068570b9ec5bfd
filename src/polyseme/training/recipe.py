"""The settings of one training run. Each field is an option of `polyseme train`."""

import re
import shlex
from dataclasses import dataclass, field
from typing import Annotated

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options, Seed
from polyseme.formats.columns import COLUMN_OPTIONS, ReadOptions

GLOSSES = "glosses"
NO_TREEBANK = "none"
LOGISTIC = "logistic"
PROTOTYPES = "prototypes"
ALL_WEIGHTS = "all"
ENGLISH_ENCODER = "google-bert/bert-base-cased"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


def parse_layers(text: str) -> tuple[int, ...]:
    layers: list[int] = []
    for part in text.replace(" ", "").split(","):
        if re.fullmatch(r"-?\d{1,3}", part):
            layers.append(int(part))
        elif (span := re.fullmatch(r"(\d{1,3})-(\d{1,3})", part)) and int(span[1]) <= int(span[2]):
            layers += range(int(span[1]), int(span[2]) + 1)
        else:
            raise InputError(f"Cannot read --layers '{text}'. Write 9-12, or 8,10, or -1.")
    return tuple(layers)


def encoder_for(language: str) -> str:
    return ENGLISH_ENCODER if language == "en" else MULTILINGUAL_ENCODER


@dataclass(frozen=True)
class EncoderOptions(Options):
    encoder: Annotated[
        str | None,
        Option("E", "A built-in model, a Hugging Face id, or a path.  [default: by language]"),
    ] = None
    layers: Annotated[
        tuple[int, ...] | None,
        Option("LIST", "To average, as 9-12.  [default: top four; ELMo's top]", parse=parse_layers),
    ] = None
    precision: Annotated[str, Option("P", "int8 or fp32.")] = "int8"
    lemmatizer: Annotated[
        str | None, Option("L", "Encode lemmas: a language's code, or a UDPipe model.")
    ] = None


@dataclass(frozen=True)
class SparseCodeOptions(Options):
    """The options of sparse coding, for the PMI and centroid methods."""

    atoms: Annotated[int, Option("N", "Number of atoms.", 1, 20_000)] = 3000
    atoms_from: Annotated[str | None, Option("MODEL", "Use this model's atoms and encoder.")] = None
    penalty: Annotated[float, Option("X", "A higher one gives sparser codes.")] = 0.05
    max_weights: Annotated[int | None, Option("N", "Keep N weights in all, as bytes.", 1)] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < self.penalty < 1:
            raise InputError(f"--penalty must lie between 0 and 1, not {self.penalty}.")


@dataclass(frozen=True)
class RawTextOptions(Options):
    treebank: Annotated[str | None, Option("CONLLU", "Learn parts of speech, or `none`.")] = None
    multiwords: Annotated[str | None, Option("CORPUS", "Learn which multiwords to accept.")] = None


@dataclass(frozen=True)
class PrototypeOptions(Options):
    """For `prototypes`, the method that is trained by gradient."""

    relations: Annotated[bool, Option(None, "Prototypes share along WordNet's relations.")] = True
    prior: Annotated[float, Option("X", "The pull of common senses; 0 for none.", -10, 10)] = 1.0
    context: Annotated[int, Option("N", "Read N words of each neighbouring sentence.", 0, 100)] = 0
    tune: Annotated[
        str | None, Option("RANK", "Fine-tune the encoder: `all`, or differences of this rank.")
    ] = None
    teacher: Annotated[str | None, Option("MODEL", "With --tune: learn from this too.")] = None
    unlabelled: Annotated[str | None, Option("TEXT", "Files for the teacher to label.")] = None
    epochs: Annotated[int, Option("N", "With prototypes: passes over the data.", 1)] = 3
    batch: Annotated[int, Option("N", "With prototypes: subwords in a step.", 1)] = 4096
    learning_rate: Annotated[
        float | None, Option("X", "The encoder's.  [default: 0.001; for `all`, 0.0002]")
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tune and not re.fullmatch(rf"{ALL_WEIGHTS}|[1-9]\d{{0,3}}", str(self.tune)):
            raise InputError(f"--tune takes `all` or a rank such as 16, not '{self.tune}'.")
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise InputError(f"--learning-rate must lie between 0 and 1, not {self.learning_rate}.")

    @property
    def rank(self) -> int | None:
        return int(self.tune) if self.tune and self.tune != ALL_WEIGHTS else None


@dataclass(frozen=True)
class Recipe(Options):
    """All the options of a training run. One that is None is chosen to suit the data."""

    corpora: tuple[str, ...] = ()
    reading: ReadOptions = field(default_factory=ReadOptions)
    vectors: EncoderOptions = field(default_factory=EncoderOptions)
    method: Annotated[
        str | None,
        Option(
            "M",
            "logistic (for sheets), nppmi (for corpora), prototypes (the most accurate; torch "
            "extra), or another from the manual.",
        ),
    ] = None
    inventory: Annotated[str | None, Option("I", "A glossary, WN-LMF or WordNet's folder.")] = None
    base: Annotated[str | None, Option("MODEL", "Add the sheet's senses to this model's.")] = None
    language: Annotated[str | None, Option("CODE", "The sheet's.  [default: detected]")] = None
    column: Annotated[
        str | None, Option("NAME", "The CoNLL-U column, as xpos or misc:Key.  [default: upos]")
    ] = None
    coding: SparseCodeOptions = field(default_factory=SparseCodeOptions)
    raw_text: RawTextOptions = field(default_factory=RawTextOptions)
    prototypes: PrototypeOptions = field(default_factory=PrototypeOptions)
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.corpora)) < len(self.corpora):
            raise InputError("A corpus is named twice, so it would be counted twice.")

    def chosen(self) -> dict[str, str]:
        columns = {COLUMN_OPTIONS[role]: name for role, name in self.reading.columns.items()}
        encoding = {"--encoding": self.reading.encoding} if self.reading.encoding else {}
        return super().chosen() | columns | encoding

    def refuse(self, options: str | Options, reason: str) -> None:
        """Raise if any of these options was given, since it would have no effect."""
        names = options.split() if isinstance(options, str) else options.chosen()
        if given := [name for name in names if name in self.chosen()]:
            raise InputError(f"{given[0]} cannot be used {reason}.")

    def command(self) -> str:
        options = (word for pair in self.chosen().items() for word in pair if word)
        return shlex.join(["polyseme", "train", *self.corpora, "-o", "MODEL", *options])
