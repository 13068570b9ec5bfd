"""Collect the nodes and the weights of an ONNX graph."""

from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

WEIGHTS_FILE = "weights.bin"
CONTRIB = "com.microsoft"
# Tensors of this size go in a file of their own, aligned so that every system can map them.
_ALIGNMENT = 1 << 16


def whole(*numbers: int) -> NDArray[np.int64]:
    return np.array(numbers, np.int64)


class Graph:
    """A call adds a node, and names its output. Arrays given as inputs become initialisers."""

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
            place = {"location": WEIGHTS_FILE, "offset": self._weights.tell()}
            for key, entry in {**place, "length": value.nbytes}.items():
                tensor.external_data.add(key=key, value=str(entry))
            self._weights.write(np.ascontiguousarray(value).data)
        self.initialisers.append(tensor)
        return name

    def several(self, n_outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [x if isinstance(x, str) else self._constant(np.asarray(x)) for x in inputs]
        outputs = [f"n{len(self.nodes)}.{i}" for i in range(n_outputs)]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        return self.several(1, operator, *inputs, **attributes)[0]
