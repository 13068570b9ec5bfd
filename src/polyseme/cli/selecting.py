"""The options that choose which words are tagged, and which answers are given."""

from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.cli.groups import Group
from polyseme.disambiguator.settings import Answering

if TYPE_CHECKING:
    from polyseme.disambiguator.selection import Selection


def _selecting(
    answering: Answering,
    words: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Tag only these lemmas, and skip sentences without them."),
    ] = None,
) -> "Selection":
    from polyseme.disambiguator.selection import Selection

    return Selection.of(words or None, answering)


Selecting = Annotated["Selection", Group(_selecting)]
