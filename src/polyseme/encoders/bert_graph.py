"""Assemble a BERT-family encoder as an ONNX graph, from its safetensors.

The graph reads a few blocks at once, each of equally long sentences, with no padding. Only
attention tells the blocks apart, so the weights are fetched from memory once for them all.

ids        the blocks end to end, each flattened from (length, batch)
positions  each id's place in its sentence
sizes      the number of ids in each block
heads.N    block N's shape for attention: (length, -1, the size of a head)
kept       the places whose vectors are wanted. The others are spared most of the last layer.

It gives the mean of the chosen layers, as (n_kept, dim). Length comes first because attention can
then read each head where it lies, with no transposing.
"""

from pathlib import Path

import numpy as np
from onnx import TensorProto, helper

from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.dense_graph import DenseLayers
from polyseme.encoders.graph import CONTRIB, WEIGHTS_FILE, Graph, whole
from polyseme.encoders.tuned import WholeCheckpoint


class _Bert:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, precision: str, n_blocks: int) -> None:
        self.op = graph
        self.checkpoint = checkpoint
        self.dense = DenseLayers(graph, checkpoint, precision)
        self.dim = int(checkpoint.config["hidden_size"])
        self.epsilon = float(checkpoint.config.get("layer_norm_eps", 1e-12))
        self.head_dim = self.dim // int(checkpoint.config["num_attention_heads"])
        self.in_heads = [f"heads.{block}" for block in range(n_blocks)]

    def _parameters(self, name: str) -> tuple[Matrix, Matrix]:
        return self.checkpoint.weight(f"{name}.weight"), self.checkpoint.weight(f"{name}.bias")

    def _dense(self, x: str, name: str, after_gelu: bool = False) -> str:
        name += ".dense"
        return self.dense(x, name, [self._parameters(name)], after_gelu=after_gelu)[0]

    def _dense_and_norm(self, x: str, skip: str, name: str, after_gelu: bool = False) -> str:
        return self._norm(self.op("Add", self._dense(x, name, after_gelu), skip), name)

    def _norm(self, x: str, name: str) -> str:
        gain, shift = self._parameters(f"{name}.LayerNorm")
        return self.op("LayerNormalization", x, gain, shift, axis=-1, epsilon=self.epsilon)

    def _words(self) -> str:
        """The embedding lookup. An int8 table is kept as int8, in a quarter of the memory."""
        name = "embeddings.word_embeddings.weight"
        if not isinstance(self.checkpoint, WholeCheckpoint):
            return self.op("Gather", self.checkpoint.weight(name), "ids")
        tensors = self.checkpoint.tuned.tensors
        levels = self.op("Cast", self.op("Gather", tensors[name], "ids"), to=TensorProto.FLOAT)
        steps = tensors[f"{name}.steps"].astype(np.float32)[:, None]
        return self.op("Mul", levels, self.op("Gather", steps, "ids"))

    def embeddings(self) -> str:
        def table(kind: str) -> Matrix:
            return self.checkpoint.weight(f"embeddings.{kind}_embeddings.weight")

        positions = table("position")[self.checkpoint.first_position :] + table("token_type")[0]
        total = self.op("Add", self._words(), self.op("Gather", positions, "positions"))
        return self._norm(total, "embeddings")

    def _attend(self, in_heads: str, *roles: str) -> str:
        queries, keys, values = (self.op("Reshape", role, in_heads) for role in roles)
        scores = self.op(
            "FusedMatMul",
            queries,
            keys,
            alpha=self.head_dim**-0.5,
            transB=1,
            transBatchA=1,
            transBatchB=1,
            domain=CONTRIB,
        )
        shares = self.op("Softmax", scores)
        mixed = self.op("FusedMatMul", shares, values, transBatchB=1, domain=CONTRIB)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), whole(-1, self.dim))

    def layer(self, x: str, number: int, *, is_last: bool) -> str:
        """The last layer gives only the rows that are kept."""
        name = f"encoder.layer.{number - 1}"
        names = [f"{name}.attention.self.{role}" for role in ("query", "key", "value")]
        query, (key, _), value = map(self._parameters, names)
        # The keys' bias moves all of a query's scores alike, so it changes nothing.
        roles = self.dense(x, names[0], [query, (key, None), value])
        blocks = (self.op.several(len(self.in_heads), "Split", role, "sizes") for role in roles)
        attended = self.op("Concat", *map(self._attend, self.in_heads, *blocks), axis=0)
        if is_last:
            attended, x = self.op("Gather", attended, "kept"), self.op("Gather", x, "kept")
        x = self._dense_and_norm(attended, x, f"{name}.attention.output")
        # BiasGelu and SkipLayerNormalization are slower than their parts.
        inner = self._dense(x, f"{name}.intermediate")
        # The faster form is within 0.0005 of the exact one, far less than fixed scales round by.
        gelu = "FastGelu" if self.dense.has_fixed_scale(f"{name}.intermediate.dense") else "Gelu"
        inner = self.op(gelu, inner, domain=CONTRIB)
        return self._dense_and_norm(inner, x, f"{name}.output", after_gelu=True)


def write_graph(
    checkpoint: Checkpoint,
    layers: tuple[int, ...],
    precision: str,
    path: Path,
    *,
    apart: bool,
    beside: tuple[int, ...],
    n_blocks: int,
) -> None:
    """Write the graph, as deep as the highest layer that it gives, to `path` and a file beside it.

    With `apart`, each of the layers is an output in place of their mean. The layers `beside`
    follow the mean in each row.
    """
    top = max(layers + beside)
    with (
        path.with_name(WEIGHTS_FILE).open("wb") as weights,
        stage(f"Preparing {checkpoint.name}, once", top + 1) as advance,
    ):
        graph = Graph(weights)
        bert = _Bert(graph, checkpoint, precision, n_blocks)
        states = [bert.embeddings()]
        advance(1)
        for number in range(1, top + 1):
            states.append(bert.layer(states[-1], number, is_last=number == top))
            advance(1)

    def kept(number: int) -> str:
        return states[number] if 0 < number == top else graph("Gather", states[number], "kept")

    outputs = list(map(kept, layers))
    if not apart and len(layers) > 1:
        outputs = [graph("Mul", graph("Sum", *outputs), np.float32(1 / len(layers)))]
    if beside:
        outputs = [graph("Concat", *outputs, *map(kept, beside), axis=1)]
    shape: list[str | int] = ["n_kept", bert.dim * (1 + len(beside))]
    inputs = ["ids", "positions", "sizes", *bert.in_heads, "kept"]
    definition = helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [None]) for name in inputs],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in outputs],
        graph.initialisers,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
    model = helper.make_model(definition, opset_imports=opsets, ir_version=8)
    path.write_bytes(model.SerializeToString())
