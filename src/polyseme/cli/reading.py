"""The options of every command that reads users' files."""

from typing import Annotated

import typer

from polyseme.cli.groups import Group
from polyseme.formats.columns import ReadOptions

Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the input.  [default: detected]"),
]
InputFormat = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="text, lines (an item on each), csv, vertical, html and others.  [default: detected]",
    ),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or field that holds the text.")
]
WordColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of words.")]
SenseColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of senses.")]


def _reading(
    text_column: TextColumn = None, encoding: Encoding = None, input_format: InputFormat = None
) -> ReadOptions:
    return ReadOptions.of(text_column, encoding, input_format)


Reading = Annotated[ReadOptions, Group(_reading)]


def _reading_senses(
    text_column: TextColumn = None,
    encoding: Encoding = None,
    input_format: InputFormat = None,
    word_column: WordColumn = None,
    sense_column: SenseColumn = None,
) -> ReadOptions:
    return ReadOptions.of(text_column, encoding, input_format, word_column, sense_column)


ReadingSenses = Annotated[ReadOptions, Group(_reading_senses)]
