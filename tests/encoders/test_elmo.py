import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import tiny_elmo
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from polyseme.base.errors import InputError, ModelError
from polyseme.disambiguator.encoding import open_bare_encoder, open_encoder
from polyseme.encoders import EncoderSettings

h5py = pytest.importorskip("h5py")
torch = pytest.importorskip("torch")

from polyseme.encoders.elmo import inference  # noqa: E402
from polyseme.encoders.elmo.architecture import Architecture  # noqa: E402
from polyseme.encoders.elmo.weights import read_weights  # noqa: E402
from polyseme.pretraining.elmo.folder import export  # noqa: E402

SENTENCES = [["A", "bank", "."], [], ["я" * 24 + "xy", "x" * 47 + "я", "<S>", "of", "the", "river"]]


def opened(path, layers=None, **options):
    return open_bare_encoder(EncoderSettings(str(path), layers), threads=1, **options)


def network(folder, weights="model.hdf5"):
    shape = Architecture.from_options(json.loads((folder / "options.json").read_text()), "")
    with (folder / weights).open("rb") as file:
        return read_weights(file, shape, "")


def datasets(path):
    found = {}
    with h5py.File(path) as file:
        file.visititems(lambda n, d: found.update({n: d[:]}) if hasattr(d, "shape") else None)
    return found


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_elmo.write_random_elmo(tmp_path_factory.mktemp("elmo") / "model")


@pytest.fixture(scope="module")
def encoder(folder):
    return opened(folder)


@pytest.mark.parametrize("origin", ["allennlp", "bilm-tf"])
def test_the_originals_outputs_are_reproduced_and_their_weights_exported(data, tmp_path, origin):
    source = data / "elmo" / origin
    streams = json.loads(next(source.glob("*sentences.json")).read_text())
    sentences = [sentence.split() for batch in zip(*streams, strict=True) for sentence in batch]
    elmo = network(source, "lm_weights.hdf5")
    vectors = inference.Embedder(elmo, [2], batch_size=3, carry_state=True)(sentences)
    for stream in range(3):
        expected = datasets(source / f"lm_embeddings_{stream}.hdf5")
        for i, own in enumerate(vectors[stream::3]):
            np.testing.assert_allclose(own, np.hstack(expected[str(i)]), atol=1e-5, rtol=0)

    export(elmo, tmp_path)
    np.testing.assert_equal(datasets(tmp_path / "model.hdf5"), datasets(source / "lm_weights.hdf5"))
    written, original = (json.loads((f / "options.json").read_text()) for f in (tmp_path, source))
    assert {key: written[key] for key in original} == original
    np.testing.assert_equal(opened(tmp_path).encode(sentences), opened(source).encode(sentences))


def test_layer_0_is_allennlps_token_embedding_twice(data):
    source = data / "elmo/allennlp"
    words = (source / "vocab_test.txt").read_text().split()
    expected = datasets(source / "elmo_token_embeddings.hdf5")["embedding"]
    (vectors,) = opened(source, (0,)).encode([words])
    np.testing.assert_allclose(vectors, np.hstack([expected, expected]), atol=1e-5, rtol=0)


def by_the_equations(weights, shape, words):
    """Every layer, from a zero state, a word and a step at a time."""

    def embed(word):
        inner = {"<S>": [256], "</S>": [257]}.get(word, list(word.encode()[:48]))
        characters = weights["char_embed"][[258, *inner, 259, *[260] * (48 - len(inner))]]
        peaks = [
            np.max(
                [
                    np.einsum(
                        "we,wen->n", characters[at : at + width], weights[f"CNN/W_cnn_{i}"][0]
                    )
                    for at in range(51 - width)
                ],
                axis=0,
            )
            + weights[f"CNN/b_cnn_{i}"]
            for i, (width, _) in enumerate(shape.filters)
        ]
        x = np.hstack(peaks).clip(0) if shape.activation == "relu" else np.tanh(np.hstack(peaks))
        for i in range(shape.n_highways):
            gate, changed = (
                x @ weights[f"CNN_high_{i}/W_{name}"] + weights[f"CNN_high_{i}/b_{name}"]
                for name in ("carry", "transform")
            )
            x = expit(gate) * changed.clip(0) + (1 - expit(gate)) * x
        if "CNN_proj/W_proj" in weights:
            x = x @ weights["CNN_proj/W_proj"] + weights["CNN_proj/b_proj"]
        return x

    def lstm(inputs, cell):
        h, c = np.zeros(shape.projection_dim), np.zeros(shape.cell_dim)
        for x in inputs:
            i, j, f, o = np.split(
                np.hstack([x, h]) @ weights[cell + "W_0"] + weights[cell + "B"], 4
            )
            c = expit(f + 1) * c + expit(i) * np.tanh(j)
            c = c.clip(-shape.cell_clip, shape.cell_clip) if shape.cell_clip else c
            h = expit(o) * np.tanh(c) @ weights[cell + "W_P_0"]
            h = (
                h.clip(-shape.projection_clip, shape.projection_clip)
                if shape.projection_clip
                else h
            )
            yield h

    tokens = np.array([embed(word) for word in ["<S>", *words, "</S>"]])
    halves = []
    for direction, stride in enumerate((1, -1)):
        layers = [tokens[::stride]]
        for i in range(shape.n_layers):
            cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{i}/LSTMCell/"
            skipped = layers[-1] if i and shape.skips else 0
            layers.append(np.array(list(lstm(layers[-1], cell))) + skipped)
        halves.append(np.array(layers)[:, ::stride][:, 1:-1])
    return np.concatenate(halves, axis=2)


@pytest.mark.parametrize(
    "changes",
    [
        {"cell_clip": 0.3, "projection_clip": 0.2},
        {"cell_clip": None, "projection_clip": None, "skips": False},
        {"activation": "tanh", "n_highways": 0, "projection_dim": 20, "n_layers": 3},
    ],
)
def test_clips_skips_and_every_layer_follow_the_equations(tmp_path, monkeypatch, changes):
    monkeypatch.setattr(inference, "_TOKENS_AT_ONCE", 4)
    shape = replace(tiny_elmo.SHAPE, **changes)
    folder = tiny_elmo.write_random_elmo(tmp_path / "model", shape)
    weights = datasets(folder / "model.hdf5")
    expected = [by_the_equations(weights, shape, words) for words in SENTENCES]
    for layers in [(0,), (1,), (-1,), (0, 1, 2)]:
        vectors = opened(folder, layers, carry_state=True).encode(SENTENCES)
        for own, every in zip(vectors, expected, strict=True):
            np.testing.assert_allclose(own, every[list(layers)].mean(axis=0), atol=2e-5)


@settings(max_examples=20)
@given(st.lists(st.lists(st.text(max_size=30), max_size=6), min_size=1, max_size=5))
def test_a_sentences_vectors_do_not_depend_on_the_others(encoder, sentences):
    for words, vectors in zip(sentences, encoder.encode(sentences), strict=True):
        assert vectors.shape == (len(words), encoder.dim) and vectors.dtype == np.float32
        np.testing.assert_allclose(vectors, encoder.encode([words])[0], atol=1e-5)


def test_the_state_is_warmed_up_or_else_carried(folder, encoder):
    carried = opened(folder, carry_state=True).encode([SENTENCES[0]] * 31)
    np.testing.assert_allclose(carried[0], carried[29], atol=1e-5)
    assert not np.allclose(carried[0], carried[30], atol=1e-3)
    assert not np.allclose(carried[0], encoder.encode(SENTENCES)[0], atol=1e-3)


def test_the_character_cnn_sees_each_word_once(folder):
    elmo, seen = network(folder), []
    embed = inference.Embedder(elmo, [2], batch_size=2)
    elmo.words.register_forward_hook(lambda _, inputs, vectors: seen.append(len(vectors)))
    embed([["to", "be", "to"], ["be", "or"], ["to"]])
    embed([["or", "not"]])
    assert sum(seen) == 4


def test_nlpl_zips_and_allennlps_pairs_of_files_are_opened(folder, encoder, tmp_path):
    options = (folder / "options.json").read_text().replace("262", "261")
    with zipfile.ZipFile(tmp_path / "195.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "model.hdf5", "model.hdf5")
        archive.writestr("options.json", options)
        archive.writestr("meta.json", "{}")
    shutil.copy(folder / "model.hdf5", tmp_path / "elmo_small_weights.hdf5")
    (tmp_path / "elmo_small_options.json").write_text(options)
    for path in (tmp_path / "195.zip", tmp_path / "elmo_small_weights.hdf5", tmp_path):
        again = open_encoder(opened(path).settings, threads=1)
        np.testing.assert_equal(again.encode(SENTENCES), encoder.encode(SENTENCES))


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.hdf5", lambda content: content[:2000], "damaged"),
        ("options.json", lambda content: content[:20], "not valid JSON"),
        ("options.json", lambda content: content.replace(b"lstm", b"gru"), "'lstm' is missing"),
        ("options.json", lambda content: content.replace(b": 24", b": 25"), r"W_0 is of shape"),
        ("options.json", lambda content: content.replace(b"262", b"300"), "n_characters is 300"),
    ],
)
def test_a_damaged_model_is_named(folder, tmp_path, name, damage, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    with pytest.raises(ModelError, match=f"copy.*{message}"):
        opened(copy)


def test_a_layer_that_elmo_lacks_is_refused(folder):
    with pytest.raises(InputError, match="layers 0 to 2"):
        opened(folder, (3,))


def test_sparse_codes_of_elmo_make_a_model_that_tags(cli, folder, tmp_path):
    sheet = tiny_elmo.write_sample(tmp_path / "sheet.csv")
    options = ["--encoder", folder, "--method", "nppmi", "--atoms", 30, "--threads", 1]
    assert cli("train", sheet, "-o", "model", "--language", "en", *options).code == 0
    tagged = cli(
        "tag", "-m", "model", "-t", "The river banks.", "--format", "jsonl", "--threads", 1
    )
    (target,) = tagged.targets
    assert (target["text"], target["basis"]) == ("banks", "model")
