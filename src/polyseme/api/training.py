"""`polyseme.train`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName
from polyseme.corpora.given import Data, paths_and_rows
from polyseme.disambiguator.settings import Loading, Running
from polyseme.formats.columns import ReadOptions
from polyseme.model import Disambiguator
from polyseme.saved import storage
from polyseme.training import dispatch
from polyseme.training.recipe import EncoderOptions, PrototypeOptions, Recipe, SparseCodeOptions


def train(
    data: Data = (),
    *,
    output: PathName | None = None,
    overwrite: bool = False,
    skip_bad_rows: bool = False,
    base: PathName | None = None,
    inventory: PathName | None = None,
    language: str | None = None,
    method: str | None = None,
    encoder: PathName | None = None,
    layers: str | Sequence[int] | None = None,
    precision: str = EncoderOptions.precision,
    lemmatizer: PathName | None = None,
    column: str | None = None,
    atoms: int = SparseCodeOptions.atoms,
    atoms_from: PathName | None = None,
    penalty: float = SparseCodeOptions.penalty,
    max_weights: int | None = None,
    treebank: PathName | None = None,
    multiwords: PathName | None = None,
    relations: bool = PrototypeOptions.relations,
    prior: float = PrototypeOptions.prior,
    context: int = PrototypeOptions.context,
    tune: str | int | None = None,
    teacher: PathName | None = None,
    unlabelled: PathName | None = None,
    epochs: int = PrototypeOptions.epochs,
    batch: int = PrototypeOptions.batch,
    learning_rate: float | None = None,
    seed: int = 0,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
    threads: int | None = None,
    device: str | None = None,
    ray: str | None = None,
    workers: int | None = None,
) -> Disambiguator:
    """Learn from dicts, a DataFrame or paths, as `polyseme train` does.

    A row that cannot be used is an error, unless it is to `skip_bad_rows`. The model is saved only
    if there is an `output`.
    """
    recipe = Recipe.of(locals())
    corpora, rows = paths_and_rows(data)
    reading = ReadOptions.of(text_column, encoding, input_format, word_column, sense_column)
    recipe = replace(recipe, corpora=corpora, reading=reading)
    run = partial(dispatch.train, recipe, rows=rows, is_strict=not skip_bad_rows)
    if output:
        storage.check_destination(Path(output), overwrite)
    if ray:
        from polyseme.distributed.cluster import connect
        from polyseme.distributed.training import code_on

        with connect(ray, workers, threads, device) as cluster:
            parts, review = run(Running(), code_shards=partial(code_on, cluster))
    elif workers:
        raise InputError("--workers needs --ray.")
    else:
        parts, review = run(Running(threads, device))
    if output:
        storage.save(parts, Path(output), overwrite=overwrite)
    # No folder or built-in name opens this model again, and a cluster's device may not be here.
    loading = Loading(threads, "cpu" if ray else device, model="")
    model = Disambiguator(parts, f"trained@{storage.serialised(parts)[0]['sha256'][:8]}", loading)
    model.review = review
    return model
