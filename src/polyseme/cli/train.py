"""`polyseme train`."""

import logging
import shlex
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text
from polyseme.cli import options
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
    recipe: Recipe,
    reading: ReadingSenses,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model in DIR.")] = False,
    as_json: options.Json = False,
    running: Running,
    ray: options.Ray = None,
    workers: options.Workers = None,
) -> None:
    """Train a model. Run it again after an interruption, and it resumes."""
    from polyseme.cli.review import print_review
    from polyseme.saved import storage
    from polyseme.training import dispatch

    recipe = replace(recipe, corpora=tuple(corpora or ()), reading=reading)
    storage.check_destination(output, overwrite)
    if ray:
        from polyseme.distributed.cluster import connect
        from polyseme.distributed.training import code_on

        with connect(ray, workers, running.threads, running.device) as cluster:
            parts, review = dispatch.train(recipe, Running(), code_shards=partial(code_on, cluster))
    elif workers:
        raise InputError("--workers needs --ray.")
    else:
        parts, review = dispatch.train(recipe, running)
    storage.save(parts, output, overwrite=overwrite)
    if as_json:
        typer.echo(json_text({"model": str(output), **(asdict(review) if review else {})}, 2))
    elif review:
        print_review(review)
    logger.info("Saved. Try: polyseme tag --model %s FILE", shlex.quote(str(output)))
