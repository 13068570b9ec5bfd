"""`polyseme build fit`, `ranges` and `metric`, which learn from held-out documents."""

from typing import Annotated

import typer

from polyseme.cli.build.space import Folder
from polyseme.disambiguator.settings import Loading

Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help="The model's first corpus.")]
Stride = Annotated[int, typer.Option(min=1, metavar="N", help="Read one sentence in N.")]


def fit(corpus: Corpus, output: Folder, loading: Loading, stride: Stride = 1) -> None:
    """Teach a prototypes model to tell when no listed sense fits. It replaces a model in DIR."""
    from polyseme.disambiguator import storage
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.training.fitness import with_fitness

    storage.check_destination(output, overwrite=True)
    storage.save(
        with_fitness(Disambiguator.opened(loading), corpus, stride), output, overwrite=True
    )


def ranges(corpus: Corpus, output: Folder, loading: Loading, stride: Stride = 1) -> None:
    """Speed up an encoder that was tuned whole, with fixed scales. It replaces a model in DIR."""
    from polyseme.disambiguator import storage
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.training.fitness import held_out
    from polyseme.training.prototypes.ranges import with_ranges

    storage.check_destination(output, overwrite=True)
    wsd = Disambiguator.opened(loading)
    storage.save(with_ranges(wsd, held_out(wsd, corpus)[::stride]), output, overwrite=True)


def metric(corpus: Corpus, output: Folder, loading: Loading) -> None:
    """How the uses of one sense vary in the space, for learning from few examples."""
    from polyseme.disambiguator.model import Disambiguator
    from polyseme.training.guides import build_metric

    build_metric(Disambiguator.opened(loading), corpus, output)
