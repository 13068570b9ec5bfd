"""`polyseme train`."""

import logging
import re
import shlex
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text
from polyseme.cli import options
from polyseme.cli.terminal import reporting
from polyseme.training.recipe import Recipe

logger = logging.getLogger(__name__)


def _option(name: str, metavar: str, description: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, **limits)


def parse_layers(text: str) -> tuple[int, ...]:
    layers: list[int] = []
    for part in text.replace(" ", "").split(","):
        if re.fullmatch(r"-?\d{1,3}", part):
            layers.append(int(part))
        elif (span := re.fullmatch(r"(\d{1,3})-(\d{1,3})", part)) and int(span[1]) <= int(span[2]):
            layers += range(int(span[1]), int(span[2]) + 1)
        else:
            raise InputError(f"Cannot read --layers '{text}'. Write 9-12, or 8,10, or -1.")
    return tuple(layers)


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
    inventory: Annotated[
        str | None, _option("--inventory", "I", "A glossary, a WN-LMF file, or WordNet's folder.")
    ] = None,
    base: Annotated[
        str | None, _option("--base", "MODEL", "Add the sheet's senses to this model's.")
    ] = None,
    language: Annotated[
        str | None, _option("--language", "CODE", "The sheet's language.  [default: detected]")
    ] = None,
    word_column: options.WordColumn = None,
    sense_column: options.SenseColumn = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    column: Annotated[
        str | None,
        _option(
            "--column", "NAME", "The CoNLL-U column to learn, as xpos or misc:Key.  [default: upos]"
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        _option("--encoder", "E", "A Hugging Face id or folder.  [default: by language]"),
    ] = None,
    layers: Annotated[
        str | None, _option("--layers", "LIST", "Layers to average, as 9-12.  [default: top four]")
    ] = None,
    precision: Annotated[str, _option("--precision", "P", "int8 or fp32.")] = Recipe.precision,
    lemmatizer: Annotated[
        str | None,
        _option("--lemmatizer", "L", "Encode lemmas: a language's code, or a UDPipe model."),
    ] = None,
    method: Annotated[
        str | None,
        _option(
            "--method",
            "M",
            "nppmi (for corpora), logistic (for sheets), prototypes (the most accurate; torch "
            "extra), npmi, ppmi, pmi, sparse-centroid, dense-centroid or dense-pmi.",
        ),
    ] = None,
    atoms: Annotated[
        int, _option("--atoms", "N", "Number of atoms.", min=1, max=20_000)
    ] = Recipe.atoms,
    atoms_from: Annotated[
        str | None, _option("--atoms-from", "MODEL", "Use this model's atoms and encoder.")
    ] = None,
    penalty: Annotated[
        float, _option("--penalty", "X", "A higher one gives sparser codes.")
    ] = Recipe.penalty,
    max_weights: Annotated[
        int | None,
        _option("--max-weights", "N", "Keep N weights in all, as bytes.", min=1),
    ] = None,
    treebank: Annotated[
        str | None, _option("--treebank", "CONLLU", "Learn parts of speech from it, or `none`.")
    ] = None,
    multiwords: Annotated[
        str | None, _option("--multiwords", "CORPUS", "Learn from it which multiwords to accept.")
    ] = None,
    relations: Annotated[
        bool, typer.Option(help="With prototypes: share evidence along WordNet's relations.")
    ] = Recipe.relations,
    prior: Annotated[
        float, _option("--prior", "X", "With prototypes: the pull of common senses; 0 for none.")
    ] = Recipe.prior,
    context: Annotated[
        int,
        _option(
            "--context",
            "N",
            "With prototypes: read N words of each neighbouring sentence.",
            min=0,
            max=100,
        ),
    ] = Recipe.context,
    tune: Annotated[
        str | None,
        _option("--tune", "RANK", "Fine-tune the encoder: `all`, or differences of this rank."),
    ] = None,
    teacher: Annotated[
        str | None, _option("--teacher", "MODEL", "With --tune: learn from this model too.")
    ] = None,
    unlabelled: Annotated[
        str | None, _option("--unlabelled", "TEXT", "A file or folder for the teacher to label.")
    ] = None,
    epochs: Annotated[
        int, _option("--epochs", "N", "With prototypes: passes over the data.", min=1)
    ] = Recipe.epochs,
    batch: Annotated[
        int, _option("--batch", "N", "With prototypes: subwords in a step.", min=1)
    ] = Recipe.batch,
    learning_rate: Annotated[
        float | None,
        _option("--learning-rate", "X", "The encoder's.  [default: 0.001; for `all`, 0.0002]"),
    ] = None,
    seed: Annotated[int, _option("--seed", "N", "For every random choice.", min=0)] = Recipe.seed,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace a model in DIR.")] = False,
    as_json: options.Json = False,
    threads: options.Threads = None,
    device: options.OptionalDevice = None,
    ray: options.Ray = None,
    workers: options.Workers = None,
) -> None:
    """Train a model. Run it again after an interruption, and it resumes."""
    from polyseme.cli.review import print_review
    from polyseme.disambiguator import storage
    from polyseme.training import dispatch

    with reporting():
        recipe = Recipe(
            corpora=tuple(corpora or ()),
            reading=options.reading(
                encoding, word=word_column, sense=sense_column, sentence=text_column
            ),
            base=base,
            language=language,
            encoder=encoder,
            layers=None if layers is None else parse_layers(layers),
            precision=precision,
            lemmatizer=lemmatizer,
            method=method,
            inventory=inventory,
            column=column,
            atoms=atoms,
            atoms_from=atoms_from,
            penalty=penalty,
            max_weights=max_weights,
            treebank=treebank,
            multiwords=multiwords,
            relations=relations,
            prior=prior,
            context=context,
            tune=tune,
            teacher=teacher,
            unlabelled=unlabelled,
            epochs=epochs,
            batch=batch,
            learning_rate=learning_rate,
            seed=seed,
        )
        storage.check_destination(output, overwrite)
        if ray:
            from polyseme.distributed.cluster import connect
            from polyseme.distributed.training import code_on

            with connect(ray, workers, threads, device) as cluster:
                parts, review = dispatch.train(recipe, code_shards=partial(code_on, cluster))
        elif workers:
            raise InputError("--workers needs --ray.")
        else:
            parts, review = dispatch.train(recipe, threads=threads, device=device or "cpu")
        storage.save(parts, output, overwrite=overwrite)
        if as_json:
            typer.echo(json_text({"model": str(output), **(asdict(review) if review else {})}, 2))
        elif review:
            print_review(review)
        logger.info("Saved. Try: polyseme tag --model %s FILE", shlex.quote(str(output)))
