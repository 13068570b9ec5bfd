"""Dense layers as ONNX nodes, in fp32 or in int8.

In int8 a layer's input must be rounded too, and no token's rounding may depend on its batch. If the
input's range has been measured, one fixed scale serves. If not, each token gets a scale of its own,
which takes four more passes over the numbers.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyseme.base.products import Matrix
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.encoders.graph import CONTRIB, Graph, whole
from polyseme.encoders.rounding import LARGEST_WEIGHT, in_steps

Parameters = tuple[Matrix, Matrix | None]
"""A layer's weight, as (outputs, inputs), and any bias."""

# GELU is never below -0.17, so nearly all 256 levels can go to its positive side.
_GELU_FLOOR = 0.17
_GELU_ZERO = 24
# Dimensions beyond this percentile are shrunk to it, if the largest is so many times as large.
_USUAL_PERCENTILE, _FAR_OUT = 99, 2


@dataclass(frozen=True)
class Rounded:
    """A layer's input as uint8: `(levels - zero) * step`, times any `scales` of its rows.

    The weights make up for a `centre` that was subtracted, and `factors` that it was divided by.
    """

    levels: str
    zero: int
    step: float = 1.0
    scales: str | None = None
    centre: Matrix | None = None
    factors: Matrix | None = None


class DenseLayers:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, precision: str) -> None:
        self._op, self._checkpoint, self._is_int8 = graph, checkpoint, precision == "int8"

    def __call__(
        self, x: str, name: str, layers: Sequence[Parameters], *, after_gelu: bool = False
    ) -> list[str]:
        """`x @ weight.T + bias` for layers that share an input. `name` is that of the first."""
        if not self._is_int8:
            return [self._plus(self._op("MatMul", x, weight.T), bias) for weight, bias in layers]
        if (bounds := self._checkpoint.input_range(name)) is not None:
            rounded = self._by_range(x, bounds)
        else:
            rounded = self._by_token(x, self._checkpoint.usual_input(name), layers, after_gelu)
        return [self._product(rounded, *layer) for layer in layers]

    def has_fixed_scale(self, name: str) -> bool:
        return self._is_int8 and self._checkpoint.input_range(name) is not None

    def _plus(self, x: str, bias: Matrix | None) -> str:
        return x if bias is None else self._op("Add", x, bias)

    def _by_range(self, x: str, bounds: Matrix) -> Rounded:
        peaks, factors = np.abs(bounds).max(axis=0), None
        usual = np.float32(np.percentile(peaks, _USUAL_PERCENTILE))
        if peaks.max() > _FAR_OUT * usual > 0:
            factors = np.maximum(peaks / usual, 1)
            x, bounds = self._op("Mul", x, 1 / factors), bounds / factors
        low, high = min(float(bounds.min()), 0), max(float(bounds.max()), 1e-6)
        step = (high - low) / 254
        zero = int(np.ceil(-low / step))
        levels = self._op("QuantizeLinear", x, np.float32(step), np.uint8(zero))
        return Rounded(levels, zero, step, factors=factors)

    def _by_token(
        self, x: str, usual: Matrix | None, layers: Sequence[Parameters], after_gelu: bool
    ) -> Rounded:
        """A few of RoBERTa's dimensions are so large that the rest would round to nearly nothing.

        Centring removes most of that, and the weights take half of the rest (Xiao et al. 2023).
        """
        op, centre, factors = self._op, None, None
        if usual is not None:
            centre, spread = usual
            sizes = np.sqrt(np.mean([np.square(weight).mean(axis=0) for weight, _ in layers], 0))
            factors = np.sqrt((spread + np.float32(1e-3)) / (sizes + np.float32(1e-6)))
            x = op("Mul", op("Sub", x, centre), 1 / factors)
        if after_gelu:
            zero, peak, least = _GELU_ZERO, x, _GELU_FLOOR / _GELU_ZERO
        else:
            zero, peak, least = 128, op("Abs", x), 1e-8
        peak = op("ReduceMax", peak, axes=[-1], keepdims=0)
        scales = op("Max", op("Mul", peak, np.float32(1 / (255 - zero))), np.float32(least))
        zeros = op("Expand", np.uint8(zero), op("Shape", scales))
        levels = op("QuantizeLinear", x, scales, zeros, axis=0)
        return Rounded(levels, zero, 1.0, op("Unsqueeze", scales, whole(1)), centre, factors)

    def _product(self, x: Rounded, weight: Matrix, bias: Matrix | None) -> str:
        if x.centre is not None and bias is not None:
            bias = bias + (weight * x.centre).sum(axis=1)
        levels, steps = in_steps(
            weight if x.factors is None else weight * x.factors, LARGEST_WEIGHT
        )
        inputs = [x.levels, levels.T, np.float32(x.step), steps, np.uint8(x.zero)]
        if x.scales is None:
            fused = [] if bias is None else ["", bias]
            return self._op("MatMulIntegerToFloat", *inputs, *fused, domain=CONTRIB)
        product = self._op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)
        return self._plus(self._op("Mul", product, x.scales), bias)
