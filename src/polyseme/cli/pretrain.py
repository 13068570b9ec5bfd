"""`polyseme pretrain`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Train an encoder from raw text.")
