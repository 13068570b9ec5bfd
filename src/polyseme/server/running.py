"""Put the application on a socket."""

import logging
import socket

import uvicorn

from polyseme.base.errors import ResourceError
from polyseme.disambiguator.model import Disambiguator
from polyseme.server.routes import create_app

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    """Taken before the model is loaded, so that a busy port is reported at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise ResourceError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port or --host."
        ) from error
    # Otherwise a reply's body waits some 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run(wsd: Disambiguator, listener: socket.socket, max_bytes: int, max_queue: int) -> None:
    # The first request should not wait for compiled code to load.
    wsd("The bank is open.")
    host, port = listener.getsockname()[:2]
    logger.info(
        "Serving at http://%s:%d (Ctrl-C stops it)", f"[{host}]" if ":" in host else host, port
    )
    config = uvicorn.Config(create_app(wsd, max_bytes, max_queue), log_level="warning")
    uvicorn.Server(config).run([listener])
