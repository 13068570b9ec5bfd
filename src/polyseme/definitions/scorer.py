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
from polyseme.definitions.profiles import POINT, REACH, SIZE, Profile, TokenViews, as_floats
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
from polyseme.inventories import Sense
from polyseme.inventories.dictionary import Dictionary
from polyseme.saved import storage

# So many senses take some 150 MB. Others are read from the disk again.
_SENSES_REMEMBERED = 8000


class Judgement(NamedTuple):
    """A score and a probability for each candidate, and the chance that any of them fits."""

    scores: Scores
    probabilities: Scores
    fit: float


class _Offer(NamedTuple):
    """The candidates for a word of this part of speech."""

    senses: tuple[Sense, ...]
    pos: str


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
        self._weights = shipped_weights(name)
        self._cache = ProfileCache(self._encoder, self._weights.viewer)
        self._synsets = HeadwordSynsets(dictionary.language)
        self._remembered: OrderedDict[_Offer, RivalSenses] = OrderedDict()
        self._n_remembered, self._lock = 0, threading.Lock()

    def judge(self, uses: Sequence[tuple[Sentence, Mention, Vectors]]) -> list[Judgement]:
        """Each mention has a candidate or more, and the vectors are of its whole sentence."""
        offers = [_Offer(tuple(mention.candidates), mention.target.pos) for _, mention, _ in uses]
        rivals = self._rivals(offers)
        return [
            self._judgement(rivals[offer].cues(use), offer.senses)
            for offer, use in zip(offers, self._encoded_uses(uses), strict=True)
        ]

    def prototypes(self, senses: Sequence[Sense]) -> Matrix:
        """A row of length 1 for each, in the shared space: its headword's point in the definition
        and in the examples.
        """
        encoded, rows = self._encoded_senses(senses), np.zeros((len(senses), SIZE), np.float32)
        for row, sense in zip(rows, senses, strict=True):
            own = encoded[sense.label]
            row += sum(as_floats(it.views[POINT]) for it in (own.definition, *own.examples))
        return unit_rows(rows)

    def _judgement(self, cues: Matrix, senses: Sequence[Sense]) -> Judgement:
        scores = self._weights.choice(choice_inputs(cues)) + [sense.prior for sense in senses]
        probabilities = probabilities_of(scores)
        ratio = self._weights.fit(fit_inputs(cues, probabilities))
        return Judgement(scores, probabilities, chance_of_fit(ratio, np.array([len(cues)])).item())

    def _encoded_uses(
        self, uses: Sequence[tuple[Sentence, Mention, Vectors]]
    ) -> Iterable[EncodedUse]:
        for _, group in groupby(uses, lambda use: id(use[2])):
            (sentence, _, vectors), *_ = own = list(group)
            if self._reads_again:
                (vectors,) = token_vectors(self._encoder, [sentence])
            tokens, forms = self._weights.viewer(vectors), sentence.forms
            for _, mention, _ in own:
                yield self._encoded_use(tokens, forms, mention.target.tokens)

    def _encoded_use(
        self, tokens: TokenViews, forms: Sequence[str], word: tuple[int, ...]
    ) -> EncodedUse:
        low = max(word[0] - REACH, 0)
        near = Passage(tuple(forms[low : word[-1] + REACH + 1]), word[0] - low, word[-1] + 1 - low)
        return self._weights.towers.encoded_use(Profile.of(tokens, word), stems_of(near))

    def _rivals(self, offers: Iterable[_Offer]) -> dict[_Offer, RivalSenses]:
        wanted = dict.fromkeys(offers)
        with self._lock:
            found = {offer: it for offer in wanted if (it := self._remembered.get(offer))}
        if new := [offer for offer in wanted if offer not in found]:
            encoded = self._encoded_senses([sense for offer in new for sense in offer.senses])
            found |= {offer: self._new_rivals(offer, encoded) for offer in new}
        self._remember(found)
        return found

    def _new_rivals(self, offer: _Offer, encoded: dict[int, EncodedSense]) -> RivalSenses:
        """A form may be of several headwords, and each of those has its own first sense."""
        headwords = [(sense.lemma, sense.pos or offer.pos) for sense in offer.senses]
        earlier: Counter[tuple[str, str]] = Counter()
        ranks = []
        for headword in headwords:
            ranks.append(earlier[headword])
            earlier[headword] += 1
        senses = [encoded[sense.label] for sense in offer.senses]
        return RivalSenses(senses, ranks, self._synsets(headwords), self._weights.towers)

    def _remember(self, used: dict[_Offer, RivalSenses]) -> None:
        with self._lock:
            for offer, rivals in used.items():
                if self._remembered.pop(offer, None) is None:
                    self._n_remembered += len(offer.senses)
                self._remembered[offer] = rivals
            while self._n_remembered > _SENSES_REMEMBERED:
                oldest, _ = self._remembered.popitem(last=False)
                self._n_remembered -= len(oldest.senses)

    def _encoded_senses(self, senses: Iterable[Sense]) -> dict[int, EncodedSense]:
        """By label."""
        passages = {s.label: passages_of(self._dictionary.entry(s.label)) for s in senses}
        profiles = self._cache.profiles(passage for own in passages.values() for passage in own)
        return {label: EncodedSense.of(own, profiles) for label, own in passages.items()}
