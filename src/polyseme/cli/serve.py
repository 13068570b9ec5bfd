"""`polyseme serve`."""

from typing import Annotated

import typer

from polyseme.base.errors import missing_extra
from polyseme.cli import options
from polyseme.cli.terminal import reporting


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any other lets other machines in, unchecked.")
    ] = "127.0.0.1",
    model: options.Model = None,
    max_bytes: Annotated[
        int, typer.Option(min=1, metavar="N", help="Larger requests get 413.")
    ] = 200_000,
    max_queue: Annotated[
        int, typer.Option(min=1, metavar="N", help="With this many waiting, requests get 429.")
    ] = 128,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Serve a web page and a JSON API."""
    from polyseme import load

    try:
        from polyseme.server.running import listen, run
    except ModuleNotFoundError:
        raise missing_extra("serve", "polyseme serve") from None
    with reporting(), listen(host, port) as socket:
        run(load(model, threads=threads, device=device), socket, max_bytes, max_queue)
