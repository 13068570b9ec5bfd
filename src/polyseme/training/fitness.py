"""Teach a model of prototypes to tell when no listed sense fits."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import counted, stage
from polyseme.base.text import Sentence
from polyseme.classifiers.fitness import LabelledCandidates, learn_fitness
from polyseme.corpora.gold import GoldSenses
from polyseme.corpora.reading import corpus_path
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.languages.neighbours import with_neighbours
from polyseme.model import Disambiguator, pipeline_of
from polyseme.saved.parts import Parts
from polyseme.training.sources import SenseCorpus


def labelled_candidates(
    lexicon: Lexicon, sentences: Iterable[Sentence]
) -> list[LabelledCandidates]:
    """Each target's candidate senses, with the right ones marked."""
    inventory, gold = lexicon.inventory, GoldSenses(lexicon.inventory)
    found = []
    for target in (target for sentence in sentences for target in sentence.targets or ()):
        senses = inventory.senses(target.lemma, target.pos)
        labels = np.array([sense.label for sense in senses], np.intp)
        right = np.isin(labels, [sense.label for sense in gold.of(target)])
        kinds = np.array([inventory.describe(sense).supersense for sense in senses], str)
        found.append(LabelledCandidates(labels, right, np.isin(kinds, kinds[right])))
    return found


def held_out(wsd: Disambiguator, corpus: str) -> list[Sentence]:
    """The sentences of its first corpus that a prototypes model was not trained on."""
    wordnet = pipeline_of(wsd).parts.inventory.wordnet
    if not (pipeline_of(wsd).parts.projection and wordnet):
        raise InputError(f"{wsd.name} is not a prototypes model of WordNet's senses.")
    read = SenseCorpus(corpus, corpus_path(corpus), wordnet, main=True, seed=0)
    sentences = (sentence for sentence, is_held_out in read.marked() if is_held_out)
    return list(with_neighbours(sentences, pipeline_of(wsd).parts.context))


def with_fitness(wsd: Disambiguator, corpus: str, stride: int = 1) -> Parts:
    """The model with weights for `fit`, learned from one in `stride` of the held-out sentences."""
    parts, lexicon = pipeline_of(wsd).parts, pipeline_of(wsd).lexicons.of("en")
    sentences = held_out(wsd, corpus)[::stride]
    every = labelled_candidates(lexicon, sentences)
    rows = [row for row, own in enumerate(every) if own.right.any()]
    if all(every[row].right.all() for row in rows):
        raise InputError(f"{corpus}: its held-out part has no ambiguous word to learn from.")
    with stage("Reading the held-out sentences", len(sentences)) as advance:
        points = pipeline_of(wsd).points(counted(sentences, advance))
    weights = learn_fitness(lexicon.scorer.classifier, points[rows], [every[row] for row in rows])
    return replace(parts, calibration=replace(parts.calibration, fitness=weights))
