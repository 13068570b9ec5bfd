"""A headword's senses in the shipped wordnet of its language, as prototypes with priors."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.inventories import Inventory
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.sense_keys import LETTER_OF_POS, POS_OF_LETTER
from polyseme.inventories.shipped import shipped_languages, wordless, wordnet_of
from polyseme.inventories.wordnet import shipped_wordnet


class HeadwordSynsets:
    def __init__(self, language: str) -> None:
        self._space = shared_space().classifier
        self._wordnet: Inventory = shipped_wordnet()
        if language != self._wordnet.language:
            self._space = foreign_classifier(self._space)
            is_shipped = language in shipped_languages()
            self._wordnet = wordnet_of(language) if is_shipped else wordless(language)

    def __call__(self, headwords: Iterable[tuple[str, str | None]]) -> LinearClassifier:
        """Each comes with its part of speech, or has any. One that is not listed adds no row."""
        priors: dict[int, float] = {}
        tagged = (
            (headword, tag)
            for headword, pos in headwords
            for tag in ([pos] if pos in LETTER_OF_POS else POS_OF_LETTER.values())
        )
        for headword, tag in dict.fromkeys(tagged):
            senses = self._wordnet.senses(headword, tag)
            if isinstance(self._wordnet, LinkedWordnet):
                senses += self._wordnet.guesses(headword, tag)
            priors |= {s.label: s.prior for s in senses if s.label < len(self._space.scales)}
        rows = self._space.rows(np.array(list(priors), np.intp))
        assert rows.biases is not None
        return replace(rows, biases=rows.biases + np.array(list(priors.values()), np.float32))
