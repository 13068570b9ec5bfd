"""Give a prototype to every synset, and not only to those that compete in English.

A teacher's prototype is a weighted sum of evidence. The weights are recovered by least squares
from synsets that have one, and then applied to the evidence of those that have none.
"""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.base.products import Matrix, unit_rows
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.space import Space
from polyseme.corpora.examples import examples
from polyseme.corpora.glosses import read_glosses
from polyseme.corpora.gold import GoldSenses
from polyseme.corpora.reading import corpus_path
from polyseme.disambiguator.encoding import encoder_of
from polyseme.disambiguator.settings import Running
from polyseme.encoders import Encoder
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.points import PointEncoder
from polyseme.formats.decoding import whole_lines
from polyseme.inventories.relations import synset_links
from polyseme.inventories.wordnet import SHIPPED_WORDNET, WordNet, pack_wordnet, read_tables
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.saved import storage
from polyseme.training.sources import SenseCorpus

logger = logging.getLogger(__name__)

_COMPARED_SYNSETS = 4000
# Further examples would hardly move a mean, and cost most of the time.
_ENOUGH_EXAMPLES = 4
_GLOSS_KINDS = 2


@dataclass(frozen=True)
class Completion:
    """`counts` is how often the corpora have each synset. `agreement` is the mean cosine between
    the teacher's prototypes and those made here, on synsets that took no part in the fit.
    """

    classifier: LinearClassifier
    counts: NDArray[np.int32]
    agreement: float


class _Evidence:
    """For each synset and kind: the sum of the points that were read, and how many there are."""

    def __init__(self, n_labels: int, n_kinds: int, encoder: Encoder) -> None:
        self._encoder = encoder
        self.sums = np.zeros((n_labels, n_kinds, encoder.dim), np.float32)
        self.read = np.zeros((n_labels, n_kinds), np.int32)
        self.counts = np.zeros((n_labels, n_kinds), np.int32)

    def add(self, title: str, sentences: list[Sentence], places: list[tuple[int, int]]) -> None:
        with stage(f"Encoding {title}", len(places)) as advance:
            for example, place in zip(examples(self._encoder, sentences), places, strict=True):
                self.sums[place] += unit_rows(example.vector[None])[0]
                self.read[place] += 1
                advance(1)

    def add_glosses(self, glosses: Iterable[Sentence], is_wanted: NDArray[np.bool_]) -> None:
        chosen = [(label, gloss) for label, gloss in enumerate(glosses) if is_wanted[label]]
        places = [(label, min(i, 1)) for label, s in chosen for i in range(len(s.targets or ()))]
        self.add("the glosses", [gloss for _, gloss in chosen], places)
        self.counts[:, :_GLOSS_KINDS] = self.read[:, :_GLOSS_KINDS]

    def add_corpus(
        self, corpus: SenseCorpus, kind: int, gold: GoldSenses, is_wanted: NDArray[np.bool_]
    ) -> None:
        sentences, places = [], []
        for sentence in (sentence for sentence, is_held_out in corpus.marked() if not is_held_out):
            found = [(t, own[0].label) for t in sentence.targets or () if (own := gold.of(t))]
            for _, label in found:
                self.counts[label, kind] += 1
            found = [(target, label) for target, label in found if is_wanted[label]]
            if any(self.counts[label, kind] <= _ENOUGH_EXAMPLES for _, label in found):
                sentences.append(replace(sentence, targets=tuple(target for target, _ in found)))
                places += [(label, kind) for _, label in found]
        self.add(corpus.name, sentences, places)

    def weighted(self) -> Matrix:
        """Each kind's mean, times the root of its count."""
        self.sums *= (np.sqrt(self.counts) / np.maximum(self.read, 1))[:, :, None]
        return self.sums


def _neighbours(files: WordNetFiles, vectors: Matrix) -> Iterator[Matrix]:
    for labels, others in synset_links(files):
        shares = 1 / np.bincount(labels, minlength=1)[labels].astype(np.float32)
        yield sparse.csr_array((shares, (labels, others)), (len(vectors),) * 2) @ vectors


def _mixture(parts: Sequence[Matrix], wanted: Matrix, rows: NDArray[np.intp]) -> Matrix:
    """The sum of the parts, so weighted that these rows of it point as `wanted` does."""
    inputs = np.stack([part[rows] for part in parts], axis=2)
    weights = np.ones(len(parts), np.float32)
    # Only a row's direction counts, so its length is taken from the last round's weights.
    for _ in range(5):
        lengths = np.linalg.norm(inputs @ weights, axis=1)[:, None, None] + 1e-6
        scaled = (inputs / lengths).reshape(-1, len(parts))
        weights = np.linalg.lstsq(scaled, wanted[rows].ravel())[0]
    return unit_rows(np.asarray(sum(w * part for w, part in zip(weights, parts, strict=True))))


def complete(
    teacher: LinearClassifier,
    encoder: Encoder,
    wordnet: WordNet,
    files: WordNetFiles,
    corpora: Sequence[SenseCorpus],
) -> Completion:
    """The teacher's prototypes stay as they are. `encoder` gives points in their space."""
    assert teacher.biases is not None
    is_known = teacher.scales > 0
    compared = np.random.default_rng(0).permutation(np.flatnonzero(is_known))[:_COMPARED_SYNSETS]
    fitted, tested = np.array_split(compared, [len(compared) * 3 // 4])
    is_wanted = ~is_known
    is_wanted[compared] = True
    evidence = _Evidence(wordnet.n_labels, _GLOSS_KINDS + len(corpora), encoder)
    evidence.add_glosses(read_glosses(files), is_wanted)
    for kind, corpus in enumerate(corpora, _GLOSS_KINDS):
        evidence.add_corpus(corpus, kind, GoldSenses(wordnet), is_wanted)

    known = unit_rows(teacher.weights.astype(np.float32))
    kinds = list(evidence.weighted().swapaxes(0, 1))
    own = np.where(is_wanted[:, None], _mixture(kinds, known, fitted), known)
    made = _mixture([*kinds, *_neighbours(files, own)], known, fitted)
    cues = np.hstack([np.log1p(evidence.counts), evidence.counts > 0])
    biases = (cues @ np.linalg.lstsq(cues[fitted], teacher.biases[fitted])[0]).astype(np.float32)
    scales = np.full(len(made), teacher.sharpness, np.float32)
    missing = np.flatnonzero(~is_known)
    return Completion(
        teacher.amended(missing, LinearClassifier(made, scales, biases).rows(missing).in_steps()),
        evidence.counts[:, _GLOSS_KINDS:].sum(axis=1, dtype=np.int32),
        float((made[tested] * known[tested]).sum(axis=1).mean()),
    )


def build_space(
    teacher: str, student: str, corpora: Sequence[str], inventory: str, folder: Path, run: Running
) -> None:
    known, reader = (storage.load(storage.locate(name))[0] for name in (teacher, student))
    if not (known.projection and known.atoms and reader.projection):
        raise InputError("A space is built from a prototypes model and one of its students.")
    encoder = encoder_of(reader, run.threads, run.device or "cpu")
    points = CachedEncoder(PointEncoder(encoder, reader.projection, reader.encoder))
    files = WordNetFiles(corpus_path(inventory))
    wordnet = WordNet(read_tables(files))
    read = [
        SenseCorpus(name, corpus_path(name), wordnet, main=not number, seed=0)
        for number, name in enumerate(corpora)
    ]
    made = complete(known.classifier, points, wordnet, files, read)
    logger.info("Mean cosine to the teacher's prototypes, held out: %.3f", made.agreement)
    folder.mkdir(parents=True, exist_ok=True)
    Space(made.classifier, made.counts, known.atoms).write(folder)


def build_wordnet(ili: Path, oewn: Path, folder: Path) -> None:
    with open_bytes(ili) as pairs, open_bytes(oewn) as lines:
        ilis = {
            synset.replace("-s", "-a"): own for own, synset in map(str.split, whole_lines(pairs))
        }
        ids = {synset.get("ili"): f"oewn-{synset['id']}" for synset in map(json.loads, lines)}
    tensors = pack_wordnet(WordNetFiles(corpus_path("wordnet")), ilis, ids)
    folder.mkdir(parents=True, exist_ok=True)
    safetensors.numpy.save_file(tensors, folder / SHIPPED_WORDNET.name)
