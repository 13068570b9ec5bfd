"""`polyseme serve`."""

import socket
from typing import Annotated

import typer

from polyseme.base.errors import missing_extra
from polyseme.disambiguator.settings import Loading

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


def listening(host: str, port: int, command: str) -> socket.socket:
    try:
        from polyseme.server.running import listen
    except ModuleNotFoundError:
        raise missing_extra("serve", f"polyseme {command}") from None
    return listen(host, port)


def serve(
    port: Port = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any other lets other machines in, unchecked.")
    ] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name that a proxy passes on, besides localhost."),
    ] = None,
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
    with listening(host, port, "serve") as listener:
        from polyseme.base.hosts import is_loopback
        from polyseme.model import open_model
        from polyseme.server.guard import HostGuard
        from polyseme.server.routes import create_app
        from polyseme.server.running import address_of, run

        wsd = open_model(loading)
        # The first request should not wait for compiled code to load.
        wsd("The bank is open.")
        app = create_app(wsd, max_bytes, max_queue)
        if allow_host or is_loopback(listener.getsockname()[0]):
            app.add_middleware(HostGuard, allowed=allow_host or ())
        run(app, listener, address_of(listener))
