import json
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme import InputError, ModelError, ResourceError
from polyseme.base.products import unit_rows
from polyseme.disambiguator.encoding import encoder_of
from polyseme.encoders import EncoderSettings
from polyseme.encoders.subwords import windows
from polyseme.encoders.transformer import TransformerEncoder, mixed_batches
from polyseme.model import pipeline_of

WORDS = ["She", "sat", "on", "the", "unbankable", "hot dog", "'s", "café", "."]
sentences = st.lists(st.sampled_from(["the", "bank", "river", "xyz", "", "a b"]), max_size=40)


def encoder(name, precision="int8", layers=None, **options):
    return TransformerEncoder(EncoderSettings(str(name), layers, precision), **options)


def reference(name, words, layers):
    """Token means, and the mean of every subword, from transformers alone."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
    with torch.inference_mode():
        model = AutoModel.from_pretrained(name).float().eval()
        states = model(inputs["input_ids"], output_hidden_states=True).hidden_states
    pieces = torch.stack([states[layer] for layer in layers]).mean(0)[0].numpy()
    owners = np.array([-1 if word is None else word for word in inputs.word_ids()])
    return np.array([pieces[owners == i].mean(0) for i in range(len(words))]), pieces.mean(0)


@pytest.mark.needs("torch", "transformers")
@pytest.mark.parametrize(
    ("name", "layers"),
    [
        ("google-bert/bert-base-cased", (9, 10, 11, 12)),
        ("FacebookAI/roberta-base", (0, 2)),
        ("FacebookAI/xlm-roberta-base", (1,)),
        ("distilbert/distilbert-base-uncased", (5, 6)),
    ],
)
def test_fp32_matches_transformers(english_encoder, name, layers):
    ours = encoder(name, "fp32", layers)
    tokens, whole = reference(name, WORDS, layers)
    np.testing.assert_allclose(ours.encode([WORDS])[0], tokens, atol=1e-3)
    np.testing.assert_allclose(ours.encode_whole([WORDS])[0][0], whole, atol=1e-3)


@pytest.mark.needs("torch", "transformers")
def test_the_pytorch_path_agrees_with_onnx_on_every_device(tiny):
    import torch

    from polyseme.encoders.checkpoint import open_checkpoint
    from polyseme.encoders.onnx_network import OnnxNetwork
    from polyseme.encoders.torch_network import TorchNetwork

    checkpoint, ids = open_checkpoint(str(tiny.encoder)), np.array([[2, 5, 9, 3], [2, 7, 7, 3]])
    kept = np.array([1, 2, 4, 7])
    expected = OnnxNetwork(checkpoint, None, "fp32", 1).job([ids], kept)()
    for device in [
        "cpu",
        *["cuda"] * torch.cuda.is_available(),
        *["mps"] * torch.mps.is_available(),
    ]:
        np.testing.assert_allclose(
            TorchNetwork(checkpoint, None, 1, device).job([ids], kept)(), expected, atol=1e-3
        )


def test_a_real_encoders_int8_vectors_ignore_batch_and_threads(english_encoder):
    batch = [WORDS, ["MONEY", "!!!", *WORDS[2:]], WORDS[::-1], ["Bank"], WORDS * 9]
    together = encoder(english_encoder, threads=2).encode(batch)
    alone = encoder(english_encoder, threads=1)
    for words, vectors in zip(batch, together, strict=True):
        np.testing.assert_array_equal(alone.encode([words])[0], vectors)


def test_fixed_scales_stay_close_to_fp32_and_ignore_the_batch(en_small):
    parts = pipeline_of(en_small).parts
    assert any(name.endswith(".range") for name in parts.tuned.tensors)
    exact = encoder_of(replace(parts, encoder=replace(parts.encoder, precision="fp32")), 1, "cpu")
    batch = [WORDS, ["Bank"], ["!!!", "Привет", "0x7f", "a"] * 9, WORDS[::-1], ["a"] * 200]
    rounded = pipeline_of(en_small).encoder
    together = rounded.encode(batch)
    low, high = (unit_rows(np.vstack(own)) for own in (together, exact.encode(batch)))
    assert 0.99 < (low * high).sum(axis=1).min() < 1
    for words, vectors in zip(batch, together, strict=True):
        np.testing.assert_array_equal(rounded.encode([words])[0], vectors)


@given(st.lists(st.integers(0, 90), max_size=60), st.integers(1, 4))
def test_mixed_batches_hold_each_sentence_once_among_its_own_length(lengths, n_blocks):
    batches = mixed_batches(lengths, 100, n_blocks)
    blocks = [block for batch in batches for block in batch]
    assert sorted(i for own in blocks for i in own) == [i for i, n in enumerate(lengths) if n]
    assert all(len({lengths[i] for i in block}) == 1 for block in blocks)
    for batch in batches:
        assert len(batch) <= n_blocks
        assert len(batch) == 1 or sum(lengths[i] for own in batch for i in own) <= 125


def test_int8_stays_close_to_fp32(english_encoder):
    low, high = (encoder(english_encoder, p).encode([WORDS])[0] for p in ("int8", "fp32"))
    cosines = (low * high).sum(1) / np.linalg.norm(low, axis=1) / np.linalg.norm(high, axis=1)
    assert 0.97 < cosines.min() < 1
    assert np.median(cosines) > 0.995


@given(st.lists(sentences, max_size=6))
def test_any_batch_gives_each_sentence_its_own_vectors(tiny, batch):
    model = encoder(tiny.encoder)
    for words, vectors in zip(batch, model.encode(batch), strict=True):
        assert vectors.shape == (len(words), model.dim)
        assert vectors.any(axis=1).tolist() == [bool(word) for word in words]
        np.testing.assert_array_equal(vectors, model.encode([words])[0])


@given(st.lists(sentences, max_size=4), st.randoms())
def test_unwanted_tokens_are_still_read(tiny, batch, random):
    model = encoder(tiny.encoder)
    wanted = [[random.random() < 0.5 for _ in words] for words in batch]
    for some, every, own in zip(
        model.encode(batch, wanted), model.encode(batch), wanted, strict=True
    ):
        np.testing.assert_array_equal(some, every * np.array(own, bool)[:, None])


def test_a_sentence_of_many_windows_reads_as_each_does_alone(tiny):
    words = ["the", "river", "bank", "money", "loan"] * 400
    long, short = encoder(tiny.encoder).encode([words, words[:100]])
    np.testing.assert_array_equal(long[:20], short[:20])
    np.testing.assert_array_equal(long[-5:], short[-5:])


@pytest.mark.parametrize("nothing", ["", " ", "\u200b", "\x00"])
def test_a_token_without_subwords_leaves_the_others_alone(tiny, nothing):
    with_gap, without = encoder(tiny.encoder).encode([["the", nothing, "bank"], ["the", "bank"]])
    np.testing.assert_array_equal(with_gap[[0, 2]], without)
    assert not with_gap[1].any()


@given(st.integers(0, 500), st.integers(1, 60))
def test_windows_keep_every_subword_once_with_context(length, width):
    covering = windows(length, width)
    assert [i for w in covering for i in range(w.keep_start, w.keep_end)] == list(range(length))
    for w in covering:
        assert w.end - w.start <= width
        assert w.start == 0 or w.keep_start - w.start >= width // 8
        assert w.end == length or w.end - w.keep_end >= width // 8


def test_the_end_of_a_long_sentence_is_read_in_its_own_window(tiny):
    words = ["river"] * 70 + ["money", "loan"] * 20
    long, last = encoder(tiny.encoder).encode([words, words[-30:]])
    np.testing.assert_array_equal(long[-5:], last[-5:])


def test_layers_are_averaged_and_count_from_either_end(tiny):
    first, second, both, top = (
        encoder(tiny.encoder, "fp32", layers).encode([WORDS])[0]
        for layers in [(1,), (2,), (1, 2), (-1,)]
    )
    np.testing.assert_allclose(both, (first + second) / 2, atol=1e-5)
    np.testing.assert_array_equal(top, second)
    with pytest.raises(InputError, match="layers 0 to 2"):
        encoder(tiny.encoder, layers=(3,))


def test_a_marker_in_the_text_is_text(tiny):
    typed, spelled = encoder(tiny.encoder).encode([["[SEP]"], ["[ sep ]"]])
    np.testing.assert_array_equal(typed, spelled)


def test_a_folder_with_only_a_word_list_loads(tiny, tmp_path):
    folder = shutil.copytree(tiny.encoder, tmp_path / "old")
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    (folder / "tokenizer.json").unlink()
    np.testing.assert_array_equal(*(encoder(f).encode([WORDS])[0] for f in (folder, tiny.encoder)))


def test_damaged_weights_are_refused_by_name(tiny, tmp_path):
    folder = shutil.copytree(tiny.encoder, tmp_path / "cut")
    (folder / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:5000])
    with pytest.raises(ModelError, match=r"model\.safetensors: damaged"):
        encoder(folder)


def test_a_device_that_is_not_there_is_refused(tiny):
    with pytest.raises(InputError, match="Unknown device 'tpu'"):
        encoder(tiny.encoder, device="tpu")
    with pytest.raises(ResourceError, match="cuda:99"):
        encoder(tiny.encoder, device="cuda:99")


def test_tagging_imports_no_pytorch_and_turns_telemetry_off(tiny):
    script = (
        f"import os, sys, polyseme; polyseme.load({str(tiny.model)!r})('we see the bank');"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False 1\n"
