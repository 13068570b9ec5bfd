"""Gather the requests that are waiting into one call of the model."""

import queue
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import Any

from polyseme.base.results import Document
from polyseme.model import Disambiguator

# While one thread is in Python, the other keeps the encoder busy.
_WORKERS = 2
# A batch is finished even if its clients leave, so it is no larger than the encoder needs.
_BATCH_CHARACTERS = 16_000
_PATIENCE_SECONDS = 0.5


@dataclass(frozen=True)
class _Job:
    """`finish` gets what `stream` gives for the texts and options, and its result is the job's."""

    texts: list[str]
    finish: Callable[[list[Document]], Any]
    options: Mapping[str, Any]
    result: Future[Any] = field(default_factory=Future)


class Batcher:
    """Batches the requests that arrive while the model is busy. A lone request never waits."""

    def __init__(self, wsd: Disambiguator, max_queue: int) -> None:
        self._wsd = wsd
        self._waiting: queue.Queue[_Job] = queue.Queue(max_queue)
        self._stopping = threading.Event()

    @property
    def waiting(self) -> int:
        return self._waiting.qsize()

    def submit(
        self,
        texts: list[str],
        finish: Callable[[list[Document]], Any],
        options: Mapping[str, Any] | None = None,
    ) -> Future[Any]:
        """Raises queue.Full if too many are waiting."""
        job = _Job(texts, finish, options or {})
        self._waiting.put_nowait(job)
        return job.result

    @contextmanager
    def running(self) -> Iterator[None]:
        self._stopping.clear()
        workers = [threading.Thread(target=self._work, daemon=True) for _ in range(_WORKERS)]
        for worker in workers:
            worker.start()
        try:
            yield
        finally:
            self._stopping.set()
            for worker in workers:
                worker.join(_PATIENCE_SECONDS)

    def _work(self) -> None:
        while not self._stopping.is_set():
            jobs: list[_Job] = []
            size = 0
            while size < _BATCH_CHARACTERS:
                try:
                    job = self._waiting.get(block=not jobs, timeout=0.1)
                except queue.Empty:
                    break
                if job.result.set_running_or_notify_cancel():
                    jobs.append(job)
                    size += sum(map(len, job.texts))
            for _, alike in groupby(jobs, lambda job: job.options):
                self._run(list(alike))

    def _run(self, jobs: list[_Job]) -> None:
        try:
            documents = self._wsd.stream(
                (text for job in jobs for text in job.texts), **jobs[0].options
            )
            for job in jobs:
                job.result.set_result(job.finish(list(islice(documents, len(job.texts)))))
        except Exception as error:
            unfinished = [job for job in jobs if not job.result.done()]
            if len(unfinished) == 1:
                unfinished[0].result.set_exception(error)
                return
            # One request's error must not fail the others in its batch.
            for job in unfinished:
                self._run([job])
