"""`polyseme lemmatize`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import polyseme
from polyseme.base.files import STDIN
from polyseme.cli.reading import Encoding


def lemmatize(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE...]", help="Text, with a paragraph or sentence on a line."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write to this file.")
    ] = None,
    lemmatizer: Annotated[
        str | None,
        typer.Option(
            metavar="L",
            help="A language's code, a UDPipe model, or `lowercase` to keep the tokens.  "
            "[default: by language]",
        ),
    ] = None,
    words_only: Annotated[bool, typer.Option("--words-only", help="Drop punctuation.")] = False,
    encoding: Encoding = None,
) -> None:
    """Write a corpus as lemmas, a sentence on each line."""
    lemmas = polyseme.lemmatize(
        files or [STDIN], lemmatizer=lemmatizer, words_only=words_only, encoding=encoding
    )
    if output:
        lemmas.save(output)
    else:
        sys.stdout.writelines(lemmas.lines())
