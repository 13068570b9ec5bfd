"""`polyseme serve`."""

from typing import Annotated

import typer

from polyseme.base.errors import missing_extra
from polyseme.disambiguator.settings import Loading


def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")
    ] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any other lets other machines in, unchecked.")
    ] = "127.0.0.1",
    max_bytes: Annotated[
        int, typer.Option(min=1, metavar="N", help="Larger requests get 413.")
    ] = 200_000,
    max_queue: Annotated[
        int, typer.Option(min=1, metavar="N", help="With this many waiting, requests get 429.")
    ] = 128,
    *,
    loading: Loading,
) -> None:
    """Serve a web page and a JSON API."""
    from polyseme.disambiguator.model import Disambiguator

    try:
        from polyseme.server.running import listen, run
    except ModuleNotFoundError:
        raise missing_extra("serve", "polyseme serve") from None
    with listen(host, port) as socket:
        run(Disambiguator.opened(loading), socket, max_bytes, max_queue)
