"""`polyseme build space` and `polyseme build wordnet`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.disambiguator.settings import Running

Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Write here.")]


def space(
    teacher: Annotated[str, typer.Argument(metavar="TEACHER", help="A prototypes model.")],
    corpora: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Those it learned.")],
    output: Folder,
    student: Annotated[str, typer.Option(metavar="MODEL", help="It gives the points.")],
    running: Running,
    inventory: Annotated[str, typer.Option(metavar="I", help="WordNet's folder.")] = "wordnet",
) -> None:
    """The shared sense space: a teacher's prototypes, and one for every other synset."""
    from polyseme.training.space import build_space

    build_space(teacher, student, corpora, inventory, output, running)


def wordnet(
    ili: Annotated[Path, typer.Argument(metavar="ILI", help="CILI's ili-map-pwn30.tab.")],
    oewn: Annotated[Path, typer.Argument(metavar="OEWN", help="JSONL with each id and ili.")],
    output: Folder,
) -> None:
    """WordNet 3.0's tables, with definitions, examples, and the ids of other wordnets."""
    from polyseme.training.space import build_wordnet

    build_wordnet(ili, oewn, output)
