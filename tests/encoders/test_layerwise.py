import numpy as np
import pytest

from polyseme.base.products import unit_rows
from polyseme.encoders import EncoderSettings
from polyseme.encoders.checkpoint import Checkpoint, open_checkpoint
from polyseme.encoders.layerwise import LayerwiseEncoder, SentenceSpans
from polyseme.encoders.transformer import TransformerEncoder

GROUPS = [(0,), (2,), (1, 2)]
PASSAGES = [
    SentenceSpans(["we", "see", "xyz", "", "bank"], [(4,), (2,), (3,), (0, 2), ()]),
    SentenceSpans(["the", "bank"], []),
    SentenceSpans(["the", "mud", "abc", "", "fish"], [(2,)]),
    # Longer than the encoder's window.
    SentenceSpans(["river", "abcde", "loan"] * 12, [(), *((i,) for i in range(36))]),
    SentenceSpans([], [()]),
]


def one_group_at_a_time(folder, precision, layers):
    encoder = TransformerEncoder(EncoderSettings(str(folder), layers, precision))
    vectors = []
    for passage in PASSAGES:
        (tokens,), (whole,) = encoder.encode([passage.words]), encoder.encode_whole([passage.words])
        vectors += [tokens[list(span)].mean(0) if span else whole[0] for span in passage.spans]
    return unit_rows(np.array(vectors))


@pytest.mark.parametrize("precision", ["int8", "fp32"])
def test_one_pass_gives_what_a_pass_for_each_group_would(tiny, precision):
    together = LayerwiseEncoder(open_checkpoint(str(tiny.encoder)), precision).encode(
        PASSAGES, GROUPS
    )
    expected = [one_group_at_a_time(tiny.encoder, precision, group) for group in GROUPS]
    np.testing.assert_allclose(together, expected, atol=5e-4)


@pytest.mark.needs("torch", "transformers")
def test_pytorch_agrees_with_onnx_on_every_device(tiny, monkeypatch):
    import torch

    expected = LayerwiseEncoder(open_checkpoint(str(tiny.encoder)), "fp32").encode(PASSAGES, GROUPS)
    monkeypatch.setattr(Checkpoint, "is_bert_family", False)
    for device in ["cpu", *["cuda"] * torch.cuda.is_available()]:
        encoder = LayerwiseEncoder(open_checkpoint(str(tiny.encoder)), "int8", device=device)
        assert encoder.settings.precision == "fp32"
        np.testing.assert_allclose(encoder.encode(PASSAGES, GROUPS), expected, atol=1e-3)
