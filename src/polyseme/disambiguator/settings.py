"""How a model is opened, and which answers it gives. The command line reads this at start-up."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options
from polyseme.saved import MODEL_FILES

ModelName = str | os.PathLike[str] | None
# The inventories that need no file. WordNet is the default, unless the variable names the other.
WORDNET, MODERN, INVENTORY_VARIABLE = "wordnet", "modern", "POLYSEME_INVENTORY"
SUPERSENSES, GROUPS = "supersenses", "groups"
Coarse = Annotated[
    str | None, Option("KIND", "Choose among `supersenses`, or `groups` of close senses.")
]


@dataclass(frozen=True)
class Running(Options):
    threads: Annotated[int | None, Option("N", "CPU threads.  [default: every core]", 1)] = None
    device: Annotated[
        str | None,
        Option("DEVICE", "cpu, cuda or mps.  [default: cpu; with --ray, any GPUs]"),
    ] = None


@dataclass(frozen=True)
class Loading(Running):
    model: Annotated[
        ModelName,
        Option("MODEL", "A built-in name, a folder or a Hugging Face id.", alias="-m", parse=str),
    ] = None
    language: Annotated[
        str | None, Option("CODE", "The text's language.  [default: the model's, or detected]")
    ] = None
    inventory: Annotated[
        str | os.PathLike[str] | None,
        Option("NAME", "A dictionary's or wordnet's file, modern or wordnet.", parse=str),
    ] = None
    guess: Annotated[bool, Option(None, "Guess senses that a shipped wordnet lacks.")] = True
    # False for a question that needs no inventory.
    needs_senses: bool = True

    @property
    def files(self) -> list[Path]:
        """The user's files that opening the model may read, which no output may replace."""
        model = [Path(self.model, name) for name in MODEL_FILES] if self.model else []
        files = [*model, Path(self.inventory)] if self.inventory else model
        return [Path(os.path.expanduser(file)) for file in files]


@dataclass(frozen=True)
class Answering(Options):
    min_confidence: Annotated[float, Option("P", "Give no sense below this confidence.", 0, 1)] = 0
    min_fit: Annotated[
        float, Option("P", "Give no sense where the chance that any fits is below this.", 0, 1)
    ] = 0
    coarse: Coarse = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.coarse not in (None, SUPERSENSES, GROUPS):
            raise InputError(f"--coarse takes {SUPERSENSES} or {GROUPS}, not {self.coarse!r}.")


EVERY_ANSWER = Answering()
