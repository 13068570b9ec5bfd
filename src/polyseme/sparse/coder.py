"""Turn vectors into sparse codes."""

from functools import cached_property

import numpy as np
from scipy import sparse

from polyseme.base.parallel import map_threads, thread_count
from polyseme.base.products import Matrix, unit_rows
from polyseme.sparse.compiled import row_products
from polyseme.sparse.lasso import solve

_BLOCK_ROWS = 60


class SparseCoder:
    """Codes α ≥ 0 that minimise ½‖x − α·atoms‖² + penalty·‖α‖₁ (Berend 2020, eq. 1).

    `atoms` is (n_atoms, dim), with rows no longer than 1.
    """

    def __init__(
        self, atoms: Matrix, penalty: float, *, threads: int | None = None, device: str = "cpu"
    ) -> None:
        self.atoms = np.require(atoms, np.float32, ["C", "W"])
        self.penalty = float(penalty)
        self._threads = thread_count(threads)
        self._device = device

    @cached_property
    def _gram(self) -> Matrix:
        gram = np.empty((len(self.atoms), len(self.atoms)), np.float32)

        def fill_strips(start: int) -> None:
            block = slice(start, start + _BLOCK_ROWS)
            strip = row_products(self.atoms[block], self.atoms[start:])
            gram[block, start:], gram[start:, block] = strip, strip.T

        map_threads(fill_strips, range(0, len(self.atoms), _BLOCK_ROWS), self._threads)
        return gram

    def transform(self, vectors: Matrix) -> sparse.csr_array:
        """The (n, n_atoms) codes of (n, dim) vectors, which are first scaled to length 1."""
        if not len(vectors):
            return sparse.csr_array((0, len(self.atoms)), dtype=np.float32)
        if self._device != "cpu":
            from polyseme.sparse.gpu import solve_on_device

            units = unit_rows(vectors)
            return solve_on_device(units, self.atoms, self.penalty, self._device, self._threads)
        gram = self._gram

        def code_block(start: int) -> sparse.csr_array:
            block = unit_rows(vectors[start : start + _BLOCK_ROWS])
            correlations = np.ascontiguousarray(row_products(block, self.atoms))
            parts = solve(correlations, gram, self.penalty, min(self.atoms.shape))
            return sparse.csr_array(parts, shape=correlations.shape)

        blocks = map_threads(code_block, range(0, len(vectors), _BLOCK_ROWS), self._threads)
        codes = sparse.vstack(blocks, format="csr")
        codes.sort_indices()
        return codes
