"""Send each question at most once, several at a time, and count the cost."""

import logging
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from polyseme.second_opinion.answer_cache import AnswerCache
from polyseme.second_opinion.prompt import Question
from polyseme.second_opinion.settings import AskOptions
from polyseme.second_opinion.tally import Reply, Tally

logger = logging.getLogger(__name__)

# After so many, the server is down or out of credit, and each further try would only waste time.
_FAILURES_IN_A_ROW = 20
_SECONDS_BETWEEN_LINES = 10
_GIVEN_UP = Reply(failure=f"not sent, after {_FAILURES_IN_A_ROW} failures in a row")


class Dispatcher:
    def __init__(self, options: AskOptions, tally: Tally) -> None:
        self._tally, self._limit = tally, options.ask_limit
        self._cache = AnswerCache(tally.model, options.ask_url or "")
        self._client = None
        if options.ask_url and not options.ask_dry_run:
            from polyseme.second_opinion.client import ChatClient

            self._client = ChatClient(tally.model, options.ask_url, options.ask_timeout)
        self._pool = ThreadPoolExecutor(options.ask_parallel)
        # The questions of this run whose choice is not in the cache: on their way, or failed.
        self._open: dict[bytes, Future[Reply]] = {}
        self._lock = threading.Lock()
        self._failures_in_a_row, self._has_given_up = 0, False
        self._last_line = time.monotonic()

    def check(self) -> None:
        """Once it has answers, a run may need no server at all."""
        if self._client and self._cache.is_empty():
            self._client.check()

    def submit(self, question: Question) -> "Future[Reply]":
        if earlier := self._open.get(question.digest):
            self._tally.cached += 1
            return earlier
        if choice := self._cache.get(question):
            self._tally.cached += 1
            return _finished(Reply(choice))
        if self._client is None:
            self._tally.requests += 1
            self._tally.tokens += question.n_tokens
            return self._open.setdefault(question.digest, _NOT_ASKED)
        if self._has_given_up:
            # Not remembered, or memory would grow with the rest of the corpus.
            return _finished(_GIVEN_UP)
        if self._tally.requests:
            future = self._pool.submit(self._ask, question)
        else:
            # The first goes alone, so that a wrong key or address costs one request.
            future = _finished(self._ask(question))
        return self._open.setdefault(question.digest, future)

    def reply(self, question: Question, future: "Future[Reply]") -> Reply:
        """Wait for the reply to a question."""
        reply = future.result()
        if reply.choice:
            self._open.pop(question.digest, None)
        if reply.failure:
            self._tally.fail(reply.failure)
        return reply

    def close(self) -> None:
        """Requests that are under way still put their choices in the cache."""
        self._pool.shutdown(wait=False, cancel_futures=True)

    def _ask(self, question: Question) -> Reply:
        if self._has_given_up or self._client is None:
            return _GIVEN_UP
        reply = self._client.ask(question)
        if reply.choice:
            self._cache.put(question, reply.choice)
        with self._lock:
            self._tally.requests += 1
            self._tally.tokens += reply.n_tokens
            self._failures_in_a_row = 0 if reply.choice else self._failures_in_a_row + 1
            self._has_given_up |= self._failures_in_a_row >= _FAILURES_IN_A_ROW
            self._show_progress()
        return reply

    def _show_progress(self) -> None:
        """In lines, as the command may be drawing a bar of its own."""
        if time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            most = f" of at most {self._limit:,}" if self._limit else ""
            logger.info("Asking %s: %s%s...", self._tally.model, f"{self._tally.requests:,}", most)


def _finished(reply: Reply) -> "Future[Reply]":
    future: Future[Reply] = Future()
    future.set_result(reply)
    return future


_NOT_ASKED = _finished(Reply())
