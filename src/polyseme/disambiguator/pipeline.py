"""Sentence → token vectors → mentions → optional sparse code → a score for each candidate."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TypeVar

import numpy as np

from polyseme.base.errors import ModelError
from polyseme.base.parallel import map_ahead, thread_count
from polyseme.base.results import Tagged
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.base.words import WordKey, word_key
from polyseme.disambiguator.parts import English, Parts
from polyseme.disambiguator.predictions import predict, spans_of
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import (
    BATCH_TOKENS,
    candidate_scores,
    features_of,
    in_batches,
    span_vector,
    token_vectors,
)
from polyseme.finders import Finder, Mention
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.every_token import TokenFinder
from polyseme.finders.own_words import ExtendedFinder, GlossaryFinder
from polyseme.inventories.glossary import Glossary
from polyseme.inventories.tag_set import TagSet
from polyseme.inventories.wordnet import WordNet
from polyseme.languages.neighbours import with_neighbours

D = TypeVar("D")

_END_OF_DOCUMENT = Sentence("", (), ())
_NO_VECTORS = np.zeros((0, 0), np.float32)


class Pipeline:
    """A model's parts, put to work. It keeps no state between calls, so threads may share it."""

    def __init__(self, parts: Parts, name: str, threads: int | None, device: str) -> None:
        self.parts = parts
        self.name = name
        self._threads = thread_count(threads)
        self.encoder = parts.open_encoder(threads, device)
        atoms, projection = parts.atoms, parts.projection
        first = atoms.vectors if atoms else parts.classifier.weights
        dim = (projection.weights if projection else first).shape[1]
        if dim != self.encoder.dim:
            raise ModelError(
                f"{name} was trained on vectors of size {dim}, but {parts.encoder.name} now gives "
                f"{self.encoder.dim}. Put the original encoder back, or train again."
            )
        self.transformer = parts.transformer(threads, device)

    @property
    def english(self) -> English:
        if self.parts.english is None:
            raise ModelError(
                f"{self.name} has no part-of-speech tagger, as it was trained with no treebank. "
                "Give it Raganato XML, or train it again with --treebank."
            )
        return self.parts.english

    @cached_property
    def finder(self) -> Finder:
        inventory = self.parts.inventory
        if isinstance(inventory, TagSet):
            return TokenFinder(inventory)
        if not isinstance(inventory, Glossary):
            return self._english_finder(inventory)
        if inventory.base is None:
            return GlossaryFinder(inventory)
        return ExtendedFinder(inventory, self._english_finder(inventory.base))

    def _english_finder(self, wordnet: WordNet) -> EnglishFinder:
        return EnglishFinder(wordnet, self.english.tagger, self.english.multiword_weights)

    def tag(
        self, sentences: Iterable[Sentence], words: Collection[WordKey] | None = None
    ) -> Iterator[Tagged]:
        """Lazily, in batches, and in order. With `words`, no other lemma is a target."""
        in_context = with_neighbours(sentences, self.parts.context)
        batches = (
            [self._prepare(sentence, words) for sentence in unprepared]
            for unprepared in in_batches(in_context, BATCH_TOKENS // 2)
        )
        # Python can use one core only, so the others encode the next batch meanwhile.
        for batch, vectors in (map_ahead if self._threads > 1 else map)(self._encode, batches):
            mentions = [
                [m for m in self._mentions(*pair) if _is_wanted(m.target, words)]
                for pair in zip(batch, vectors, strict=True)
            ]
            yield from self.decide(batch, vectors, mentions)

    def _encode(self, batch: list[Sentence]) -> tuple[list[Sentence], list[Vectors]]:
        needed = [self._needs_vectors(sentence) for sentence in batch]
        encoded = iter(token_vectors(self.encoder, list(compress(batch, needed))))
        return batch, [next(encoded) if is_needed else _NO_VECTORS for is_needed in needed]

    def tag_documents(
        self, documents: Iterable[D], sentences_of: Callable[[D], Iterable[Sentence]]
    ) -> Iterator[tuple[D, list[Tagged]]]:
        """Batches run across documents, which are read two batches ahead and no further."""
        waiting: deque[D] = deque()

        def sentences() -> Iterator[Sentence]:
            for document in documents:
                waiting.append(document)
                yield from (sentence for sentence in sentences_of(document) if sentence.tokens)
                yield _END_OF_DOCUMENT

        tagged: list[Tagged] = []
        for sentence, predictions in self.tag(sentences()):
            if sentence.tokens:
                tagged.append((sentence, predictions))
            else:
                yield waiting.popleft(), tagged
                tagged = []

    def _prepare(self, sentence: Sentence, words: Collection[WordKey] | None) -> Sentence:
        if sentence.targets is not None:
            wanted = (target for target in sentence.targets if _is_wanted(target, words))
            return replace(sentence, targets=tuple(wanted))
        if words is None or self.finder.may_hold(sentence, words):
            return self.finder.prepare(sentence)
        return replace(sentence, targets=())

    def _needs_vectors(self, sentence: Sentence) -> bool:
        return sentence.targets is None or any(
            self._needs_tag(target)
            or len(self.parts.inventory.senses(target.lemma, target.pos)) > 1
            for target in sentence.targets
        )

    def _needs_tag(self, target: Target) -> bool:
        return target.pos == UNTAGGED and self.parts.english is not None

    def _mentions(self, sentence: Sentence, vectors: Vectors) -> list[Mention]:
        if sentence.targets is None:
            return self.finder.find(sentence, vectors)
        mentions = []
        for target in sentence.targets:
            if self._needs_tag(target):
                found = self.finder.look_up(sentence, vectors, target.tokens, target.lemma, None)
                target = replace(target, pos=found.target.pos)
            mentions.append(Mention(target, self.parts.inventory.senses(target.lemma, target.pos)))
        return mentions

    def look_up(
        self,
        sentence: Sentence,
        vectors: Vectors,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        """If tagging the sentence would give a target here, the mention is that one."""
        if not (lemma or pos):
            span = spans_of(sentence, tokens)[0]
            for mention in self.finder.find(sentence, vectors):
                if spans_of(sentence, mention.target.tokens)[0] == span:
                    return mention
        if lemma and pos and (senses := self.parts.inventory.senses(lemma, pos)):
            return Mention(Target(tokens, lemma, pos), senses)
        return self.finder.look_up(sentence, vectors, tokens, lemma, pos)

    def decide(
        self,
        sentences: Sequence[Sentence],
        vectors: Sequence[Vectors],
        mentions: Sequence[Sequence[Mention]],
    ) -> Iterator[Tagged]:
        ambiguous = [
            (span_vector(own_vectors, mention.target.tokens), mention.candidates)
            for own_vectors, own_mentions in zip(vectors, mentions, strict=True)
            for mention in own_mentions
            if len(mention.candidates) > 1
        ]
        scored = []
        if ambiguous:
            spans, candidates = zip(*ambiguous, strict=True)
            features = features_of(spans, self.transformer)
            scored = candidate_scores(self.parts.classifier, features, candidates)
        scores = iter(scored)
        for sentence, own in zip(sentences, mentions, strict=True):
            predictions = [
                predict(
                    sentence,
                    mention,
                    next(scores) if len(mention.candidates) > 1 else None,
                    self.parts.inventory,
                    self.parts.calibration,
                )
                for mention in own
            ]
            yield replace(sentence, targets=tuple(mention.target for mention in own)), predictions


def _is_wanted(target: Target, words: Collection[WordKey] | None) -> bool:
    return words is None or word_key(target.lemma) in words
