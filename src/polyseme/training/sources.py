"""Read corpora and glosses alike, as streams of labelled shards."""

import heapq
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.progress import stage
from polyseme.base.text import Sentence, plain_forms
from polyseme.classifiers.linear import Rows
from polyseme.corpora.gold import GoldSenses
from polyseme.corpora.reading import read_with_senses
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import BATCH_TOKENS, span_vector
from polyseme.finders.scorer import features_of
from polyseme.inventories import Sense
from polyseme.inventories.wordnet import WordNet
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.languages.tokens import tokenize
from polyseme.sparse.coder import SparseCoder

# As many vectors as Berend's 1,000 minibatches of 400.
SAMPLE_TOKENS = 400_000
TRAINING_BATCH_TOKENS = 2 * BATCH_TOKENS
_HELD_OUT_ONE_IN = 10


@dataclass(frozen=True, slots=True)
class Labelled:
    """An example's gold labels. It has `candidates` only if it is held out for calibration."""

    labels: tuple[int, ...]
    candidates: tuple[Sense, ...] | None = None


@dataclass(frozen=True)
class Shard:
    """A batch of sentences, with their labelled examples.

    `spans` gives each example's sentence and tokens; with none, each sentence is an example.
    `n_tokens` counts all that was read, labelled or not.
    """

    sentences: list[list[str]]
    spans: list[tuple[int, tuple[int, ...]]] | None
    examples: list[Labelled]
    n_tokens: int


@dataclass(frozen=True)
class Coded:
    """A row of features for each example; None if there are no examples."""

    features: "Rows | None"
    examples: list[Labelled]
    n_tokens: int


def code_shard(shard: Shard, encoder: Encoder, coder: SparseCoder | None) -> Coded:
    """The map step of training: nearly all of its cost, and independent of every other shard."""
    if shard.spans is None:
        vectors = [mean[0] for mean in encoder.encode_whole(shard.sentences)]
    else:
        encoded = encoder.encode(shard.sentences)
        vectors = [span_vector(encoded[sentence], tokens) for sentence, tokens in shard.spans]
    return Coded(features_of(vectors, coder) if vectors else None, shard.examples, shard.n_tokens)


class Counted(Protocol):
    name: str
    n_tokens: int
    n_examples: int


class TrainingSource(Counted, Protocol):
    sample: list[list[str]]

    def shards(self) -> Iterator[Shard]: ...


def is_held_out(number: int) -> bool:
    return number % _HELD_OUT_ONE_IN == _HELD_OUT_ONE_IN // 2


def random_sample(sentences: Iterable[list[str]], seed: int) -> list[list[str]]:
    """About SAMPLE_TOKENS tokens of a stream, in random order."""
    rng = random.Random(seed)
    heap: list[tuple[float, list[str]]] = []
    size = 0
    for words in sentences:
        heapq.heappush(heap, (rng.random(), words))
        size += len(words)
        while size - len(heap[0][1]) >= SAMPLE_TOKENS:
            size -= len(heapq.heappop(heap)[1])
    return [words for _, words in sorted(heap)]


class SenseCorpus:
    """A sense-tagged corpus. It is checked when opened, so that a fault shows before encoding.

    The `main` corpus gives the sample for the atoms, and has every tenth document held out.
    """

    def __init__(self, name: str, path: Path, wordnet: WordNet, *, main: bool, seed: int) -> None:
        self.name = name
        self.n_tokens = self.n_examples = self._n_documents = 0
        self._path, self._wordnet, self._main = path.resolve(), wordnet, main
        with stage(f"Checking {name}"):
            self.sample = random_sample(self._survey(), seed)

    def _survey(self) -> Iterator[list[str]]:
        gold = GoldSenses(self._wordnet)
        for document, _, sentence in self._numbered():
            self._n_documents = document + 1
            self.n_tokens += len(sentence.tokens)
            self.n_examples += sum(bool(gold.of(target)) for target in sentence.targets or ())
            if self._main:
                yield plain_forms(sentence.forms)
        gold.report(self._path, "left out")
        if not self.n_examples:
            raise InputError(f"{self._path}: no word in it has a WordNet 3.0 sense key.")

    def _numbered(self) -> Iterator[tuple[int, int, Sentence]]:
        document, source = -1, None
        for number, sentence in enumerate(read_with_senses(self._path)):
            if sentence.source != source:
                document, source = document + 1, sentence.source
            yield document, number, sentence

    def marked(self) -> Iterator[tuple[Sentence, bool]]:
        """Each sentence, and whether it is held out."""
        for document, number, sentence in self._numbered():
            # Senses recur within a document, so whole ones are held out where there are enough.
            unit = document if self._n_documents >= _HELD_OUT_ONE_IN else number
            yield sentence, self._main and is_held_out(unit)

    def shards(self) -> Iterator[Shard]:
        gold = GoldSenses(self._wordnet)
        for batch in batched(self.marked(), TRAINING_BATCH_TOKENS, lambda s: len(s[0].tokens)):
            labelled = [pair for pair in batch if pair[0].targets]
            spans, examples = [], []
            for number, (sentence, is_kept_back) in enumerate(labelled):
                for target in sentence.targets or ():
                    if labels := tuple(dict.fromkeys(sense.label for sense in gold.of(target))):
                        candidates = self._wordnet.senses(target.lemma, target.pos)
                        spans.append((number, target.tokens))
                        examples.append(Labelled(labels, candidates if is_kept_back else None))
            words = [plain_forms(sentence.forms) for sentence, _ in labelled]
            yield Shard(words, spans, examples, sum(len(s.tokens) for s, _ in batch))


class Glosses:
    """One example for each synset: "its , words - its definition", averaged as a whole.

    A synset that never competes with another needs no weights, so its gloss is not encoded.
    """

    name = "glosses"

    def __init__(self, files: WordNetFiles, wordnet: WordNet, *, main: bool, seed: int) -> None:
        competing = wordnet.competing_labels()
        self._glosses: list[tuple[int, list[str]]] = []
        with stage("Checking glosses"):
            for label, (_, synset) in enumerate(files.every_synset()):
                if label in competing:
                    words = " , ".join(word.replace("_", " ") for word, _ in synset.words)
                    tokens = tokenize(f"{words} - {synset.definition}")
                    self._glosses.append((label, plain_forms([token.form for token in tokens])))
        self.n_examples = len(self._glosses)
        self.n_tokens = sum(len(words) for _, words in self._glosses)
        self.sample = random_sample((words for _, words in self._glosses), seed) if main else []

    def shards(self) -> Iterator[Shard]:
        for batch in batched(self._glosses, TRAINING_BATCH_TOKENS, lambda gloss: len(gloss[1])):
            sentences = [words for _, words in batch]
            examples = [Labelled((label,)) for label, _ in batch]
            yield Shard(sentences, None, examples, sum(map(len, sentences)))
