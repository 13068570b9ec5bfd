"""The options of the questions. The command line reads this at start-up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from polyseme.base.errors import InputError
from polyseme.base.options import Option, Options, Seed, names_in

_BY = (
    "file, folder or any metadata. Add :year, :decade, :25years or :month for its date, and "
    ":part2 or :/PATTERN/ for a part of it."
)


def _one_of(flag: str, value: str | None, *choices: str) -> None:
    if value is not None and value not in choices:
        raise InputError(f"{flag} takes {' or '.join(choices)}, not {value!r}.")


@dataclass(frozen=True)
class Grouping(Options):
    by: Annotated[str | None, Option("COLUMN", _BY)] = None
    groups: Annotated[
        tuple[str, ...] | None, Option("A,B", "Only these groups, in this order.", parse=names_in)
    ] = None
    metadata: Annotated[
        Any, Option("TABLE", "More columns for --by, with a row for each file.", parse=str)
    ] = None
    date_order: Annotated[
        str | None, Option("ORDER", "dmy or mdy, for 03/04/1990.  [default: as other dates show]")
    ] = None
    document: Annotated[
        str | None, Option("COLUMN", "What is one document.  [default: as the files say]")
    ] = None
    seed: Seed = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        _one_of("--date-order", self.date_order, "dmy", "mdy")
        if self.groups and not self.by:
            raise InputError("--groups chooses among the values of --by, which is not given.")


def _labels_in(text: str) -> dict[str, str]:
    """A comma begins another label only if a name and an equals sign follow it."""
    labels: dict[str, str] = {}
    name = ""
    for part in text.split(","):
        if "=" in part:
            name, _, label = map(str.strip, part.partition("="))
            labels[name] = label
        elif name:
            labels[name] += f",{part}"
        else:
            raise InputError(f"--labels takes NAME=LABEL, as in bank.n.01=shore, not {text!r}.")
    return labels


@dataclass(frozen=True)
class Presentation(Options):
    top: Annotated[int, Option("N", "Show this many words in full.", 1)] = 10
    examples: Annotated[int, Option("N", "Show this many lines for each sense.", 1, 1000)] = 3
    title: Annotated[str | None, Option("TEXT", "The figure's title.  [default: the word]")] = None
    labels: Annotated[
        Mapping[str, str] | None,
        Option("NAME=LABEL,...", "Rename senses and groups in the figure.", parse=_labels_in),
    ] = None
    show: Annotated[
        tuple[str, ...] | None, Option("S,T", "Draw only these senses.", parse=names_in)
    ] = None


@dataclass(frozen=True)
class Counting(Options):
    sample: Annotated[
        int | None, Option("N", "Write this many random lines to -o, for you to label.", 1)
    ] = None
    checked: Annotated[
        Any,
        Option(
            "SHEET",
            "Correct the shares by that sample, once labelled. With --sample, reuse its labels.",
            parse=str,
        ),
    ] = None
    measure: Annotated[
        str, Option("KIND", "Draw each sense's share, or its rate per million words.")
    ] = "share"

    def __post_init__(self) -> None:
        super().__post_init__()
        _one_of("--measure", self.measure, "share", "rate")


@dataclass(frozen=True)
class Clustering(Options):
    clusters: Annotated[
        int | None, Option("N", "This many senses for each word.  [default: chosen]", 1)
    ] = None
    min_uses: Annotated[
        int, Option("N", "With no --words, rank the words with this many uses in each group.", 5)
    ] = 10


@dataclass(frozen=True)
class Searching(Options):
    definition: Annotated[
        str | None, Option("TEXT", "Look for what this defines, among --words or --any-word.")
    ] = None
    any_word: Annotated[bool, Option(None, "Find any word with the meaning.")] = False
    other_words: Annotated[
        bool, Option(None, "As --any-word, but leave out the example's own word.")
    ] = False
    top: Annotated[int, Option("N", "Show this many lines.", 1)] = 20
    window: Annotated[int | None, Option("N", "Characters on each side.", 1, 2000)] = None
