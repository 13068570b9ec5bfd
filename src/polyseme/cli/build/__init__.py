"""`polyseme build`."""

import typer

from polyseme.cli.build import finder, fit, multi, space, wordnets
from polyseme.cli.groups import command

app = typer.Typer(no_args_is_help=True, help="Rebuild what the package ships.")
for _function in (
    space.space,
    space.wordnet,
    finder.finder,
    fit.fit,
    fit.ranges,
    fit.metric,
    multi.multi,
    wordnets.wordnets,
    wordnets.modern,
):
    app.command()(command(_function))
