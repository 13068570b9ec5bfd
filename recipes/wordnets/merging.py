"""Merge a language's sources, and gather the evidence for each sense that a word might have.

Four things speak for a word's having a sense. Words of other languages that have the word's other
senses have this one too: that is its `support`. Words that are spelled like it have it: those are
its `cognates`. Its translations in Wiktionary have it. Or, in translated sentences, the word stands
for an English word that has it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.classifiers.space import shared_space
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row, spelling
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.readings import dictionary_code
from recipes.wordnets import wikdict
from recipes.wordnets.candidates import Candidates, Values
from recipes.wordnets.counting import letter_of
from recipes.wordnets.findings import Counts, Findings, Key
from recipes.wordnets.sources import TUFS, WIKTIONARY, Source
from recipes.wordnets.triangulation import Triangulation, Votes

_AUTOMATIC_TRUST, _LEAST_TO_SUPPORT = 0.3, 0.1
_SUPPORT_FLOOR, _LEAST_SUPPORT, _UNSEEN_WORDS, _MOST_COGNATES = 0.05, 0.09, 5, 4
# A new word was aligned with English words at least so often, counting each link's strength.
_FEWEST_LINKS = 0.45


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

    def __init__(
        self, sources: Sequence[Source], translated: Sequence[wikdict.TranslatedSense]
    ) -> None:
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
        self._words, self._spellings, wordnets = {}, {}, {}
        for language, senses in trusted.items():
            labels = defaultdict(set)
            for lemma, label in senses:
                labels[spelling(lemma), letter_of(label)].add(label)
            self._words[language] = _matrix(list(labels.values()))
            self._spellings[language] = np.array([self._number(key) for key in labels])
            wordnets[language] = {key: n for n, key in enumerate(labels)}, self._words[language]
        every_word = sparse.vstack(list(self._words.values()), "csr")
        self._together = (every_word.T @ every_word).tocsr()
        self._cognates: sparse.csr_array = sum(map(self._by_spelling, trusted))
        self.languages_of = np.sum([words.sum(axis=0) > 0 for words in self._words.values()], 0)
        self._triangulation = Triangulation(translated, wordnets)
        for language in sorted(self._triangulation.languages & set(self.sources)):
            # What it lists is settled with the priors.
            self.sources[language].append(Source(wikdict.NAME, language, [], wikdict.LICENCE))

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
        listed, votes = self.listed(language), self._triangulation.votes(language)
        written = {key: _usual(own.values()) for key, own in listed.items()}
        written = self._new_words(language, findings, votes) | votes.lemmas | written
        own = [listed.get(key, {}) for key in written]
        bits = _weights([{label: row.sources for label, row in its.items()} for its in own])
        automatic = self._bits(language, lambda source: source.is_automatic)
        every, sure = bits.sign(), bits.copy()
        sure.data = (bits.data.astype(int) & ~automatic > 0).astype(np.float32)
        met, translated = (_counted(it, written) for it in (findings.senses, findings.translations))
        voted, agreement = votes.of(list(written))
        met_shares, voted_shares = _shares(met, 1), _shares(voted, 2)
        # Senses that no source lists find support too, as far as they are likely.
        likely = sure.maximum((met_shares + voted_shares) / 2).maximum(_AUTOMATIC_TRUST * every)
        support = self._support(language, likely.multiply(likely > _LEAST_TO_SUPPORT))
        cognates = self._cognates_of(language, written)
        # A name is spelled alike everywhere, which says nothing of how often it is meant.
        cognates -= cognates.multiply(_matrix(list(map(_names_beside_words, own))))
        supported = support.multiply(support > _LEAST_SUPPORT)
        found = sparse.csr_array(every + cognates + supported + met + translated + voted)
        words, labels = found.sorted_indices().tocoo().coords

        def at(matrix: sparse.csr_array) -> Values:
            return np.asarray(sparse.csr_array(matrix).sorted_indices()[words, labels], np.float32)

        def is_from(name: str) -> NDArray[np.bool_]:
            return sources & self._bits(language, lambda source: source.name == name) > 0

        sources, space = at(bits).astype(np.uint8), shared_space()
        is_sure, n_uses = sources & (255 - automatic) > 0, met.sum(axis=1)[words]
        supports, synonyms = at(support).clip(0), sure.sum(axis=0)
        letters = np.array([letter for _, letter in written])
        assert space.classifier.biases is not None
        evidence = {
            "listed": is_sure,
            "listed twice": sources & (sources - 1) > 0,
            "listed by Wiktionary": is_from(WIKTIONARY),
            "listed by TUFS": is_from(TUFS),
            "automatic": (sources > 0) & ~is_sure,
            "synonyms": np.log1p(synonyms[labels] - is_sure),
            "support": np.log(supports + _SUPPORT_FLOOR),
            "cognates": np.log1p(np.minimum(at(cognates), _MOST_COGNATES)),
            "uses": np.log1p(3 * at(met)),
            "share of uses": np.sqrt(at(met_shares)),
            "share of translations": np.sqrt(np.minimum(at(translated) / (n_uses + 1), 1)),
            "in Wiktionary": np.log1p(at(voted)),
            "share in Wiktionary": np.sqrt(at(voted_shares)),
            "agreement": np.log1p(at(agreement)),
            "English prior": space.classifier.biases[labels],
            "English count": np.log1p(space.counts[labels]),
            "share of English counts": _share_of_listed(space.counts[labels] + 1, is_sure, words),
            "languages": np.log(self.languages_of[labels]),
            "word's senses": np.log1p(sure.sum(axis=1))[words],
            "word's uses": np.log1p(n_uses),
            "word in Wiktionary": np.log1p(voted.sum(axis=1))[words],
            **{f"letter {letter}": (letters == letter)[words] for letter in "nvr"},
        }
        cues = {name: np.asarray(cue, np.float32) for name, cue in evidence.items()}
        bit = self._bits(language, lambda source: source.name == wikdict.NAME)
        return Candidates(list(written), list(written.values()), own, words, labels, cues, bit)

    def _bits(self, language: str, is_wanted: Callable[[Source], bool]) -> int:
        return sum(1 << n for n, source in enumerate(self.sources[language]) if is_wanted(source))

    def _cognates_of(self, language: str, keys: Iterable[Key]) -> sparse.csr_array:
        numbers = [self._bare.get((_bare(s), letter), len(self._bare)) for s, letter in keys]
        return self._cognates[numbers] - self._by_spelling(language)[numbers]

    def _new_words(self, code: str, findings: Findings, votes: Votes) -> dict[Key, str]:
        """A lemma is left out if only simplemma spells it so, as its lists may not be shipped."""
        language, has_lemmatiser, new = language_named(code), dictionary_code(code) is not None, {}
        for (lemma, letter), counts in sorted(findings.senses.items()):
            key = (spelling(lemma), letter)
            is_elsewhere = key in votes.lemmas or (_bare(key[0]), letter) in self._bare
            is_free = is_elsewhere or lemma in findings.attested or not has_lemmatiser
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


def _shares(counts: sparse.csr_array, unseen: float) -> sparse.csr_array:
    return sparse.diags_array(1 / (counts.sum(axis=1) + unseen)) @ counts


def _share_of_listed(
    counts: Values, is_listed: NDArray[np.bool_], words: NDArray[np.int32]
) -> Values:
    """The log of each count's share among its word's listed senses, were it one of them."""
    totals = np.bincount(words, counts * is_listed)[words] + counts * ~is_listed
    return np.asarray(np.log(counts / totals), np.float32)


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
