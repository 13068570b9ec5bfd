"""Work in batches and on threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from itertools import chain, islice
from threading import Condition
from typing import TypeVar

from polyseme.base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


class _Cores:
    """Shared by a caller and the threads that work ahead of it.

    The caller is the one thread that all must pass through, so it keeps a core until it waits.
    """

    def __init__(self) -> None:
        self._changed = Condition()
        self._in_use = 1
        self._is_abandoned = False

    def _add(self, number: int) -> None:
        with self._changed:
            self._in_use += number
            self._changed.notify_all()

    @contextmanager
    def one_of(self, threads: int) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: self._is_abandoned or self._in_use < max(threads, 2))
            if self._is_abandoned:
                raise CancelledError
            self._in_use += 1
        try:
            yield
        finally:
            self._add(-1)

    def wait_for(self, future: Future[R]) -> R:
        self._add(-1)
        try:
            return future.result()
        finally:
            self._add(1)

    def abandon(self) -> None:
        self._is_abandoned = True
        self._add(0)


_cores: ContextVar[_Cores | None] = ContextVar("cores", default=None)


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
    cores = _cores.get()

    def in_turn(item: T) -> R:
        with cores.one_of(threads) if cores else nullcontext():
            return function(item)

    if threads == 1 or len(items) < 2:
        return [in_turn(item) for item in items]
    with ThreadPoolExecutor(min(threads, len(items))) as pool:
        return list(pool.map(in_turn, items))


def map_ahead(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`function` of each item, in order, on a thread that keeps one item ahead of the caller.

    Once the caller stops, any `map_threads` within stops too, so that Ctrl-C need not wait.
    """
    rest = iter(items)
    first_two = list(islice(rest, 2))
    if len(first_two) < 2:
        yield from map(function, first_two)
        return
    cores = _Cores()
    pool = ThreadPoolExecutor(1, initializer=_cores.set, initargs=(cores,))
    futures = (pool.submit(function, item) for item in chain(first_two, rest))
    try:
        current = next(futures, None)
        while current:
            following = next(futures, None)
            yield cores.wait_for(current)
            current = following
    finally:
        cores.abandon()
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
