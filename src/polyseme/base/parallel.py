"""Work in batches and on threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import chain, islice
from threading import Event
from typing import TypeVar

from polyseme.base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)


def thread_count(requested: int | None) -> int:
    """The number asked for, or else the number of cores that this process may use."""
    if requested is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if requested < 1:
        raise InputError(f"threads must be at least 1, not {requested}.")
    return requested


def map_threads(function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """`function` of each item, in order. It must release the GIL to gain anything."""
    abandoned = _abandoned.get()

    def unless_abandoned(item: T) -> R:
        if abandoned and abandoned.is_set():
            raise CancelledError
        return function(item)

    if threads == 1 or len(items) < 2:
        return [unless_abandoned(item) for item in items]
    with ThreadPoolExecutor(min(threads, len(items))) as pool:
        return list(pool.map(unless_abandoned, items))


def map_ahead(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`function` of each item, in order, on a thread that keeps one item ahead of the caller.

    Once the caller stops, any `map_threads` within stops too, so that Ctrl-C need not wait.
    """
    rest = iter(items)
    first_two = list(islice(rest, 2))
    if len(first_two) < 2:
        yield from map(function, first_two)
        return
    abandoned = Event()
    pool = ThreadPoolExecutor(1, initializer=_abandoned.set, initargs=(abandoned,))
    futures = (pool.submit(function, item) for item in chain(first_two, rest))
    try:
        current = next(futures, None)
        while current:
            following = next(futures, None)
            yield current.result()
            current = following
    finally:
        abandoned.set()
        pool.shutdown(wait=False, cancel_futures=True)


def batched(items: Iterable[T], budget: int, cost: Callable[[T], int]) -> Iterator[list[T]]:
    """Consecutive items, cut as soon as their summed cost reaches `budget`."""
    batch: list[T] = []
    spent = 0
    for item in items:
        batch.append(item)
        spent += max(cost(item), 1)
        if spent >= budget:
            yield batch
            batch, spent = [], 0
    if batch:
        yield batch
