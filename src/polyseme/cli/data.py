"""`polyseme data`."""

from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import printable
from polyseme.cli.groups import command
from polyseme.cli.tables import print_table

app = typer.Typer(rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _data(context: typer.Context) -> None:
    """List and fetch named data sets."""
    if context.invoked_subcommand is None:
        list_datasets()


@app.command("list")
def list_datasets() -> None:
    """List the data sets, with their licences."""
    from polyseme.resources.datasets import catalogue

    rows = [
        (d.name, "yes" if d.find() else "no", d.description, d.licence, f"{d.megabytes:g}")
        for d in catalogue().values()
    ]
    print_table(("name", "here", "what", "licence", "MB"), [rows], text_columns=4)
    typer.echo("\nTo get one: polyseme data fetch NAME")


@app.command()
@command
def fetch(names: Annotated[list[str], typer.Argument(metavar="NAME...")]) -> None:
    """Download data sets that are not on this machine, and print where each is."""
    from polyseme.resources.datasets import catalogue

    datasets = catalogue()
    if unknown := [name for name in names if name not in datasets]:
        raise InputError(f"Unknown data set '{unknown[0]}'. Choose from: {', '.join(datasets)}.")
    for dataset in map(datasets.__getitem__, names):
        typer.echo(f"{dataset.description}. Licence: {dataset.licence}.", err=True)
        typer.echo(printable(str(dataset.fetch())))
