"""The questions as Python functions. The command line asks them through the same code."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any, TypeVar

from polyseme.base.errors import InputError
from polyseme.base.options import Options
from polyseme.corpora.given import Data, reading_of
from polyseme.disambiguator.settings import Answering, Loading, ModelName
from polyseme.file_jobs.arrangement import arranged, chosen
from polyseme.file_jobs.settings import Arrangement
from polyseme.formats.columns import ReadOptions
from polyseme.model import Disambiguator, Words, open_model, pipeline_of
from polyseme.questions.comparison import Comparison, compare_senses
from polyseme.questions.counting import SenseCounts, count_senses
from polyseme.questions.grouping import short_names
from polyseme.questions.induction import InducedSenses, induce_senses
from polyseme.questions.lines import Concordance
from polyseme.questions.settings import Asking, Discovering
from polyseme.questions.survey import survey
from polyseme.uses.find import sentences_of
from polyseme.uses.reader import Request
from polyseme.uses.sources import Source, sources_of
from polyseme.word_search.selection import Selection

Model = Disambiguator | ModelName
S = TypeVar("S", bound=Options)


def _settings(kind: type[S], options: dict[str, Any]) -> S:
    """Takes its own options out."""
    return kind(**{f.name: options.pop(f.name) for f in fields(kind) if f.name in options})


def _opened(
    model: Model,
    words: Words,
    options: dict[str, Any],
    senses: Words = None,
    *,
    needs_senses: bool = True,
) -> tuple[Disambiguator, Selection, ReadOptions]:
    """From the options that every question has. Any that is left over is an error."""
    selection = Selection.of(words, _settings(Answering, options), senses)
    reading, is_open = reading_of(options), isinstance(model, Disambiguator)
    loading = _settings(Loading, {} if is_open else options)
    if options:
        raise TypeError(f"unexpected keyword argument '{next(iter(options))}'")
    if not isinstance(model, Disambiguator):
        model = open_model(replace(loading, model=model, needs_senses=needs_senses))
    elif not (needs_senses or model.language):
        model = Disambiguator(
            pipeline_of(model).parts,
            model.name,
            replace(pipeline_of(model).loading, needs_senses=False),
        )
    return model, selection, reading


def concordance(data: Data, words: Words, *, model: Model = None, **options: Any) -> Concordance:
    """A line for every occurrence. The options are those of `polyseme tag`."""
    arrangement = _settings(Arrangement, options)
    wsd, selection, reading = _opened(model, words, options, options.pop("sense", None))
    request = Request(pipeline_of(wsd), selection)
    sentences = (s for source in sources_of(data, reading) for s in sentences_of(source, request))
    tagged = arranged(chosen(request, sentences), arrangement)
    return Concordance(
        [(sentence, target) for sentence, own in tagged for target in own], arrangement.window
    )


def count(data: Data, words: Words = None, *, model: Model = None, **options: Any) -> SenseCounts:
    """The senses of some words, by group. The options are those of `polyseme count`."""
    asking = _settings(Asking, options)
    return counting(data, asking, *_opened(model, words, options))


def induce(
    data: Data, words: Words = None, *, model: Model = None, **options: Any
) -> InducedSenses:
    """Senses found with no dictionary. The options are those of `polyseme induce`."""
    asking = _settings(Discovering, options)
    return inducing(data, asking, *_opened(model, words, options, needs_senses=False))


def compare(*corpora: Data, words: Words = None, model: Model = None, **options: Any) -> Comparison:
    """Of two or more corpora, or of one with `by`. The options are those of `polyseme compare`."""
    asking = _settings(Discovering, options)
    return comparing(corpora, asking, *_opened(model, words, options, needs_senses=False))


def counting(
    data: Data, asking: Asking, wsd: Disambiguator, selection: Selection, reading: ReadOptions
) -> SenseCounts:
    found = survey(sources_of(data, reading), wsd, selection, asking, points=False)
    return count_senses(found, asking)


def inducing(
    data: Data, asking: Discovering, wsd: Disambiguator, selection: Selection, reading: ReadOptions
) -> InducedSenses:
    found = survey(sources_of(data, reading), wsd, selection, asking, points=True)
    return induce_senses(found, asking)


def comparing(
    corpora: Sequence[Data],
    asking: Discovering,
    wsd: Disambiguator,
    selection: Selection,
    reading: ReadOptions,
) -> Comparison:
    if not asking.by and len(corpora) < 2:
        raise InputError("Name two corpora to compare, or one with --by COLUMN.")
    sources: list[Source] = []
    for corpus, name in zip(corpora, _names(corpora), strict=True):
        sources += sources_of(corpus, reading, name)
    return compare_senses(survey(sources, wsd, selection, asking, points=True), asking)


def _names(corpora: Sequence[Data]) -> Iterable[str]:
    """Their paths if those tell them apart, and else letters."""
    paths = [os.fspath(corpus) for corpus in corpora if isinstance(corpus, str | os.PathLike)]
    if len(set(paths)) == len(corpora):
        return short_names(paths).values()
    return (chr(ord("A") + position) for position in range(len(corpora)))
