"""Which synset a Wiktionary sense is: the one that its words have in most languages' wordnets.

German "Gipfel" is "cumbre", "sommet" and "toppmöte" in one sense, and those share a synset.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.wordnet import shipped_wordnet
from recipes.wordnets.findings import Key
from recipes.wordnets.sources import lemma_of
from recipes.wordnets.wikdict import TranslatedSense

# A word multiplies the odds of its synsets by this, over the root of their number.
_ODDS = 10.0
# Wordnets were translated from the same English words, so their votes are not independent.
_INDEPENDENCE = 0.8
# The log odds that a sense is none of the synsets that its words have.
_NONE = 2.5
_LEAST_CHANCE = 0.02
# A sum of such powers is nearly their maximum, which sparse products cannot give.
_POWER = 6

Words = tuple[Mapping[Key, int], sparse.csr_array]
"""A language's wordnet: the row of each word, and a 1 in that row for each of its synsets."""


class Votes(NamedTuple):
    """For one language. Each matrix has a row for each of its `lemmas`, and a column for a synset.

    senses:    its Wiktionary senses that are the synset. One in many languages counts more.
    agreement: how many other languages' wordnets have the synset for its best such sense.
    """

    lemmas: dict[Key, str]
    senses: sparse.csr_array
    agreement: sparse.csr_array

    def of(self, keys: Sequence[Key]) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Both matrices, with a row for each of these words, among which are all the `lemmas`."""
        rows = {key: row for row, key in enumerate(keys)}
        places = np.array([rows[key] for key in self.lemmas], int), np.arange(len(self.lemmas))
        moves = sparse.csr_array((np.ones(len(self.lemmas)), places), (len(keys), len(self.lemmas)))
        return moves @ self.senses, moves @ self.agreement


class Triangulation:
    def __init__(self, senses: Sequence[TranslatedSense], wordnets: Mapping[str, Words]) -> None:
        self._lemmas: dict[str, dict[Key, str]] = {}
        self._members: dict[str, sparse.csr_array] = {}
        self._breadth = np.array([len(sense.words) for sense in senses], np.float32)
        self._votes: dict[str, sparse.csr_array] = {}
        for code, own in _by_language(senses).items():
            if code in wordnets:
                self._add(code, own, senses, wordnets[code])
        self.languages = set(self._votes)
        if self._votes:
            votes = sum(self._votes.values())
            self._chances = _chances(votes)
            self._voters = sum(it.multiply(self._chances).sign() for it in self._votes.values())

    def _add(
        self, code: str, own: Sequence[int], senses: Sequence[TranslatedSense], wordnet: Words
    ) -> None:
        numbers: dict[tuple[str, str], int] = {}
        cells = [
            (n, numbers.setdefault((word, senses[n].letter), len(numbers)), 1 / place)
            for n in own
            for place, word in enumerate(senses[n].words[code], 1)
        ]
        written = [(lemma_of(word, code), letter) for word, letter in numbers]
        keys = [(spelling(lemma), letter) for lemma, letter in written]
        lemmas = self._lemmas[code] = {}
        for key, (lemma, _) in zip(keys, written, strict=True):
            # Of a word that is a name and a common noun, the common noun.
            if key not in lemmas or lemma.islower():
                lemmas[key] = lemma
        columns = {key: n for n, key in enumerate(lemmas)}
        rows, words, weights = np.array(cells).T
        column_of_word = np.array([columns[key] for key in keys], np.int32)
        places = rows.astype(np.int32), column_of_word[words.astype(int)]
        members = sparse.csr_array((weights, places), (len(senses), len(lemmas)), np.float32)
        self._members[code] = members
        row_of, synsets = wordnet
        listed = np.array([row_of.get(key, -1) for key in lemmas])
        odds = (listed >= 0) * _ODDS / np.sqrt(synsets.sum(axis=1))[listed]
        scaled = sparse.diags_array(odds.astype(np.float32)) @ synsets[listed]
        self._votes[code] = (members @ scaled).log1p()

    def votes(self, code: str) -> Votes:
        if code not in self.languages:
            nothing = sparse.csr_array((0, shipped_wordnet().n_labels))
            return Votes({}, nothing, nothing)
        members = self._members[code].T.tocsr()
        others = self._voters - self._votes[code].multiply(self._chances).sign()
        # A synset that others outvote gains nothing by its voters.
        best = self._chances.max(axis=1).toarray().ravel()
        sure = others.multiply(sparse.diags_array(1 / (best + _LEAST_CHANCE)) @ self._chances)
        agreement = (members.sign() @ sure.power(_POWER)).power(1 / _POWER)
        senses = members @ sparse.diags_array(self._breadth) @ self._chances
        lemmas = list(self._lemmas[code].items())
        rows = [n for n in np.flatnonzero(senses.sum(axis=1)).tolist() if lemmas[n][1]]
        return Votes(dict(lemmas[n] for n in rows), senses[rows], agreement[rows])


def _by_language(senses: Sequence[TranslatedSense]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for number, sense in enumerate(senses):
        for code in sense.words:
            numbers[code].append(number)
    return numbers


def _chances(votes: sparse.csr_array) -> sparse.csr_array:
    odds = (_INDEPENDENCE * votes.astype(np.float64)).expm1()
    chances = sparse.diags_array(1 / (odds.sum(axis=1) + np.exp(_NONE))) @ odds
    return sparse.csr_array(chances.multiply(chances > _LEAST_CHANCE), dtype=np.float32)
