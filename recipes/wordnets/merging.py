"""Merge a language's sources, and gather the evidence for each sense that a word might have.

Three things speak for a word's having a sense. Words of other languages that have the word's other
senses have this one too: that is its `support`. Words that are spelled like it have it: those are
its `cognates`. Or the word translates an English word that has it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row, spelling
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from recipes.wordnets.candidates import Candidates
from recipes.wordnets.counting import Counts, Findings, letter_of
from recipes.wordnets.sources import Source

_AUTOMATIC_TRUST = 0.3
_SUPPORT_FLOOR, _UNSEEN_WORDS, _MOST_COGNATES = 0.05, 5, 4
# A new word was aligned with English words at least so often, counting each link's strength.
_FEWEST_LINKS = 0.45

Key = tuple[str, str]
"""A word's spelling and letter."""


def _bare(spelled: str) -> str:
    if spelled.isascii():
        return spelled
    return "".join(c for c in unicodedata.normalize("NFD", spelled) if not unicodedata.combining(c))


def _matrix(rows: Sequence[Iterable[int]]) -> sparse.csr_array:
    """A 1 for each label of each row."""
    return _weights([dict.fromkeys(row, 1.0) for row in rows])


def _weights(rows: Sequence[Mapping[int, float]]) -> sparse.csr_array:
    labels = np.array([label for row in rows for label in row], np.int32)
    values = np.array([value for row in rows for value in row.values()], np.float32)
    edges = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    shape = (len(rows), shipped_wordnet().n_labels)
    return sparse.csr_array((values, labels, edges), shape).sorted_indices()


class Merger:
    """`languages_of[label]` is how many languages have a word for that synset."""

    def __init__(self, sources: Sequence[Source]) -> None:
        wordnet = shipped_wordnet()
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
                labels[spelling(lemma), letter_of(label)].add(label)
            self._words[language] = _matrix(list(labels.values()))
            self._spellings[language] = np.array([self._number(key) for key in labels])
        every_word = sparse.vstack(list(self._words.values()), "csr")
        self._together = (every_word.T @ every_word).tocsr()
        self._cognates: sparse.csr_array = sum(map(self._by_spelling, trusted))
        self.languages_of = np.sum([words.sum(axis=0) > 0 for words in self._words.values()], 0)

    def _number(self, key: Key) -> int:
        return self._bare.setdefault((_bare(key[0]), key[1]), len(self._bare))

    def _by_spelling(self, language: str) -> sparse.csr_array:
        """It has a last row with nothing in it, for spellings that no language has."""
        words = self._words[language].tocoo()
        places = (self._spellings[language][words.row], words.col)
        return sparse.csr_array((words.data, places), (len(self._bare) + 1, words.shape[1])).sign()

    def listed(self, language: str) -> dict[Key, dict[int, Row]]:
        """Each word's senses in the language's sources, by label."""
        listed: dict[Key, dict[int, Row]] = defaultdict(dict)
        for number, source in enumerate(self.sources[language]):
            known = {spelled for spelled, _ in listed} if source.is_automatic else set()
            for lemma, label in source.senses:
                key = (spelling(lemma), letter_of(label))
                # An automatic wordnet gives a noun the senses of the English verb as well.
                if key in listed or key[0] not in known:
                    spelled = {row.lemma for row in listed[key].values()}
                    # It also writes no ё, which would make two words of one.
                    usual = spelled.pop() if source.is_automatic and len(spelled) == 1 else lemma
                    row = listed[key].get(label) or Row(usual, key[1], label, sources=0)
                    listed[key][label] = row._replace(sources=row.sources | 1 << number)
        return dict(listed)

    def listed_wordnet(self, language: str) -> LinkedWordnet:
        """With no priors and no guesses."""
        rows = (row for own in self.listed(language).values() for row in own.values())
        return LinkedWordnet(LinkedTables.of(Heading("listed", language), rows))

    def candidates(self, language: str, findings: Findings) -> Candidates:
        listed = self.listed(language)
        written = {key: _usual(own.values()) for key, own in listed.items()}
        written = self._new_words(language, findings) | written
        automatic = sum(1 << n for n, s in enumerate(self.sources[language]) if s.is_automatic)
        own = [listed.get(key, {}) for key in written]
        every = _matrix(own)
        sure = _matrix([[n for n, row in its.items() if row.sources & ~automatic] for its in own])
        met, translated = (_counted(it, written) for it in (findings.senses, findings.translations))
        shares = sparse.diags_array(1 / (met.sum(axis=1) + 1)) @ met
        # A new word has no listed sense to find support from.
        new = sparse.diags_array(1.0 * (every.sum(axis=1) == 0)) @ shares
        support = self._support(language, sure + _AUTOMATIC_TRUST * (every - sure) + new)
        numbers = [self._bare.get((_bare(s), letter), len(self._bare)) for s, letter in written]
        cognates = self._cognates[numbers] - self._by_spelling(language)[numbers]
        # A name is spelled alike everywhere, which says nothing of how often it is meant.
        cognates -= cognates.multiply(_matrix(list(map(_names_beside_words, own))))
        supported = support.multiply(support > _SUPPORT_FLOOR)
        likely = (every + cognates + supported + met + translated).tocoo()
        words, labels = likely.row, likely.col

        def at(matrix: sparse.csr_array) -> NDArray[np.float32]:
            return np.asarray(sparse.csr_array(matrix).sorted_indices()[words, labels], np.float32)

        is_sure, total = at(sure), met.sum(axis=1)[words]
        evidence = {
            "listed": is_sure,
            "automatic": at(every) - is_sure,
            "synonyms": np.log1p(sure.sum(axis=0)[labels] - is_sure),
            "support": np.log(at(support) + _SUPPORT_FLOOR),
            "cognates": np.log1p(np.minimum(at(cognates), _MOST_COGNATES)),
            "uses": np.log1p(3 * at(met)),
            "share of uses": at(shares),
            "share of translations": np.sqrt(np.minimum(at(translated) / (total + 1), 1)),
        }
        return Candidates(list(written), list(written.values()), own, words, labels, evidence)

    def _new_words(self, code: str, findings: Findings) -> dict[Key, str]:
        """A lemma is left out if only simplemma spells it so, as its lists may not be shipped."""
        language, new = language_named(code), {}
        for (lemma, letter), counts in sorted(findings.senses.items()):
            key = (spelling(lemma), letter)
            is_free = (
                lemma in findings.attested
                or (_bare(key[0]), letter) in self._bare
                or not findings.has_lemmatiser
            )
            if is_free and sum(counts.values()) >= _FEWEST_LINKS and len(lemma) > 1:
                is_capital = letter == "n" and language.capitalises_nouns
                new[key] = lemma.capitalize() if is_capital else lemma
        return new

    def _support(self, language: str, senses: sparse.csr_array) -> sparse.csr_array:
        """Summed over a word's senses: the share of foreign words with that one that have this."""
        own = self._words[language]
        totals = self._together.diagonal() - own.sum(axis=0)
        shares = senses @ sparse.diags_array(1 / (totals + _UNSEEN_WORDS))
        # Neither the language's own words count, nor a sense's support for itself.
        return (
            shares @ self._together - (shares @ own.T) @ own - shares @ sparse.diags_array(totals)
        )


def _counted(counts: Counts, keys: Iterable[Key]) -> sparse.csr_array:
    spelled: dict[Key, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for (lemma, letter), own in counts.items():
        for label, count in own.items():
            spelled[spelling(lemma), letter][label] += count
    return _weights([spelled.get(key, {}) for key in keys])


def _names_beside_words(rows: dict[int, Row]) -> list[int]:
    names = [label for label, row in rows.items() if row.lemma[0].isupper()]
    return names if len(names) < len(rows) else []


def _usual(rows: Iterable[Row]) -> str:
    """Of a word that is a name and a common noun, the common noun."""
    return min((row.lemma for row in rows), key=lambda lemma: sum(map(str.isupper, lemma)))
