"""Classifiers as compressed tensors."""

import zlib
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.packing import Tensors, deflate, inflate
from polyseme.classifiers.linear import LinearClassifier

if TYPE_CHECKING:
    from scipy import sparse


def _pack_columns(weights: "sparse.csr_array") -> NDArray[np.uint8]:
    """Each column as its step from the last, modulo the width, and byte by byte.

    Most steps fit their lowest byte, so this takes under half the space of the columns themselves.
    """
    steps = np.diff(weights.indices, prepend=0) % weights.shape[1]
    return deflate(steps.astype("<u2").view(np.uint8).reshape(-1, 2).T.tobytes())


def _unpack_columns(packed: NDArray[np.uint8], width: int) -> NDArray[np.int32]:
    low, high = np.frombuffer(inflate(packed), np.uint8).reshape(2, -1)
    steps = (high.astype(np.uint16) << 8 | low).astype(np.int64)
    columns = np.cumsum(steps, out=steps)
    return np.remainder(columns, width, out=columns).astype(np.int32)


def pack_classifier(classifier: LinearClassifier) -> Tensors:
    weights = classifier.weights
    tensors: Tensors = {"scales": classifier.scales}
    if classifier.biases is not None:
        tensors["biases"] = classifier.biases
    if not isinstance(weights, np.ndarray):
        is_bytes = weights.dtype == np.int8
        tensors |= (
            {"bytes": deflate(weights.data.tobytes())} if is_bytes else {"data": weights.data}
        )
        tensors |= {"columns": _pack_columns(weights), "indptr": weights.indptr.astype(np.int32)}
    elif weights.dtype == np.int8:
        is_used = np.column_stack([weights.any(axis=1), *tensors.values()]).any(axis=1)
        tensors = {name: values[is_used] for name, values in tensors.items()}
        # Sense vectors never repeat, so looking for repeats would only spoil the code.
        deflater = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        content = deflater.compress(weights[is_used].tobytes()) + deflater.flush()
        tensors |= {"rows": deflate(is_used.tobytes()), "bytes": np.frombuffer(content, np.uint8)}
    else:
        tensors["dense"] = weights
    return tensors


def unpack_classifier(tensors: Tensors, width: int) -> LinearClassifier:
    scales, biases = tensors["scales"], tensors.get("biases")
    if "dense" in tensors:
        return LinearClassifier(tensors["dense"], scales, biases)
    data = (
        tensors["data"] if "data" in tensors else np.frombuffer(inflate(tensors["bytes"]), np.int8)
    )
    if "rows" in tensors:
        is_used = np.frombuffer(inflate(tensors["rows"]), bool)
        weights, scales = _spread(data.reshape(-1, width), is_used), _spread(scales, is_used)
        return LinearClassifier(
            weights, scales, None if biases is None else _spread(biases, is_used)
        )
    from scipy import sparse

    arrays = (data, _unpack_columns(tensors["columns"], width), tensors["indptr"])
    matrix = sparse.csr_array(arrays, (len(scales), width))
    matrix.check_format()
    return LinearClassifier(matrix, scales, biases)


def _spread(rows: NDArray[Any], is_used: NDArray[np.bool_]) -> NDArray[Any]:
    every_row = np.zeros((len(is_used), *rows.shape[1:]), rows.dtype)
    every_row[is_used] = rows
    return every_row
