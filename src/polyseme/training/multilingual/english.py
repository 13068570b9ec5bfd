"""What an English model makes of English sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from polyseme.base.progress import stage
from polyseme.base.text import Sentence, plain_forms
from polyseme.corpora.gold import GoldSenses
from polyseme.disambiguator.encoding import encoder_of
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.weights import judge_by_form
from polyseme.finders.tagger import COPULA, INFLECTED, PARTICLE, Tag
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.saved.parts import Parts
from polyseme.training.multilingual.lessons import Lesson, TokenMeaning


def _class_of(tag: Tag) -> str:
    marks = {COPULA: tag.is_copula, PARTICLE: tag.is_particle, INFLECTED: tag.is_inflected}
    return ":".join([tag.pos, *[mark for mark, is_marked in marks.items() if is_marked][:1]])


def taught(teacher: Parts, sentences: Sequence[Sentence], threads: int | None) -> Iterator[Lesson]:
    """Every word that WordNet has gets a meaning. A gold sense goes before the teacher's."""
    wordnet, english, projection = shipped_wordnet(), teacher.finder_factory, teacher.projection
    assert english and projection
    encoder = CachedEncoder(encoder_of(teacher, threads, "cpu"))
    # With no weights for multiwords, every word is taken by itself.
    finder, gold = EnglishFinder(wordnet, english.tagger, judge_by_form({})), GoldSenses(wordnet)
    with stage("Asking the teacher", len(sentences)) as advance:
        for batch in in_batches(sentences):
            for sentence, vectors in zip(batch, token_vectors(encoder, batch), strict=True):
                points = projection.transform(vectors)
                meanings = {}
                for mention in finder.find(replace(sentence, targets=None), vectors):
                    if mention.candidates and len(tokens := mention.target.tokens) == 1:
                        labels = np.array([sense.label for sense in mention.candidates])
                        best = labels[
                            teacher.classifier.scores(points[list(tokens)], labels).argmax()
                        ]
                        point = points[tokens[0]].astype(np.float16)
                        meanings[tokens[0]] = TokenMeaning(point, int(best), tuple(labels.tolist()))
                for target in sentence.targets or ():
                    if right := gold.of(target):
                        rivals = tuple(s.label for s in wordnet.senses(target.lemma, target.pos))
                        point = points[target.tokens[0]].astype(np.float16)
                        meanings[target.tokens[0]] = TokenMeaning(point, right[0].label, rivals)
                classes = [_class_of(tag) for tag in english.tagger.tag(vectors, sentence.forms)]
                yield Lesson(plain_forms(sentence.forms), classes, meanings)
            advance(len(batch))
