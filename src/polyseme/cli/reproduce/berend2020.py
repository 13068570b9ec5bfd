"""`polyseme reproduce berend2020`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import printable
from polyseme.cli import options
from polyseme.training.recipe import parse_layers


def berend2020(
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder of results.")
    ] = Path("berend2020"),
    parts: Annotated[
        list[str] | None,
        typer.Option(
            "--part",
            metavar="PART",
            help="senses (Table 1, Figures 3 and 4), pos (Table 2, Figure 5), layers (Figures 1 "
            "and 2) or ablations (Figures 3 and 4 by layer). May be repeated.  [default: all]",
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="E", help="A Hugging Face id or folder.  [default: the paper's]"),
    ] = None,
    layers: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Layers to sweep, as 0,4,21-24.  [default: all]"),
    ] = None,
    precision: Annotated[
        str, typer.Option(metavar="P", help="int8 or fp32. PyTorch always uses fp32.")
    ] = "int8",
    quick: Annotated[
        bool, typer.Option("--quick", help="A small encoder and slices of the data, in minutes.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Estimate the cost, and stop.")
    ] = False,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Only draw tables and plots, from DIR/results.json.")
    ] = False,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Sparsity Makes Sense. Run it again after an interruption, and it resumes."""
    from polyseme.experiments.berend2020.reproduction import report, reproduce
    from polyseme.experiments.berend2020.study import PARTS, BerendStudy

    swept = None if layers is None else parse_layers(layers)
    study = BerendStudy(tuple(parts or PARTS), encoder, swept, precision, quick)
    if not redraw:
        reproduce(study, output, threads=threads, device=device, dry_run=dry_run)
    elif dry_run or threads or device != "cpu" or study != BerendStudy():
        raise InputError("--redraw measures nothing, so it takes no option but -o.")
    if not dry_run:
        typer.echo(printable(report(output)), nl=False)
