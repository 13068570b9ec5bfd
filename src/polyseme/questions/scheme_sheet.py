"""`scheme`: a table of a word's senses, in which a user fills in their own categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.outputs import PathName
from polyseme.corpora.given import Data
from polyseme.formats.writers.rows import row_kind
from polyseme.model import Words, pipeline_of
from polyseme.questions.checking.sample import marked_text
from polyseme.questions.examples import good_examples
from polyseme.questions.reports.blocks import Cell, ReportBlock, TableBlock
from polyseme.questions.reports.report import Report
from polyseme.questions.study import Model, Study
from polyseme.questions.survey import survey
from polyseme.uses.use import Listed, Use
from polyseme.word_search.queries import listed_senses, query_of


def scheme(
    data: Data | None = None,
    words: Words = None,
    *,
    multiwords: str = "keep",
    model: Model = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
) -> "SchemeSheet":
    """Every sense of the words. A corpus adds their counts and examples, and its multiwords."""
    study = Study.of(locals())
    sources = [] if data is None else study.sources(data)
    if not (sources or words):
        raise InputError("Name the words, as in --words bank,cell.")
    found = survey(study, sources, points=False).words if sources else {}
    entries = [
        entry
        for word in found or study.selection.words or ()
        for entry in _entries(word, found.get(word, []), study)
    ]
    if not entries:
        raise InputError("The model has no senses for these words.")
    return SchemeSheet(entries, study.inputs(sources))


def _entries(word: str, uses: Sequence[Use], study: Study) -> Iterator[dict[str, Any]]:
    """The commonest sense first."""
    language = uses[0].language if uses else study.wsd.language
    inventory = pipeline_of(study.wsd).lexicons.of(language).inventory
    query = query_of(word, inventory, inventory.language)
    by_sense: dict[Listed, list[Use]] = defaultdict(list)
    for sense in listed_senses(query.word, query.pos, inventory):
        by_sense[Listed.of(sense, inventory)] = []
    for use in uses:
        if use.listed:
            by_sense[use.listed].append(use)
    for listed, own in sorted(by_sense.items(), key=lambda pair: -len(pair[1])):
        surest = sorted(own, key=lambda use: -(use.confidence or 0))
        example = next(map(marked_text, good_examples(surest, 1)), None)
        named = query.word, listed.name, listed.name, listed.definition
        yield dict(
            zip(SchemeSheet.columns, (*named, len(own) if uses else None, example), strict=True)
        )


@dataclass(frozen=True, repr=False)
class SchemeSheet(Report):
    """At first, each sense is its own category."""

    title = "A scheme to edit"
    columns = ("word", "sense", "category", "definition", "uses", "example")

    entries: Sequence[dict[str, Any]]
    inputs: Sequence[PathName]

    def rows(self) -> Iterator[dict[str, Any]]:
        return map(dict, self.entries)

    def to_dict(self) -> dict[str, Any]:
        return {"senses": list(self.rows())}

    def cautions(self) -> list[str]:
        return [
            "Each sense starts as its own category. Type your own names over those in the column "
            "'category', or empty a cell to put its sense under 'other'."
        ]

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        rows: list[list[Cell]] = [
            [own["sense"], f"{own['uses']:,}" if own["uses"] else "", own["definition"] or ""]
            for own in self.entries
        ]
        yield TableBlock(["sense", "uses", "definition"], rows, (0, 2))

    def save(self, path: PathName) -> None:
        row_kind(Path(path))
        super().save(path)
