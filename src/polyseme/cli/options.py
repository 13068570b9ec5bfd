"""Options that several commands share."""

import re
from typing import Annotated

import typer

Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="CPU threads.  [default: every core]")
]
Device = Annotated[
    str,
    typer.Option("--device", metavar="DEVICE", help="cpu, or with the torch extra cuda or mps."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")]
Text = Annotated[str | None, typer.Option("--text", "-t", metavar="TEXT", help="Read this text.")]
Ray = Annotated[
    str | None,
    typer.Option(
        "--ray", metavar="[ADDRESS]", help="Run on a Ray cluster, or alone on a local one."
    ),
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="With --ray.  [default: as many as fit]")
]

_RAY_ADDRESS = re.compile(r"auto|local|ray://.+|[^/\\]+:\d+")


def with_ray_address(arguments: list[str]) -> list[str]:
    """`--ray` alone means `--ray local`. Typer has no options whose value is optional."""
    return [
        "--ray=local" if argument == "--ray" and not _RAY_ADDRESS.fullmatch(following) else argument
        for argument, following in zip(arguments, [*arguments[1:], ""], strict=False)
    ]
