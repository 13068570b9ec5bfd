"""Notice a word that `--inventory modern` would give another sense, so that users learn of it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

from polyseme.base.products import Matrix
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import UNTAGGED, Target
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.inventories import Sense
from polyseme.inventories.shipped import modern_wordnet
from polyseme.languages.sentences import sentence_around

# Each check encodes a sentence again.
_MOST_CHECKS = 40
# The check reads a sentence without the finder's corrections, so a narrow lead may not be real.
_LEAST_LEAD = 0.5


@cache
def _lemmas() -> Future[frozenset[str]]:
    """Unpacking the table takes as long as tagging a first sentence, so a thread does it then."""
    pool = ThreadPoolExecutor(1)
    lemmas = pool.submit(
        lambda: frozenset(line.partition("\t")[0] for line in modern_wordnet().tables.senses)
    )
    pool.shutdown(wait=False)
    return lemmas


class ModernWatch:
    """Looks at answers until one would change, and then has a `note` that says so.

    It is silent if the user has chosen an inventory, or the model has senses of its own.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, parts = pipeline, pipeline.parts
        is_wordnet = parts.space and parts.projection and parts.inventory is parts.inventory.wordnet
        self._checks_left = _MOST_CHECKS if is_wordnet and not pipeline.loading.inventory else 0
        self.note: str | None = None
        if self._checks_left and pipeline.language == "en":
            _lemmas()

    def watched(self, tagged: Iterable[Tagged]) -> Iterator[Tagged]:
        for sentence, targets in tagged:
            if self._checks_left and (sentence.language or self._pipeline.language) == "en":
                self.look_at(sentence.text, sentence.start, targets)
            yield sentence, targets

    def look_at(self, text: str, offset: int, targets: Iterable[Prediction]) -> None:
        """The text is English, and begins at `offset` in the targets' document."""
        for target in targets:
            if not self._checks_left:
                return
            if target.lemma not in _lemmas().result() or target.pos == "PROPN":
                continue
            if sense := self._added_sense(text, offset, target):
                definition = modern_wordnet().describe(sense).definition
                self._checks_left = 0
                self.note = (
                    f'"{" ".join(target.text.split())}" may mean "{definition}" here, which '
                    "WordNet 3.0 lacks. --inventory modern adds today's English, and "
                    "POLYSEME_INVENTORY=modern in the environment makes that your default."
                )

    def _added_sense(self, text: str, offset: int, target: Prediction) -> Sense | None:
        """The modern sense that would beat WordNet 3.0's here, if there is one."""
        modern = modern_wordnet()
        senses = modern.senses(target.lemma, target.pos)
        old = {sense.label for sense in modern.wordnet.senses(target.lemma, target.pos)}
        is_added = np.array([sense.label not in old for sense in senses], bool)
        if not is_added.any():
            return None
        self._checks_left -= 1
        sentence, at = sentence_around(text, target.start - offset, target.end - offset, "en")
        point = self._pipeline.points([replace(sentence, targets=(Target(at, "", UNTAGGED),))])
        scores = np.array([self._score(point, sense) for sense in senses])
        best = int(np.argmax(scores - _LEAST_LEAD * is_added))
        return senses[best] if is_added[best] else None

    def _score(self, point: Matrix, sense: Sense) -> float:
        modern = modern_wordnet()
        classifier, row = self._pipeline.parts.classifier, sense.label
        if modern.tables.prototypes and row >= modern.first_label:
            classifier, row = modern.tables.prototypes, row - modern.first_label
        return float(classifier.scores(point, np.array([row]))[0]) + sense.prior
