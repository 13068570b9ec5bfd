"""The routes behind the workbench's page. They serve that page alone, and may change with it."""

from fastapi import Depends, FastAPI

from polyseme.annotation.actions import ConflictError
from polyseme.annotation.project import Project
from polyseme.annotation.store import StoreError
from polyseme.server.guard import Guard
from polyseme.server.routes import create_app, refusing
from polyseme.server.static import add_page
from polyseme.server.workbench.project_routes import MOST_UPLOAD_BYTES, project_routes
from polyseme.server.workbench.word_routes import word_routes

# The first has room for the ids of all of a word's lines.
_LIMITS = {"/project/": 4_000_000, "/project/uploads/": MOST_UPLOAD_BYTES}


def create_workbench(project: Project, annotator: str, token: str | None) -> FastAPI:
    """`annotator` is who labels until the page is told another name."""
    app = create_app(project.wsd, page="/tagging", other_limits=_LIMITS)
    add_page(app, "/", "workbench")

    async def same_project(opened: str | None = None) -> None:
        """A tab that was left open must not label another project's lines by their numbers."""
        if opened not in (None, project.identity):
            raise ConflictError("Another project is open at this address now. Reload the page.")

    for router in (project_routes(project, annotator), word_routes(project)):
        app.include_router(router, include_in_schema=False, dependencies=[Depends(same_project)])
    app.add_exception_handler(ConflictError, refusing(409))
    app.add_exception_handler(StoreError, refusing(507))
    app.add_middleware(Guard, token=token)
    return app
