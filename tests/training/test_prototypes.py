"""Prototypes, fine-tuning and distillation, on a miniature encoder and WordNet."""

import shutil
import subprocess
import sys
from dataclasses import replace

import miniatures
import numpy as np
import pytest

import polyseme
from polyseme.model import pipeline_of
from polyseme.saved import storage

pytestmark = pytest.mark.needs("torch", "transformers")

SHORE_TEXT, FIRM_TEXT = "we see the mud fish reeds bank.", "we see the loan clerk vault bank."


def trained(tiny, **options):
    common = {"encoder": str(tiny.encoder), "inventory": str(tiny.wordnet), "batch": 300}
    options = common | {"treebank": tiny.treebank, "threads": 1} | options
    return pipeline_of(polyseme.train([tiny.corpus, "glosses"], **options)).parts


def saved(parts, folder):
    storage.save(parts, folder)
    return folder


@pytest.fixture(scope="module")
def teacher(tiny, tmp_path_factory):
    return saved(trained(tiny, tune="4", epochs=4), tmp_path_factory.mktemp("tuning") / "teacher")


@pytest.fixture(scope="module")
def student(tiny, teacher):
    """Its encoder's folder is gone by the time it is used."""
    text = teacher.with_name("text.txt")
    sentences = miniatures.labelled_sentences(200, 9)
    text.write_text("\n\n".join(" ".join(words) for _, words in sentences))
    encoder = miniatures.write_encoder(teacher.with_name("small"), dim=16)
    options = {"teacher": str(teacher), "unlabelled": str(text), "learning_rate": 0.003}
    parts = trained(tiny, encoder=str(encoder), tune="all", epochs=4, **options)
    shutil.rmtree(encoder)
    return saved(parts, teacher.with_name("student"))


@pytest.fixture(scope="module")
def frozen(tiny, teacher):
    return saved(trained(tiny, method="prototypes", context=2), teacher.with_name("frozen"))


@pytest.mark.parametrize("kind", ["frozen", "teacher", "student"])
def test_each_kind_learns_the_senses_and_tags_raw_text(kind, request, cli, tmp_path):
    folder = request.getfixturevalue(kind)
    fresh = miniatures.write_corpus(tmp_path / "fresh.data.xml", n=60, seed=5)
    assert cli("evaluate", fresh, "--model", folder, "--json").json["f1"] > 0.9
    wsd = polyseme.load(folder)
    for text, sense in ((SHORE_TEXT, miniatures.SHORE), (FIRM_TEXT, miniatures.FIRM)):
        assert [t.sense for t in wsd(text).targets if t.lemma == "bank"] == [sense]


def test_a_tuned_model_runs_without_pytorch_or_numba(student):
    code = (
        "import sys, polyseme; assert polyseme.load(sys.argv[1])(sys.argv[2]).targets; "
        "print({'torch', 'transformers', 'numba', 'scipy'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code, student, SHORE_TEXT], capture_output=True)
    assert run.stdout.strip() == b"set()", run.stderr


def test_a_student_keeps_its_teachers_senses(teacher, student):
    ours, theirs = (storage.load(folder)[0].classifier for folder in (student, teacher))
    assert np.array_equal(ours.weights, theirs.weights)


@pytest.mark.parametrize("rank", [None, 3])
def test_the_stored_encoder_gives_the_trained_networks_vectors(tiny, rank):
    import torch

    from polyseme.encoders import EncoderSettings
    from polyseme.encoders.checkpoint import open_checkpoint
    from polyseme.encoders.torch_network import TorchNetwork
    from polyseme.encoders.transformer import TransformerEncoder
    from polyseme.training.prototypes.batches import BatchBuilder
    from polyseme.training.prototypes.network import Body
    from polyseme.training.prototypes.training_data import TrainingDataBuilder

    sentences = [["we", "see", "riverside", "banks"], ["mud"]]
    builder = TrainingDataBuilder()
    for words in sentences:
        builder.add_sentence(words)
    original = open_checkpoint(str(tiny.encoder))
    settings = EncoderSettings(original.name, (1, 2), "fp32")
    torch.manual_seed(0)
    body = Body(original, (1, 2), rank, 0).eval()
    with torch.no_grad():
        for weight in body.parameters():
            weight += weight.requires_grad * 0.1 * torch.randn_like(weight)
        batch = BatchBuilder(builder.training_data(), original).batch(np.arange(2))
        wanted = body(batch).numpy()
    checkpoint = body.export([batch]).checkpoint(settings)
    stored, untuned = (
        np.concatenate(TransformerEncoder(settings, own).encode(sentences))
        for own in (checkpoint, original)
    )
    assert np.abs(stored - wanted).max() < 0.1 * np.abs(untuned - wanted).max()
    rounded = TransformerEncoder(replace(settings, precision="int8"), checkpoint).encode(sentences)
    assert np.abs(np.concatenate(rounded) - wanted).max() < 0.2 * np.abs(untuned - wanted).max()
    given = [np.array([[2, 9, 3]])], np.array([1])
    on_torch = TorchNetwork(checkpoint, (1, 2), 1, "cpu").job(*given)()
    assert np.allclose(on_torch[0], stored[-1], atol=1e-4)


def test_an_example_is_scored_as_if_it_had_never_been_seen():
    import torch

    from polyseme.training.prototypes.batches import BatchBuilder
    from polyseme.training.prototypes.prototypes import Prototypes
    from polyseme.training.prototypes.reading import FIRST_CORPUS
    from polyseme.training.prototypes.training_data import TrainingDataBuilder

    builder = TrainingDataBuilder()
    for label in (0, 0, 0, 1, 1):
        builder.add_sentence(["word"])
        builder.add_target(0, 1, FIRST_CORPUS, [0, 1], [label])
    batch_builder = BatchBuilder(builder.training_data(), None)
    first, rest = batch_builder.batch(np.array([0])), batch_builder.batch(np.arange(1, 5))
    points = torch.nn.functional.normalize(torch.randn(5, 8, generator=torch.manual_seed(0)))
    prototypes = Prototypes(5, 2, FIRST_CORPUS + 1, 8, [])
    prototypes.bias_weights.data.normal_()
    prototypes.remember(rest, points[1:])
    prototypes.recount([rest])
    without = prototypes.classifier(FIRST_CORPUS, prior=1)
    scores = without.scores(points[[0, 0]].numpy(), np.arange(2))
    prototypes.remember(first, points[:1])
    prototypes.recount([first, rest])
    loss = prototypes.loss(points[:1], first).item()
    assert loss == pytest.approx(np.logaddexp(*scores) - scores[0], abs=1e-4)


def test_a_sense_with_no_evidence_takes_after_its_neighbour():
    import torch

    from polyseme.training.prototypes.batches import BatchBuilder
    from polyseme.training.prototypes.prototypes import Prototypes
    from polyseme.training.prototypes.training_data import TrainingDataBuilder

    builder = TrainingDataBuilder()
    builder.add_sentence(["word"])
    builder.add_target(0, 1, 2, [0], [0])
    batch = BatchBuilder(builder.training_data(), None).batch(np.array([0]))
    prototypes = Prototypes(1, 3, 3, 2, [np.array([[1], [0]])])
    prototypes.remember(batch, torch.tensor([[0.6, 0.8]]))
    prototypes.recount([batch])
    wanted = [[0.6, 0.8], [0.6, 0.8], [0, 0]]
    assert np.allclose(prototypes.classifier(2, prior=1).weights, wanted, atol=1e-3)


@pytest.mark.parametrize("stopped_in", ["training", "teaching"])
def test_an_interrupted_run_ends_as_an_unbroken_one(
    stopped_in, tiny, teacher, tmp_path, monkeypatch
):
    from polyseme.training.prototypes import loop, network

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(loop, "_STEPS_BETWEEN_REFRESHES", 5)
    options = {"tune": "2", "epochs": 1} | (
        {"teacher": str(teacher)} if stopped_in == "teaching" else {}
    )
    forward, calls, limit = network.Body.forward, [], [None]

    def counted(body, batch):
        calls.append(body.training)
        if sum(calls) == limit[0] == 13 or len(calls) == limit[0] == 3:
            raise KeyboardInterrupt
        return forward(body, batch)

    def run(cache, stop=None):
        monkeypatch.setenv("POLYSEME_CACHE", str(tmp_path / cache))
        calls.clear()
        limit[0] = stop
        return trained(tiny, **options), len(calls)

    monkeypatch.setattr(network.Body, "forward", counted)
    unbroken, all_calls = run("one")
    with pytest.raises(KeyboardInterrupt):
        run("two", stop=13 if stopped_in == "training" else 3)
    resumed, later_calls = run("two")
    assert later_calls < all_calls
    assert resumed.tuned.digest() == unbroken.tuned.digest()
    assert np.array_equal(resumed.classifier.weights, unbroken.classifier.weights)


def test_an_explanation_adds_up_to_the_score(teacher):
    start = SHORE_TEXT.index("bank")
    explanation = polyseme.load(teacher).explain(SHORE_TEXT, start, start + 4)
    best = explanation.senses[0]
    of_atoms = sum(atom.contributions[0] for atom in explanation.atoms)
    assert best.sense == miniatures.SHORE
    assert of_atoms + best.prior + best.remainder == pytest.approx(best.score)
    assert abs(best.remainder) < abs(of_atoms)


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--tune", "half"], "`all` or a rank"),
        (["--epochs", 2], "--epochs cannot be used without --method prototypes"),
        (["--tune", 2, "--method", "nppmi"], "--tune cannot be used"),
        (["--method", "prototypes", "--teacher", "en-base"], "without --tune"),
        (["--tune", 2, "--unlabelled", "text.txt"], "without a --teacher"),
        (["--tune", 2, "--teacher", "en-base", "--prior", 0], "sense vectors are kept"),
        (["--tune", 2, "--atoms", 9], "--atoms cannot be used"),
    ],
)
def test_options_that_would_do_nothing_are_refused(cli, tiny, options, phrase):
    assert cli("train", tiny.corpus, "-o", "model", *options).refused(phrase)


def test_a_teacher_needs_sense_vectors(cli, tiny):
    options = ["--inventory", tiny.wordnet, "--tune", "all", "--teacher", tiny.model]
    assert cli("train", tiny.corpus, "-o", "model", *options).refused("a teacher must be")
