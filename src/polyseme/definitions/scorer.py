"""Score a word's use against each of its senses' definitions."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.base.text import Sentence
from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.fitness import chance_of_fit
from polyseme.definitions.cache import ProfileCache
from polyseme.definitions.cues import EncodedSense, EncodedUse, RivalSenses, stems_of
from polyseme.definitions.passages import Passage, passages_of
from polyseme.definitions.profiles import POINT, REACH, SIZE, Profile, as_floats
from polyseme.definitions.synsets import HeadwordSynsets
from polyseme.definitions.weights import (
    LAYER_BESIDE,
    choice_inputs,
    fit_inputs,
    probabilities_of,
    shipped_weights,
)
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.pooling import token_vectors
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.finders import Mention
from polyseme.finders.capitals import is_ordinary
from polyseme.inventories import Sense
from polyseme.inventories.dictionary import Dictionary
from polyseme.languages import language_named
from polyseme.saved import storage

# So many senses take some 150 MB. Others are read from the disk again.
_SENSES_REMEMBERED = 8000
# Added to the log odds that a sense fits "PRs", "Kubernetes" or "pull request".
_AS_A_TERM = 1.6
# If one of this size gives a word a single sense, the word seldom has another.
_HEADWORDS_OF_A_WHOLE_DICTIONARY = 20_000


class Judgement(NamedTuple):
    """A score and a probability for each candidate, and the chance that any of them fits."""

    scores: Scores
    probabilities: Scores
    fit: float


class _Offer(NamedTuple):
    """The candidates of one headword: their labels, and each one's lemma and part of speech."""

    labels: tuple[int, ...]
    headwords: tuple[tuple[str, str], ...]


def default_model(language: str) -> str:
    return storage.DEFAULT_MODEL if language == "en" else "multi"


def definition_encoder(model: str, threads: int | None) -> Encoder:
    """A built-in model's encoder, with the layer beside its vectors that definitions need."""
    parts, _ = storage.load(storage.locate(model))
    assert parts.tuned
    checkpoint, beside = parts.tuned.checkpoint(parts.encoder), (LAYER_BESIDE[model],)
    return TransformerEncoder(parts.encoder, checkpoint, threads=threads, beside=beside)


class DefinitionScorer:
    """Threads may share one, and each answer depends on its own use alone.

    If the text is tagged by a `model` of `LAYER_BESIDE`, its `encoder` gives that layer too, and
    serves here. With any other model, the language's default one reads the sentences again.
    """

    def __init__(
        self, dictionary: Dictionary, model: object, encoder: Encoder, threads: int | None
    ) -> None:
        self._dictionary, self._reads_again = dictionary, model not in LAYER_BESIDE
        name = default_model(dictionary.language) if self._reads_again else str(model)
        self._encoder = definition_encoder(name, threads) if self._reads_again else encoder
        self._weights, self._language = shipped_weights(name), language_named(dictionary.language)
        self._cache = ProfileCache(self._encoder, self._weights.viewer)
        self._synsets = HeadwordSynsets(dictionary.language)
        self._remembered: OrderedDict[_Offer, RivalSenses] = OrderedDict()
        self._n_remembered, self._lock = 0, threading.Lock()

    def judge(self, uses: Sequence[tuple[Sentence, Mention, Vectors]]) -> list[Judgement]:
        """Each mention has a candidate or more, and the vectors are of its whole sentence."""
        offers = [self._offers(mention) for _, mention, _ in uses]
        rivals = self._rivals(offer for own in offers for offer, _ in own)
        return [
            self._judgement([(rivals[offer], rows) for offer, rows in own], use, sentence, mention)
            for own, use, (sentence, mention, _) in zip(
                offers, self._encoded_uses(uses), uses, strict=True
            )
        ]

    def fit(self, sentence: Sentence, mention: Mention, vectors: Vectors) -> float:
        return self.judge([(sentence, mention, vectors)])[0].fit

    def prototypes(self, senses: Sequence[Sense]) -> Matrix:
        """A row of length 1 for each, in the shared space: its headword's point in the definition
        and in the examples.
        """
        encoded = self._encoded_senses(sense.label for sense in senses)
        rows = np.zeros((len(senses), SIZE), np.float32)
        for row, sense in zip(rows, senses, strict=True):
            own = encoded[sense.label]
            row += sum(as_floats(it.views[POINT]) for it in (own.definition, *own.examples))
        return unit_rows(rows)

    def _offers(self, mention: Mention) -> list[tuple[_Offer, list[int]]]:
        """One for each headword, as "glasses" has two, with its places among the candidates."""
        senses, pos = mention.candidates, mention.target.pos
        places: dict[str, list[int]] = {}
        for place, sense in enumerate(senses):
            places.setdefault(self._dictionary.entry(sense.label).word.casefold(), []).append(place)
        offers = []
        for rows in places.values():
            headwords = tuple([(senses[row].lemma, senses[row].pos or pos) for row in rows])
            offers.append((_Offer(tuple([senses[row].label for row in rows]), headwords), rows))
        return offers

    def _judgement(
        self,
        headwords: list[tuple[RivalSenses, list[int]]],
        use: EncodedUse,
        sentence: Sentence,
        mention: Mention,
    ) -> Judgement:
        """The choice has learned to compare one headword's senses. Headwords compete by fit."""
        scores, ratios = np.array([sense.prior for sense in mention.candidates]), []
        for rivals, rows in headwords:
            cues, priors = rivals.cues(use), scores[rows]
            scores[rows] = own = self._weights.choice(choice_inputs(cues)) + priors
            ratios.append(self._weights.fit(fit_inputs(cues, probabilities_of(own))).item())
            if len(headwords) > 1:
                # A headword with many senses tends to be a common one.
                odds = ratios[-1] + priors.max() + np.log(len(rows)) / 2
                scores[rows] += odds - np.logaddexp.reduce(own)
        has_synsets = any(rivals.has_synsets for rivals, _ in headwords)
        ratio = max(ratios) + _AS_A_TERM * self._is_a_term(sentence, mention, has_synsets)
        is_glossary = self._dictionary.summary.n_headwords < _HEADWORDS_OF_A_WHOLE_DICTIONARY
        fit = chance_of_fit(np.array([ratio]), np.array([is_glossary and len(scores) == 1])).item()
        return Judgement(scores, probabilities_of(scores), fit)

    def _is_a_term(self, sentence: Sentence, mention: Mention, has_synsets: bool) -> bool:
        """Whether its spelling marks it as no everyday word, so that it has few other meanings."""
        first, *others = mention.target.tokens
        form, language = sentence.tokens[first].form, self._language
        if others or form[1:] != form[1:].lower():
            return bool(others) or not sentence.text.isupper()
        is_named = mention.target.pos == "PROPN" or (first and not language.capitalises_nouns)
        if is_named and form[0].isupper():
            return mention.candidates[0].lemma[0].isupper()
        return not has_synsets and not is_ordinary(form, language.code)

    def _encoded_uses(self, uses: Sequence[tuple[Sentence, Mention, Vectors]]) -> list[EncodedUse]:
        profiles, stems = [], []
        for _, group in groupby(uses, lambda use: id(use[2])):
            (sentence, _, vectors), *_ = own = list(group)
            if self._reads_again:
                (vectors,) = token_vectors(self._encoder, [sentence])
            tokens, forms = self._weights.viewer(vectors), tuple(sentence.forms)
            for word in (mention.target.tokens for _, mention, _ in own):
                profiles.append(Profile.of(tokens, word))
                stems.append(stems_of(Passage(forms, word[0], word[-1] + 1).cut(REACH)))
        if not profiles:
            return []
        views = self._weights.towers.views_of_uses(profiles)
        return list(map(EncodedUse, views, (it.context for it in profiles), stems))

    def _rivals(self, offers: Iterable[_Offer]) -> dict[_Offer, RivalSenses]:
        wanted = dict.fromkeys(offers)
        with self._lock:
            found = {offer: it for offer in wanted if (it := self._remembered.get(offer))}
        if new := [offer for offer in wanted if offer not in found]:
            encoded = self._encoded_senses(label for offer in new for label in offer.labels)
            found |= {offer: self._new_rivals(offer, encoded) for offer in new}
        self._remember(found)
        return found

    def _new_rivals(self, offer: _Offer, encoded: dict[int, EncodedSense]) -> RivalSenses:
        """ "Essen" and "essen" each have their own first sense."""
        earlier: Counter[tuple[str, str]] = Counter()
        ranks = []
        for headword in offer.headwords:
            ranks.append(earlier[headword])
            earlier[headword] += 1
        senses = [encoded[label] for label in offer.labels]
        return RivalSenses(senses, ranks, self._synsets(offer.headwords), self._weights.towers)

    def _remember(self, used: dict[_Offer, RivalSenses]) -> None:
        with self._lock:
            for offer, rivals in used.items():
                if self._remembered.pop(offer, None) is None:
                    self._n_remembered += len(offer.labels)
                self._remembered[offer] = rivals
            while self._n_remembered > _SENSES_REMEMBERED:
                oldest, _ = self._remembered.popitem(last=False)
                self._n_remembered -= len(oldest.labels)

    def _encoded_senses(self, labels: Iterable[int]) -> dict[int, EncodedSense]:
        passages = {label: passages_of(self._dictionary.entry(label)) for label in labels}
        needed = (it for own in passages.values() for it in (own[0].alone(), *own))
        profiles = self._cache.profiles(needed)
        return {label: EncodedSense.of(own, profiles) for label, own in passages.items()}
