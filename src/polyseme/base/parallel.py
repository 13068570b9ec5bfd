"""Work in batches and on threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from operator import call
from typing import Any, Generic, TypeVar

from polyseme.base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Plan(Generic[R]):
    """Deferred work: `jobs` that may run on threads, and `finish`, which combines their results."""

    jobs: Sequence[Callable[[], Any]]
    finish: Callable[[Iterator[Any]], R]

    def then(self, step: Callable[[R], T]) -> "Plan[T]":
        return Plan(self.jobs, lambda results: step(self.finish(results)))

    def run(self, threads: int) -> R:
        return self.finish(_drained(deque(map_threads(call, self.jobs, threads))))


def _drained(results: deque[T]) -> Iterator[T]:
    while results:
        yield results.popleft()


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
    if threads == 1 or len(items) < 2:
        return list(map(function, items))
    with ThreadPoolExecutor(min(threads, len(items))) as pool:
        return list(pool.map(function, items))


def run_ahead(plans: Iterable[Plan[R]], workers: int) -> Iterator[R]:
    """Each plan's result, while other threads do the next plan's jobs, `workers` at a time.

    Those threads run no Python, which would stall the caller. The caller is one of the workers:
    rather than wait, it takes jobs from the back. Once it stops, no further job is begun.
    """
    rest = iter(plans)
    first_two = list(islice(rest, 2))
    if len(first_two) < 2:
        yield from (plan.run(workers) for plan in first_two)
        return

    def finished(plan: Plan[R], futures: deque[Future[Any]]) -> R:
        results: deque[Any] = deque()
        while workers > 1 and futures and futures[-1].cancel():
            futures.pop()
            results.appendleft(plan.jobs[len(futures)]())
        while futures:
            results.appendleft(futures.pop().result())
        return plan.finish(_drained(results))

    pool = ThreadPoolExecutor(max(workers - 1, 1))
    begun = ((plan, deque(map(pool.submit, plan.jobs))) for plan in chain(first_two, rest))
    try:
        waiting = deque(islice(begun, 1))
        while waiting:
            waiting.extend(islice(begun, 1))
            yield finished(*waiting.popleft())
    finally:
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
