"""The frozen encoder's token vectors, kept on disk so that training can be resumed or repeated."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.files import staged
from polyseme.base.progress import stage
from polyseme.encoders import Encoder

Tokens = tuple[str, ...]
_TEXTS_IN_SHARD = 3000


class VectorStore:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._folder, self._encoder = folder / encoder.fingerprint, encoder
        self._folder.mkdir(parents=True, exist_ok=True)
        self.vectors: dict[Tokens, NDArray[np.float16]] = {}
        for shard in sorted(self._folder.glob("shard-*[0-9]")):
            self._read(shard)

    def _read(self, shard: Path) -> None:
        rows, start = np.asarray(np.load(shard / "vectors.npy", mmap_mode="r")), 0
        for tokens in json.loads((shard / "texts.json").read_bytes()):
            self.vectors[tuple(tokens)] = rows[start : start + len(tokens)]
            start += len(tokens)

    def add(self, texts: Iterable[Tokens], name: str) -> None:
        """Encode those that are not there yet."""
        missing = [text for text in dict.fromkeys(texts) if text not in self.vectors]
        with stage(f"Encoding {name}", len(missing)) as advance:
            for start in range(0, len(missing), _TEXTS_IN_SHARD):
                some = missing[start : start + _TEXTS_IN_SHARD]
                shard = self._folder / f"shard-{len(self.vectors):07d}"
                rows = np.concatenate(self._encoder.encode(some), dtype=np.float16)
                with staged(shard) as scratch:
                    scratch.mkdir()
                    np.save(scratch / "vectors.npy", rows)
                    (scratch / "texts.json").write_text(json.dumps(some))
                self._read(shard)
                advance(len(some))
