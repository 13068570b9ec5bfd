"""Merge a language's sources, weigh each sense by what other languages say, and guess the rest.

Two things speak for a word's having a sense. Words of other languages that have the word's other
senses have this one too: that is its `support`. Or words that are spelled like it have it: those
are its `cognates`. The weights were chosen on SemEval-2013's Spanish set, both with all of Spanish
and with Wiktionary's part alone, which is as thin as German.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.inventories.linked_tables import Row, spelling
from polyseme.inventories.wordnet import shipped_wordnet
from recipes.wordnets.sources import Source

_LISTED_SUPPORT, _LISTED_COGNATES = 0.4, 1.75
_GUESS, _GUESS_SUPPORT, _GUESS_COGNATES = -1.5, 1.1, 3.0
# A concept that has many words of its own is less likely to be meant by this one.
_SYNONYMS = -0.7
_AUTOMATIC, _AUTOMATIC_TRUST = 1.5, 0.3
_LEAST_PRIOR, _MOST_GUESSES = -3.25, 5
_SUPPORT_FLOOR, _UNSEEN_WORDS, _MOST_COGNATES = 0.05, 5, 4

Key = tuple[str, str]
"""A word's spelling and letter."""


def _bare(spelled: str) -> str:
    if spelled.isascii():
        return spelled
    return "".join(c for c in unicodedata.normalize("NFD", spelled) if not unicodedata.combining(c))


def _matrix(rows: Sequence[Iterable[int]]) -> sparse.csr_array:
    """A 1 for each label of each row."""
    columns = [sorted(row) for row in rows]
    labels = np.array([label for row in columns for label in row], np.int32)
    edges = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    shape = (len(rows), shipped_wordnet().n_labels)
    return sparse.csr_array((np.ones(len(labels), np.float32), labels, edges), shape)


class Merger:
    """`languages_of[label]` is how many languages have a word for that synset."""

    def __init__(self, sources: Sequence[Source]) -> None:
        wordnet = shipped_wordnet()
        self._letters = [line[9].replace("s", "a") for line in wordnet.tables.synsets]
        self.sources: dict[str, list[Source]] = defaultdict(list)
        for source in sources:
            self.sources[source.language].append(source)
        own = [(word, label) for label in range(wordnet.n_labels) for word in wordnet.words(label)]
        trusted = {wordnet.language: own} | {
            language: [sense for s in its if not s.is_automatic for sense in s.senses]
            for language, its in self.sources.items()
        }
        self._bare: dict[Key, int] = {}
        self._words, self._spellings = {}, {}
        for language, senses in trusted.items():
            labels = defaultdict(set)
            for lemma, label in senses:
                labels[spelling(lemma), self._letters[label]].add(label)
            self._words[language] = _matrix(list(labels.values()))
            self._spellings[language] = np.array([self._number(key) for key in labels])
        every_word = sparse.vstack(list(self._words.values()), "csr")
        self._together = (every_word.T @ every_word).tocsr()
        self._cognates = sum(map(self._by_spelling, trusted))
        self.languages_of = np.sum([words.sum(axis=0) > 0 for words in self._words.values()], 0)

    def _number(self, key: Key) -> int:
        return self._bare.setdefault((_bare(key[0]), key[1]), len(self._bare))

    def _by_spelling(self, language: str) -> sparse.csr_array:
        """It has a last row with nothing in it, for spellings that no language has."""
        words = self._words[language].tocoo()
        places = (self._spellings[language][words.row], words.col)
        return sparse.csr_array((words.data, places), (len(self._bare) + 1, words.shape[1])).sign()

    def merged(self, language: str, vocabulary: Iterable[str]) -> list[Row]:
        """Each word's senses, the likeliest first. Unlisted words of the `vocabulary` may get
        guesses from their cognates.
        """
        listed = self._listed(language)
        automatic = sum(1 << n for n, s in enumerate(self.sources[language]) if s.is_automatic)
        written = {key: _usual(own.values()) for key, own in listed.items()}
        known = {spelled for spelled, _ in listed}
        for lemma in sorted(vocabulary, key=lambda lemma: (not lemma.islower(), lemma)):
            if len(lemma) > 3 and (spelled := spelling(lemma)) not in known:
                bare = _bare(spelled)
                for letter in (letter for letter in "nvar" if (bare, letter) in self._bare):
                    written.setdefault((spelled, letter), lemma)
        own = [listed.get(key, {}) for key in written]
        every = _matrix(own)
        sure = _matrix([[n for n, row in its.items() if row.sources & ~automatic] for its in own])
        support = self._support(language, sure + _AUTOMATIC_TRUST * (every - sure))
        numbers = [self._bare.get((_bare(s), letter), len(self._bare)) for s, letter in written]
        cognates = (self._cognates - self._by_spelling(language))[numbers]
        # A name is spelled alike everywhere, which says nothing of how often it is meant.
        cognates -= cognates.multiply(_matrix(list(map(_names_beside_words, own))))
        words, labels, priors = _weighed(every, sure, support, cognates)
        edges = np.searchsorted(words, np.arange(len(own) + 1)).tolist()
        rows = []
        for (key, lemma), its, (start, end) in zip(
            written.items(), own, pairwise(edges), strict=True
        ):
            ranked = zip(labels[start:end].tolist(), priors[start:end].tolist(), strict=True)
            weighed = [
                its[label]._replace(prior=prior) if label in its
                else Row(lemma, key[1], label, prior=prior, sources=0)
                for label, prior in ranked
            ]  # fmt: skip
            rows += _pruned(weighed, automatic)
        return rows

    def _listed(self, language: str) -> dict[Key, dict[int, Row]]:
        listed: dict[Key, dict[int, Row]] = defaultdict(dict)
        for number, source in enumerate(self.sources[language]):
            known = {spelled for spelled, _ in listed} if source.is_automatic else set()
            for lemma, label in source.senses:
                key = (spelling(lemma), self._letters[label])
                # An automatic wordnet gives a noun the senses of the English verb as well.
                if key in listed or key[0] not in known:
                    row = listed[key].get(label) or Row(lemma, key[1], label, sources=0)
                    listed[key][label] = row._replace(sources=row.sources | 1 << number)
        return dict(listed)

    def _support(self, language: str, senses: sparse.csr_array) -> sparse.csr_array:
        """Summed over a word's senses: the share of foreign words with that one that have this."""
        together = self._together - self._words[language].T @ self._words[language]
        totals = together.diagonal()
        others = together - sparse.diags_array(totals)
        return senses @ (sparse.diags_array(1 / (totals + _UNSEEN_WORDS)) @ others)


def _weighed(
    every: sparse.csr_array,
    sure: sparse.csr_array,
    support: sparse.csr_array,
    cognates: sparse.csr_array,
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Words, labels and priors of what is listed or likely; by word, and the likeliest first."""
    likely = (every + cognates + support.multiply(support > _SUPPORT_FLOOR)).tocoo()
    words, labels = likely.row, likely.col
    for matrix in (support, cognates):
        matrix.sort_indices()
    is_listed, is_sure = every[words, labels] > 0, sure[words, labels] > 0
    shared = np.log(support[words, labels] + _SUPPORT_FLOOR)
    alike = np.log1p(np.minimum(cognates[words, labels], _MOST_COGNATES))
    priors = np.where(
        is_sure,
        _LISTED_SUPPORT * shared + _LISTED_COGNATES * alike,
        _GUESS + _GUESS_SUPPORT * shared + _GUESS_COGNATES * alike + _AUTOMATIC * is_listed,
    )
    priors += _SYNONYMS * np.log1p(sure.sum(axis=0)[labels] - is_sure)
    kept = np.flatnonzero(is_listed | (priors > _LEAST_PRIOR))
    order = kept[np.lexsort((labels[kept], -priors[kept], words[kept]))]
    return words[order], labels[order], priors[order]


def _names_beside_words(rows: dict[int, Row]) -> list[int]:
    names = [label for label, row in rows.items() if row.lemma[0].isupper()]
    return names if len(names) < len(rows) else []


def _usual(rows: Iterable[Row]) -> str:
    """Of a word that is a name and a common noun, the common noun."""
    return min((row.lemma for row in rows), key=lambda lemma: sum(map(str.isupper, lemma)))


def _pruned(rows: list[Row], automatic: int) -> list[Row]:
    """With the best prior at 0. Where a word has sure senses, unlikely automatic ones go."""
    has_sure = any(row.sources & ~automatic for row in rows)
    listed = [
        row
        for row in rows
        if row.sources & ~automatic or (row.sources and (not has_sure or row.prior > _LEAST_PRIOR))
    ]
    guesses = [row for row in rows if not row.sources][:_MOST_GUESSES]
    kept = listed + guesses
    return [row._replace(prior=row.prior - kept[0].prior) for row in kept]
