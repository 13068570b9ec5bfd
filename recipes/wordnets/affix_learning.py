"""Learn how a language inflects, from its translations and the lemmas of its wordnet.

A rule such as "-lar becomes nothing" is good if the lemmas that it leads to have senses that the
English sentences have too. A logistic regression over every use of every rule gives their costs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from unicodedata import normalize

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.languages import language_named
from polyseme.languages.affixes import (
    LONGEST_PREFIX,
    SHORTEST_STEM,
    Affixes,
    ending_keys,
    stem_lengths,
)
from polyseme.languages.inflections import LONGEST_WORD, OPEN_CLASSES, Inflections
from recipes.wordnets.bitext import Translation

_LONGEST_REPLACEMENT, _LONGEST_COSTED_STEM = 5, 7
# A rule is kept if it explains the forms of so many lemmas, and costs no more than this.
_FEWEST_LEMMAS, _FEWEST_LEMMAS_OF_PREFIX, _HIGHEST_COST = 3, 5, 2.5
_LEAST_AGREEMENT = 0.3

Entry = tuple[str, str]
"""A lemma in NFD, and its part of speech."""


class AffixLearner:
    def __init__(
        self, translations: Sequence[Translation], wordnet: LinkedWordnet, inflections: Inflections
    ) -> None:
        self._language, self._inflections = language_named(wordnet.language), inflections
        self._n_sentences = len(translations)
        self._with_word: dict[str, set[int]] = defaultdict(set)
        with_label: dict[int, set[int]] = defaultdict(set)
        for number, translation in enumerate(translations):
            for word in translation.words:
                if word[:1].isalpha() and len(word) <= LONGEST_WORD:
                    self._with_word[word].add(number)
            for label in (label for word in translation.english for label in word.meaning):
                with_label[label].add(number)
        self._with_entry: dict[Entry, set[int]] = defaultdict(set)
        for row in map(wordnet.tables.row, range(len(wordnet.tables.senses))):
            if " " not in row.lemma:
                entry = normalize("NFD", self._language.lower(row.lemma)), POS_OF_LETTER[row.letter]
                self._with_entry[entry].update(with_label.get(row.label, ()))
        self._stems = {
            (lemma[:n], pos)
            for lemma, pos in self._with_entry
            for n in range(max(SHORTEST_STEM, len(lemma) - _LONGEST_REPLACEMENT), len(lemma) + 1)
        }

    def learn(self) -> Affixes:
        draft = self._draft()
        uses = [use for word in self._with_word for use in self._uses(word, draft)]
        if not draft.endings:
            return Affixes()
        vectorizer = DictVectorizer(sparse=True)
        rows = vectorizer.fit_transform([dict.fromkeys(cues, 1) for cues, _ in uses] * 2)
        rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
        agreements = np.array([agreement for _, agreement in uses])
        regression = LogisticRegression(solver="liblinear", random_state=0).fit(
            rows, np.repeat([1, 0], len(uses)), np.concatenate([agreements, 1 - agreements])
        )
        weights = dict(zip(vectorizer.feature_names_, regression.coef_[0].tolist(), strict=True))

        def cost(*names: str) -> float:
            return round(-sum(weights.get(name, 0.0) for name in names), 1)

        stem_costs = [cost(f"stem {n}", "rule") for n in range(_LONGEST_COSTED_STEM + 1)]
        highest = _HIGHEST_COST - min(stem_costs[SHORTEST_STEM:])
        endings = {
            pos: {
                key: kept
                for key, replacements in rules.items()
                if (kept := {
                    new: price for new in replacements
                    if (price := cost(f"{pos} {key}>{new}", _openness(key))) <= highest
                })
            }
            for pos, rules in draft.endings.items()
        }  # fmt: skip
        prefixes = {
            pos: {
                it: price
                for it in own
                if (price := cost("prefix", f"{it}-", f"{pos} {it}-")) <= highest
            }
            for pos, own in draft.prefixes.items()
        }
        return Affixes(endings, {}, prefixes, stem_costs, cost("known"))

    def _agreement(self, word: str, entry: Entry) -> float:
        """The share of the word's sentences whose English has a sense of the entry, past chance."""
        ours, theirs = self._with_word[word], self._with_entry[entry]
        return max(len(ours & theirs) / len(ours) - len(theirs) / self._n_sentences, 0)

    def _bare(self, word: str) -> list[str]:
        """The lemmas that need no rule."""
        return [normalize("NFD", it) for it in (word, *self._inflections.by_lemmatiser(word))]

    def _hosts(self, word: str) -> Iterator[tuple[str, str]]:
        longest = min(LONGEST_PREFIX, len(word) - SHORTEST_STEM) * self._language.has_prefixes
        return ((word[:n], word[n:]) for n in range(max(longest, 0) + 1))

    def _draft(self) -> Affixes:
        """Every rule that explains the forms of enough lemmas, at no cost."""
        by_stem: dict[str, list[Entry]] = defaultdict(list)
        for entry in (entry for entry, sentences in self._with_entry.items() if sentences):
            lemma = entry[0]
            for n in range(max(SHORTEST_STEM, len(lemma) - _LONGEST_REPLACEMENT), len(lemma) + 1):
                by_stem[lemma[:n]].append(entry)
        explained: set[tuple[str, str, str | None, str]] = set()
        for word in self._with_word:
            bare = self._bare(word)
            for prefix, host in self._hosts(word):
                letters = normalize("NFD", host)
                for n in stem_lengths(letters):
                    for lemma, pos in by_stem.get(letters[:n], ()):
                        is_longest = n in (len(letters), len(lemma)) or letters[n] != lemma[n]
                        if not is_longest or lemma in bare:
                            continue
                        if self._agreement(word, (lemma, pos)) < _LEAST_AGREEMENT:
                            continue
                        if prefix and n == len(lemma):
                            explained.add(("", prefix, None, lemma))
                        if lemma != letters and (not prefix or n > SHORTEST_STEM):
                            keys = ending_keys(letters[n:])
                            explained.update((pos, key, lemma[n:], lemma) for key in keys)
        endings: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        prefixes: dict[str, dict[str, float]] = defaultdict(dict)
        for (pos, old, new), n_lemmas in Counter(rule[:3] for rule in explained).items():
            if new is None and n_lemmas >= _FEWEST_LEMMAS_OF_PREFIX:
                # Conjunctions and prepositions are written onto words of every kind.
                for every in OPEN_CLASSES:
                    prefixes[every][old] = 0
            elif new is not None and n_lemmas >= _FEWEST_LEMMAS:
                endings[pos][old][new] = 0
        return Affixes(endings, {}, prefixes)

    def _uses(self, word: str, draft: Affixes) -> Iterator[tuple[list[str], float]]:
        """The cues of each way from the word to a listed lemma, with that lemma's agreement."""
        bare = self._bare(word)
        for pos in OPEN_CLASSES:
            ways = [(lemma, [pos]) for lemma in bare]
            for prefix, host in self._hosts(word):
                if prefix and prefix not in draft.prefixes.get(pos, ()):
                    continue
                cues = [pos, "rule", *["known"] * self._inflections.is_known(word)]
                cues += ["prefix", f"{prefix}-", f"{pos} {prefix}-"] * bool(prefix)
                letters = normalize("NFD", host)
                ruled = [(it, [*cues, _stem(len(it))]) for it in self._bare(host) if prefix]
                ruled += [
                    (letters[:n] + new, [*cues, _stem(n), f"{pos} {key}>{new}", _openness(key)])
                    for n in stem_lengths(letters)
                    if (letters[:n], pos) in self._stems
                    for new, (key, _) in draft.replacements(letters[n:], pos).items()
                    if (letters[:n] + new, pos) in self._with_entry
                ]
                ways += [way for way in ruled if way[0] not in bare]
            for lemma, own in ways:
                if (lemma, pos) in self._with_entry:
                    yield own, self._agreement(word, (lemma, pos))


def _stem(length: int) -> str:
    return f"stem {min(length, _LONGEST_COSTED_STEM)}"


def _openness(key: str) -> str:
    return "open" if key.endswith("*") else "closed"
