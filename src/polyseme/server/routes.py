"""The routes. Each hands its work to the batcher, and the event loop never runs the model."""

import queue
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.requests import ClientDisconnect

from polyseme import __version__
from polyseme.base.errors import PolysemeError
from polyseme.base.escaping import json_text
from polyseme.base.explanations import Explanation
from polyseme.base.results import Document, Prediction
from polyseme.model import Disambiguator
from polyseme.server import schemas
from polyseme.server.batching import Batcher
from polyseme.server.size_limit import SizeLimit
from polyseme.server.static import add_page
from polyseme.server.tagging_page import about_model, corrected_sheet, every_sense, with_notes
from polyseme.server.waiting import while_wanted

_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in [
        (400, "The body is not JSON in UTF-8."),
        (413, "The request is too large."),
        (422, "The request is wrong."),
        (429, "The queue is full."),
    ]
}
_NAMED_FAULTS, _LONGEST_PLACE = 3, 60
# Beside its text, a sheet's request has each word's sense and definition.
_SHEET_TO_TEXT = 100


def reply(body: Any, status: int = 200) -> Response:
    return Response(json_text(body), status, media_type="application/json")


def refusing(status: int, detail: str | None = None) -> Callable[[Request, Exception], Response]:
    return lambda _, error: reply({"detail": detail or str(error)}, status)


def _invalid(request: Request, error: Any) -> Response:
    every = error.errors()
    faults = [
        f"{'.'.join(map(str, fault['loc']))[:_LONGEST_PLACE]}: {fault['msg']}"
        for fault in every[:_NAMED_FAULTS]
    ]
    if len(every) > _NAMED_FAULTS:
        faults.append(f"and {len(every) - _NAMED_FAULTS:,} more")
    is_json = "json" in request.headers.get("content-type", "")
    advice = "" if is_json else " Send JSON, with the header Content-Type: application/json."
    return reply(
        {"detail": f"{'; '.join(faults)}.{advice}"},
        400 if every[0]["type"] == "json_invalid" else 422,
    )


def create_app(
    wsd: Disambiguator,
    max_bytes: int = 200_000,
    max_queue: int = 128,
    *,
    page: str = "/",
    other_limits: Mapping[str, int] | None = None,
) -> FastAPI:
    """The tagging page is at `page`. `other_limits` are the most bytes for routes added later."""
    batcher = Batcher(wsd, max_queue)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with batcher.running():
            yield

    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(
        title="polyseme", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    limits = {"": max_bytes, "/page/sheet": _SHEET_TO_TEXT * max_bytes, **(other_limits or {})}
    app.add_middleware(SizeLimit, limits=limits)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(PolysemeError, refusing(422))
    app.add_exception_handler(400, refusing(400, "The body cannot be read. Send JSON, in UTF-8."))
    app.add_exception_handler(ClientDisconnect, refusing(408, "The client has gone."))
    add_page(app, page, "tagging")

    async def queued(
        request: Request,
        texts: list[str],
        finish: Callable[[list[Document]], Response],
        options: Mapping[str, Any] | None = None,
    ) -> Response:
        try:
            result = batcher.submit(texts, finish, options)
        except queue.Full:
            raise HTTPException(
                429, "The server is busy. Try again.", {"Retry-After": "1"}
            ) from None
        response: Response = await while_wanted(request, result)
        return response

    @app.post(
        "/v1/tag", response_model=schemas.TaggedText | schemas.TaggedBatch, responses=_PROBLEMS
    )
    async def tag(body: schemas.TagRequest, request: Request) -> Response:
        """Tag every word of a text, or of each text of a batch. Offsets are code points."""

        def finish(documents: list[Document]) -> Response:
            tagged = [document.to_dict() for document in documents]
            return reply(tagged[0] if body.texts is None else {"documents": tagged})

        texts = [body.text or ""] if body.texts is None else body.texts
        options = body.model_dump(exclude={"text", "texts"}, exclude_defaults=True)
        return await queued(request, texts, finish, options)

    @app.post("/v1/disambiguate", response_model=Prediction, responses=_PROBLEMS)
    async def disambiguate(body: schemas.TargetRequest, request: Request) -> Response:
        """The sense of one word."""
        asked = body.model_dump()
        return await queued(request, [], lambda _: reply(wsd.disambiguate(**asked).to_dict()))

    @app.post("/v1/explain", response_model=Explanation, responses=_PROBLEMS)
    async def explain(body: schemas.ExplainRequest, request: Request) -> Response:
        """What spoke for one word's best sense, and what for the next."""
        asked = body.model_dump()
        return await queued(request, [], lambda _: reply(wsd.explain(**asked).to_dict()))

    @app.get("/health")
    async def health() -> schemas.Health:
        """Answers even while the model is busy."""
        return schemas.Health(
            status="ok", model=wsd.name, version=__version__, waiting=batcher.waiting
        )

    @app.get("/page/model", include_in_schema=False)
    def model() -> Response:
        return reply(about_model(wsd) | {"max_bytes": max_bytes})

    @app.post("/page/tag", include_in_schema=False)
    async def tag_for_page(body: schemas.PageRequest, request: Request) -> Response:
        return await queued(request, [body.text], lambda found: reply(with_notes(wsd, found[0])))

    @app.post("/page/senses", include_in_schema=False)
    async def senses(body: schemas.SensesRequest, request: Request) -> Response:
        return await queued(request, [], lambda _: reply(every_sense(wsd, body)))

    @app.post("/page/sheet", include_in_schema=False)
    def sheet(body: schemas.SheetRequest) -> Response:
        return Response(corrected_sheet(body), media_type="application/octet-stream")

    return app
