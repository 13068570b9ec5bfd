"""Keep other web sites, and other machines, away from a server."""

import secrets
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from polyseme.base.hosts import is_loopback


class HostGuard:
    """Answers only at this machine's own names, and at those that are `allowed` for a proxy.

    A site whose name has been pointed at this machine could otherwise read the replies.
    """

    def __init__(self, app: ASGIApp, allowed: Iterable[str] = ()) -> None:
        self._app = app
        self._allowed = {_name_in(name.rpartition("//")[2]) for name in allowed} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            name = _name_in(Request(scope).headers.get("host", ""))
            if not (is_loopback(name) or name in self._allowed):
                detail = "This server answers only at localhost. Add other names with --allow-host."
                return await _refused(403, detail)(scope, receive, send)
        return await self._app(scope, receive, send)


class Guard:
    """Guards a workbench project. With no `token`, it answers only at this machine's names."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        if self._token is None and not is_loopback(_name_in(host)):
            return _refused(403, "This project answers only at localhost or 127.0.0.1.")
        # A link from elsewhere may open the page, which holds nothing until its scripts ask.
        is_visit = request.method == "GET" and request.scope["path"] == "/"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") or (
            headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")
        )
        if is_foreign and not is_visit:
            return _refused(403, "Other web sites may not use this project.")
        return None if self._token is None else self._without_token(request, self._token, is_visit)

    def _without_token(self, request: Request, token: str, is_visit: bool) -> Response | None:
        def is_right(given: str) -> bool:
            return secrets.compare_digest(given.encode(), token.encode())

        # Cookies are shared between the ports of one host.
        cookie = f"polyseme-{request.scope['server'][1]}"
        if is_visit and is_right(request.query_params.get("token", "")):
            response = RedirectResponse(".", 303)
            response.set_cookie(cookie, token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if is_right(request.cookies.get(cookie, "")) or is_right(bearer):
            return None
        return _refused(
            401, "This project needs its token. Open the address that polyseme printed."
        )


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _refused(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status)
