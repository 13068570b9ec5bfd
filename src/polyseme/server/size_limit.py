"""Refuse a large request without holding it in memory."""

from collections.abc import Mapping

from fastapi import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class SizeLimit:
    """Counts the bytes as they come, since a client need not say their number, or say it truly.

    `limits` has the most bytes for the paths that begin with each key. The longest key counts.
    """

    def __init__(self, app: ASGIApp, limits: Mapping[str, int]) -> None:
        self._app, self._limits = app, sorted(limits.items(), reverse=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path, received = scope.get("path", ""), 0
        limit = next(most for start, most in self._limits if path.startswith(start))

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(
                    413, f"The request is over {limit:,} bytes. Send the text in parts."
                )
            return message

        await self._app(scope, counting, send)
