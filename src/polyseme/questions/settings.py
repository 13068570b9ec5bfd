"""The options of the questions. The command line reads this at start-up."""

from dataclasses import dataclass
from typing import Annotated

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options

_SORT_KEYS = ("left", "right", "word", "sense", "confidence")

Seed = Annotated[int, Option("N", "The same seed gives the same result.", 0, 2**32 - 1)]


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",") if name.strip())


@dataclass(frozen=True)
class Arranging(Options):
    sort: Annotated[
        tuple[str, ...] | None,
        Option("KEY,...", f"Sort the lines by: {', '.join(_SORT_KEYS)}.", parse=_names),
    ] = None
    sample: Annotated[int | None, Option("N", "Keep this many lines, drawn at random.", 1)] = None
    seed: Seed = 0
    window: Annotated[
        int | None, Option("N", "Characters on each side, with --format kwic.", 1, 2000)
    ] = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if unknown := [key for key in self.sort or () if key not in _SORT_KEYS]:
            raise InputError(f"--sort takes {', '.join(_SORT_KEYS)}, and not '{unknown[0]}'.")


@dataclass(frozen=True)
class Asking(Options):
    by: Annotated[
        str | None,
        Option("COLUMN", "file, folder or any metadata. Add :month, :year, :decade or :25years."),
    ] = None
    groups: Annotated[
        tuple[str, ...] | None, Option("A,B", "Only these groups, in this order.", parse=_names)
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
