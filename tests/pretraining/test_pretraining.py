import json
import os
import socket
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import tiny_elmo

from polyseme.base import progress
from polyseme.pretraining.elmo import presets
from polyseme.pretraining.elmo.corpus import NumberedText, write_index
from polyseme.pretraining.text import TrainingText, pretrain_elmo

h5py = pytest.importorskip("h5py")
torch = pytest.importorskip("torch")

from polyseme.pretraining.elmo import batches  # noqa: E402
from polyseme.pretraining.elmo.language_model import LanguageModel  # noqa: E402

CPU = torch.device("cpu")


@pytest.fixture
def text(tmp_path):
    return tiny_elmo.write_text(tmp_path / "text.txt")


@pytest.fixture
def pretrain(cli, text, monkeypatch):
    monkeypatch.setitem(presets.PRESETS, "small", tiny_elmo.TRAINING)
    return lambda *options: cli("pretrain", "elmo", text, "--threads", 1, *options)


@pytest.fixture
def corpus(tmp_path, text):
    write_index(TrainingText((text,), prepared=True), tmp_path / "index", 20, 50)
    return NumberedText(tmp_path / "index")


def weights(folder):
    found = []
    with h5py.File(Path(folder, "model.hdf5")) as file:
        file.visititems(lambda _, d: found.append(d[:].ravel()) if hasattr(d, "shape") else None)
    return np.concatenate(found)


@contextmanager
def interrupted_after(n_steps):
    @contextmanager
    def display(title, total):
        done = iter(range(n_steps))

        def advance(_):
            if next(done, None) is None:
                raise KeyboardInterrupt

        yield advance

    with progress.shown_on(display), pytest.raises(KeyboardInterrupt):
        yield


def test_training_learns_the_language_and_exports_the_standard_files(pretrain):
    result = pretrain("-o", "elmo", "--words", 5000, "--lemmatizer", "en", "--checkpoint-every", 40)
    assert result.code == 0 and result.err.count("held-out perplexity") == 3
    files = {path.name for path in Path("elmo").iterdir()}
    assert files == {"model.hdf5", "options.json", "vocab.txt", "pretraining.json"}
    vocabulary = Path("elmo/vocab.txt").read_text().split()
    assert vocabulary[:5] == ["<S>", "</S>", "<UNK>", "the", "."] and "banks" not in vocabulary
    record = json.loads(Path("elmo/pretraining.json").read_text())
    assert (record["lemmatizer"], record["corpus_words"], record["words_read"]) == (
        "en",
        2100,
        5040,
    )
    # Counting words gives 15.9. Only a model that saw its targets could beat (2 * 6**4 * 3) ** ⅛.
    assert 3.06 < record["perplexities"][-1][1] < 7


@pytest.mark.parametrize("optimiser", ["adam", "adagrad"])
def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, text, optimiser):
    def run(name, **changes):
        settings = replace(tiny_elmo.TRAINING, optimiser=optimiser, batch_size=40, **changes)
        source = TrainingText((text,), prepared=True)
        pretrain_elmo(source, tmp_path / name, settings, checkpoint_every=4, threads=1)

    run("whole", epochs=2)
    with interrupted_after(10):
        run("broken", epochs=2)
    with pytest.raises(ValueError, match="unfinished run with another corpus, other options"):
        run("broken", epochs=3)
    # Of 18 steps in all, only 10 remain after the last checkpoint.
    with interrupted_after(9):
        run("broken", epochs=2)
    run("broken", epochs=2)
    np.testing.assert_equal(weights(tmp_path / "broken"), weights(tmp_path / "whole"))
    run("untrained", words=0)
    assert not np.allclose(weights(tmp_path / "untrained"), weights(tmp_path / "whole"), atol=1e-3)


TORCHRUN_SCRIPT = """
import sys, numpy, tiny_elmo
from dataclasses import replace
from pathlib import Path
from polyseme.pretraining.elmo import batches
from polyseme.pretraining.text import TrainingText, pretrain_elmo

batches.draw_log_uniform = lambda size, n, _: (numpy.arange(n), 30)
settings = replace(tiny_elmo.TRAINING, dropout=0, optimiser="adagrad", batch_size=4, words=480)
pretrain_elmo(TrainingText((Path(sys.argv[1]),), prepared=True), Path(sys.argv[2]), settings)
"""


def test_two_processes_train_as_one_would_with_twice_the_batch(tmp_path, text, monkeypatch):
    (tmp_path / "script.py").write_text(TORCHRUN_SCRIPT)
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1],
    }
    command = [*torchrun, tmp_path / "script.py", text, tmp_path / "two"]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr

    # Each process draws its own negatives and dropout, so both are fixed.
    monkeypatch.setattr(batches, "draw_log_uniform", lambda size, n, _: (np.arange(n), 30))
    settings = replace(tiny_elmo.TRAINING, dropout=0, optimiser="adagrad", batch_size=8, words=480)
    pretrain_elmo(TrainingText((text,), prepared=True), tmp_path / "one", settings, threads=1)
    np.testing.assert_allclose(weights(tmp_path / "two"), weights(tmp_path / "one"), atol=1e-5)
    assert json.loads((tmp_path / "two/pretraining.json").read_text())["processes"] == 2


def test_an_epoch_shows_each_direction_every_sentence_that_is_not_held_out(corpus, text):
    lines = [["<S>", *line.split(), "</S>"] for line in text.read_text().splitlines()]
    words = list(dict.fromkeys(["<S>", "</S>", "<UNK>", *(w for line in lines for w in line)]))
    pairs = Counter(pair for i, line in enumerate(lines) if i % 20 for pair in pairwise(line))
    for stream, stride in zip(corpus.shuffled(np.random.default_rng(0)), (1, -1), strict=True):
        seen = zip(*stream.at(np.arange(len(stream)))[::stride], strict=True)
        assert Counter((words[first], words[second]) for first, second in seen) == pairs
    vocabulary = corpus.vocabulary_path.read_text().split()
    counts = Counter(word for line in lines for word in line)
    assert [counts[w] for w in vocabulary[3:]] == sorted(map(counts.get, words[3:]))[::-1][:17]
    assert [vocabulary[i] for i in corpus.targets] == [
        word if word in vocabulary else "<UNK>" for word in words
    ]


def test_negatives_are_distinct_and_as_common_as_the_loss_expects():
    rng, model = np.random.default_rng(0), LanguageModel(tiny_elmo.TRAINING, 200)
    words, draws = zip(*(batches.draw_log_uniform(200, 40, rng) for _ in range(2000)), strict=True)
    assert all(len(set(own)) == 40 for own in words)
    expected = model._log_expected_counts(torch.arange(200), torch.tensor(draws)[:, None]).exp()
    np.testing.assert_allclose(np.bincount(np.hstack(words)) / 2000, expected.mean(0), atol=0.04)


def test_with_every_word_a_negative_the_sampled_softmax_is_the_full_one(corpus):
    model = LanguageModel(replace(tiny_elmo.TRAINING, dropout=0), corpus.vocabulary_size)
    model.bias.data.normal_()
    batch, _ = batches.Batches(corpus, tiny_elmo.TRAINING, CPU, 0, 1).training(0)
    every = batches.Negatives(torch.arange(20).expand(2, -1), torch.full((2, 1), 1e6))
    loss, _ = model(batch, every, model.zero_state(8))
    full = model.perplexity([(batch, torch.ones(48, dtype=bool))], model.zero_state(1))
    assert loss.exp().item() == pytest.approx(full, rel=1e-4)


def test_held_out_perplexity_counts_each_word_once(corpus):
    held_out = batches.Batches(corpus, tiny_elmo.TRAINING, CPU, 0, 1).held_out()
    assert sum(int(counts.sum()) for _, counts in held_out) == 15 * 7


def test_mistakes_are_explained(pretrain, text, cli):
    assert pretrain("-o", "elmo", "--preset", "huge").refused("small or paper")
    assert pretrain("-o", ".").refused("not empty")
    assert pretrain("-o", "elmo", "missing.txt").refused("missing.txt: no such file")
    text.write_text("Too short.\n")
    assert pretrain("-o", "elmo").refused("1 sentences", "at least 20")
    sample = tiny_elmo.write_sample(Path("sample.csv"))
    assert cli("crossval", sample, "--encoder", "elmo").refused("training has not finished")
