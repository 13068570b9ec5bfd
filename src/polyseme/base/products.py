"""Row-by-row matrix arithmetic in plain NumPy, so that nothing has to be compiled."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def unit_rows(vectors: Matrix) -> Matrix:
    """Each row at length 1. Zero rows stay zero."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1), dtype=np.float32)


def each_row_times(rows: Matrix, weights: Matrix) -> Matrix:
    """`rows @ weights.T`, for weights that fit the processor's cache.

    BLAS rounds a row differently according to its batch, so each row is a product of its own.
    """
    return np.asarray(np.matmul(weights, rows[:, :, None])[:, :, 0])
