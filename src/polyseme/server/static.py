"""The pages' own files, which load nothing from elsewhere."""

from collections.abc import Callable
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

_FOLDER = Path(__file__).with_name("pages")
# Windows' registry can give scripts a type that browsers refuse to run.
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_POLICY = "default-src 'self'; img-src data:; base-uri 'none'"


def add_page(app: FastAPI, path: str, name: str) -> None:
    """A framed workbench could be made to take clicks that were meant for something else."""
    policy = _POLICY + ("; frame-ancestors 'none'" if name == "workbench" else "")
    parts = (file for folder in ("shared", name) for file in (_FOLDER / folder).iterdir())
    files = {f"/pages/{f.parent.name}/{f.name}": f for f in parts if f.suffix in (".js", ".css")}
    for route, file in (files | {path: _FOLDER / name / "index.html"}).items():
        app.add_api_route(route, _serving(file, policy), include_in_schema=False)


def _serving(file: Path, policy: str) -> Callable[[], FileResponse]:
    headers = {"Content-Security-Policy": policy, "Cache-Control": "no-cache"}
    return lambda: FileResponse(file, media_type=_TYPES[file.suffix], headers=headers)
