"""The options of every command that reads users' files."""

from dataclasses import replace
from typing import Annotated

import typer

from polyseme.cli.groups import Group
from polyseme.formats.columns import ReadOptions

Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of the input, unless UTF-8, UTF-16, cp1252 or cp1251."),
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column or field that holds the text.")
]
WordColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of words.")]
SenseColumn = Annotated[str | None, typer.Option(metavar="NAME", help="The column of senses.")]


def _reading(text_column: TextColumn = None, encoding: Encoding = None) -> ReadOptions:
    return ReadOptions(encoding, {"sentence": text_column} if text_column else {})


Reading = Annotated[ReadOptions, Group(_reading)]


def _reading_senses(
    reading: Reading, word_column: WordColumn = None, sense_column: SenseColumn = None
) -> ReadOptions:
    named = {"word": word_column, "sense": sense_column, **reading.columns}
    return replace(reading, columns={role: name for role, name in named.items() if name})


ReadingSenses = Annotated[ReadOptions, Group(_reading_senses)]
