"""Points at four bits for each dimension. A cosine then changes by about 0.01."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.products import Matrix

Packed = NDArray[Any]

# The levels 0 to 15 stand for -7.5 to 7.5.
_MIDDLE = np.float32(7.5)


@cache
def layout(dim: int) -> np.dtype[Any]:
    """`span` is in the sentence's text, and `scale` brings the `levels` to length 1.

    The bytes' low bits hold the first half of the dimensions, and their high bits the second.
    """
    return np.dtype([("span", "<u4", 2), ("scale", "<f4"), ("levels", "u1", ((dim + 1) // 2,))])


def packed(points: Matrix, spans: Sequence[tuple[int, int]] | None = None) -> Packed:
    # Uses carry their points at half precision, and must be rounded to the same levels.
    points, dim = points.astype(np.float16).astype(np.float32), points.shape[1]
    largest = np.abs(points).max(axis=1, keepdims=True)
    levels = np.rint(points * (_MIDDLE / np.where(largest > 0, largest, 1)) + _MIDDLE)
    rows, half = np.zeros(len(points), layout(dim)), (dim + 1) // 2
    levels[:, : dim - half] += 16 * levels[:, half:]
    rows["levels"], rows["span"] = levels[:, :half], spans or 0
    rows["scale"] = 1 / np.linalg.norm(_values(rows, dim), axis=1)
    return rows


def _values(rows: Packed, dim: int) -> Matrix:
    levels = np.hstack([rows["levels"] & 15, rows["levels"] >> 4])[:, :dim]
    return np.asarray(levels - _MIDDLE, np.float32)


def unpacked(rows: Packed, dim: int) -> Matrix:
    return np.asarray(_values(rows, dim) * rows["scale"][:, None], np.float32)


def rounded(points: Matrix) -> Matrix:
    """As an index would give them back. Rounding them again changes nothing."""
    return unpacked(packed(points), points.shape[1])


def products(rows: Packed, direction: Matrix) -> Matrix:
    """`unpacked(rows) @ direction`, without unpacking them.

    NumPy is far quicker on unbroken memory, so the other fields are read too, with weights of 0.
    """
    content, half = rows.view(np.uint8).reshape(len(rows), -1), (len(direction) + 1) // 2
    low, high = np.zeros((2, rows.itemsize), np.float32)
    low[-half:], high[-half:][: len(direction) - half] = direction[:half], direction[half:]
    # A whole byte is its low level and 16 times its high one.
    sums = content.astype(np.float32) @ low
    sums += (content & 0xF0).astype(np.float32) @ (high / 16 - low)
    return np.asarray((sums - _MIDDLE * direction.sum()) * rows["scale"])
