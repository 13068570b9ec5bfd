"""The settings of one training run."""

import re
import shlex
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError
from polyseme.formats.columns import COLUMN_OPTIONS, ReadOptions

if TYPE_CHECKING:
    from polyseme.encoders import EncoderSettings

GLOSSES = "glosses"
NO_TREEBANK = "none"
LOGISTIC = "logistic"
PROTOTYPES = "prototypes"
ALL_WEIGHTS = "all"
ENGLISH_ENCODER = "google-bert/bert-base-cased"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


def check_language(code: str | None) -> None:
    if code and not re.fullmatch("[a-z]{2,3}", code):
        raise InputError(f"--language takes a code such as en or ru, not '{code}'.")


def encoder_for(language: str) -> str:
    return ENGLISH_ENCODER if language == "en" else MULTILINGUAL_ENCODER


@dataclass(frozen=True)
class Recipe:
    """Each field after `reading` is the option of `polyseme train` of the same name.

    None means that the choice is left to the data.
    """

    corpora: tuple[str, ...]
    reading: ReadOptions = field(default_factory=ReadOptions)
    encoder: str | None = None
    layers: tuple[int, ...] | None = None
    precision: str = "int8"
    lemmatizer: str | None = None
    method: str | None = None
    inventory: str | None = None
    base: str | None = None
    language: str | None = None
    column: str | None = None
    atoms: int = 3000
    atoms_from: str | None = None
    penalty: float = 0.05
    max_weights: int | None = None
    treebank: str | None = None
    multiwords: str | None = None
    relations: bool = True
    prior: float = 1.0
    context: int = 0
    tune: str | None = None
    teacher: str | None = None
    unlabelled: str | None = None
    epochs: int = 3
    batch: int = 4096
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.corpora and not self.inventory:
            raise InputError("Name a corpus or a sheet to learn from: polyseme train FILE -o DIR")
        if not 0 < self.penalty < 1:
            raise InputError(f"--penalty must lie between 0 and 1, not {self.penalty}.")
        if self.tune and not re.fullmatch(rf"{ALL_WEIGHTS}|[1-9]\d{{0,3}}", self.tune):
            raise InputError(f"--tune takes `all` or a rank such as 16, not '{self.tune}'.")
        if self.learning_rate is not None and not 0 < self.learning_rate < 1:
            raise InputError(f"--learning-rate must lie between 0 and 1, not {self.learning_rate}.")
        if not -10 <= self.prior <= 10:
            raise InputError(f"--prior must lie between -10 and 10, not {self.prior}.")
        if len(set(self.corpora)) < len(self.corpora):
            raise InputError("A corpus is named twice, so it would be counted twice.")
        check_language(self.language)

    @property
    def rank(self) -> int | None:
        return int(self.tune) if self.tune and self.tune != ALL_WEIGHTS else None

    def encoder_settings(self, default: str) -> "EncoderSettings":
        # The command line reads this module, and should not wait for NumPy.
        from polyseme.encoders import EncoderSettings

        name = self.encoder or default
        return EncoderSettings(name, self.layers, self.precision, lemmatizer=self.lemmatizer)

    def options(self) -> dict[str, str]:
        """The options that differ from their defaults, as they would be typed."""
        chosen = {
            f"--{option.name.replace('_', '-')}": value
            for option in fields(self)[2:]
            if (value := getattr(self, option.name)) != option.default
        }
        if chosen.pop("--relations", True) is False:
            chosen["--no-relations"] = ""
        chosen |= {COLUMN_OPTIONS[role]: name for role, name in self.reading.columns.items()}
        chosen |= {"--encoding": self.reading.encoding} if self.reading.encoding else {}
        return {
            name: ",".join(map(str, value)) if isinstance(value, tuple) else str(value)
            for name, value in chosen.items()
        }

    def refuse(self, names: str, reason: str) -> None:
        """An option that would have no effect is an error, and not ignored."""
        if given := [name for name in names.split() if name in self.options()]:
            raise InputError(f"{given[0]} cannot be used {reason}.")

    def command(self) -> str:
        options = (word for pair in self.options().items() for word in pair if word)
        return shlex.join(["polyseme", "train", *self.corpora, "-o", "MODEL", *options])
