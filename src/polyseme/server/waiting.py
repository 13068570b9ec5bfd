"""Wait for work on another thread, but only for as long as its client does."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

T = TypeVar("T")


async def while_wanted(request: Request, result: Future[T]) -> T:
    """If the client hangs up, work that has not begun is dropped. Read the body first."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    work, leaving = asyncio.wrap_future(result), asyncio.ensure_future(hang_up())
    either: list[asyncio.Future[Any]] = [work, leaving]
    try:
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        work.cancel()
        leaving.cancel()


def on_own_thread(work: Callable[[], T]) -> Future[T]:
    """Run the work on a thread that, unlike a pool's, does not keep the process from ending."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result
