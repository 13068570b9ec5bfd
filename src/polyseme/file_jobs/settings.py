"""The options that sample and sort lines. The command line reads this at start-up."""

from dataclasses import dataclass
from typing import Annotated

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options, Seed, names_in

_SORT_KEYS = ("left", "right", "word", "sense", "confidence")


@dataclass(frozen=True)
class Arrangement(Options):
    sort: Annotated[
        tuple[str, ...] | None,
        Option("KEY,...", f"Sort the lines by: {', '.join(_SORT_KEYS)}.", parse=names_in),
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
