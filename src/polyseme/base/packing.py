"""Tables as compressed tensors, for safetensors files."""

import zlib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

SHIPPED = Path(__file__).parents[1] / "models"
_LARGEST_TABLE_BYTES = 1 << 30
_BLOCK_LINES = 1024

Tensors = dict[str, NDArray[Any]]
Stored = tuple[dict[str, Any], Tensors]
"""What one part of a model adds to the manifest, and its tensors."""


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): t for name, t in tensors.items() if name.startswith(prefix)}


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


class UnreadTensors(Mapping[str, NDArray[Any]]):
    """The tensors of a file whose names begin with a prefix. Each is read on demand."""

    def __init__(self, path: Path, prefix: str, checksum: str) -> None:
        self._path, self._prefix, self.checksum = path, prefix, checksum
        with safe_open(path, "numpy") as file:
            every = file.keys()
        self._names = [name.removeprefix(prefix) for name in every if name.startswith(prefix)]

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._names:
            raise KeyError(name)
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_tensor(self._prefix + name))


def halved(weights: NDArray[np.float32]) -> NDArray[Any]:
    """The weights in half precision if that loses nothing, and otherwise unchanged."""
    with np.errstate(over="ignore"):
        halves = weights.astype(np.float16)
    return halves if np.array_equal(halves, weights) else weights


def deflate(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.compress(content, 9), np.uint8)


def inflate(packed: NDArray[np.uint8]) -> bytes:
    inflater = zlib.decompressobj()
    content = inflater.decompress(packed.data, _LARGEST_TABLE_BYTES)
    if not inflater.eof:
        raise ValueError("a table unpacks to more than 1 GiB")
    return content


def pack_lines(lines: list[str]) -> NDArray[np.uint8]:
    return deflate("\n".join(lines).encode())


def unpack_lines(packed: NDArray[np.uint8]) -> list[str]:
    text = inflate(packed).decode()
    return text.split("\n") if text else []


def pack_blocks(lines: list[str]) -> Tensors:
    starts = range(0, len(lines), _BLOCK_LINES)
    blocks = [pack_lines(["", *lines[start : start + _BLOCK_LINES], ""]) for start in starts]
    return {"bytes": np.concatenate(blocks), "edges": np.cumsum([0, *map(len, blocks)])}


class BlockedLines:
    """The lines of `pack_blocks`. A block is unpacked only when one of its lines is wanted."""

    def __init__(self, tensors: Tensors) -> None:
        self._bytes, self._edges = tensors["bytes"], tensors["edges"]
        self._block = cache(self._unpacked)

    def _unpacked(self, number: int) -> tuple[bytes, memoryview]:
        content = inflate(self._bytes[self._edges[number] : self._edges[number + 1]])
        return content, np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n")).data

    def __getitem__(self, number: int) -> str:
        block, line = divmod(number, _BLOCK_LINES)
        content, ends = self._block(block)
        return content[ends[line] + 1 : ends[line + 1]].decode()
