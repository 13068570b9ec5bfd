"""`polyseme.train` and `polyseme.evaluate`: the two commands, on files or on rows in memory."""

from dataclasses import dataclass
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.metrics import Score
from polyseme.corpora.given import Data, paths_and_rows, reading_of
from polyseme.corpora.reading import corpus_path
from polyseme.disambiguator.settings import Loading, ModelName
from polyseme.evaluation.judging import Report, judge
from polyseme.model import Disambiguator
from polyseme.saved import storage
from polyseme.training import dispatch
from polyseme.training.recipe import Recipe


@dataclass(frozen=True)
class Evaluation(Score):
    """The overall scores, from 0 to 1. `to_dict` has all that `polyseme evaluate --json` prints."""

    signature: str
    _report: Report

    def to_dict(self) -> Report:
        return self._report

    def __repr__(self) -> str:
        return f"<Evaluation f1={self.f1:.3f} n={self.n} {self.signature}>"


def train(
    data: Data = (),
    *,
    skip_bad_rows: bool = False,
    threads: int | None = None,
    device: str = "cpu",
    **options: Any,
) -> Disambiguator:
    """Learn from dicts, a DataFrame or paths. The options are those of `polyseme train`."""
    corpora, rows = paths_and_rows(data)
    options = {
        name: str(own) if hasattr(own, "__fspath__") else own for name, own in options.items()
    }
    reading = reading_of(options)
    # No folder or built-in name opens this model again.
    loading = Loading(threads, device, model="")
    recipe = Recipe.of(corpora, reading=reading, **options)
    parts, review = dispatch.train(recipe, loading, rows=rows, is_strict=not skip_bad_rows)
    model = Disambiguator(parts, f"trained@{storage.serialised(parts)[0]['sha256'][:8]}", loading)
    model.review = review
    return model


def evaluate(
    model: Disambiguator | ModelName,
    data: Data,
    *,
    raw: bool = False,
    coarse: str | None = None,
    **options: Any,
) -> Evaluation:
    """Measure a model on dicts, a DataFrame, a labelled file or a named data set."""
    corpora, rows = paths_and_rows(data)
    if len(corpora) + bool(rows) != 1:
        raise InputError("Give one labelled file, folder or data set, or else some rows.")
    reading = reading_of(options)
    if options:
        raise TypeError(f"evaluate() got an unexpected keyword argument '{next(iter(options))}'")
    wsd = model if isinstance(model, Disambiguator) else Disambiguator.load(model)
    report = judge(wsd, rows or corpus_path(corpora[0]), reading, raw=raw, coarse=coarse)
    scores = (report[name] for name in ("precision", "recall", "f1", "n", "answered", "signature"))
    return Evaluation(*scores, _report=report)  # type: ignore[misc]
