"""`polyseme count`, `scheme`, `induce`, `compare` and `search`."""

import logging
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import polyseme
from polyseme.base.escaping import json_text
from polyseme.cli.groups import Group, Keywords
from polyseme.cli.reading import (
    ReadingSenses,
)
from polyseme.cli.selecting import Multiwords, SchemeFile, Words
from polyseme.disambiguator.settings import Answering, Loading
from polyseme.questions.settings import Clustering, Counting, Grouping, Presentation, Searching
from polyseme.second_opinion.settings import AskOptions

if TYPE_CHECKING:
    from polyseme.questions.reports.report import Report

logger = logging.getLogger(__name__)

Files = Annotated[
    list[Path],
    typer.Argument(
        metavar="FILE...", help="Texts or folders, an index, a sheet of uses, or what tag wrote."
    ),
]


class Printed(StrEnum):
    TEXT = "text"
    JSON = "json"
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"


@dataclass(frozen=True)
class _Destination:
    outputs: list[Path]
    printed: Printed | None

    def check(self, inputs: list[Path], keywords: dict[str, Any]) -> None:
        """Before the work, so that none is lost."""
        from polyseme.base.outputs import check_outputs
        from polyseme.corpora.reading import files_read
        from polyseme.indexes.reading import with_indexed
        from polyseme.questions.reports.report import check_output

        tables = map(keywords.get, ("scheme", "metadata", "checked"))
        read = with_indexed(files_read(inputs)) if self.outputs else ()
        check_outputs(self.outputs, [*read, *Loading.of(keywords).files, *tables])
        for output in self.outputs:
            check_output(output)

    def show(self, report: "Report") -> None:
        suffixes = {suffix.lower() for output in self.outputs for suffix in output.suffixes}
        if not self.outputs or (self.printed and f".{self.printed}" not in suffixes):
            self._print(report)
        # Only the text and the JSON are sure to show them.
        if self.outputs or self.printed not in (None, Printed.TEXT, Printed.JSON):
            for note in report.cautions():
                logger.info("%s", note)
        for output in self.outputs:
            report.save(output)

    def _print(self, report: "Report") -> None:
        from rich.console import Console

        from polyseme.formats.writers.rows import write_rows

        if self.printed is Printed.JSON:
            typer.echo(json_text(report.to_dict(), indent=2))
        elif self.printed is Printed.JSONL:
            sys.stdout.writelines(json_text(record) + "\n" for record in report.records())
        elif self.printed in (Printed.CSV, Printed.TSV):
            write_rows(report.rows(), sys.stdout, self.printed.value, columns=report.columns)
        elif (console := Console(soft_wrap=True)).is_terminal:
            console.print(*report.text(console.width), sep="\n")
        else:
            typer.echo(str(report))


def _destination(
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A page (.html), figures (.svg, .png, .pdf), a table (.csv, .xlsx). Repeatable.",
        ),
    ] = None,
    printed: Annotated[
        Printed | None, typer.Option("--format", "-f", help="What to print.  [default: text]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> _Destination:
    return _Destination(output or [], Printed.JSON if as_json else printed)


Destination = Annotated[_Destination, Group(_destination)]


def _naming(words: Words = None, multiwords: Multiwords = "keep") -> None:
    """The options that every question has for its words."""


def _categorising(scheme: SchemeFile = None) -> None:
    """For the questions that count listed senses."""


_COMMON = (Grouping, Presentation, Answering, Loading, ReadingSenses)
ClusterKeywords = Annotated[dict[str, Any], Keywords(_naming, Clustering, *_COMMON)]


def count(
    files: Files,
    *,
    destination: Destination,
    keywords: Annotated[
        dict[str, Any], Keywords(_naming, _categorising, Counting, *_COMMON, AskOptions)
    ],
) -> None:
    """Count the senses of some words, by group: shares, rates, good examples and collocates."""
    destination.check(files, keywords)
    result = polyseme.count(files, **keywords)
    if not keywords["ask_dry_run"]:
        destination.show(result)


def scheme(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="A corpus, for counts, examples and multiwords."),
    ] = None,
    *,
    destination: Destination,
    keywords: Annotated[dict[str, Any], Keywords(_naming, Loading, ReadingSenses)],
) -> None:
    """Write a table of some words' senses, to gather into your own categories for --scheme."""
    destination.check(files or [], keywords)
    destination.show(polyseme.scheme(files or None, **keywords))


def induce(files: Files, *, destination: Destination, keywords: ClusterKeywords) -> None:
    """Find a word's senses with no dictionary. With no words, rank those that it serves worst."""
    destination.check(files, keywords)
    destination.show(polyseme.induce(files, **keywords))


def compare(files: Files, *, destination: Destination, keywords: ClusterKeywords) -> None:
    """Find which words differ between corpora, or between the groups of one with --by."""
    destination.check(files, keywords)
    destination.show(polyseme.compare(*files, **keywords))


def _meaning(
    like: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="An example, with its [word] in brackets. Repeatable."),
    ] = None,
    unlike: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="An example of what is not wanted. Repeatable."),
    ] = None,
    sense: Annotated[
        list[str] | None,
        typer.Option(metavar="S,T", help="Look for a sense of the inventory, such as bank.n.01."),
    ] = None,
    words: Words = None,
) -> None:
    """What `search` looks for."""


def search(
    files: Files,
    *,
    keywords: Annotated[dict[str, Any], Keywords(_meaning, Searching, Loading, ReadingSenses)],
    destination: Destination,
) -> None:
    """Find the lines that use a word as an example does, or any word with that meaning."""
    destination.check(files, keywords)
    destination.show(polyseme.search(files, **keywords))
