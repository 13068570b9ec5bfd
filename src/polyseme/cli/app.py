"""Every command, by name.

Commands import the library inside their bodies, so that `--help` need not wait for it.
"""

import os
import sys
from typing import Annotated, NoReturn

import typer

from polyseme import __version__
from polyseme.base.errors import PolysemeError
from polyseme.base.escaping import printable
from polyseme.cli import (
    annotate,
    build,
    crossval,
    data,
    evaluate,
    explain,
    languages,
    lemmatize,
    pretrain,
    questions,
    reproduce,
    senses,
    serve,
    tag,
    train,
)
from polyseme.cli.groups import command
from polyseme.cli.options import with_ray_address

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _function in (
    tag.tag,
    senses.senses,
    questions.count,
    questions.induce,
    questions.compare,
    train.train,
    evaluate.evaluate,
    evaluate.score,
    crossval.crossval,
    explain.explain,
    languages.languages,
    lemmatize.lemmatize,
    serve.serve,
    annotate.annotate,
):
    app.command()(command(_function))
app.add_typer(pretrain.app, name="pretrain")
app.add_typer(reproduce.app, name="reproduce")
app.add_typer(data.app, name="data")
app.add_typer(build.app, name="build")


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"polyseme {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Say which sense each word has.

    Try: polyseme tag --text "She sat on the bank of the river."
    """


def _fail(message: str) -> NoReturn:
    typer.echo(f"error: {printable(message)}", err=True)
    sys.exit(2)


def run(arguments: list[str]) -> None:
    try:
        app(with_ray_address(arguments), prog_name="polyseme")
    except PolysemeError as error:
        _fail(str(error))
    except OSError as error:
        # What is still buffered would fail again, with a traceback, as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"{error.filename or 'Cannot write the output'}: {error.strerror or error}.")
