"""Learn the atoms and each sense's weights for them, and calibrate the scores."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from polyseme.base.metrics import calibration_error
from polyseme.base.parallel import batched
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.classifiers.calibration import Calibration, Scores, fit_calibration
from polyseme.classifiers.linear import LinearClassifier, Rows
from polyseme.classifiers.methods import method_named
from polyseme.classifiers.sums import LabelSums
from polyseme.encoders import Encoder
from polyseme.finders.scorer import candidate_scores
from polyseme.inventories import Inventory, Sense
from polyseme.sparse.coder import SparseCoder
from polyseme.sparse.learning import learn_atoms
from polyseme.training.recipe import Recipe, SparseCodeOptions
from polyseme.training.sources import (
    SAMPLE_TOKENS,
    TRAINING_BATCH_TOKENS,
    Coded,
    Labelled,
    TrainingSource,
    code_shard,
)

logger = logging.getLogger(__name__)

_MINIBATCH_VECTORS = 4000
_MOST_PASSES = 6
_MOST_HELD_OUT = 50_000
_ENOUGH_HELD_OUT = 100


def train_coder(
    sample: list[list[str]],
    encoder: Encoder,
    coding: SparseCodeOptions,
    seed: int,
    threads: int | None,
    device: str,
) -> SparseCoder:
    """Atoms from all the tokens of a sample, labelled or not. A small one is read several times."""
    size = sum(map(len, sample))
    passes = min(max(round(SAMPLE_TOKENS / size), 1), _MOST_PASSES)
    rng = np.random.default_rng(seed)
    rows = max(_MINIBATCH_VECTORS, coding.atoms)

    def minibatches() -> Iterator[Matrix]:
        with stage("Learning atoms", passes * size) as advance:
            for _ in range(passes):
                for sentences in batched(sample, max(TRAINING_BATCH_TOKENS, rows), len):
                    vectors = rng.permutation(np.concatenate(encoder.encode(sentences)))
                    for minibatch in np.array_split(vectors, max(len(vectors) // rows, 1)):
                        yield minibatch
                        advance(len(minibatch))

    atoms = learn_atoms(
        minibatches(),
        coding.atoms,
        coding.penalty,
        seed=seed,
        threads=threads,
        device=device,
    )
    if len(atoms) < coding.atoms:
        logger.warning("There are only enough words for %d atoms.", len(atoms))
    # Round the atoms first, so that the weights are learned for the atoms that are stored.
    stored = atoms.astype(np.float16).astype(np.float32)
    return SparseCoder(stored, coding.penalty, threads=threads, device=device)


@dataclass
class TrainingSums:
    """The sums of the training data, in two parts, and the held-out part's ambiguous targets."""

    kept: LabelSums
    held_out: LabelSums
    features: list[Rows]
    candidates: list[tuple[Sense, ...]]
    labels: list[tuple[int, ...]]

    def add(self, features: Rows, examples: Sequence[Labelled]) -> None:
        self.kept.add(features, [e.labels if e.candidates is None else () for e in examples])
        self.held_out.add(features, [() if e.candidates is None else e.labels for e in examples])
        room = _MOST_HELD_OUT - len(self.labels)
        tests = [i for i, e in enumerate(examples) if len(e.candidates or ()) > 1][:room]
        self.features.append(features[np.array(tests, np.intp)])
        self.candidates += [examples[i].candidates or () for i in tests]
        self.labels += [examples[i].labels for i in tests]


CodeShards = Callable[[Sequence[TrainingSource], Encoder, SparseCoder | None], Iterable[Coded]]


def code_here(
    sources: Sequence[TrainingSource], encoder: Encoder, coder: SparseCoder | None
) -> Iterator[Coded]:
    return (code_shard(shard, encoder, coder) for source in sources for shard in source.shards())


def gather_evidence(coded: Iterable[Coded], empty: LabelSums, n_tokens: int) -> TrainingSums:
    """Sum the coded shards by label: the reduce step of training."""
    evidence = TrainingSums(empty, deepcopy(empty), [], [], [])
    with stage("Learning senses", n_tokens) as advance:
        for shard in coded:
            if shard.features is not None:
                evidence.add(shard.features, shard.examples)
            advance(shard.n_tokens)
    return evidence


@dataclass(frozen=True)
class HeldOutResult:
    """`not_first` is the accuracy where the first sense is wrong, if it ever is."""

    n: int
    accuracy: float
    first_sense: float
    not_first: float | None
    calibration_error: float


def fit_classifier(sums: LabelSums, inventory: Inventory, recipe: Recipe) -> LinearClassifier:
    classifier = method_named(recipe.method).from_sums(sums).only(inventory.competing_labels())
    if recipe.coding.max_weights:
        return classifier.pruned(recipe.coding.max_weights, sums.counts).rounded()
    return classifier


def calibrate(
    evidence: TrainingSums, inventory: Inventory, recipe: Recipe
) -> tuple[Calibration, HeldOutResult | None]:
    """Fit on the held-out targets, as scored by a classifier that has not seen them."""
    right = [
        np.array([sense.label in labels for sense in senses])
        for senses, labels in zip(evidence.candidates, evidence.labels, strict=True)
    ]
    if not right:
        return calibrate_scores([], [])
    is_dense = isinstance(evidence.kept.sums, np.ndarray)
    features = np.concatenate(evidence.features) if is_dense else sparse.vstack(evidence.features)
    classifier = fit_classifier(evidence.kept, inventory, recipe)
    return calibrate_scores(candidate_scores(classifier, features, evidence.candidates), right)


def calibrate_scores(
    scores: list[Scores], right: list[NDArray[np.bool_]], *, are_log_odds: bool = False
) -> tuple[Calibration, HeldOutResult | None]:
    usable = [i for i, own in enumerate(right) if own.any()]
    if len(usable) < _ENOUGH_HELD_OUT:
        logger.warning(
            "Only %d ambiguous words could be held out, too few to calibrate on. "
            "This model's confidences rank senses, but are not reliable probabilities.",
            len(usable),
        )
    if not usable:
        return Calibration(), None
    scores, right = [scores[i] for i in usable], [right[i] for i in usable]
    calibration = fit_calibration(scores, right, are_log_odds=are_log_odds)
    hits = [bool(own[s.argmax()]) for s, own in zip(scores, right, strict=True)]
    confidences = [calibration.probabilities(own).max() for own in scores]
    first_sense = float(np.mean([own[0] for own in right]))
    error = calibration_error(confidences, hits)
    rare = [hit for hit, own in zip(hits, right, strict=True) if not own[0]]
    not_first = float(np.mean(rare)) if rare else None
    return calibration, HeldOutResult(
        len(hits), float(np.mean(hits)), first_sense, not_first, error
    )
