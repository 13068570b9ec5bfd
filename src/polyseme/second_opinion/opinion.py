"""Pass tagged sentences through, with a language model's choices for the doubtful words."""

import gzip
import heapq
import pickle
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from polyseme.base.parallel import batched
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence
from polyseme.disambiguator.coarse import classes
from polyseme.disambiguator.lexicons import Lexicons
from polyseme.formats.tables import TableRow
from polyseme.second_opinion.dispatcher import Dispatcher
from polyseme.second_opinion.prompt import Question, question_about
from polyseme.second_opinion.revising import certainty, decided
from polyseme.second_opinion.settings import AskOptions
from polyseme.second_opinion.tally import Reply, Tally

# How far the input is read ahead of a slow reply.
_QUESTIONS_AHEAD_FOR_EACH_REQUEST, _SENTENCES_AHEAD = 8, 1000
_TARGETS_SPOOLED_AT_ONCE = 2000


@dataclass(frozen=True)
class _Waiting:
    """`asked` has the questions about some of the `targets`, by their positions."""

    sentence: Sentence
    targets: list[Prediction]
    asked: dict[int, tuple[Question, "Future[Reply]"]]

    def is_answered(self) -> bool:
        return all(future.done() for _, future in self.asked.values())


class SecondOpinion:
    """Asks a language model about one run's doubtful words, with one budget and one `tally`."""

    def __init__(self, options: AskOptions, lexicons: Lexicons, coarse: str | None) -> None:
        self.options, self._lexicons = options, lexicons
        self.tally = Tally(str(options.ask), options.ask_dry_run)
        self._dispatcher = Dispatcher(options, self.tally)
        self._class_of = cache(lambda code: classes(coarse, lexicons.of(code)) if coarse else None)
        self._within_limit: set[bytes] | None = None

    def plan(self, tagged: Iterable[Tagged]) -> None:
        """Choose the most doubtful questions of a whole input that `revise` will get in parts.

        Those that are cached count too, so that a second run spends nothing.
        """
        limit = self.options.ask_limit or 0
        self._dispatcher.check()
        # The heap's top is the most confident answer or, in a tie, the latest.
        heap: list[tuple[float, int, bytes]] = []
        self._within_limit = chosen = set()
        targets = ((sentence, target) for sentence, own in tagged for target in own)
        for number, (sentence, target) in enumerate(targets):
            rank = (-certainty(target), -number)
            has_room = len(heap) < limit or (heap and rank > heap[0][:2])
            if has_room and self._is_doubtful(target):
                digest = self._question(sentence, target).digest
                if digest not in chosen:
                    chosen.add(digest)
                    heapq.heappush(heap, (*rank, digest))
                if len(heap) > limit:
                    chosen.remove(heapq.heappop(heap)[2])

    def revise(self, tagged: Iterable[Tagged]) -> Iterator[Tagged]:
        """Yield the revised sentences in order. With a limit, all the input is read first."""
        if self.options.ask_limit is not None and self._within_limit is None:
            tagged = self._planned(tagged)
        most_questions = _QUESTIONS_AHEAD_FOR_EACH_REQUEST * self.options.ask_parallel
        queue: deque[_Waiting] = deque()
        n_questions = 0
        for sentence, targets in tagged:
            queue.append(self._submitted(sentence, targets))
            n_questions += len(queue[-1].asked)
            while queue and (
                n_questions > most_questions
                or len(queue) > _SENTENCES_AHEAD
                or queue[0].is_answered()
            ):
                n_questions -= len(queue[0].asked)
                yield self._revised(queue.popleft())
        yield from map(self._revised, queue)

    def close(self) -> None:
        self._dispatcher.close()

    def _planned(self, tagged: Iterable[Tagged]) -> Iterator[Tagged]:
        """The sentences wait in a temporary file, as a pipe cannot be read twice."""
        with tempfile.TemporaryFile() as spool:
            n_batches = 0

            def spooled() -> Iterator[Tagged]:
                nonlocal n_batches
                with gzip.open(spool, "wb", compresslevel=1) as stream:
                    for batch in _in_batches(tagged):
                        pickle.dump(batch, stream)
                        n_batches += 1
                        yield from batch

            self.plan(spooled())
            spool.seek(0)
            with gzip.open(spool, "rb") as stream:
                for _ in range(n_batches):
                    yield from pickle.load(stream)

    def _is_doubtful(self, target: Prediction) -> bool:
        return certainty(target) < self.options.ask_below

    def _question(self, sentence: Sentence, target: Prediction) -> Question:
        return question_about(sentence, target, self._lexicons.of(sentence.language).inventory)

    def _submitted(self, sentence: Sentence, targets: list[Prediction]) -> _Waiting:
        asked = {}
        for position, target in enumerate(targets):
            if self._is_doubtful(target):
                self.tally.words += 1
                question = self._question(sentence, target)
                if self._within_limit is None or question.digest in self._within_limit:
                    asked[position] = question, self._dispatcher.submit(question)
                else:
                    self.tally.over_limit += 1
        return _Waiting(sentence, targets, asked)

    def _revised(self, waiting: _Waiting) -> Tagged:
        sentence, targets = waiting.sentence, list(waiting.targets)
        for position, (question, future) in waiting.asked.items():
            choice = self._dispatcher.reply(question, future).choice
            if choice and not self.options.ask_dry_run:
                ours, chosen = targets[position], question.candidate(choice)
                inventory = self._lexicons.of(sentence.language).inventory
                class_of = self._class_of(sentence.language)
                targets[position] = decided(ours, chosen, self.tally.model, inventory, class_of)
                self.tally.changed += targets[position].alternatives != ours.alternatives
        return sentence, targets


def _in_batches(tagged: Iterable[Tagged]) -> Iterator[list[Tagged]]:
    """A table's row is never split, as its sentences must still share it once unpickled."""

    def row_of(line: Tagged) -> object:
        return line[0].origin if isinstance(line[0].origin, TableRow) else object()

    def size(lines: list[Tagged]) -> int:
        return sum(len(targets) or 1 for _, targets in lines)

    rows = (list(lines) for _, lines in groupby(tagged, row_of))
    for batch in batched(rows, _TARGETS_SPOOLED_AT_ONCE, size):
        yield [line for lines in batch for line in lines]
