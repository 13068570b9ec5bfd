"""Put an application on a socket, and stop it promptly."""

import asyncio
import logging
import socket

import h11
import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from polyseme.base.errors import ResourceError

logger = logging.getLogger(__name__)

STALL_SECONDS = 20.0
_GRACE_SECONDS = 1


def listen(host: str, port: int) -> socket.socket:
    """Open the socket. This precedes loading the model, so that a busy port is reported at once."""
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


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class _Impatient(H11Protocol):
    """Hangs up on a client that falls silent in the middle of a request, or delays the exit."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._wait_anew()

    def data_received(self, data: bytes) -> None:
        self._wait_anew()
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        if self._timer:
            self._timer.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(_GRACE_SECONDS, self.transport.abort)

    def _wait_anew(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(STALL_SECONDS, self._drop_if_stalled)

    def _drop_if_stalled(self) -> None:
        if self.conn.their_state in (h11.IDLE, h11.SEND_BODY):
            self.transport.abort()


def server_for(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(app, http=_Impatient, ws="none", lifespan="on", log_level="warning")
    return uvicorn.Server(config)


def run(app: FastAPI, listener: socket.socket, address: str) -> None:
    logger.info("Serving at %s (Ctrl-C stops it)", address)
    server_for(app).run([listener])
