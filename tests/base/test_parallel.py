import time
from threading import Barrier, Event

import pytest

from polyseme.base.parallel import map_ahead, map_threads


def test_map_ahead_keeps_the_order_and_reads_one_item_ahead():
    items = iter(range(5))
    results = map_ahead(lambda item: -item, items)
    assert next(results) == 0
    assert next(items) == 2
    assert list(results) == [-1, -3, -4]


def test_map_ahead_passes_errors_on():
    with pytest.raises(ZeroDivisionError):
        list(map_ahead(lambda item: 1 / item, [1, 0]))


def test_work_ahead_stops_once_nobody_wants_it():
    begun, released, ended, done = Event(), Event(), Event(), []

    def step(number):
        begun.set()
        released.wait(10)
        done.append(number)

    def work(steps):
        try:
            return map_threads(step, steps, 1)
        finally:
            if steps:
                ended.set()

    results = map_ahead(work, [[], [1, 2, 3]])
    next(results)
    assert begun.wait(10)
    results.close()
    released.set()
    assert ended.wait(10)
    assert done == [1]


def test_work_ahead_leaves_the_caller_a_core_until_it_waits():
    both, is_busy, running, counts = Barrier(2, timeout=30), Event(), [], []

    def alone(item):
        running.append(item)
        time.sleep(0.01)
        counts.append(len(running))
        running.remove(item)

    def work(is_first):
        if is_first:
            return map_threads(lambda _: both.wait(), range(2), 2)
        is_busy.wait()
        return map_threads(alone, range(6), 2)

    results = map_ahead(work, [True, False])
    assert sorted(next(results)) == [0, 1]
    is_busy.set()
    while len(counts) < 6:
        time.sleep(0.01)
    assert counts == [1] * 6
