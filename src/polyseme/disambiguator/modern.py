"""Notice a word that `--inventory modern` would give another sense, so that users learn of it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from polyseme.base.lines import Lines
from polyseme.base.products import Matrix
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import UNTAGGED, Target
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.encoders.pooling import span_vector
from polyseme.finders.scorer import features_of
from polyseme.inventories import MODERN_WORDS, Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.languages.sentences import sentence_around

# After so many words that kept their senses, a text is unlikely to gain much.
_MOST_CHECKS = 40
# A narrow lead is no reason to change the inventory.
_LEAST_LEAD = 0.5


@cache
def _words() -> Lines:
    return Lines(MODERN_WORDS.read_text("utf-8"))


class ModernWatch:
    """Looks at answers until one would change, and then has a `note` that says so.

    It is silent if the user has chosen an inventory, or the model has senses of its own.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, parts = pipeline, pipeline.parts
        is_wordnet = parts.space and parts.projection and parts.inventory is parts.inventory.wordnet
        self._checks_left = _MOST_CHECKS if is_wordnet and not pipeline.loading.inventory else 0
        self.note: str | None = None

    @property
    def is_looking(self) -> bool:
        return self._checks_left > 0

    def watched(self, tagged: Iterable[Tagged]) -> Iterator[Tagged]:
        """The sentences come with their vectors, and leave without them."""
        projection = self._pipeline.parts.projection
        for sentence, targets in tagged:
            vectors = sentence.vectors
            if vectors is not None:
                is_english = (sentence.language or self._pipeline.language) == "en"
                pairs = zip(sentence.targets or (), targets, strict=True)
                for found, target in pairs if is_english and self.is_looking else ():
                    if self._may_change(target):
                        span = span_vector(vectors, found.tokens)
                        self._check(target, np.asarray(features_of([span], projection)))
                sentence = replace(sentence, vectors=None)
            yield sentence, targets

    def look_at(self, text: str, offset: int, targets: Iterable[Prediction]) -> None:
        """For English text whose vectors are gone. It begins at `offset` in the document."""
        for target in filter(self._may_change, targets):
            sentence, at = sentence_around(text, target.start - offset, target.end - offset, "en")
            marked = replace(sentence, targets=(Target(at, "", UNTAGGED),))
            self._check(target, self._pipeline.points([marked]))

    def _may_change(self, target: Prediction) -> bool:
        return (
            self.is_looking
            and target.pos != "PROPN"
            and _words().has_prefix(f"{target.lemma} {LETTER_OF_POS.get(target.pos)}")
        )

    def _check(self, target: Prediction, point: Matrix) -> None:
        # Unpacking the table takes longer than tagging a sentence, and most do not need it.
        from polyseme.inventories.shipped import modern_wordnet

        modern = modern_wordnet()
        senses = modern.senses(target.lemma, target.pos)
        old = {sense.label for sense in modern.wordnet.senses(target.lemma, target.pos)}
        is_added = np.array([sense.label not in old for sense in senses], bool)
        if not is_added.any():
            return

        def score(sense: Sense) -> float:
            classifier, row = self._pipeline.parts.classifier, sense.label
            if modern.tables.prototypes and row >= modern.first_label:
                classifier, row = modern.tables.prototypes, row - modern.first_label
            return float(classifier.scores(point, np.array([row]))[0]) + sense.prior

        self._checks_left -= 1
        best = int(np.argmax(np.array(list(map(score, senses))) - _LEAST_LEAD * is_added))
        if is_added[best]:
            definition = modern.describe(senses[best]).definition
            self._checks_left = 0
            self.note = (
                f'"{" ".join(target.text.split())}" may mean "{definition}" here, which '
                "WordNet 3.0 lacks. --inventory modern adds today's English, and "
                "POLYSEME_INVENTORY=modern in the environment makes that your default."
            )
