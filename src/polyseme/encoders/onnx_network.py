"""Run a BERT-family encoder on ONNX Runtime."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polyseme.base.cached_folders import open_cached
from polyseme.base.errors import ModelError
from polyseme.base.products import unit_rows
from polyseme.encoders import Vectors
from polyseme.encoders.checkpoint import Checkpoint, resolve_layers
from polyseme.encoders.subwords import Ids

if TYPE_CHECKING:
    from scipy import sparse

# Raise this with any change to the graph's numbers: cached graphs and vectors are keyed by it.
_GRAPH_VERSION = 5
_GRAPH_FILE = "encoder.onnx"
# Stands in for a block that a batch lacks.
_FILLER = np.zeros((1, 1), np.int64)


def _open_session(folder: Path) -> Any:
    # ONNX Runtime reports usage to its maker unless told not to, before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # Memory plans are kept for each input shape, and there is a shape for every length.
    options.enable_mem_pattern = False
    # The graph is fused already, and further rewriting would differ between versions.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(
            folder / _GRAPH_FILE, options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise ModelError(
            f"{folder}: the cached encoder cannot be loaded ({error}). "
            "Delete this folder to have it rebuilt."
        ) from error


class OnnxNetwork:
    """Each batch runs on one thread and the threads share the weights, so none waits on another."""

    batch_subwords = 320
    batch_blocks = 4

    def __init__(
        self,
        checkpoint: Checkpoint,
        layers: tuple[int, ...] | None,
        precision: str,
        threads: int,
        *,
        apart: bool = False,
        beside: tuple[int, ...] = (),
    ) -> None:
        """With `apart` the network answers `directions`, and otherwise `job`.

        The layers `beside` follow the mean of `layers` in each of a job's rows.
        """
        config = checkpoint.config
        self.layers = resolve_layers(layers, int(config["num_hidden_layers"]), checkpoint.name)
        self.precision = precision
        self._beside = beside
        self.dim = int(config["hidden_size"]) * (1 + len(beside))
        self._head_dim = int(config["hidden_size"]) // int(config["num_attention_heads"])
        self.workers = threads
        self.subwords = checkpoint.subwords()
        recipe = repr((_GRAPH_VERSION, checkpoint.identity(), self.layers, precision))
        recipe += "apart" if apart else ""
        recipe += repr(beside) if beside else ""
        self.fingerprint = hashlib.sha256(recipe.encode()).hexdigest()[:24]

        def build(folder: Path) -> None:
            from polyseme.encoders.bert_graph import write_graph

            path, n_blocks = folder / _GRAPH_FILE, self.batch_blocks
            write_graph(
                checkpoint,
                self.layers,
                precision,
                path,
                apart=apart,
                beside=self._beside,
                n_blocks=n_blocks,
            )

        self._session = open_cached(f"encoders/{self.fingerprint}", build, _open_session)

    def _inputs(self, blocks: Sequence[Ids], kept: Ids) -> dict[str, Ids]:
        blocks = [*blocks, *[_FILLER] * (self.batch_blocks - len(blocks))]
        inputs, positions, places, start = {}, [], [], 0
        for number, block in enumerate(blocks):
            batch, length = block.shape
            inputs[f"heads.{number}"] = np.array([length, -1, self._head_dim], np.int64)
            positions.append(np.arange(length, dtype=np.int64).repeat(batch))
            in_graph = np.arange(start, start + block.size, dtype=np.int64)
            places.append(in_graph.reshape(length, batch).ravel("F"))
            start += block.size
        return inputs | {
            "ids": np.concatenate([block.ravel("F") for block in blocks]),
            "positions": np.concatenate(positions),
            "sizes": np.array([block.size for block in blocks], np.int64),
            "kept": np.concatenate(places)[kept],
        }

    def job(self, blocks: Sequence[Ids], kept: Ids) -> Callable[[], Vectors]:
        inputs = self._inputs(blocks, kept)
        return lambda: self._session.run(None, inputs)[0]

    def directions(
        self, ids: Ids, shares: "sparse.csr_array", groups: Sequence[tuple[int, ...]]
    ) -> NDArray[np.float16]:
        every = np.arange(ids.size, dtype=np.int64)
        states = dict(
            zip(self.layers, self._session.run(None, self._inputs([ids], every)), strict=True)
        )
        sums = (reduce(np.add, (states[layer] for layer in group)) for group in groups)
        pooled = [unit_rows(shares @ total) for total in sums]
        return np.stack(pooled).astype(np.float16)
