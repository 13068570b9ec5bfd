"""`polyseme index`."""

import gc
import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import polyseme
from polyseme.cli import options
from polyseme.cli.groups import Keywords
from polyseme.cli.reading import Reading
from polyseme.disambiguator.settings import Loading

logger = logging.getLogger(__name__)


def index(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Files or folders, as for tag.")
    ],
    *,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="NAME.index", help="A new index, or one to add to."),
    ],
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the files that are not named this time.")
    ] = False,
    keywords: Annotated[dict[str, Any], Keywords(Loading, Reading)],
    ray: options.Ray = None,
    workers: options.Workers = None,
) -> None:
    """Encode a corpus once, to search and count it quickly. Run again to add to it or resume.

    A file that was deleted from a folder that you name is dropped from the index.
    """
    # Indexing makes hardly any cycles, so a sweep would only walk the tables of words.
    gc.set_threshold(2_000_000)
    summary = polyseme.index(files, output, prune=prune, ray=ray, workers=workers, **keywords)
    logger.info("%s", summary)
