"""Gather every lesson that the multilingual model learns from."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_path
from polyseme.encoders import Encoder
from polyseme.inventories.shipped import shipped_languages, wordnet_of
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.saved.parts import Parts
from polyseme.training.multilingual.english import taught
from polyseme.training.multilingual.lessons import Lesson
from polyseme.training.multilingual.sources import (
    read_translations,
    tagged_lesson,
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


@dataclass(frozen=True)
class Course:
    """Samples are drawn: of the `corpus`, of each language's translations, of each treebank."""

    corpus: str
    translations: Sequence[Path]
    treebanks: Sequence[Path]
    sentences: int
    translated_sentences: int
    treebank_sentences: int

    def lessons(
        self, teacher: Parts, aligner: Encoder, threads: int | None
    ) -> dict[str, list[Lesson]]:
        """By the kind of source."""
        rng = random.Random(0)
        sampled = (
            _sample(list(filter(_is_short, treebank_sentences(path))), self.treebank_sentences, rng)
            for path in self.treebanks
        )
        return {
            "Treebanks": [tagged_lesson(sentence) for own in sampled for sentence in own],
            "Translations": list(self._translated(teacher, aligner, threads, rng)),
            "Labelled English, with words replaced": list(self._switched(teacher, threads, rng)),
        }

    def _translated(
        self, teacher: Parts, aligner: Encoder, threads: int | None, rng: random.Random
    ) -> Iterator[Lesson]:
        translations = read_translations(self.translations)
        english = translations.pop("en", {})
        originals = dict(
            zip(english, taught(teacher, list(english.values()), threads), strict=True)
        )
        yield from _sample(list(originals.values()), self.translated_sentences, rng)
        for code, sentences in translations.items():
            pairs = [(s, originals[key]) for key, s in sentences.items() if _is_short(s)]
            yield from aligned(
                _sample(pairs, self.translated_sentences, rng), wordnet_of(code), aligner
            )

    def _switched(
        self, teacher: Parts, threads: int | None, rng: random.Random
    ) -> Iterator[Lesson]:
        path = corpus_path(self.corpus)
        corpus = SenseCorpus(self.corpus, path, shipped_wordnet(), main=True, seed=0)
        marked = [pair for pair in corpus.marked() if len(pair[0].targets or ()) >= _FEWEST_LABELS]
        others = sorted(shipped_languages().keys() - {shipped_wordnet().language})
        codes = [code for code in others if language_named(code).is_common]
        for is_held_out, share in ((False, 1), (True, _HELD_OUT_SHARE)):
            own = [
                sentence for sentence, mark in marked if mark == is_held_out and _is_short(sentence)
            ]
            sentences = _sample(own, round(self.sentences * share), rng)
            for sentence, lesson in zip(
                sentences, taught(teacher, sentences, threads), strict=True
            ):
                if is_held_out:
                    labelled = {target.tokens[0] for target in sentence.targets or ()}
                    gold = {i: meaning for i, meaning in lesson.meanings.items() if i in labelled}
                    lesson = replace(lesson, meanings=gold, is_held_out=True)
                yield switched(lesson, wordnet_of(rng.choice(codes)), rng)


def _is_short(sentence: Sentence) -> bool:
    return len(sentence.tokens) <= _MOST_WORDS


def _sample(items: Sequence[T], count: int, rng: random.Random) -> list[T]:
    return rng.sample(items, min(count, len(items)))
