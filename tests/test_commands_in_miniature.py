"""The long commands of the manual and the model cards, run as written on miniature data.

Only encoders, sizes and the device are changed.
"""

import lzma
import shutil
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

import miniatures
import numpy as np
import pytest
import tiny_elmo
from manual import CARDS, IN_MINIATURE, blocks, commands
from safetensors.numpy import load_file

import polyseme
from polyseme.classifiers.space import SPACE
from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.experiments.berend2020 import study
from polyseme.formats.raganato import write_raganato
from polyseme.model import pipeline_of
from polyseme.pretraining.elmo import presets
from polyseme.resources.datasets import catalogue
from polyseme.saved import storage

pytestmark = pytest.mark.needs("torch", "transformers", "h5py", "gensim", "matplotlib")

SMALLER = {
    "--device": "cpu",
    "--layers": "1-2",
    "--epochs": "1",
    "--batch": "400",
    "--batch-size": "8",
    "--words": "1000",
    "--stride": "1",
    "--lemmatizer": "en",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A data folder with every named data set, and the files that the commands name."""
    root = tmp_path_factory.mktemp("miniature")
    miniatures.write_wordnet(root / catalogue()["wordnet"].folder)
    for seed, name in enumerate(("semcor", "wngc", "ALL", *study.TREEBANK_FILES)):
        dataset = catalogue()[name]
        path = root / (dataset.converted or f"{dataset.folder}/{dataset.entry}")
        path.parent.mkdir(parents=True, exist_ok=True)
        if name in study.TREEBANK_FILES:
            miniatures.write_treebank(path, 40)
        else:
            miniatures.write_corpus(path, 100, seed)
    files = root / "files"
    (files / "my-texts").mkdir(parents=True)
    text = tiny_elmo.write_text(files / "corpus.txt", 120).read_bytes()
    for name in ("lemmas.txt", "enwiki.txt", "ruwiki.txt", "rnc.txt", "CORPUS...", "my-texts/a"):
        (files / name).write_bytes(text)
    for name in ("corpus.txt.xz", "enwiki.txt.xz"):
        (files / name).write_bytes(lzma.compress(text))
    for name in ("EnglishLS.train", "english.csv", "russian_original.tsv", "SAMPLE"):
        tiny_elmo.write_sample(files / name, tiny_elmo.WORDS[:2], 5)
    miniatures.write_corpus(files / "my-corpus.data.xml", 100)
    miniatures.write_treebank(files / "FILE.conllu", 40)
    miniatures.write_encoder(root / "encoder", positions=128)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYSEME_DATA", str(root))
        for name in presets.PRESETS:
            patch.setitem(presets.PRESETS, name, replace(tiny_elmo.TRAINING, words=1000))
        for name in ("QUICK", "FULL"):
            small = replace(getattr(study, name), atoms=(12,), sample=300, layer_step=2)
            patch.setattr(study, name, replace(small, encoder=str(root / "encoder")))
        teacher = polyseme.train("semcor", encoder=root / "encoder", tune=2, epochs=1, batch=400)
        teacher.save(root / "teacher")
        yield root


def in_miniature(words, root):
    given = dict(pairwise(words))
    changed = SMALLER | {"--teacher": root / "teacher"}
    if "/" in given.get("--encoder", "/"):
        changed["--encoder"] = root / "encoder"
    words = [changed.get(flag, word) for flag, word in zip(["", *words], words, strict=False)]
    if words[0] in ("train", "crossval") and not given.keys() & {"--encoder", "--atoms-from"}:
        words += ["--encoder", root / "encoder"]
    if words[0] == "train" and not given.keys() & {"--atoms-from", "--method", "--tune"}:
        words += ["--atoms", 30]
    return words


@pytest.mark.parametrize("page", [*IN_MINIATURE, *CARDS], ids=lambda p: "/".join(p.parts[-2:]))
def test_the_commands_run(page, root, cli):
    shutil.copytree(root / "files", ".", dirs_exist_ok=True)
    written = [words for block in blocks(page, "text", "") for words in commands(block)]
    assert written
    for words in written:
        words, target = (words[:-2], words[-1]) if ">" in words else (words, None)
        options = dict(pairwise(words))
        if options.get("--encoder", "").startswith("my-"):
            tiny_elmo.write_random_elmo(Path(options["--encoder"]))
        # Each of these lines is an example by itself.
        if words[0] in ("pretrain", "reproduce"):
            shutil.rmtree(options.get("-o", words[1]), ignore_errors=True)
        result = cli(*in_miniature(words, root))
        assert result.code == 0, (words, result.err)
        if target:
            Path(target).write_text(result.out)
    if page in CARDS:
        bank = polyseme.load("MODEL").disambiguate("we see the river mud bank", 21, 25, "bank", "n")
        assert 0 < bank.fit < 1 and len(bank.alternatives) == 1


def test_a_student_of_a_built_in_model_shares_its_space(cli, data, monkeypatch):
    """en-small's card on its real encoder, with a slice of each corpus and a quicker teacher."""
    monkeypatch.setenv("POLYSEME_DATA", str(data))
    write_raganato(islice(read_with_senses(corpus_path("semcor")), 40), Path("slice.data.xml"))
    miniatures.write_treebank(Path("slice.conllu"), 10)
    tiny_elmo.write_text(Path("slice.txt"), 10)
    slices = {"semcor": "slice.data.xml", "ewt-train": "slice.conllu", "enwiki.txt.xz": "slice.txt"}
    _, train, *builds = commands(blocks(storage.locate("en-small") / "README.md", "")[0])
    for words in ([*train, "--epochs", 1, "--teacher", "en-small"], *builds):
        result = cli(*(slices.get(word, word) for word in words if word not in ("wngc", "glosses")))
        assert result.code == 0, result.err
    student = polyseme.load("MODEL")
    assert pipeline_of(student).parts.space == SPACE and student("We sat on the bank.").sentences
    assert any(name.endswith(".range") for name in pipeline_of(student).parts.tuned.tensors)
    assert Path("MODEL/model.safetensors").stat().st_size < 24e6


def test_the_space_is_completed_for_synsets_that_never_compete(root, cli):
    teacher = root / "teacher"
    assert cli("build", "space", teacher, "semcor", "--student", teacher, "-o", "space").code == 0
    learned, whole = storage.load(teacher)[0].classifier.weights, np.load("space/prototypes.npy")
    competes = learned.any(axis=1)
    assert not competes.all() and whole.any(axis=1).all()
    np.testing.assert_array_equal(whole[competes], learned[competes])
    assert cli("build", "metric", "semcor", "--model", teacher, "-o", "space").code == 0
    assert np.linalg.eigvalsh(load_file("space/metric.safetensors")["metric"].astype("f"))[0] > 0
