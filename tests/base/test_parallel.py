from threading import Event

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
