import shutil
from pathlib import Path

import miniatures
import numpy as np
import pytest

import polyseme
from polyseme.classifiers.methods import METHODS
from polyseme.encoders import EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.onnx_network import OnnxNetwork
from polyseme.encoders.transformer import TransformerEncoder


@pytest.fixture
def train(cli, tiny):
    return lambda *arguments: cli("train", *tiny.options, "--treebank", "none", *arguments)


@pytest.mark.parametrize("method", [name for name, own in METHODS.items() if own.weights])
def test_every_method_learns_and_none_encodes_again(
    cli, train, tiny, tmp_path, monkeypatch, method
):
    with monkeypatch.context() as patch:
        patch.setattr(OnnxNetwork, "job", lambda *_: pytest.fail("encoded a second time"))
        assert train(tiny.corpus, "-o", "m", "--method", method).code == 0
    unseen = miniatures.write_corpus(tmp_path / "unseen.data.xml", n=60, seed=9)
    report = cli("evaluate", unseen, "-m", "m", "--json").json
    assert report["f1"] > 0.9
    assert (report["first_sense"]["f1"], report["n"]) == (0.5, 60)
    assert f"method:{method}|" in report["signature"]


def test_the_cards_command_rebuilds_the_same_model(cli, train, tiny):
    train(tiny.corpus, "glosses", "-o", "m", "--seed", 3, "--max-weights", 30, "--layers", "1-2")
    command = next(
        line for line in Path("m/README.md").read_text().splitlines() if "polyseme train" in line
    )
    assert cli(*command.split()[1:], "--threads", 1).code == 0
    assert Path("MODEL/model.json").read_text() == Path("m/model.json").read_text()


def test_glosses_alone_give_every_competing_sense_weights(train):
    assert "not reliable probabilities" in train("glosses", "-o", "m").err
    model = polyseme.load("m")
    assert model.disambiguate("a mouse", 2, 7, "mouse", "NOUN").basis == "model"
    with pytest.raises(polyseme.ModelError, match="--treebank"):
        model("a mouse")


def test_keys_that_wordnet_lacks_are_counted(train, tmp_path):
    corpus = miniatures.write_corpus(tmp_path / "c.data.xml", n=20)
    keys = tmp_path / "c.gold.key.txt"
    keys.write_text(keys.read_text().replace(miniatures.FIRM, "need%2:37:00::", 3))
    warning = (
        "3 gold key(s), 1 distinct, not in WordNet 3.0, and left out: need%2:37:00:: at d000.s001"
    )
    assert warning in train(corpus, "-o", "m").err


def test_either_of_two_gold_keys_is_right(cli, tiny, tmp_path):
    corpus = miniatures.write_corpus(tmp_path / "c.data.xml", n=4)
    both = "".join(f"d000.s00{i}.t000 {miniatures.FIRM} {miniatures.SHORE}\n" for i in range(4))
    (tmp_path / "c.gold.key.txt").write_text(both)
    report = cli("evaluate", corpus, "-m", tiny.model, "--json").json
    assert (report["f1"], report["first_sense"]["f1"]) == (1, 1)


def test_raw_evaluation_says_which_step_lost_each_target(cli, tiny, tmp_path):
    words = [
        ("the river", "river", "NOUN", "river%1:17:00::"),
        ("see", "bank", "NOUN", miniatures.FIRM),
        ("river", "money", "NOUN", "money%1:21:00::"),
        ("mud", None, None, None),
        ("bank", "bank", "NOUN", miniatures.FIRM),
        ("river", "river", "NOUN", "river%1:17:00::"),
    ]
    xml = "".join(
        f'<instance id="t{i}" lemma="{lemma}" pos="{pos}">{form}</instance>'
        if key
        else f"<wf>{form}</wf>"
        for i, (form, lemma, pos, key) in enumerate(words)
    )
    (tmp_path / "c.data.xml").write_text(
        f"<corpus><text><sentence>{xml}</sentence></text></corpus>"
    )
    (tmp_path / "c.gold.key.txt").write_text(
        "".join(f"t{i} {w[3]}\n" for i, w in enumerate(words) if w[3])
    )
    report = cli("evaluate", "c.data.xml", "-m", tiny.model, "--raw", "--json").json
    assert (report["recall"], report["loss"]) == (
        0.2,
        dict.fromkeys(("span", "pos", "lemma", "sense"), 0.2),
    )


def test_the_cache_is_keyed_by_content_and_settings(tiny, tmp_path):
    def cached(folder, **settings):
        return CachedEncoder(TransformerEncoder(EncoderSettings(str(folder), **settings)))

    batch = [["a", "b"], ["a b"], [], ["a", "b"]]
    first, second = (cached(tiny.encoder).encode(batch) for _ in range(2))
    fresh = TransformerEncoder(EncoderSettings(str(tiny.encoder))).encode(batch)
    for cold, warm, exact in zip(first, second, fresh, strict=True):
        np.testing.assert_array_equal(cold, warm)
        np.testing.assert_allclose(cold, exact, atol=3e-3)
    copy = shutil.copytree(tiny.encoder, tmp_path / "copy")
    before = cached(copy).path
    (copy / "model.safetensors").write_bytes(
        (copy / "model.safetensors").read_bytes()[:-2] + b"\0\0"
    )
    others = [cached(copy), cached(copy, layers=(1,)), cached(copy, precision="fp32")]
    assert len({before, *(other.path for other in others)}) == 4


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (["--method", "magic"], "Unknown method 'magic'"),
        (["--layers", "2-1"], "--layers"),
        (["--penalty", "0"], "--penalty"),
        (["--base", "en-base"], "--base cannot be used"),
        (["--workers", "2"], "needs --ray"),
        (["missing.data.xml"], "missing.data.xml: no such file"),
    ],
)
def test_a_wrong_option_is_refused_and_writes_nothing(train, tiny, arguments, phrase):
    assert train(tiny.corpus, "-o", "m", *arguments).refused(phrase)
    assert not list(Path().iterdir())
