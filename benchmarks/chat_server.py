"""A loopback server of OpenAI's chat API, whose replies come from a function. Tests use it too."""

import json
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Request:
    body: dict[str, Any]
    headers: Mapping[str, str]

    @property
    def text(self) -> str:
        return self.body["messages"][-1]["content"]

    @property
    def question(self) -> dict[str, Any]:
        return json.loads(self.text)


@dataclass(frozen=True)
class Response:
    body: Any
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


def saying(content: str | None, refusal: str | None = None) -> Response:
    message = {"role": "assistant", "content": content, "refusal": refusal}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return Response({"object": "chat.completion", "choices": [choice]})


def choosing(choice: object) -> Response:
    return saying(json.dumps({"sense": str(choice)}))


def failing(status: int, message: str = "It failed.", **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response({"error": {"message": message}}, status, named)


class ChatServer(ThreadingHTTPServer):
    """It keeps the `requests` that it got. With a `key`, it refuses any other."""

    def __init__(self, reply: Callable[[Request], Response]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply, self.key = reply, ""
        self.requests: list[Request] = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ChatServer

    def do_GET(self) -> None:
        self._send(self._refusal("/v1/models") or Response({"object": "list", "data": []}))

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request := Request(body, dict(self.headers)))
        self._send(self._refusal("/v1/chat/completions") or self.server.reply(request))

    def _refusal(self, path: str) -> Response | None:
        sent = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.key and sent != self.server.key:
            return failing(401, f"Incorrect API key provided: {sent}")
        return None if self.path == path else failing(404, "Not found")

    def _send(self, response: Response) -> None:
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        headers = {"Content-Type": "application/json", "Content-Length": len(text.encode())}
        # The client may have stopped waiting.
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (headers | dict(response.headers)).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_: object) -> None:
        pass
