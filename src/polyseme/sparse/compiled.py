"""Compile with Numba, and the matrix product that sparse coding needs."""

import contextlib
import pickle
import zlib
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

from polyseme.base.locations import cache_root
from polyseme.base.products import Matrix

F = TypeVar("F", bound=Callable[..., Any])

_ANY_ORDER = {"reassoc", "contract", "nsz"}
_TILE_ROWS, _TILE_COLUMNS = 4, 3


class _CheckedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Numba's cache files, compressed by zlib for its checksum: Numba would run damaged code."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, zlib.compress(dumps(data), 1))

    def load(self, key: Any) -> Any:
        packed = super().load(key)
        return packed and pickle.loads(zlib.decompress(packed))


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A Numba cache that compiles again if a file is damaged, and carries on if it cannot write."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file.__class__ = _CheckedFiles

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, result)


def compiled(function: F, *, sums_in_any_order: bool = False) -> F:
    """Compile on first use, without the GIL, and keep the machine code in polyseme's cache.

    Only a function that no other compiled one calls may sum in any order: a called one is
    optimised twice in the cache, and the first run's results would differ from later ones.
    """
    flags = _ANY_ORDER if sums_in_any_order else False
    kernel = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    config: Any = numba.config
    users_folder = config.CACHE_DIR
    # The install may be read-only. Numba reads this setting once, as a cache is made.
    config.CACHE_DIR = users_folder or str(cache_root() / "compiled")
    try:
        # With nowhere to write, compiling on every run is slow but right.
        with contextlib.suppress(RuntimeError):
            kernel._cache = _ForgivingCache(function)
    finally:
        config.CACHE_DIR = users_folder
    return cast(F, kernel)


def row_products(left: Matrix, right: Matrix) -> Matrix:
    """`left @ right.T` on the calling thread.

    BLAS rounds a row differently according to its batch and thread count, and its idle threads
    spin. Here a row's result depends on that row alone.
    """
    return _tiled_products(_padded(left, _TILE_ROWS), _padded(right, _TILE_COLUMNS))[
        : len(left), : len(right)
    ]


def _padded(matrix: Matrix, multiple: int) -> Matrix:
    if missing := -len(matrix) % multiple:
        matrix = np.concatenate([matrix, np.zeros((missing, matrix.shape[1]), np.float32)])
    # One memory layout, so that one compiled version serves.
    return np.require(matrix, np.float32, ["C", "W"])


@partial(compiled, sums_in_any_order=True)
def _tiled_products(left: Matrix, right: Matrix) -> Matrix:
    products = np.empty((len(left), len(right)), np.float32)
    for j in range(0, len(right), _TILE_COLUMNS):
        for i in range(0, len(left), _TILE_ROWS):
            # Twelve sums and four operands fill the sixteen vector registers of AVX2.
            a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = d0 = d1 = d2 = np.float32(0)
            p, q, r, s = left[i], left[i + 1], left[i + 2], left[i + 3]
            x, y, z = right[j], right[j + 1], right[j + 2]
            for k in range(left.shape[1]):
                a0, a1, a2 = a0 + p[k] * x[k], a1 + p[k] * y[k], a2 + p[k] * z[k]
                b0, b1, b2 = b0 + q[k] * x[k], b1 + q[k] * y[k], b2 + q[k] * z[k]
                c0, c1, c2 = c0 + r[k] * x[k], c1 + r[k] * y[k], c2 + r[k] * z[k]
                d0, d1, d2 = d0 + s[k] * x[k], d1 + s[k] * y[k], d2 + s[k] * z[k]
            products[i, j], products[i, j + 1], products[i, j + 2] = a0, a1, a2
            products[i + 1, j], products[i + 1, j + 1], products[i + 1, j + 2] = b0, b1, b2
            products[i + 2, j], products[i + 2, j + 1], products[i + 2, j + 2] = c0, c1, c2
            products[i + 3, j], products[i + 3, j + 1], products[i + 3, j + 2] = d0, d1, d2
    return products
