import importlib.util
import json
import random
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import miniatures
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from polyseme.base.products import unit_rows
from polyseme.corpora.reading import corpus_path, read_treebank, read_with_senses
from polyseme.encoders import EncoderSettings
from polyseme.encoders.layerwise import LayerwiseEncoder
from polyseme.encoders.transformer import TransformerEncoder
from polyseme.evaluation.scoring import score_files
from polyseme.experiments.berend2020 import features, paper, store, study, tagging
from polyseme.experiments.berend2020.corpora import Corpora
from polyseme.experiments.berend2020.reproduction import reproduce
from polyseme.experiments.berend2020.results import outcome, p_value
from polyseme.formats.keys import read_keys
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.resources.datasets import catalogue
from polyseme.sparse.coder import SparseCoder
from polyseme.training import sources

pytestmark = pytest.mark.needs("matplotlib")

SENSES = [miniatures.SHORE, miniatures.FIRM]
SCALE = replace(study.QUICK, atoms=(20, 30), sample=500, layer_step=2)
MAIN = "senses/layer-1-2/atoms-30"


def write_corpus(path, n, seed, prefixes=("",)):
    """Contexts hint at the sense but do not settle it, so that systems differ in their answers."""
    rng, xml, keys = random.Random(seed), [], []
    for document in range(n // 10):
        name = f"{prefixes[document % len(prefixes)]}d{document:03d}"
        xml.append(f'<text id="{name}">')
        for number in range(10):
            sense = rng.choice(SENSES)
            pool = [word for key in (*SENSES, sense) for word in miniatures.CONTEXTS[key]]
            words = "".join(f"<wf>{word}</wf>" for word in rng.choices(pool, k=rng.randint(2, 6)))
            bank = f'<instance id="{name}.s{number}.t0" lemma="bank" pos="NOUN">bank</instance>'
            xml.append(f"<sentence>{words}{bank}<wf>.</wf></sentence>")
            keys.append(f"{name}.s{number}.t0 {sense}\n")
        xml.append("</text>")
    path.parent.mkdir(parents=True)
    path.write_text(f"<corpus>{''.join(xml)}</corpus>")
    path.with_name(path.name.replace("data.xml", "gold.key.txt")).write_text("".join(keys))


def write_treebank(path, seed):
    """One tag in five is drawn by lot."""
    rng, lines = random.Random(seed), []
    tags = {"we": "PRON", "see": "VERB", "the": "DET", ".": "PUNCT"}
    for _, words in miniatures.labelled_sentences(12, seed):
        for i, word in enumerate(words, 1):
            tag = tags.get(word, "NOUN") if rng.random() < 0.8 else rng.choice(["ADJ", "NOUN"])
            lines.append(f"{i}\t{word}\t_\t{tag}\t_\t_\t0\tdep\t_\t_\n")
        lines.append("\n")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(lines))


@dataclass
class Run:
    encoder: str
    folder: Path
    cache: Path

    @property
    def units(self):
        return json.loads((self.folder / "results.json").read_text())["units"]

    @property
    def command(self):
        return ["reproduce", "berend2020", "--quick", "--encoder", self.encoder]

    def vectors(self, sentences, layers):
        encoder = TransformerEncoder(EncoderSettings(self.encoder, layers))
        vectors = encoder.encode([sentence.forms for sentence in sentences])
        return [unit_rows(own).astype(np.float16).astype(np.float32) for own in vectors]

    def coder(self, layers):
        (path,) = self.cache.glob(f"berend2020/*/semcor-*/atoms-30.layer-{layers}.npy")
        return SparseCoder(np.load(path), paper.PENALTY)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Every part, on miniatures of the data, in several chunks, blocks and threads."""
    root = tmp_path_factory.mktemp("berend")
    miniatures.write_wordnet(root / catalogue()["wordnet"].folder)
    write_corpus(root / "allwords/semcor/semcor.data.xml", 160, 0)
    write_corpus(root / "allwords/wngc/wngc.data.xml", 60, 1)
    prefixes = [f"{name}." for name in paper.TEST_SETS]
    write_corpus(root / "allwords/raganato/ALL/ALL.data.xml", 100, 2, prefixes)
    for seed, name in enumerate(study.TREEBANK_FILES):
        write_treebank(root / catalogue()[name].folder / catalogue()[name].entry, seed)
    made = Run(str(miniatures.write_encoder(root / "tiny")), root / "results", root / "cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYSEME_DATA", str(root))
        patch.setenv("POLYSEME_CACHE", str(made.cache))
        patch.setattr(study, "QUICK", SCALE)
        patch.setattr(store, "_CHUNK_SUBWORDS", 600)
        patch.setattr(features, "_MINIBATCH_VECTORS", 100)
        patch.setattr(features, "_BLOCK_VECTORS", 70)
        reproduce(study.BerendStudy(encoder=made.encoder, quick=True), made.folder, threads=4)
        yield made


def nppmi(codes, labels, n_labels):
    """Algorithm 1 of the paper, on dense arrays."""
    joint = np.eye(n_labels)[labels].T @ (codes / codes.sum(1, keepdims=True))
    joint /= joint.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        weights = np.log(joint / np.outer(joint.sum(1), joint.sum(0))) / -np.log(joint)
    return np.nan_to_num(weights).clip(0)


def centroids(vectors, labels, n_labels):
    return unit_rows(np.eye(n_labels)[labels].T @ vectors)


def banks(run, name):
    sentences = list(read_with_senses(corpus_path(name)))
    vectors = np.array([own[-2] for own in run.vectors(sentences, (1, 2))])
    return vectors, np.array([SENSES.index(s.targets[0].gold[0]) for s in sentences])


def glosses(run):
    wordnet = Corpora(["ALL"], SCALE).wordnet
    files = WordNetFiles(corpus_path("wordnet"))
    (shard,) = sources.Glosses(files, wordnet, main=False, seed=0).shards()
    encoder = TransformerEncoder(EncoderSettings(run.encoder))
    vectors = unit_rows(np.concatenate(encoder.encode_whole(shard.sentences)))
    # The miniature's first two synsets are those of "bank".
    return vectors, np.array([example.labels[0] for example in shard.examples])


def answers(run, name):
    return [SENSES.index(key) for (key,) in read_keys(run.folder / "keys" / name).values()]


@pytest.mark.parametrize("mix", paper.TABLE_1)
def test_table_1_is_the_papers_algorithm_on_the_plain_encoders_vectors(run, mix):
    parts = [glosses(run) if name == "glosses" else banks(run, name) for name in paper.MIXES[mix]]
    vectors, labels = map(np.concatenate, zip(*parts, strict=True))
    asked, _ = banks(run, "ALL")
    train, test = (run.coder("1-2").transform(own).toarray() for own in (vectors, asked))
    sparse = (test @ nppmi(train, labels, 11)[:2].T).argmax(1).tolist()
    dense = (asked @ centroids(vectors, labels, 11)[:2].T).argmax(1).tolist()
    assert answers(run, f"ALL.{mix}.nppmi.key") == sparse
    assert answers(run, f"ALL.{mix}.dense-centroid.key") == dense
    assert sparse != dense


def test_the_key_files_score_as_the_results_say(run):
    gold = corpus_path("ALL").with_name("ALL.gold.key.txt")
    files = [run.folder / f"keys/ALL.SemCor.{m}.key" for m in (paper.SPARSE, paper.DENSE)]
    scored, systems = score_files(gold, *files), run.units[MAIN]["mixes"]["SemCor"]
    sparse, dense = systems[paper.SPARSE], systems[paper.DENSE]
    assert scored["f1"] == pytest.approx(sparse["score"])
    assert scored["p_value"] == p_value(sparse, dense)
    assert np.mean(list(sparse["by_dataset"].values())) == pytest.approx(sparse["score"])


def test_the_held_out_answers_come_from_a_model_without_trainings_held_out_documents(run):
    wordnet = Corpora(["ALL"], SCALE).wordnet
    corpus = sources.SenseCorpus("semcor", corpus_path("semcor"), wordnet, main=True, seed=0)
    held = np.array([e.candidates is not None for s in corpus.shards() for e in s.examples])
    semcor, gold = banks(run, "semcor")
    parts = [(semcor[~held], gold[~held]), glosses(run), banks(run, "wngc")]
    vectors, labels = map(np.concatenate, zip(*parts, strict=True))
    train, test = (run.coder("1-2").transform(own).toarray() for own in (vectors, semcor[held]))
    expected = (test @ nppmi(train, labels, 11)[:2].T).argmax(1).tolist()
    assert answers(run, f"held-out.{paper.EVERYTHING}.nppmi.key") == expected
    assert answers(run, "held-out.gold.key") == gold[held].tolist()


def test_tagging_is_the_same_algorithm_with_semcors_atoms(run):
    tags = ["ADJ", "DET", "NOUN", "PRON", "PUNCT", "VERB"]

    def read(split):
        sentences = list(read_treebank(corpus_path(f"gum-{split}")))
        codes = run.coder("2").transform(np.concatenate(run.vectors(sentences, (2,)))).toarray()
        return codes, [tags.index(token.pos) for s in sentences for token in s.tokens]

    weights = nppmi(*read("train"), len(tags))
    dev, test = ((c @ weights.T).argmax(1) == gold for c, gold in map(read, ("dev", "test")))
    recorded = run.units["pos/layer-2/atoms-30"]["treebanks"]["GUM"][paper.SPARSE]
    assert recorded == {"dev": dev.mean(), "test": outcome(test.tolist())}


def test_the_layer_is_chosen_on_the_development_set():
    units = [
        {"layers": [layer], "treebanks": {"EWT": {"nppmi": {"dev": dev, "test": {"score": test}}}}}
        for layer, dev, test in [(0, 0.5, 0.9), (4, 0.7, 0.2), (8, 0.6, 0.8)]
    ]
    assert tagging.chosen_on_dev(units, "EWT", "nppmi") == (4, {"score": 0.2})


def test_the_sample_has_labelled_and_unlabelled_tokens_once_each(run):
    semcor = Corpora(["semcor"], SCALE)["semcor"]
    words = [p.words[token] for p in semcor.passages for (token,) in p.spans]
    assert len(set(semcor.sample)) == len(semcor.sample) == SCALE.sample
    assert {"bank", ".", "river"} < {words[row] for row in semcor.sample}
    assert [words[row] for row in semcor.labelled] == ["bank"] * 160


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=99))
def test_stored_outcomes_give_the_exact_binomial_test(pairs):
    first, second = zip(*pairs, strict=True)
    wins, losses = pairs.count((True, False)), pairs.count((False, True))
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert p_value(outcome(first), outcome(second)) == pytest.approx(expected)


def test_tables_and_plots_come_from_the_json_alone(run, cli, monkeypatch):
    Path("copy").mkdir()
    shutil.copy(run.folder / "results.json", "copy")
    monkeypatch.setenv("POLYSEME_DATA", "nowhere")
    result = cli("reproduce", "berend2020", "-o", "copy", "--redraw")
    assert result.out == Path("copy/tables.md").read_text("utf-8")
    ours = run.units[MAIN]["mixes"]["SemCor+WordNet"][paper.SPARSE]["score"]
    assert f" {100 * ours:.1f} (76.8) |\n" in result.out
    titles = {line[3:].partition(":")[0] for line in result.out.splitlines() if line[:3] == "## "}
    assert titles == {"Table 1", "Table 2", *(f"Figure {n}" for n in range(1, 6))}
    plots = sorted(path.stem.removeprefix("figure-") for path in Path("copy").glob("*.png"))
    assert plots == ["1", "2", "3", "3-by-layer", "4", "4-by-layer", "5"]


def test_a_broken_run_resumes_where_it_stopped_with_the_same_results(run, tmp_path, monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", str(tmp_path / "cache"))
    encode, treebanks, chunks, units = LayerwiseEncoder.encode, tagging.every_treebank, [], []

    def breaking(function, calls, at):
        def call(*arguments):
            calls.append(arguments)
            if len(calls) == at:
                raise KeyboardInterrupt
            return function(*arguments)

        return call

    monkeypatch.setattr(LayerwiseEncoder, "encode", breaking(encode, chunks, 2))
    monkeypatch.setattr(tagging, "every_treebank", breaking(treebanks, units, 2))
    part = study.BerendStudy(("pos",), run.encoder, quick=True)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            reproduce(part, tmp_path, threads=1)
    reproduce(part, tmp_path, threads=1)
    stored = list(tmp_path.glob("cache/berend2020/*/*/layer-0.*.npy"))
    assert (len(chunks), len(units)) == (len(stored) + 1, 3)
    resumed = replace(run, folder=tmp_path).units
    assert resumed == {name: unit for name, unit in run.units.items() if unit["part"] == "pos"}


def test_a_dry_run_counts_what_is_left_and_writes_nothing(run, cli, monkeypatch):
    part = [*run.command, "--part", "layers", "--layers", "2", "--dry-run"]
    assert "2 unit(s), with 0 subwords to encode" in cli(*part).err
    monkeypatch.setenv("POLYSEME_CACHE", "empty")
    sentences = [s for name in ("semcor", "ALL") for s in read_with_senses(corpus_path(name))]
    assert f"with {sum(len(s.tokens) + 2 for s in sentences):,} subwords" in cli(*part).err
    assert not Path("berend2020").exists()
    assert not list(Path("empty").rglob("*.npy"))


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--part", "figure9"], "Unknown part 'figure9'"),
        (["--layers", "7"], "layers 0 to 2"),
        (["--part", "senses", "--layers", "1"], "sweeps no layers"),
        (["--precision", "fp8"], "Unknown precision"),
        (["--redraw"], "no option but -o"),
    ],
)
def test_faulty_options_are_refused(run, cli, options, phrase):
    assert cli(*run.command, *options).refused(phrase)


def test_results_of_other_settings_are_not_mixed_in(run, cli):
    result = cli(*run.command, "-o", run.folder, "--precision", "fp32")
    assert result.refused("results.json", "precision int8, not fp32")


@pytest.mark.parametrize("damage", [None, "{", '"units"', '"atoms"', '"mixes"', "eN"])
def test_a_missing_or_damaged_json_is_refused(run, cli, damage):
    if damage:
        text = (run.folder / "results.json").read_text()
        Path("results.json").write_text(text.replace(damage, damage.swapcase().replace("{", "")))
    assert cli("reproduce", "berend2020", "-o", ".", "--redraw").refused("results.json")


def test_what_is_lacking_is_reported_before_any_encoding(run, cli, monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", "empty")
    full = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    assert cli(*run.command).refused("GB free", "POLYSEME_CACHE")
    monkeypatch.setenv("POLYSEME_DATA", "nowhere")
    assert cli(*run.command, "--part", "layers").refused("polyseme data fetch wordnet semcor ALL")
    monkeypatch.setattr(importlib.util, "find_spec", lambda _: None)
    assert cli(*run.command).refused("pip install '.[plot]'")
    assert not list(Path("empty").rglob("*.npy"))
