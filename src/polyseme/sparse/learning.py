"""Learn atoms from a stream of vectors (Mairal, Bach, Ponce and Sapiro 2009)."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from polyseme.base.errors import InputError
from polyseme.base.parallel import thread_count
from polyseme.base.products import Matrix, unit_rows
from polyseme.sparse.coder import SparseCoder
from polyseme.sparse.compiled import compiled

# Batch t keeps (1 - 1/t) ** _FORGETTING of the past, whose codes came from worse atoms.
_FORGETTING = 8
_BLOCK_ATOMS = 50
_UNUSED = 1e-6


def learn_atoms(
    batches: Iterable[Matrix],
    n_atoms: int,
    penalty: float,
    *,
    seed: int = 0,
    threads: int | None = None,
    device: str = "cpu",
) -> Matrix:
    """(n_atoms, dim) atoms from (n, dim) batches that come in random order.

    The atoms start as vectors of the first batch, so there are no more atoms than it has rows.
    Every batch costs one update of all the atoms, so batches of some thousands are fastest.
    """
    rng = np.random.default_rng(seed)
    atoms = None
    step = 0
    for batch in batches:
        vectors = unit_rows(batch[batch.any(axis=1)])
        if not len(vectors):
            continue
        if atoms is None:
            atoms = rng.permutation(vectors)[:n_atoms].copy()
            code_products = np.zeros((len(atoms), len(atoms)), np.float32)
            vector_products = np.zeros_like(atoms)
            continue
        codes = SparseCoder(atoms, penalty, threads=threads, device=device).transform(vectors)
        step += 1
        kept = np.float32((1 - 1 / step) ** _FORGETTING)
        code_products *= kept
        vector_products *= kept
        _add_code_products(codes.data, codes.indices, codes.indptr, code_products)
        vector_products += codes.T @ vectors
        with threadpool_limits(thread_count(threads), "blas"):
            _update_atoms(atoms, code_products, vector_products)
        unused = np.flatnonzero(code_products.diagonal() < _UNUSED)[: len(vectors)]
        atoms[unused] = vectors[rng.choice(len(vectors), len(unused), replace=False)]
        code_products[unused] = code_products[:, unused] = vector_products[unused] = 0
    if atoms is None:
        raise InputError("There are no words to learn atoms from.")
    return atoms


@compiled
def _add_code_products(
    data: Matrix, indices: NDArray[np.int32], starts: NDArray[np.int32], products: Matrix
) -> None:
    for row in range(len(starts) - 1):
        for i in range(starts[row], starts[row + 1]):
            for j in range(starts[row], starts[row + 1]):
                products[indices[i], indices[j]] += data[i] * data[j]


def _update_atoms(atoms: Matrix, code_products: Matrix, vector_products: Matrix) -> None:
    """One pass of Mairal's Algorithm 2, in blocks so that most of it is a matrix product."""
    for start in range(0, len(atoms), _BLOCK_ATOMS):
        block = slice(start, start + _BLOCK_ATOMS)
        residuals = vector_products[block] - code_products[block] @ atoms
        _update_block(atoms[block], code_products[block, block].copy(), residuals)


@partial(compiled, sums_in_any_order=True)
def _update_block(atoms: Matrix, code_products: Matrix, residuals: Matrix) -> None:
    dim = atoms.shape[1]
    for i in range(len(atoms)):
        if code_products[i, i] < _UNUSED:
            continue
        change = residuals[i]
        squared_length = np.float32(0)
        for k in range(dim):
            change[k] = atoms[i, k] + change[k] / code_products[i, i]
            squared_length += change[k] * change[k]
        length = max(np.sqrt(squared_length), np.float32(1))
        for k in range(dim):
            change[k] = change[k] / length - atoms[i, k]
            atoms[i, k] += change[k]
        for later in range(i + 1, len(atoms)):
            overlap, residual = code_products[later, i], residuals[later]
            for k in range(dim):
                residual[k] -= overlap * change[k]
