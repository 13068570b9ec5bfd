"""`polyseme reproduce`."""

import typer

from polyseme.cli.groups import command
from polyseme.cli.reproduce import berend2020, kutuzov2019

app = typer.Typer(no_args_is_help=True, help="Regenerate a paper's tables and figures.")
app.command()(command(berend2020.berend2020))
app.command()(command(kutuzov2019.kutuzov2019))
