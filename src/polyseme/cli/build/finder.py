"""`polyseme build finder`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.cli.build.space import Folder
from polyseme.disambiguator.settings import Loading, Running


def finder(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="With WordNet's senses.")],
    streusle: Annotated[Path, typer.Argument(metavar="STREUSLE", help="Its train part, as .vis.")],
    parseme: Annotated[list[Path], typer.Argument(metavar="PARSEME...", help=".cupt files.")],
    output: Folder,
    running: Running,
) -> None:
    """The weights by which English multiwords, names and parts of speech are judged."""
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.training.finding.shipped import build_finder

    model = Disambiguator.opened(Loading(running.threads, running.device))
    build_finder(model, corpus, streusle, parseme, output)
