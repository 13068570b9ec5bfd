"""`polyseme count`, `induce` and `compare`."""

import logging
import sys
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from polyseme.base.escaping import json_text
from polyseme.cli.groups import Group
from polyseme.cli.reading import ReadingSenses
from polyseme.cli.selecting import Naming
from polyseme.disambiguator.settings import Loading
from polyseme.questions.settings import Asking, Discovering

if TYPE_CHECKING:
    from polyseme.questions.reports.report import Report

logger = logging.getLogger(__name__)

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Texts or folders, a sheet of uses, or what tag wrote."),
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

    def check(self, inputs: list[Path], loading: Loading) -> None:
        from polyseme.base.outputs import check_outputs
        from polyseme.corpora.reading import files_read
        from polyseme.questions.reports.report import check_output

        for output in self.outputs:
            check_output(output)
        check_outputs(self.outputs, [*files_read(inputs), *loading.files])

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
            help="A page (.html), figures (.svg, .png), a table (.csv, .xlsx). Repeatable.",
        ),
    ] = None,
    printed: Annotated[
        Printed | None, typer.Option("--format", "-f", help="What to print.  [default: text]")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> _Destination:
    return _Destination(output or [], Printed.JSON if as_json else printed)


Destination = Annotated[_Destination, Group(_destination)]


def count(
    files: Files,
    *,
    selection: Naming,
    asking: Asking,
    destination: Destination,
    loading: Loading,
    reading: ReadingSenses,
) -> None:
    """Count the senses of some words, by group: shares, rates, typical lines and collocates."""
    from polyseme.model import open_model
    from polyseme.questions.api import counting

    destination.check(files, loading)
    destination.show(counting(files, asking, open_model(loading), selection, reading))


def induce(
    files: Files,
    *,
    selection: Naming,
    asking: Discovering,
    destination: Destination,
    loading: Loading,
    reading: ReadingSenses,
) -> None:
    """Find a word's senses with no dictionary. With no words, rank those that it serves worst."""
    from polyseme.model import open_model
    from polyseme.questions.api import inducing

    destination.check(files, loading)
    wsd = open_model(replace(loading, needs_senses=False))
    destination.show(inducing(files, asking, wsd, selection, reading))


def compare(
    files: Files,
    *,
    selection: Naming,
    asking: Discovering,
    destination: Destination,
    loading: Loading,
    reading: ReadingSenses,
) -> None:
    """Find which words differ between corpora, or between the groups of one with --by."""
    from polyseme.model import open_model
    from polyseme.questions.api import comparing

    destination.check(files, loading)
    wsd = open_model(replace(loading, needs_senses=False))
    destination.show(comparing(files, asking, wsd, selection, reading))
