"""Every command, by name.

Commands import the library inside their bodies, so that `--help` need not wait for it.
"""

import os
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from polyseme import __version__
from polyseme.base.errors import PolysemeError
from polyseme.base.escaping import printable
from polyseme.cli.groups import command
from polyseme.cli.options import with_ray_address

# The module of each. One that has an `app` holds a group of commands.
_COMMANDS = {
    "tag": "tag",
    "senses": "senses",
    **dict.fromkeys(("count", "scheme", "induce", "compare", "search"), "questions"),
    "index": "index",
    "train": "train",
    **dict.fromkeys(("evaluate", "score"), "evaluate"),
    **{name: name for name in ("crossval", "explain", "languages", "lemmatize", "serve")},
    **{name: name for name in ("annotate", "pretrain", "reproduce", "data", "build")},
}


def _application(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_options)
    for name in names:
        module = import_module(f"polyseme.cli.{_COMMANDS[name]}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name)
        else:
            app.command()(command(getattr(module, name)))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"polyseme {__version__}")
        raise typer.Exit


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
    # Setting up the commands that were not asked for would be a tenth of a short run.
    app = _application(_COMMANDS.keys() & arguments[:1] or _COMMANDS)
    try:
        app(with_ray_address(arguments), prog_name="polyseme")
    except PolysemeError as error:
        _fail(str(error))
    except OSError as error:
        # What is still buffered would fail again, with a traceback, as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        _fail(f"{error.filename or 'Cannot write the output'}: {error.strerror or error}.")
