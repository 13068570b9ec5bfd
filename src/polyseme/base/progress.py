"""How long jobs report on themselves. The library reports; only the CLI draws."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

_display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    """Send every stage that starts inside the block to `display`."""
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


@contextmanager
def stage(title: str, total: int | None = None) -> Iterator[Advance]:
    """One stage of work. Call the yielded function with each number of steps done."""
    display = _display.get()
    if display is None:
        yield lambda steps: None
    else:
        with display(title, total) as advance:
            yield advance


def counted(items: Iterable[T], advance: Advance) -> Iterator[T]:
    """Yield the items, and advance the progress bar by one for each."""
    for item in items:
        yield item
        advance(1)
