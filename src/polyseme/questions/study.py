"""What every question begins with: its options sorted into groups, and its model opened."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from polyseme.base.outputs import PathName
from polyseme.corpora.given import Data
from polyseme.corpora.reading import files_read
from polyseme.disambiguator.settings import Loading, ModelName
from polyseme.formats.columns import ReadOptions
from polyseme.indexes.maker import with_maker
from polyseme.indexes.reading import with_indexed
from polyseme.model import Disambiguator, model_of, open_model, pipeline_of
from polyseme.questions.settings import Grouping, Presentation
from polyseme.second_opinion.settings import NO_ASKING, AskOptions
from polyseme.uses.sources import Source, sources_of
from polyseme.word_search.selection import Selection

Model = Disambiguator | ModelName


@dataclass(frozen=True)
class Study:
    """`tables` are the files that it reads besides the corpus and the model."""

    wsd: Disambiguator
    selection: Selection
    reading: ReadOptions
    grouping: Grouping
    style: Presentation
    tables: tuple[PathName, ...] = ()
    ask: AskOptions = NO_ASKING

    @classmethod
    def of(cls, arguments: Mapping[str, Any], *, needs_senses: bool = True) -> "Study":
        """From the `locals()` of a question's function. Options are checked before the model."""
        given = arguments.get
        selection = Selection.of_keywords(arguments)
        names = "text_column", "encoding", "input_format", "word_column", "sense_column"
        reading = ReadOptions.of(*map(given, names))
        grouping, style = Grouping.of(arguments), Presentation.of(arguments)
        tables = map(given, ("scheme", "metadata", "checked"))
        paths = tuple(table for table in tables if isinstance(table, str | os.PathLike))
        ask = AskOptions.of(arguments)
        wsd = _opened(arguments, needs_senses)
        return cls(wsd, selection, reading, grouping, style, paths, ask)

    def sources(self, data: Data, corpus: str = "") -> list[Source]:
        return sources_of(data, self.reading, corpus)

    def inputs(self, sources: list[Source]) -> list[PathName]:
        files = (source.content for source in sources if isinstance(source.content, Path))
        return [
            *with_indexed(files_read(files)),
            *self.tables,
            *pipeline_of(self.wsd).loading.files,
        ]


def model_for(model: Model, loading: Loading, data: Data | None) -> Disambiguator:
    """If there is an index among the data, whatever is left unsaid is as it was for that."""
    if isinstance(model, Disambiguator):
        return model_of(model, loading)
    return open_model(with_maker(replace(loading, model=model), _paths_in(data)))


def _paths_in(data: object) -> list[Path]:
    """An iterator is not looked into, as that would use it up."""
    if isinstance(data, list | tuple):
        return [path for item in data for path in _paths_in(item)]
    return [Path(data)] if isinstance(data, str | os.PathLike) else []


def _opened(arguments: Mapping[str, Any], needs_senses: bool) -> Disambiguator:
    loading = replace(Loading.of({**arguments, "model": None}), needs_senses=needs_senses)
    wsd = model_for(arguments["model"], loading, arguments.get("corpora") or arguments["data"])
    if needs_senses or wsd.language or wsd is not arguments["model"]:
        return wsd
    pipeline = pipeline_of(wsd)
    return Disambiguator(pipeline.parts, wsd.name, replace(pipeline.loading, needs_senses=False))
