"""`polyseme evaluate` and `polyseme score`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import polyseme
from polyseme.base.escaping import json_text, printable
from polyseme.cli.groups import Keywords
from polyseme.cli.options import Json
from polyseme.cli.reading import ReadingSenses
from polyseme.cli.tables import percent, print_table
from polyseme.disambiguator.settings import Coarse, Loading
from polyseme.second_opinion.settings import AskOptions

_HEADINGS = ("", "n", "precision", "recall", "F1")


def _row(name: str, result: dict[str, Any]) -> list[str]:
    figures = [result[key] for key in ("precision", "recall", "f1")]
    baseline = [result["first_sense"]["f1"]] if "first_sense" in result else []
    return [name, f"{result['n']:,}", *map(percent, figures + baseline)]


def evaluate(
    corpus: Annotated[
        str,
        typer.Argument(
            metavar="CORPUS",
            help="NAME.data.xml, a sheet or a name from `polyseme data`. CoNLL-U tests token "
            "labels, or a sense model's parts of speech.",
        ),
    ],
    keywords: Annotated[dict[str, Any], Keywords(Loading, ReadingSenses, AskOptions)],
    raw: Annotated[
        bool,
        typer.Option("--raw", help="Tag it as plain text, with no gold spans, lemmas or tags."),
    ] = False,
    coarse: Coarse = None,
    as_json: Json = False,
) -> None:
    """Measure a model on a labelled corpus."""
    report = polyseme.evaluate(data=corpus, raw=raw, coarse=coarse, **keywords).to_dict()
    if as_json:
        typer.echo(json_text(report, indent=2))
        return
    groups = [report[key] for key in ("by_dataset", "by_pos") if len(report[key]) > 1]
    sections = [[_row(*item) for item in group.items()] for group in groups]
    total = _row("all" if report["task"] == "senses" else "all tags", report)
    print_table([*_HEADINGS, "first sense"][: len(total)], [*sections, [total]])
    typer.echo()
    if "loss" in report:
        losses = ", ".join(f"{kind} {percent(lost)}" for kind, lost in report["loss"].items())
        typer.echo(f"Recall lost to errors of: {losses}")
    if "calibration_error" in report:
        typer.echo(f"Calibration error on ambiguous words: {report['calibration_error']:.3f}")
    typer.echo(printable(report["signature"]))


def score(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The gold key file.")],
    system: Annotated[Path, typer.Argument(metavar="SYSTEM", help="A system's key file.")],
    against: Annotated[
        Path | None, typer.Option(metavar="OTHER", help="Test the difference from this system.")
    ] = None,
    coarse: Coarse = None,
    as_json: Json = False,
) -> None:
    """Score a key file, as the official scorer does."""
    report = polyseme.score(gold, system, against=against, coarse=coarse).to_dict()
    if as_json:
        typer.echo(json_text(report, indent=2))
        return
    others = [_row(against.name, report["against"])] if against else []
    print_table(_HEADINGS, [[_row(system.name, report), *others]])
    typer.echo()
    if against:
        low, high = map(percent, report["f1_difference_interval"])
        typer.echo(
            f"F1 difference {percent(report['f1_difference'])} (95% interval {low} to {high}); "
            f"McNemar's p = {report['p_value']:.2g}"
        )
    typer.echo(printable(report["signature"]))
