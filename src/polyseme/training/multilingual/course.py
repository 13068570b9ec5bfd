"""Gather every lesson that the multilingual model learns from."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_files, corpus_path
from polyseme.encoders import Encoder
from polyseme.inventories.shipped import shipped_languages, widespread_labels, wordnet_of
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.training.multilingual.english import EnglishTeacher
from polyseme.training.multilingual.glosses import illustrations
from polyseme.training.multilingual.lessons import Lesson, tagged_lesson
from polyseme.training.multilingual.sources import (
    SentencePair,
    read_translations,
    treebank_sentences,
)
from polyseme.training.multilingual.translations import aligned, switched
from polyseme.training.sources import SenseCorpus

T = TypeVar("T")

# Longer sentences are few, and attention costs the square of their length.
_MOST_WORDS = 80
# Half of SemCor has only its verbs labelled.
_FEWEST_LABELS = 2
_HELD_OUT_SHARE = 0.1
# A language that is not among the common ones gets this share of a common one's sentences.
_LESSER_SHARE = 0.2
# The start of a treebank is left for measuring.
_MEASURED_SHARE = 1 / 3
_WORD = re.compile(r"[a-z]+")
_ENOUGH_USES = 2


@dataclass(frozen=True)
class Course:
    """The numbers are the sizes of samples, as `polyseme build multi --help` explains them."""

    corpus: str
    translations: Sequence[Path]
    treebanks: Sequence[Path]
    sentences: int
    translated_sentences: int
    treebank_sentences: int
    everyday_sentences: int
    synsets: int

    def lessons(self, teacher: EnglishTeacher, aligner: Encoder) -> dict[str, list[Lesson]]:
        """By the kind of source."""
        rng = random.Random(0)
        pairs = read_translations(self.translations)
        prose, everyday = self._prose(pairs, rng), self._everyday(pairs, rng)
        return {
            "Treebanks": list(self._tagged(rng)),
            "Translated prose": list(_translated(prose, teacher, aligner)),
            "Translated everyday sentences": list(_translated(everyday, teacher, aligner)),
            "Labelled English, with words replaced": list(self._labelled(teacher, rng)),
            "WordNet's definitions and examples, likewise": list(self._glosses(teacher, rng)),
        }

    def _tagged(self, rng: random.Random) -> Iterator[Lesson]:
        for path in (file for given in self.treebanks for file in corpus_files(given)):
            sentences = list(treebank_sentences(path))
            usable = list(filter(_is_short, sentences[int(len(sentences) * _MEASURED_SHARE) :]))
            yield from map(tagged_lesson, _sample(usable, self.treebank_sentences, rng))

    def _prose(
        self, pairs: dict[str, list[SentencePair]], rng: random.Random
    ) -> dict[str, list[SentencePair]]:
        return {
            code: _sample(
                [pair for pair in own if not (pair.is_held_out or pair.is_everyday)],
                round(self.translated_sentences * _share_of(code)),
                rng,
            )
            for code, own in pairs.items()
        }

    def _everyday(
        self, pairs: dict[str, list[SentencePair]], rng: random.Random
    ) -> dict[str, list[SentencePair]]:
        """Those with many translations come first, as the teacher reads each only once."""
        n_translations = Counter(pair.english for own in pairs.values() for pair in own)
        chosen = {}
        for code, own in pairs.items():
            usable = [pair for pair in own if pair.is_everyday and not pair.is_held_out]
            usable.sort(key=lambda pair: rng.random() / n_translations[pair.english])
            chosen[code] = _varied(usable)[: round(self.everyday_sentences * _share_of(code))]
        return chosen

    def _labelled(self, teacher: EnglishTeacher, rng: random.Random) -> Iterator[Lesson]:
        path = corpus_path(self.corpus)
        corpus = SenseCorpus(self.corpus, path, shipped_wordnet(), main=True, seed=0)
        marked = [pair for pair in corpus.marked() if len(pair[0].targets or ()) >= _FEWEST_LABELS]
        for is_held_out, share in ((False, 1), (True, _HELD_OUT_SHARE)):
            own = [
                sentence for sentence, mark in marked if mark == is_held_out and _is_short(sentence)
            ]
            sentences = _sample(own, round(self.sentences * share), rng)
            for sentence, lesson in zip(sentences, teacher.lessons(sentences), strict=True):
                if is_held_out:
                    labelled = {target.tokens[0] for target in sentence.targets or ()}
                    gold = {i: meaning for i, meaning in lesson.meanings.items() if i in labelled}
                    lesson = replace(lesson, meanings=gold, is_held_out=True)
                yield switched(lesson, wordnet_of(_any_language(rng)), rng)

    def _glosses(self, teacher: EnglishTeacher, rng: random.Random) -> Iterator[Lesson]:
        """Every synset is as likely to be drawn, which gives the rarer senses their turn."""
        rivals = shipped_wordnet().competing_labels() if self.synsets else set()
        labels = [label for label in widespread_labels().tolist() if label in rivals]
        sentences = [it for own in _sample(labels, self.synsets, rng) for it in illustrations(own)]
        for sentence, lesson in zip(sentences, teacher.lessons(sentences), strict=True):
            headwords = {target.tokens[0] for target in sentence.targets or ()}
            yield switched(lesson, wordnet_of(_any_language(rng)), rng, always=headwords)


def _translated(
    pairs: dict[str, list[SentencePair]], teacher: EnglishTeacher, aligner: Encoder
) -> Iterator[Lesson]:
    texts = {pair.english: pair for own in pairs.values() for pair in own}
    english = teacher.lessons([pair.original() for pair in texts.values()])
    originals = dict(zip(texts, english, strict=True))
    for code, own in pairs.items():
        wordnet = wordnet_of(code)
        read = ((pair.translation(wordnet), originals[pair.english]) for pair in own)
        usable = [pair for pair in read if pair[0].tokens and _is_short(pair[0])]
        yield from aligned(usable, wordnet, aligner)


def _varied(pairs: Sequence[SentencePair]) -> list[SentencePair]:
    """Those that bring a word that was seldom met before them, and then the rest."""
    uses: Counter[str] = Counter()
    novel, others = [], []
    for pair in pairs:
        words = _WORD.findall(pair.english.lower())
        if any(uses[word] < _ENOUGH_USES for word in words):
            novel.append(pair)
            uses.update(words)
        else:
            others.append(pair)
    return novel + others


def _share_of(code: str) -> float:
    return 1 if language_named(code).is_common else _LESSER_SHARE


def _any_language(rng: random.Random) -> str:
    """Other than English. The lesser ones are many, so each is drawn the more seldom."""
    codes = sorted(shipped_languages().keys() - {shipped_wordnet().language})
    return rng.choices(codes, [_share_of(code) ** 1.5 for code in codes])[0]


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.tokens) <= _MOST_WORDS


def _sample(items: Sequence[T], count: int, rng: random.Random) -> list[T]:
    return rng.sample(items, min(count, len(items)))
