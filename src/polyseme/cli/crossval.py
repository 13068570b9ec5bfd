"""`polyseme crossval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import polyseme
from polyseme.base.escaping import json_text, printable
from polyseme.cli import options
from polyseme.cli.groups import Keywords
from polyseme.cli.reading import ReadingSenses
from polyseme.cli.tables import print_table
from polyseme.disambiguator.settings import Running
from polyseme.evaluation.crossval.settings import Settings

Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The sample's language.  [default: detected]")
]


def _row(name: str, score: dict[str, Any]) -> list[str]:
    figures = (
        f"{score[key]:.3f}" if key in score else "" for key in ("macro_f1", "std", "accuracy")
    )
    return [name, f"{score['n']:,}", str(score.get("senses", "")), *figures]


def _print(report: dict[str, Any]) -> None:
    rows = [_row(score["word"], score) for score in report["words"]]
    headings = ("word", "n", "senses", "macro-F1", "std", "accuracy")
    print_table(headings, [rows, [_row("mean", report)]])
    typer.echo()
    if interval := report["macro_f1_interval"]:
        typer.echo("95% interval of macro-F1, over words: {:.3f} to {:.3f}".format(*interval))
    if "against" in report:
        line = f"Difference from {report['against']['macro_f1']:.3f}: "
        line += f"{report['macro_f1_difference']:+.3f}"
        if interval := report["macro_f1_difference_interval"]:
            line += " (95% interval {:+.3f} to {:+.3f}); ".format(*interval)
            line += f"paired p = {report['p_value']:.2g}, Welch's p = {report['welch_p_value']:.2g}"
        typer.echo(line)
    typer.echo(printable(report["signature"]))


def crossval(
    corpus: Annotated[
        str,
        typer.Argument(metavar="CORPUS", help="A sheet, or a lexical sample of Senseval or RUSSE."),
    ],
    *,
    keywords: Annotated[dict[str, Any], Keywords(Settings, ReadingSenses, Running)],
    against: Annotated[
        Path | None,
        typer.Option(metavar="OTHER", help="Test the difference from this output of --json."),
    ] = None,
    as_json: options.Json = False,
    language: Language = None,
) -> None:
    """Cross-validate an encoder and a classifier, word by word."""
    report = polyseme.crossval(corpus, against=against, language=language, **keywords).to_dict()
    if as_json:
        typer.echo(json_text(report, indent=2))
    else:
        _print(report)
