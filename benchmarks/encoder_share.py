"""On one thread: the encoder's share of tagging, and its distance from the bare int8 product."""

import os
import time
from functools import partial

import numpy as np
from measuring import all_sentences
from onnx import TensorProto, helper, numpy_helper

import polyseme
from polyseme.base.escaping import json_text
from polyseme.encoders.onnx_network import OnnxNetwork
from polyseme.saved import storage

ROWS = OnnxNetwork.batch_subwords


def product_rate(inner: int, outer: int) -> float:
    """Operations a second of the kernel that the encoder calls, with nothing around it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    rng = np.random.default_rng(0)
    weights = numpy_helper.from_array(rng.integers(-64, 65, (inner, outer), np.int8), "w")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [ROWS, inner])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [ROWS, outer])],
        [weights],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    rows, seconds = rng.integers(0, 256, (ROWS, inner), np.uint8), []
    for _ in range(500):
        began = time.perf_counter()
        session.run(None, {"x": rows})
        seconds.append(time.perf_counter() - began)
    return 2 * ROWS * inner * outer / float(np.median(seconds))


def main() -> None:
    config = storage.load(storage.locate(None))[0].tuned.config
    dim, wide = config["hidden_size"], config["intermediate_size"]
    per_subword = 2 * config["num_hidden_layers"] * (4 * dim * dim + 2 * dim * wide)
    job, calls = OnnxNetwork.job, []

    def timed(network: OnnxNetwork, blocks: list[np.ndarray], kept: np.ndarray) -> np.ndarray:
        began = time.perf_counter()
        states = job(network, blocks, kept)()
        calls.append((time.perf_counter() - began, sum(block.size for block in blocks)))
        return states

    OnnxNetwork.job = lambda *arguments: partial(timed, *arguments)
    wsd, texts = polyseme.load(threads=1), [sentence.text for sentence in all_sentences()]
    began = time.perf_counter()
    for document in wsd.stream(texts):
        for sentence in document.sentences:
            json_text(sentence.to_dict())
    whole = time.perf_counter() - began
    seconds, subwords = np.sum(calls, axis=0)
    print(
        f"tagging ALL as text, to JSON: {whole:.1f} s, of which the encoder {seconds / whole:.0%}"
    )
    ours, bare = per_subword * subwords / seconds, product_rate(dim, wide)
    print(f"encoder: {ours / 1e9:.0f} G operations/s; bare product: {bare / 1e9:.0f}")
    print(f"ratio: {ours / bare:.2f}")


if __name__ == "__main__":
    main()
