"""Word vectors in word2vec's text and binary formats."""

import io
import re
from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import ModelError

Entry = tuple[bytes, NDArray[np.float32]]

_HEADER = re.compile(rb"\s*(\d{1,10})[ \t]+(\d{1,5})\s*")
_LONGEST_LINE, _LONGEST_WORD = 1 << 20, 1 << 12


def read_word2vec(stream: io.BufferedReader) -> tuple[list[str], NDArray[np.float32]]:
    """The words and their (n_words, dim) vectors. Text may lack the header, as GloVe's does."""
    name, first = stream.name, stream.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    if header := _HEADER.fullmatch(first):
        count, dim = int(header[1]), int(header[2])
        is_text = _is_text_entry(stream.peek().lstrip().partition(b"\n")[0], dim)
        entries = _text(stream, dim, name, 2) if is_text else _binary(stream, dim, name)
    elif _is_text_entry(first, len(first.split()) - 1):
        count, entries = None, _text(chain([first], stream), len(first.split()) - 1, name, 1)
    else:
        raise ModelError(
            f"{name}: not word vectors in word2vec's text or binary format. An encoder is such a "
            "file, a folder, an NLPL zip or a Hugging Face id."
        )
    found = list(entries)
    if not found or count not in (None, len(found)):
        raise ModelError(
            f"{name}: it holds {len(found):,} vectors, but its first line says {count or 0:,}. "
            "Is the file cut short?"
        )
    # The original tool cuts long words in the middle of a character.
    words = [word.decode("utf-8", "replace") for word, _ in found]
    vectors = np.stack([vector for _, vector in found])
    if len(broken := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
        raise ModelError(f"{name}: the vector of {words[broken[0]]!r} is not all numbers.")
    return words, vectors


def _is_text_entry(line: bytes, dim: int) -> bool:
    """Goes by a few numbers only, so that a line of the wrong length is reported as such."""
    numbers = line.split()[1 : 1 + min(dim, 4)]
    try:
        return len([float(number) for number in numbers]) == min(dim, 4) > 0
    except ValueError:
        return False


def _text(lines: Iterator[bytes], dim: int, name: str, first_number: int) -> Iterator[Entry]:
    for number, line in enumerate(lines, first_number):
        if not (fields := line.split()):
            continue
        try:
            vector = np.array(fields[1:], np.float32).reshape(dim)
        except ValueError:
            raise ModelError(
                f"{name}, line {number}: expected a word and {dim} numbers, but found "
                f"{line[:40].decode('utf-8', 'replace')!r} and {len(fields)} fields in all."
            ) from None
        yield fields[0], vector


def _binary(stream: io.BufferedReader, dim: int, name: str) -> Iterator[Entry]:
    while True:
        word = bytearray()
        while (byte := stream.read(1)) not in (b" ", b"") and len(word) < _LONGEST_WORD:
            word += byte
        if not byte and not word.strip():
            return
        values = stream.read(4 * dim)
        if byte != b" " or len(values) < 4 * dim or not dim:
            raise ModelError(f"{name}: damaged or cut short, at {bytes(word[:40])!r}.")
        yield bytes(word.lstrip(b"\n")), np.frombuffer(values, "<f4")
