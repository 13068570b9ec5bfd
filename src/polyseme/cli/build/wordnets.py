"""`polyseme build wordnets` and `polyseme build modern`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.cli.build.space import Folder
from polyseme.disambiguator.settings import Loading, Running


def wordnets(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Clones of omw-data and of pawn.")
    ],
    output: Folder,
) -> None:
    """The wordnets of other languages, merged from the open sources."""
    from polyseme.training.wordnets.building import build_wordnets

    build_wordnets(folders, output)


def modern(
    oewn: Annotated[Path, typer.Argument(metavar="OEWN", help="Open English WordNet's WN-LMF.")],
    output: Folder,
    running: Running,
) -> None:
    """The inventory modern: what Open English WordNet and the supplement add to WordNet 3.0."""
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.training.wordnets.modern import build_modern

    build_modern(oewn, Disambiguator.opened(Loading(running.threads, running.device)), output)
