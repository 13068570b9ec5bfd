"""The paper's corpora, as the spans that get vectors and the labels of those spans."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from polyseme.base.errors import InputError, ResourceError
from polyseme.base.progress import stage
from polyseme.base.text import UPOS_TAGS, Sentence, plain_forms
from polyseme.corpora.gold import GoldSenses
from polyseme.corpora.reading import read_treebank, read_with_senses
from polyseme.encoders.layerwise import SentenceSpans
from polyseme.experiments.berend2020.study import TREEBANK_FILES, Scale
from polyseme.inventories import Sense
from polyseme.inventories.wordnet import WordNet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.resources.datasets import catalogue
from polyseme.training.sources import Glosses, is_held_out

_SEED = 0


@dataclass(frozen=True, slots=True)
class EvaluationInstance:
    """A test instance, whose vector is at `row`."""

    row: int
    id: str
    candidates: tuple[Sense, ...]
    gold: tuple[str, ...]


@dataclass
class Spans:
    """Spans are numbered in order, as rows. `labels` has each row's, or none.

    `sample` holds the rows of random tokens, labelled or not, in random order.
    """

    name: str
    passages: list[SentenceSpans] = field(default_factory=list)
    labels: list[tuple[int, ...]] = field(default_factory=list)
    questions: list[EvaluationInstance] = field(default_factory=list)
    sample: list[int] = field(default_factory=list)

    @property
    def labelled(self) -> list[int]:
        return [row for row, labels in enumerate(self.labels) if labels]


class Corpora:
    """Finds all the named corpora at once, so that a missing one is reported before any work."""

    def __init__(self, names: list[str], scale: Scale) -> None:
        self._scale = scale
        needed = ["wordnet", *(name for name in names if name != "glosses")]
        self._paths = _find(needed)
        self._read = {}
        for name in names:
            with stage(f"Reading {name}"):
                self._read[name] = corpus = self._corpus(name)
            if not any(corpus.labels):
                raise InputError(f"{self._paths.get(name, name)}: it has no labelled words.")

    def __getitem__(self, name: str) -> Spans:
        return self._read[name]

    @cached_property
    def wordnet(self) -> WordNet:
        return WordNet(read_tables(WordNetFiles(self._paths["wordnet"])))

    def _corpus(self, name: str) -> Spans:
        if name == "glosses":
            return self._glosses()
        return self._treebank(name) if name in TREEBANK_FILES else self._with_senses(name)

    def _glosses(self) -> Spans:
        files = WordNetFiles(self._paths["wordnet"])
        shards = Glosses(files, self.wordnet, main=False, seed=_SEED).shards()
        pairs = (pair for s in shards for pair in zip(s.sentences, s.examples, strict=True))
        corpus = Spans("glosses")
        for words, example in islice(pairs, self._scale.sentences):
            corpus.passages.append(SentenceSpans(words, [()]))
            corpus.labels.append(example.labels)
        return corpus

    def _treebank(self, name: str) -> Spans:
        corpus = Spans(name)
        label_of = {tag: (label,) for label, tag in enumerate(UPOS_TAGS)}
        for sentence in islice(read_treebank(self._paths[name]), self._scale.sentences):
            spans = [(position,) for position in range(len(sentence.tokens))]
            corpus.passages.append(SentenceSpans(plain_forms(sentence.forms), spans))
            corpus.labels += [label_of[str(token.pos)] for token in sentence.tokens]
        return corpus

    def _with_senses(self, name: str) -> Spans:
        limit = None if name == "ALL" else self._scale.sentences
        read = islice(read_with_senses(self._paths[name]), limit)
        corpus, gold = Spans(name), GoldSenses(self.wordnet)
        for number, (_, document) in enumerate(groupby(read, lambda sentence: sentence.source)):
            is_asked = name == "ALL" or (name == "semcor" and is_held_out(number))
            for sentence in document:
                self._add(corpus, sentence, gold, is_asked)
        gold.report(self._paths[name], "left out")
        return _with_sample(corpus, self._scale.sample) if name == "semcor" else corpus

    def _add(self, corpus: Spans, sentence: Sentence, gold: GoldSenses, is_asked: bool) -> None:
        targets = sentence.targets or ()
        for target in targets:
            senses = gold.of(target)
            if is_asked:
                candidates = self.wordnet.senses(target.lemma, target.pos)
                keys = tuple(sense.key for sense in senses)
                question = EvaluationInstance(len(corpus.labels), str(target.id), candidates, keys)
                corpus.questions.append(question)
            corpus.labels.append(tuple(dict.fromkeys(sense.label for sense in senses)))
        spans = [target.tokens for target in targets]
        corpus.passages.append(SentenceSpans(plain_forms(sentence.forms), spans))


def _find(names: list[str]) -> dict[str, Path]:
    found = {name: catalogue()[name].find() for name in names}
    if missing := [name for name, path in found.items() if path is None]:
        raise ResourceError(
            f"{len(missing)} data set(s) are not on this machine. "
            f"Run: polyseme data fetch {' '.join(missing)}"
        )
    return {name: path for name, path in found.items() if path}


def _with_sample(corpus: Spans, size: int) -> Spans:
    """With rows for `size` random tokens. A token that is a span already keeps its one row."""
    rng = np.random.default_rng(_SEED)
    n_tokens = sum(len(passage.words) for passage in corpus.passages)
    is_drawn = iter((rng.permutation(n_tokens) < size).tolist())
    sampled = Spans(corpus.name)
    moved: list[int] = []
    for passage in corpus.passages:
        drawn = [(position,) for position in range(len(passage.words)) if next(is_drawn)]
        first = len(sampled.labels)
        row_of = {span: first + i for i, span in enumerate(passage.spans)}
        added = [span for span in drawn if span not in row_of]
        row_of |= {span: first + len(passage.spans) + i for i, span in enumerate(added)}
        sampled.passages.append(SentenceSpans(passage.words, [*passage.spans, *added]))
        sampled.labels += corpus.labels[len(moved) : len(moved) + len(passage.spans)]
        sampled.labels += [()] * len(added)
        sampled.sample += [row_of[span] for span in drawn]
        moved += range(first, first + len(passage.spans))
    sampled.sample = rng.permutation(sampled.sample).tolist()
    sampled.questions = [replace(asked, row=moved[asked.row]) for asked in corpus.questions]
    return sampled
