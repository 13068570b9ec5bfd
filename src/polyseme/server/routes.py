"""The routes. Each hands its work to the batcher, and the event loop never runs the model."""

import asyncio
import queue
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse

from polyseme import __version__
from polyseme.base.errors import PolysemeError
from polyseme.base.escaping import json_text
from polyseme.base.explanations import Explanation
from polyseme.base.results import Document, Prediction
from polyseme.disambiguator.model import Disambiguator
from polyseme.server import schemas
from polyseme.server.batching import Batcher
from polyseme.server.size_limit import SizeLimit

_PAGE = Path(__file__).with_name("page")
_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; img-src data:"}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in [
        (413, "The request is too large."),
        (422, "The request is wrong."),
        (429, "The queue is full."),
    ]
}


def _reply(body: Any, status: int = 200) -> Response:
    return Response(json_text(body), status, media_type="application/json")


def _tagged(document: Document) -> dict[str, Any]:
    sentences = [{"start": s.start, "end": s.start + len(s.text)} for s in document.sentences]
    targets = [target.to_dict() for target in document.targets]
    return {"text": document.text, "sentences": sentences, "targets": targets}


def _invalid(request: Request, error: Any) -> Response:
    faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
    is_json = "json" in request.headers.get("content-type", "")
    advice = "" if is_json else " Send JSON, with the header Content-Type: application/json."
    return _reply({"detail": f"{'; '.join(faults)}.{advice}"}, 422)


def _page_route(name: str, media_type: str) -> Callable[[], FileResponse]:
    return lambda: FileResponse(_PAGE / name, media_type=media_type, headers=_PAGE_HEADERS)


def create_app(wsd: Disambiguator, max_bytes: int, max_queue: int) -> FastAPI:
    batcher = Batcher(wsd, max_queue)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with batcher.running():
            yield

    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(
        title="polyseme", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.add_middleware(SizeLimit, max_bytes=max_bytes)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(PolysemeError, lambda _, error: _reply({"detail": str(error)}, 422))
    for path, file in _PAGE_FILES.items():
        app.add_api_route(path, _page_route(*file), include_in_schema=False)

    async def queued(texts: list[str], body: Callable[[list[Document]], Any]) -> Response:
        try:
            result = batcher.submit(texts, lambda documents: _reply(body(documents)))
        except queue.Full:
            raise HTTPException(
                429, "The server is busy. Try again.", {"Retry-After": "1"}
            ) from None
        reply: Response = await asyncio.wrap_future(result)
        return reply

    @app.post(
        "/v1/tag", response_model=schemas.TaggedText | schemas.TaggedBatch, responses=_PROBLEMS
    )
    async def tag(request: schemas.TagRequest) -> Response:
        """Tag every word of a text, or of each text of a batch. Offsets are code points."""
        if request.texts is None:
            return await queued([request.text or ""], lambda documents: _tagged(documents[0]))
        return await queued(
            request.texts, lambda documents: {"documents": [*map(_tagged, documents)]}
        )

    @app.post("/v1/disambiguate", response_model=Prediction, responses=_PROBLEMS)
    async def disambiguate(request: schemas.TargetRequest) -> Response:
        """The sense of one word."""
        return await queued([], lambda _: wsd.disambiguate(**request.model_dump()).to_dict())

    @app.post("/v1/explain", response_model=Explanation, responses=_PROBLEMS)
    async def explain(request: schemas.TargetRequest) -> Response:
        """Which atoms decided between one word's two best senses."""
        return await queued([], lambda _: wsd.explain(**request.model_dump()).to_dict())

    @app.get("/health")
    async def health() -> schemas.Health:
        """Answers even while the model is busy."""
        return schemas.Health(
            status="ok", model=wsd.name, version=__version__, waiting=batcher.waiting
        )

    return app
