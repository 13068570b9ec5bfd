import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import polyseme
from polyseme.classifiers import packing
from polyseme.classifiers.space import SPACE, shared_space
from polyseme.model import pipeline_of
from polyseme.saved import storage

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAVED = sorted(FIXTURES.glob("format-*/*/model.json"))
TEXT = "we see the river mud bank . we see the money loan bank ."


def test_every_format_has_its_fixtures():
    versions = {json.loads(file.read_text())["format_version"] for file in SAVED}
    assert versions == set(range(1, storage.FORMAT_VERSION + 1))


@pytest.mark.parametrize("file", SAVED, ids=lambda file: "/".join(file.parts[-3:-1]))
def test_models_of_every_released_format_still_give_their_answers(file):
    folder, kind = file.parents[1], file.parent.name
    expected = json.loads((folder / "answers.json").read_text())
    model = polyseme.load(folder / kind)
    # What a built-in base says of other words may improve from release to release.
    own = [
        t
        for t in model(expected["text"]).targets
        if t.lemma in pipeline_of(model).parts.inventory.listed
    ]
    targets = own if pipeline_of(model).parts.base else model(expected["text"]).targets
    assert [[t.text, t.sense] for t in targets] == [row[:2] for row in expected[kind]]
    assert [t.confidence for t in targets] == pytest.approx(
        [row[2] for row in expected[kind]], abs=0.02
    )


def test_saving_and_loading_changes_nothing(tiny, tmp_path):
    for folder in (tiny.model, tiny.sheet_model):
        model = polyseme.load(folder)
        model.save(tmp_path / folder.name)
        assert polyseme.load(tmp_path / folder.name)(TEXT) == model(TEXT)
        for file in folder.iterdir():
            assert (tmp_path / folder.name / file.name).read_bytes() == file.read_bytes()


@given(st.integers(0, 99), st.sampled_from([1, 3, 256, 3000, 20_000]))
def test_packed_columns_come_back(seed, width):
    weights = sparse.random_array((9, width), density=min(5 / width, 0.5), rng=seed, format="csr")
    columns = packing._unpack_columns(packing._pack_columns(weights), width)
    np.testing.assert_array_equal(columns, weights.indices)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.safetensors", lambda raw: raw[: len(raw) // 2], "model.safetensors: damaged"),
        (
            "model.safetensors",
            lambda raw: raw[:-1] + bytes([raw[-1] ^ 1]),
            "model.safetensors: damaged",
        ),
        ("model.safetensors", None, "model.safetensors: missing"),
        ("model.json", lambda raw: raw[:40], "model.json: damaged"),
        ("model.json", lambda raw: raw.replace(b'"method"', b'"x"'), "model.json: damaged"),
        (
            "model.json",
            lambda raw: raw.replace(b'_version": ', b'_version": 9'),
            f"format 9{storage.FORMAT_VERSION} by a newer",
        ),
        ("model.json", None, "not a polyseme model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_name(cli, tiny, name, damage, message):
    file = shutil.copytree(tiny.model, Path("mine")) / name
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()
    assert cli("tag", "-t", "bank", "-m", "mine").refused("mine", message)


def test_a_model_is_never_overwritten_unasked(cli, tiny):
    manifest = shutil.copytree(tiny.model, Path("m")) / "model.json"
    command = ("train", tiny.sheet, "--encoder", tiny.encoder, "--language", "en", "-o", "m")
    assert cli(*command).refused("--overwrite")
    Path("m/notes.txt").write_text("mine")
    assert cli(*command, "--overwrite").refused("holds more than a model")
    assert "nppmi" in manifest.read_text()
    Path("m/notes.txt").unlink()
    assert cli(*command, "--overwrite").code == 0
    assert "logistic" in manifest.read_text()
    assert [path.name for path in Path().iterdir()] == ["m"]


def test_the_shared_space_is_the_one_that_users_models_were_made_in():
    digest = hashlib.sha256(shared_space().classifier.weights).hexdigest()
    assert (SPACE, digest[:16]) == ("space-1", "fb61efe8f0cbcc97")
    assert shared_space().classifier.weights.any(axis=1).sum() == 117_659
    for name in storage.built_in_names():
        assert storage.load(storage.locate(name))[0].space == SPACE


@pytest.mark.parametrize("kind", ["on-points", "on-en-small"])
def test_a_model_outlives_a_change_of_the_built_in_weights(kind, tmp_path, monkeypatch):
    """en-base stands in for a later en-small: another encoder into the same space."""
    folder = FIXTURES / "format-3"
    expected = json.loads((folder / "answers.json").read_text())
    before = polyseme.load(folder / kind)(expected["text"]).targets
    shutil.copytree(storage.locate("en-base"), tmp_path / "en-small")
    monkeypatch.setattr(storage, "SHIPPED", tmp_path)
    try:
        after = polyseme.load(folder / kind)(expected["text"]).targets
    except polyseme.ResourceError:
        pytest.skip("needs the encoder of en-base from the Hugging Face hub")
    before, after = ([t for t in own if t.lemma in ("bank", "cloud")] for own in (before, after))
    assert [t.sense for t in after] == [t.sense for t in before] != []
    assert [t.confidence for t in after] != [t.confidence for t in before]
