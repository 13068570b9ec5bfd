"""`polyseme lemmatize`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from polyseme.base.escaping import printable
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
    from polyseme.base.files import STDIN, write_text
    from polyseme.base.outputs import check_outputs
    from polyseme.corpora.reading import files_read, paragraphs_in
    from polyseme.languages.paragraphs import lemmatized

    check_outputs([output], [*files_read(files or [STDIN]), lemmatizer])
    with write_text(output) if output else nullcontext(sys.stdout) as stream:
        paragraphs = paragraphs_in(files or [STDIN], encoding)
        for lemmas in lemmatized(paragraphs, lemmatizer, words_only=words_only):
            stream.write(printable(" ".join(lemmas)) + "\n")
