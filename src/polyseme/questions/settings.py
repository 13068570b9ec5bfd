"""The options of the questions. The command line reads this at start-up."""

from dataclasses import dataclass
from typing import Annotated

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options, Seed, names_in


@dataclass(frozen=True)
class Asking(Options):
    by: Annotated[
        str | None,
        Option("COLUMN", "file, folder or any metadata. Add :month, :year, :decade or :25years."),
    ] = None
    groups: Annotated[
        tuple[str, ...] | None, Option("A,B", "Only these groups, in this order.", parse=names_in)
    ] = None
    document: Annotated[
        str | None, Option("COLUMN", "What is one document.  [default: as the files say]")
    ] = None
    top: Annotated[int, Option("N", "Show this many words in full.", 1)] = 10
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.groups and not self.by:
            raise InputError("--groups chooses among the values of --by, which is not given.")


@dataclass(frozen=True)
class Discovering(Asking):
    clusters: Annotated[
        int | None, Option("N", "This many senses for each word.  [default: chosen]", 1)
    ] = None
    min_uses: Annotated[
        int, Option("N", "With no --words, rank the words with this many uses in each group.", 5)
    ] = 10
