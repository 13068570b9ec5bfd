"""`polyseme train`."""

import logging
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import polyseme
from polyseme.base.escaping import json_text
from polyseme.cli import options
from polyseme.cli.groups import Keywords
from polyseme.cli.reading import ReadingSenses
from polyseme.disambiguator.settings import Running
from polyseme.training.recipe import Recipe

logger = logging.getLogger(__name__)


def train(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The model's folder.")
    ],
    corpora: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CORPUS...",
            help="Sheets of your own senses. Or, for WordNet's: labelled corpora, names from "
            "`polyseme data`, and `glosses`. Or CoNLL-U, for a label on every token.",
        ),
    ] = None,
    *,
    keywords: Annotated[dict[str, Any], Keywords(Recipe, ReadingSenses, Running)],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model in DIR.")] = False,
    as_json: options.Json = False,
    ray: options.Ray = None,
    workers: options.Workers = None,
) -> None:
    """Train a model. Run it again after an interruption, and it resumes."""
    from polyseme.cli.review import print_review

    keywords |= {"output": output, "overwrite": overwrite, "ray": ray, "workers": workers}
    review = polyseme.train(corpora or (), skip_bad_rows=True, **keywords).review
    if as_json:
        typer.echo(json_text({"model": str(output), **(asdict(review) if review else {})}, 2))
    elif review:
        print_review(review)
    logger.info("Saved. Try: polyseme tag --model %s FILE", shlex.quote(str(output)))
