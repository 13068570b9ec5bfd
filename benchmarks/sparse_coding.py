"""Sparse coding and learning atoms, beside SPAMS, on SemCor's vectors and the same threads."""

import time
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
import spams
from plain_atoms import plain_atoms, plain_encoder

from polyseme.base.parallel import thread_count
from polyseme.base.products import unit_rows
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.sparse.coder import SparseCoder
from polyseme.sparse.learning import learn_atoms

PENALTY, N_ATOMS = 0.05, 3000
MINIBATCH, MINIBATCHES, TIMED_MINIBATCHES = 400, 1000, 50
N_CODED = 10_000


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    began = time.perf_counter()
    return function(), time.perf_counter() - began


def objective(vectors: np.ndarray, atoms: np.ndarray, codes: Any = None) -> float:
    codes = SparseCoder(atoms, PENALTY).transform(vectors) if codes is None else codes
    errors = (vectors - codes @ atoms).astype(np.float64)
    return float(((errors**2).sum() / 2 + PENALTY * codes.sum(dtype=np.float64)) / len(vectors))


def main() -> None:
    threads = thread_count(None)
    encoder = plain_encoder()
    sentences = islice(read_with_senses(corpus_path("semcor")), 20_000)
    blocks = [np.concatenate(token_vectors(encoder, batch)) for batch in in_batches(sentences)]
    vectors = unit_rows(np.concatenate(blocks))
    tested = vectors[-N_CODED:]
    training = np.random.default_rng(0).permutation(vectors[: MINIBATCH * MINIBATCHES])
    atoms = np.load(plain_atoms())
    learn_atoms(np.split(training[:200], 2), 10, PENALTY)  # Compiles.

    def with_spams() -> Any:
        columns = np.asfortranarray(tested.T), np.asfortranarray(atoms.T)
        return spams.lasso(*columns, lambda1=PENALTY, pos=True, numThreads=threads).T

    # The best of three for each, with the Gram matrix computed every time.
    ours, our_time = min(
        (timed(lambda: SparseCoder(atoms, PENALTY).transform(tested)) for _ in range(3)),
        key=lambda run: run[1],
    )
    theirs, their_time = min((timed(with_spams) for _ in range(3)), key=lambda run: run[1])
    print(f"coding on {threads} threads, {ours.nnz / N_CODED:.0f} non-zeros a vector")
    for name, codes, seconds in (("polyseme", ours, our_time), ("SPAMS", theirs, their_time)):
        print(
            f"  {name}: {N_CODED / seconds:,.0f}/s, objective {objective(tested, atoms, codes):.7f}"
        )
    print(f"  ratio: {their_time / our_time:.1f}", flush=True)

    learned, our_time = timed(lambda: learn_atoms(np.split(training, 100), N_ATOMS, PENALTY))
    seen = training[: MINIBATCH * TIMED_MINIBATCHES]
    columns, their_time = timed(
        lambda: spams.trainDL(
            np.asfortranarray(seen.T), K=N_ATOMS, lambda1=PENALTY, iter=TIMED_MINIBATCHES,
            batchsize=MINIBATCH, posAlpha=True, numThreads=threads, verbose=False,
        )
    )  # fmt: skip
    scaled = their_time * MINIBATCHES / TIMED_MINIBATCHES
    print(f"learning from {len(training):,} vectors")
    print(f"  polyseme: {our_time:.0f} s, held-out objective {objective(tested, learned):.4f}")
    print(f"  SPAMS: {scaled:.0f} s, scaled from {TIMED_MINIBATCHES} minibatches")
    print(f"  ratio: {scaled / our_time:.1f}")
    early = learn_atoms(np.split(seen, 5), N_ATOMS, PENALTY)
    print(f"held-out objective after {len(seen):,} vectors")
    print(f"  polyseme {objective(tested, early):.4f}, SPAMS {objective(tested, columns.T):.4f}")


if __name__ == "__main__":
    main()
