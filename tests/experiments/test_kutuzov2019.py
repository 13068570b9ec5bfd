import json
from pathlib import Path

import pytest
import tiny_elmo

from polyseme.classifiers.methods import METHODS
from polyseme.evaluation.crossval.methods import fitted
from polyseme.experiments.kutuzov2019 import paper, scores
from polyseme.pretraining.elmo import presets

pytestmark = pytest.mark.needs("torch", "h5py", "gensim", "matplotlib")


def test_the_study_runs_from_raw_text_and_again_from_its_models(cli, monkeypatch):
    monkeypatch.setitem(presets.PRESETS, "small", tiny_elmo.TRAINING)
    # It is tested with `crossval`, and would take most of the time here.
    monkeypatch.setattr(scores, "perceptron", lambda seed: fitted(METHODS["plain-logistic"].fit))
    monkeypatch.setattr(paper, "EXCLUDED_WORDS", ("a|<b>",))
    tiny_elmo.write_text(Path("text.txt"))
    tiny_elmo.write_sample(Path("sample.csv"), ["bank", "a|<b>", "pool"])

    def reproduce(*options):
        common = ["sample.csv", "--language", "en", "--threads", 1]
        return cli("reproduce", "kutuzov2019", *common, *options)

    first = reproduce("text.txt", "--words", 2000, "-o", "out")
    assert first.code == 0 and first.out == Path("out/tables.md").read_text("utf-8")
    assert all(f"## Table {number}." in first.out for number in (1, 3, 4, 5, 6))
    assert "0.463 |" in first.out and r"| a\|\<b\> |" in first.out and "not run" not in first.out
    assert Path("out/box-plot.png").read_bytes().startswith(b"\x89PNG")
    results = json.loads(Path("out/results.json").read_text("utf-8"))
    assert list(results["sample"].values()) == [2, 4, 2, 20, 6, 2, 0]
    tokens, lemmas = (results[kind] for kind in paper.INPUTS)
    assert tokens["training"]["corpus_types"] == 31 > 20 > lemmas["training"]["corpus_types"]
    for own in (tokens, lemmas):
        f1 = {row: score["macro_f1"] for row, score in own["scores"].items()}
        assert f1[paper.ELMO_MEAN] > 0.8 > f1[paper.NOISE] and f1[paper.ELMO] != f1[paper.UNTRAINED]
        assert [word["word"] for word in own["scores"][paper.ELMO]["words"]] == ["bank", "pool"]
    alone = [
        "--encoder",
        "out/sgns-lemmas",
        "--method=plain-logistic",
        "--language",
        "en",
        "--json",
    ]
    assert (
        cli("crossval", "sample.csv", *alone).json["words"][::2]
        == lemmas["scores"][paper.SGNS]["words"]
    )

    assert reproduce("text.txt", "--words", 9, "-o", "out").refused("other options")
    assert reproduce("--elmo", "out/elmo-lemmas", "out/elmo-tokens").refused("--lemmatizer")
    assert reproduce("--elmo", "out/sgns-tokens", "out/sgns-lemmas").refused("no ELMo")
    assert reproduce().refused("Name a corpus")
    assert "not run" in reproduce("--elmo", "out/elmo-tokens", "out/elmo-lemmas").out
    again = json.loads(Path("kutuzov2019/results.json").read_text("utf-8"))
    assert again["lemmas"]["scores"][paper.ELMO] == lemmas["scores"][paper.ELMO]
