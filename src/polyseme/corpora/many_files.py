"""Read many files in one run, so that a bad one does not lose the rest."""

import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from polyseme.base.errors import InputError, PolysemeError, ResourceError
from polyseme.base.text import Sentence

logger = logging.getLogger(__name__)

# A file that fails within this many sentences leaves none of them in the output.
_HELD_SENTENCES = 2000


class Failures:
    """The files of a run that could not be read. A run of one file fails at once."""

    def __init__(self, n_files: int) -> None:
        self._n_files = n_files
        self.causes: list[str] = []

    def add(self, error: PolysemeError, remark: str = "") -> None:
        if self._n_files == 1:
            raise error
        self.causes.append(f"{error}{remark}")

    def passing_over(
        self, paths: Sequence[Path], read: Callable[[Path], Iterator[Sentence]]
    ) -> Iterator[Sentence]:
        """The sentences of all the files that can be read. The others are recorded.

        If none can be read it raises, so that no output is written.
        """
        has_read = False
        for path in paths:
            n_given, sentences = 0, read(path)
            try:
                held = list(islice(sentences, _HELD_SENTENCES if len(paths) > 1 else 0))
                for part in (held, sentences):
                    for sentence in part:
                        n_given += 1
                        yield sentence
                has_read = True
            except (InputError, ResourceError) as error:
                self.add(error, f" Its first {n_given:,} sentences were read." * bool(n_given))
        if not has_read and len(paths) == self._n_files:
            self.report("Nothing was written.")

    def report(self, outcome: str) -> None:
        """Raise InputError if any file failed."""
        if not self.causes:
            return
        for cause in self.causes[1:]:
            logger.warning("%s", cause)
        n_failed = len(self.causes)
        which = "" if n_failed == 1 else "The first: "
        raise InputError(
            f"{n_failed:,} of {self._n_files:,} files could not be read. {outcome} "
            f"{which}{self.causes[0]}"
        )
