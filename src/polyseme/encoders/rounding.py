"""Weights as bytes, with a scale for each row."""

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix

# AVX2 adds two uint8 x int8 products in a 16-bit lane, which larger weights would overflow.
LARGEST_WEIGHT = 64


def in_steps(matrix: Matrix, levels: int) -> tuple[NDArray[np.int8], Matrix]:
    """Quantise each row: its integers, and the scale that turns them back into weights."""
    steps = np.maximum(np.abs(matrix).max(axis=1), np.float32(1e-12)) / levels
    return np.rint(matrix / steps[:, None]).astype(np.int8), steps
