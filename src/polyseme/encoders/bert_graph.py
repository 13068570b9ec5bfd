"""Assemble a BERT-family encoder as an ONNX graph, from its safetensors.

The graph takes `ids` of shape (length, batch), with no padding, and `kept`: places in the flattened
ids. It gives the mean of the chosen layers at those places, as (n_kept, dim), and spares the others
most of the last layer. In int8 every token has its own activation scale, so that its vector does
not depend on what else is in the batch.

Length comes first because attention can then read each head where it lies, with no transposing.
"""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.rounding import LARGEST_WEIGHT, in_steps
from polyseme.encoders.tuned import WholeCheckpoint

_ROLES = ("query", "key", "value")
_WEIGHTS_FILE = "weights.bin"
_CONTRIB = "com.microsoft"
# Tensors of this size go in a file of their own, aligned so that every system can map them.
_ALIGNMENT = 1 << 16
# GELU is never below -0.17, so nearly all 256 levels can go to its positive side.
_GELU_FLOOR = 0.17
_GELU_ZERO = 24


def _whole(*numbers: int) -> NDArray[np.int64]:
    return np.array(numbers, np.int64)


class _Graph:
    """Collects nodes. Arrays given as inputs become initialisers."""

    def __init__(self, weights: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.initialisers: list[TensorProto] = []
        self._weights = weights

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"c{len(self.initialisers)}"
        if value.nbytes < _ALIGNMENT:
            tensor = numpy_helper.from_array(value, name)
        else:
            self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
            tensor = TensorProto(name=name, dims=value.shape, data_location=TensorProto.EXTERNAL)
            tensor.data_type = helper.np_dtype_to_tensor_dtype(value.dtype)
            place = {"location": _WEIGHTS_FILE, "offset": self._weights.tell()}
            for key, entry in {**place, "length": value.nbytes}.items():
                tensor.external_data.add(key=key, value=str(entry))
            self._weights.write(np.ascontiguousarray(value).data)
        self.initialisers.append(tensor)
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(np.asarray(x)) for x in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output


class _Bert:
    def __init__(self, graph: _Graph, checkpoint: Checkpoint, precision: str) -> None:
        self.op = graph
        self.checkpoint = checkpoint
        self.is_int8 = precision == "int8"
        self.dim = int(checkpoint.config["hidden_size"])
        self.epsilon = float(checkpoint.config.get("layer_norm_eps", 1e-12))
        self.head_dim = self.dim // int(checkpoint.config["num_attention_heads"])
        self.length = graph("Shape", "ids", end=1)
        self.in_heads = graph("Concat", self.length, _whole(-1, self.head_dim), axis=0)

    def _parameters(self, name: str) -> tuple[Matrix, Matrix]:
        return self.checkpoint.weight(f"{name}.weight"), self.checkpoint.weight(f"{name}.bias")

    def _quantise(self, x: str, after_gelu: bool) -> tuple[str, str, np.uint8]:
        """Each row of `x` as uint8, the rows' scales, and the level that stands for zero."""
        if after_gelu:
            zero, peak, least = _GELU_ZERO, x, _GELU_FLOOR / _GELU_ZERO
        else:
            zero, peak, least = 128, self.op("Abs", x), 1e-8
        peak = self.op("ReduceMax", peak, axes=[-1], keepdims=0)
        scale = self.op(
            "Max", self.op("Mul", peak, np.float32(1 / (255 - zero))), np.float32(least)
        )
        zeros = self.op("Expand", np.uint8(zero), self.op("Shape", scale))
        levels = self.op("QuantizeLinear", x, scale, zeros, axis=0)
        return levels, self.op("Unsqueeze", scale, _whole(1)), np.uint8(zero)

    def _evened(self, x: str, *layers: str) -> tuple[str, list[tuple[Matrix, Matrix]]]:
        """`x` and the layers' parameters, changed so that they round well and give the same.

        A few of RoBERTa's dimensions are so large that the rest would round to nearly nothing.
        Centring removes most of that, and the weights take half of the rest (Xiao et al. 2023).
        """
        parameters = [self._parameters(layer) for layer in layers]
        usual = self.checkpoint.usual_input(layers[0])
        if usual is None or not self.is_int8:
            return x, parameters
        centre, spread = usual
        sizes = np.sqrt(np.mean([np.square(weight).mean(axis=0) for weight, _ in parameters], 0))
        factors = np.sqrt((spread + np.float32(1e-3)) / (sizes + np.float32(1e-6)))
        evened = self.op("Mul", self.op("Sub", x, centre), 1 / factors)
        return evened, [(w * factors, bias + (w * centre).sum(axis=1)) for w, bias in parameters]

    def _project(self, x: str, *weights: Matrix, after_gelu: bool = False) -> list[str]:
        """`x @ weight.T` for each weight."""
        if not self.is_int8:
            return [self.op("MatMul", x, weight.T) for weight in weights]
        levels, scale, zero = self._quantise(x, after_gelu)
        products = []
        for weight in weights:
            rounded, step = in_steps(weight, LARGEST_WEIGHT)
            product = self.op(
                "MatMulIntegerToFloat",
                levels,
                rounded.T,
                np.float32(1),
                step,
                zero,
                domain=_CONTRIB,
            )
            products.append(self.op("Mul", product, scale))
        return products

    def _dense_and_norm(self, x: str, skip: str, name: str, after_gelu: bool = False) -> str:
        weight, bias = self._parameters(f"{name}.dense")
        (product,) = self._project(x, weight, after_gelu=after_gelu)
        total = self.op("Add", self.op("Add", product, bias), skip)
        return self._norm(total, name)

    def _norm(self, x: str, name: str) -> str:
        gain, shift = self._parameters(f"{name}.LayerNorm")
        return self.op("LayerNormalization", x, gain, shift, axis=-1, epsilon=self.epsilon)

    def _words(self) -> str:
        """A table that came as bytes stays so, in a quarter of the memory."""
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
        used = self.op("Slice", positions[:, None], _whole(0), self.length)
        total = self.op("Add", self._words(), used)
        return self._norm(self.op("Reshape", total, _whole(-1, self.dim)), "embeddings")

    def _attend(self, *roles: str) -> str:
        queries, keys, values = (self.op("Reshape", role, self.in_heads) for role in roles)
        scores = self.op(
            "FusedMatMul",
            queries,
            keys,
            alpha=self.head_dim**-0.5,
            transB=1,
            transBatchA=1,
            transBatchB=1,
            domain=_CONTRIB,
        )
        shares = self.op("Softmax", scores)
        mixed = self.op("FusedMatMul", shares, values, transBatchB=1, domain=_CONTRIB)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[1, 0, 2]), _whole(-1, self.dim))

    def layer(self, x: str, number: int, *, is_last: bool) -> str:
        """The last layer gives only the rows that are kept."""
        name = f"encoder.layer.{number - 1}"
        evened, roles = self._evened(x, *(f"{name}.attention.self.{role}" for role in _ROLES))
        queries, keys, values = self._project(evened, *(weight for weight, _ in roles))
        # The keys' bias moves all of a query's scores alike, so it changes nothing.
        (_, query_bias), _, (_, value_bias) = roles
        queries, values = self.op("Add", queries, query_bias), self.op("Add", values, value_bias)
        attended = self._attend(queries, keys, values)
        if is_last:
            attended, x = self.op("Gather", attended, "kept"), self.op("Gather", x, "kept")
        x = self._dense_and_norm(attended, x, f"{name}.attention.output")
        evened, ((weight, bias),) = self._evened(x, f"{name}.intermediate.dense")
        # These two are faster than BiasGelu.
        inner = self.op("Add", *self._project(evened, weight), bias)
        inner = self.op("Gelu", inner, domain=_CONTRIB)
        return self._dense_and_norm(inner, x, f"{name}.output", after_gelu=True)


def write_graph(
    checkpoint: Checkpoint, layers: tuple[int, ...], precision: str, path: Path, *, apart: bool
) -> None:
    """Write the graph, as deep as the highest of `layers`, to `path` and a file beside it.

    With `apart`, each of the layers is an output in place of their mean.
    """
    top = max(layers)
    with (
        path.with_name(_WEIGHTS_FILE).open("wb") as weights,
        stage(f"Preparing {checkpoint.name}, once", top + 1) as advance,
    ):
        graph = _Graph(weights)
        bert = _Bert(graph, checkpoint, precision)
        states = [bert.embeddings()]
        advance(1)
        for number in range(1, top + 1):
            states.append(bert.layer(states[-1], number, is_last=number == top))
            advance(1)
    outputs = [
        states[number] if 0 < number == top else graph("Gather", states[number], "kept")
        for number in layers
    ]
    if not apart and len(layers) > 1:
        outputs = [graph("Mul", graph("Sum", *outputs), np.float32(1 / len(layers)))]
    shape: list[str | int] = ["n_kept", bert.dim]
    definition = helper.make_graph(
        graph.nodes,
        "encoder",
        [
            helper.make_tensor_value_info("ids", TensorProto.INT64, ["length", "batch"]),
            helper.make_tensor_value_info("kept", TensorProto.INT64, ["n_kept"]),
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in outputs],
        graph.initialisers,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(definition, opset_imports=opsets, ir_version=8)
    path.write_bytes(model.SerializeToString())
