"""`polyseme senses`."""

import shutil
import sys
import textwrap
from collections.abc import Iterator
from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text, printable
from polyseme.base.results import ListedSense
from polyseme.disambiguator.settings import Loading


def senses(
    word: Annotated[str, typer.Argument(metavar="WORD", help="As in bank, banks or bank.n.")],
    pos: Annotated[
        str | None, typer.Option("--pos", metavar="POS", help="NOUN, VERB, ADJ or ADV.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    *,
    loading: Loading,
) -> None:
    """List a word's senses, with their definitions and examples."""
    from polyseme.model import open_model, pipeline_of
    from polyseme.word_search.queries import query_of

    wsd = open_model(loading)
    inventory = pipeline_of(wsd).lexicons.of(wsd.language).inventory
    query = query_of(word.strip(), inventory, inventory.language)
    found = wsd.senses(query.word, pos or query.pos)
    if not found:
        kind = f" as {tag}" if (tag := pos or query.pos) else ""
        advice = "" if wsd.language else " For another language, give --language."
        raise InputError(f"{inventory.name} has no senses for '{query.word}'{kind}.{advice}")
    if as_json:
        typer.echo(json_text([sense.to_dict() for sense in found], indent=2))
    else:
        typer.echo("\n\n".join("\n".join(_lines(sense)) for sense in found))


def _lines(sense: ListedSense) -> Iterator[str]:
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    # The first is the name that `tag` shows.
    shown, *others = dict.fromkeys(filter(None, (sense.own_name, sense.name, sense.sense)))
    ids = (*others, sense.pos, sense.supersense)
    name = typer.style(printable(shown), fg="cyan", bold=True)
    yield f"{name}  {typer.style(printable('  '.join(filter(None, ids))), dim=True)}"
    synonyms = ", ".join(sense.synonyms).replace("_", " ")
    examples = (f'"{example}"' for example in sense.examples)
    for text in filter(None, (sense.definition, synonyms and f"= {synonyms}", *examples)):
        yield from textwrap.wrap(
            printable(text), width, initial_indent="  ", subsequent_indent="    "
        )
