"""What an English model makes of English sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from polyseme.base.progress import stage
from polyseme.base.text import Sentence, plain_forms
from polyseme.corpora.gold import GoldSenses
from polyseme.disambiguator.encoding import encoder_of
from polyseme.encoders import Vectors
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.weights import judge_by_form
from polyseme.finders.tagger import COPULA, INFLECTED, PARTICLE, Tag
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.saved.parts import Parts
from polyseme.training.multilingual.lessons import Lesson, TokenMeaning

_CLOSE_LOG_ODDS = 2.0


def _class_of(tag: Tag) -> str:
    marks = {COPULA: tag.is_copula, PARTICLE: tag.is_particle, INFLECTED: tag.is_inflected}
    return ":".join([tag.pos, *[mark for mark, is_marked in marks.items() if is_marked][:1]])


class EnglishTeacher:
    def __init__(self, model: Parts, threads: int | None) -> None:
        assert model.finder_factory and model.projection
        self._tagger, self._projection = model.finder_factory.tagger, model.projection
        self._classifier, self._wordnet = model.classifier, shipped_wordnet()
        self._encoder = CachedEncoder(encoder_of(model, threads, "cpu"))
        # With no weights for multiwords, every word is taken by itself.
        self._finder = EnglishFinder(self._wordnet, self._tagger, judge_by_form({}))
        self._gold = GoldSenses(self._wordnet)

    def lessons(self, sentences: Sequence[Sentence]) -> Iterator[Lesson]:
        """Every word that WordNet has gets a meaning. A gold sense goes before the teacher's."""
        with stage("Asking the teacher", len(sentences)) as advance:
            for batch in in_batches(sentences):
                yield from map(self._lesson, batch, token_vectors(self._encoder, batch))
                advance(len(batch))

    def _lesson(self, sentence: Sentence, vectors: Vectors) -> Lesson:
        points, meanings = self._projection.transform(vectors), {}
        for mention in self._finder.find(replace(sentence, targets=None), vectors):
            if mention.candidates and len(tokens := mention.target.tokens) == 1:
                labels = np.array([sense.label for sense in mention.candidates])
                scores = self._classifier.scores(points[list(tokens)], labels).ravel()
                meanings[tokens[0]] = TokenMeaning(
                    points[tokens[0]].astype(np.float16),
                    int(labels[scores.argmax()]),
                    tuple(labels.tolist()),
                    runners_up=_runners_up(labels, scores),
                )
        for target in sentence.targets or ():
            if right := self._gold.of(target):
                rivals = tuple(s.label for s in self._wordnet.senses(target.lemma, target.pos))
                point = points[target.tokens[0]].astype(np.float16)
                meanings[target.tokens[0]] = TokenMeaning(point, right[0].label, rivals)
        classes = [_class_of(tag) for tag in self._tagger.tag(vectors, sentence.forms)]
        return Lesson(plain_forms(sentence.forms), classes, meanings)


def _runners_up(labels: NDArray[np.intp], scores: NDArray[np.floating]) -> tuple[int, ...]:
    order = np.argsort(-scores)[1:]
    return tuple(labels[order[scores[order] > scores.max() - _CLOSE_LOG_ODDS]].tolist())
