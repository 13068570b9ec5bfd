"""The options that choose which words are tagged, and which answers are given."""

from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.cli.groups import Group
from polyseme.disambiguator.settings import Answering

if TYPE_CHECKING:
    from polyseme.word_search.selection import Selection

Words = Annotated[
    list[str] | None,
    typer.Option(metavar="A,B", help="Only these words, in all their forms. bank.n is a noun."),
]


def _naming(answering: Answering, words: Words = None) -> "Selection":
    return _selecting(answering, words)


def _selecting(
    answering: Answering,
    words: Words = None,
    sense: Annotated[
        list[str] | None,
        typer.Option(metavar="S,T", help="Only these senses: keys, names, synsets or supersenses."),
    ] = None,
) -> "Selection":
    from polyseme.word_search.selection import Selection

    return Selection.of(words or None, answering, sense or None)


Naming = Annotated["Selection", Group(_naming)]
Selecting = Annotated["Selection", Group(_selecting)]
