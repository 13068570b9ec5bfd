from functools import partial
from threading import Barrier, Event, current_thread, get_ident

import pytest

from polyseme.base.parallel import Plan, run_ahead


def of_jobs(*jobs):
    return Plan(jobs, list)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_results_keep_their_order_and_plans_are_read_one_ahead(workers):
    numbers = iter(range(5))
    plans = (of_jobs(*(partial(pow, n, power) for power in range(9))) for n in numbers)
    results = run_ahead(plans, workers)
    assert next(results) == [1] + [0] * 8
    assert next(numbers) == 2
    assert list(results) == [[n**power for power in range(9)] for n in (1, 3, 4)]


def test_errors_are_passed_on():
    with pytest.raises(ZeroDivisionError):
        list(run_ahead([of_jobs(lambda: 1), of_jobs(lambda: 1 / 0)], 2))


def test_no_job_is_begun_once_nobody_wants_it():
    begun, released, done = Event(), Event(), []

    def step(number):
        begun.set()
        released.wait(10)
        done.append((number, current_thread()))

    results = run_ahead([of_jobs(), of_jobs(*(partial(step, n) for n in range(3)))], 2)
    next(results)
    assert begun.wait(10)
    results.close()
    released.set()
    while not done:
        released.wait()
    done[0][1].join(10)
    assert [number for number, _ in done] == [0]


def test_the_caller_is_one_of_the_workers_and_runs_all_the_python():
    both = Barrier(2, timeout=30)

    def meet():
        both.wait()
        return get_ident()

    plan = of_jobs(meet, meet).then(lambda workers: (workers, get_ident()))
    (helper, caller), finisher = next(run_ahead([plan, of_jobs()], 2))
    assert helper != caller == finisher == get_ident()
