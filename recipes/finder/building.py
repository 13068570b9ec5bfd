"""Learn the weights that the package ships for finding English words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

import safetensors.numpy

from polyseme.base.errors import InputError
from polyseme.base.files import staged
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_path
from polyseme.encoders.cache import CachedEncoder
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.judge import Judge
from polyseme.finders.english.weights import MULTIWORDS, READINGS, SHIPPED_WEIGHTS, packed_weights
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.model import Disambiguator, pipeline_of
from polyseme.training.judge.verdicts import Choice, Marking, is_fully_tagged
from polyseme.training.judge.weights import as_raw, fit_weights, heard, marks_alone
from polyseme.training.sources import SenseCorpus
from recipes.finder.corpora import read_parseme, read_streusle

# So many sentences apart, one is also read in capitals, as headlines teach nothing of case either.
_CASELESS_ONE_IN = 5
# Settings chosen by cross-validation on STREUSLE's train part. It is small and modern, and SemCor
# was also the source of the prototypes, so that its multiwords fit better than they will elsewhere.
_STREUSLE_TIMES = 3
_LENIENCE = {f"{letter} {kind}": 0.8 for letter in "nvar" for kind in ("spaced", "solid")}
# Those corpora mark only idiomatic particles, but WordNet also lists "put together".
_LENIENCE["split plainly True"] = 2.0


class Student:
    """A model of the shared space, which hears corpora as it would raw text."""

    def __init__(self, model: Disambiguator) -> None:
        lexicon = pipeline_of(model).lexicons.of("en")
        finder_factory = pipeline_of(model).parts.finder_factory
        if not (lexicon.scorer.space and lexicon.inventory.wordnet and finder_factory):
            raise InputError(f"{model.name} is not a model of the shared space, as en-small is.")
        self._wordnet = lexicon.inventory.wordnet
        self._finder = EnglishFinder(
            cast(Vocabulary, self._wordnet), finder_factory.tagger, Judge({}, lexicon.scorer)
        )
        self._encoder = CachedEncoder(pipeline_of(model).encoder)

    def of_senses(self, name: str) -> tuple[list[Choice], list[Choice]]:
        """On multiwords, and on single words. The documents that models hold out stay out."""
        corpus = SenseCorpus(name, corpus_path(name), self._wordnet, main=True, seed=0)
        sentences = [sentence for sentence, is_out in corpus.marked() if not is_out]
        whole = list(filter(is_fully_tagged, sentences))
        capitals = map(_in_capitals, whole[::_CASELESS_ONE_IN])
        verbs = (own for own in sentences if not is_fully_tagged(own) and self._has_verb(own))
        on_matches: list[Choice] = []
        on_words: list[Choice] = []
        with stage(f"Reading {name}"):
            for own in heard(chain(whole, capitals, verbs), "senses", self._finder, self._encoder):
                on_matches += own.on_matches()
                on_words += own.on_words()
        return on_matches, on_words

    def _has_verb(self, sentence: Sentence) -> bool:
        """Where only verbs are tagged, no other sentence is worth encoding."""
        return any(match.letter == "v" for match in self._finder.matches(as_raw(sentence)))

    def of_multiwords(self, sentences: Iterable[Sentence], marking: Marking) -> Iterator[Choice]:
        for own in heard(sentences, marking, self._finder, self._encoder):
            yield from own.on_matches()


def _in_capitals(sentence: Sentence) -> Sentence:
    return replace(sentence, text=sentence.text.upper()) if sentence.text.isascii() else sentence


def build_finder(
    model: Disambiguator, corpus: str, streusle: Path, parseme: Sequence[Path], folder: Path
) -> None:
    student = Student(model)
    marked = [list(read_streusle(streusle)), [s for path in parseme for s in read_parseme(path)]]
    on_matches, on_words = student.of_senses(corpus)
    with stage("Reading the multiwords"):
        on_matches += list(student.of_multiwords(marked[0], "multiwords")) * _STREUSLE_TIMES
        on_matches += student.of_multiwords(marked[1], "verbs")
    with stage("Fitting"):
        weights = {
            READINGS: fit_weights(on_matches) | fit_weights(on_words),
            MULTIWORDS: fit_weights(list(map(marks_alone, on_matches))),
        }
    for mark, bonus in _LENIENCE.items():
        weights[READINGS][mark] = round(weights[READINGS].get(mark, 0) + bonus, 2)
    folder.mkdir(parents=True, exist_ok=True)
    with staged(folder / SHIPPED_WEIGHTS.name) as scratch:
        tensors = {name: packed_weights(own) for name, own in weights.items()}
        scratch.write_bytes(safetensors.numpy.save(tensors))
