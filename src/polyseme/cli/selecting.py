"""The options that choose which words are tagged, and which answers are given."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.cli.groups import Group
from polyseme.disambiguator.settings import Answering

if TYPE_CHECKING:
    from polyseme.word_search.selection import Selection

Words = Annotated[
    list[str] | None,
    typer.Option(
        metavar="A,B",
        help="Only these words, in all their forms. bank.n is a noun; bank* is a wildcard.",
    ),
]


SchemeFile = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="Your own categories: the columns sense and category."),
]
Multiwords = Annotated[
    str,
    typer.Option(
        metavar="HOW", help="keep them, fold them into the word's own senses, or omit them."
    ),
]


def _selecting(
    answering: Answering,
    words: Words = None,
    sense: Annotated[
        list[str] | None,
        typer.Option(metavar="S,T", help="Only these senses: keys, names, synsets or supersenses."),
    ] = None,
    scheme: SchemeFile = None,
    multiwords: Multiwords = "keep",
) -> "Selection":
    from polyseme.word_search.selection import Selection

    return Selection.of(
        words or None, answering, sense or None, scheme=scheme, multiwords=multiwords
    )


Selecting = Annotated["Selection", Group(_selecting)]
