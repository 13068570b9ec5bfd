import json
import lzma
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny_elmo
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_score

from polyseme.base.metrics import compare_means, macro_f1, mean_interval
from polyseme.classifiers import logistic
from polyseme.classifiers.methods import METHODS
from polyseme.disambiguator.encoding import open_encoder
from polyseme.encoders import EncoderSettings
from polyseme.evaluation.crossval import validation
from polyseme.evaluation.crossval.folds import cross_validate
from polyseme.evaluation.crossval.methods import fitted, standardised
from polyseme.evaluation.crossval.sample import SamplePassage, SampleWord, passage_of, read_sample
from polyseme.evaluation.crossval.settings import Settings
from polyseme.evaluation.crossval.vectors import passage_vectors
from polyseme.formats.columns import ReadOptions
from polyseme.languages.lemmatizers import Lemmatizer
from polyseme.uses.use import Use


@pytest.fixture
def crossval(cli):
    """With word vectors in which a word's topic outweighs its noise."""
    rng, lines = np.random.default_rng(0), []
    for sign, words in zip((1, -1), tiny_elmo.TOPICS.values(), strict=True):
        for form in (word + ending for word in words for ending in ("", "s")):
            lines.append(" ".join(map(str, [form, sign, *rng.normal(0, 0.1, 3)])))
    Path("vectors.txt").write_text("\n".join(lines))
    tiny_elmo.write_sample(Path("sample.csv"))
    return lambda *options: cli("crossval", "sample.csv", "--language", "en", *options)


@pytest.mark.parametrize(
    ("name", "n", "mfs", "random"),
    [("english", 3593, 0.119, 0.136), ("russian", 2274, 0.391, 0.448)],
)
def test_the_papers_baselines(data, name, n, mfs, random):
    path = data / f"lexsample/kutuzov2019/{name}.csv.xz"
    sample = read_sample(path, ReadOptions(), name[:2])
    report = validation.crossval(sample, Settings("mfs"))
    assert (report["n"], round(report["macro_f1"], 3), report["unused"]) == (n, mfs, [])
    assert validation.crossval(sample, Settings("random"))["macro_f1"] == pytest.approx(
        random, abs=0.005
    )


@pytest.mark.parametrize("seed", [None, 3])
@pytest.mark.filterwarnings("ignore:The least populated class")
def test_the_protocol_is_scikit_learns(seed):
    rng = np.random.default_rng(0)
    labels = rng.permutation([0] * 30 + [1] * 12 + [2] * 3 + [3])
    features = rng.normal(size=(46, 5)) + np.eye(5)[labels]
    word = SampleWord("bank", [Use("bank", "", None, "", label=str(label)) for label in labels])
    folds = 5 if seed is None else StratifiedKFold(5, shuffle=True, random_state=seed)
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    expected = cross_val_score(regression, features, labels, cv=folds, scoring="f1_macro")
    score = cross_validate(word, features, fitted(METHODS["plain-logistic"].fit), seed)
    assert (score.macro_f1, score.std) == pytest.approx((expected.mean(), expected.std()))


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1, max_size=20))
@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_macro_f1_is_scikit_learns(pairs):
    gold, answers = np.array(pairs).T
    assert macro_f1(gold, answers) == pytest.approx(f1_score(gold, answers, average="macro"))


def test_standardising_learns_from_the_known_rows_alone():
    def shown(known, labels, unknown):
        return unknown

    known = np.array([[0, 0, 7, 1], [200, 2, 7, 3]], np.float32)
    scaled = standardised(shown, [1, 0.5])(known, None, np.array([[400, 5, 9, 0]], np.float32))
    np.testing.assert_allclose(scaled, [[0.6, 0.8, 0, -0.5]], atol=1e-6)


def test_the_tests_give_rs_figures_for_students_sleep_data():
    first = [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0]
    second = [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4]
    result = compare_means(first, second)
    assert (result.p_value, result.welch_p_value) == pytest.approx((0.002833, 0.07939), rel=1e-3)
    assert result.interval == pytest.approx(stats.ttest_rel(first, second).confidence_interval())
    assert compare_means(first, first).p_value == 1
    assert mean_interval([0.5]) is None and compare_means([1], [0]).p_value is None


@pytest.mark.parametrize(
    "method",
    [
        "logistic",
        "standardised-logistic",
        "plain-logistic",
        "mlp",
        "dense-centroid",
        "nppmi",
        "sparse-centroid",
    ],
)
def test_every_method_learns_senses_that_the_context_gives_away(crossval, method):
    tiny_elmo.write_sample(Path("sample.csv"), ["bank"], 15)
    report = crossval("--encoder", "vectors.txt", "--method", method, "--json").json
    assert report["macro_f1"] > 0.9 and f"method:{method}|" in report["signature"]


def test_nothing_is_learned_without_context_and_the_tests_say_so(crossval):
    blind = crossval("--encoder", "vectors.txt", "--window", 0, "--json")
    assert blind.json["macro_f1"] == pytest.approx(1 / 3) and blind.json["accuracy"] == 0.5
    Path("blind.json").write_text(blind.out, "utf-16")
    report = crossval("--encoder", "vectors.txt", "--against", "blind.json", "--json").json
    assert report["macro_f1_difference"] == pytest.approx(2 / 3) and report["p_value"] < 0.01
    assert "Welch's p" in crossval("--method", "random", "--against", "blind.json").out
    Path("blind.json").write_text(blind.out.replace("pool", "lake"))
    assert crossval("--against", "blind.json").refused("other words", "'lake'")
    assert crossval("--against", "sample.csv").refused("crossval --json")


def test_of_long_texts_only_the_targets_sentence_is_read_unless_asked(crossval):
    rows = [f"bank,{i % 2},A bank. A {['river', 'loan'][i % 2]}{' x' * 50}." for i in range(10)]
    Path("sample.csv").write_text("\n".join(["word,sense,sentence", *rows]))
    options = ["--encoder", "vectors.txt", "--json"]
    assert crossval(*options).json["accuracy"] == 0.5
    assert crossval(*options, "--window", "all").json["accuracy"] == 1


def test_a_transformer_gives_the_target_or_the_mean(cli, tiny):
    def report(*options):
        return cli("crossval", tiny.sheet, "--encoder", tiny.encoder, "--json", *options).json

    both, mean = report(), report("--vector", "mean", "--shuffle")
    assert "vector:both|window:all|folds:5-in-order" in both["signature"]
    assert "vector:mean|window:all|folds:5-shuffled" in mean["signature"]
    encoder = open_encoder(EncoderSettings(str(tiny.encoder)))
    words = ["the", "river", "bank"]
    (vectors,), found = (
        encoder.encode([words]),
        passage_vectors(encoder, [SamplePassage(words, (2,))]),
    )
    for name, expected in (("target", vectors[2]), ("mean", vectors.mean(axis=0))):
        np.testing.assert_allclose(found[name][0], expected / np.linalg.norm(expected), atol=1e-6)


def test_the_static_mean_is_of_distinct_unit_vectors_besides_the_target(tmp_path):
    (tmp_path / "vectors.txt").write_text("bank 5 5\nriver 2 0\nboat 0 3\n")
    encoder = open_encoder(EncoderSettings(str(tmp_path / "vectors.txt")))
    words = ["bank", "river", "river", "boat", "unknown", "bank"]
    vectors = passage_vectors(encoder, [SamplePassage(words, (0,)), SamplePassage(["bank"], (0,))])
    assert vectors["mean"].tolist() == [[0.5, 0.5], [0, 0]]


def test_whole_sentences_are_lemmatised_and_the_target_stays_aligned(tmp_path):
    rows = [
        f'bank,{i % 2},"It rained. Then, two [banks] fell, he said. So it goes."' for i in range(9)
    ]
    (tmp_path / "sample.csv").write_text("\n".join(["word,sense,sentence", *rows]))
    example, seen = next(read_sample(tmp_path / "sample.csv", ReadOptions(), "en").examples), []
    lemmatizer = Lemmatizer("", "", lambda words: seen.append(len(words)) or list(words))
    for window, words_only, expected in [
        ("sentence", False, "then , two banks fell , he said ."),
        ("all", True, "it rained then two banks fell he said so it goes"),
        (3, False, "rained . then , two banks fell , he said"),
        (1, True, "two banks fell"),
        (50, False, "it rained . then , two banks fell , he said . so it goes ."),
    ]:
        passage = passage_of(example, window, lemmatizer, words_only=words_only)
        assert " ".join(passage.words) == expected
        assert [passage.words[i] for i in passage.target] == ["banks"]
    assert set(seen) == {3, 9, 4}


def test_russes_offsets_find_the_word(data, tmp_path):
    with lzma.open(data / "lexsample/russe2018/bts-rnc/train.csv.xz") as file:
        (tmp_path / "train.csv").write_bytes(b"".join(file.readlines()[:101]))
    (word,) = read_sample(tmp_path / "train.csv", ReadOptions()).words
    assert len(word.examples) == 100
    assert all(e.form.lower().startswith("бал") for e in word.examples)


def test_words_that_cannot_be_scored_are_reported(crossval):
    with Path("sample.csv").open("a") as file:
        file.write("lone,1,a,lone,b\n" * 6 + "rare,1,a,rare,b\nrare,2,a,rare,b\npool,,a,pool,b\n")
    result = crossval("--method", "mfs", "--json")
    assert [word["word"] for word in result.json["words"]] == [*tiny_elmo.WORDS]
    assert result.err.count("is not used") == len(json.loads(result.out)["unused"]) == 3
    Path("sample.csv").write_text("word,sense,sentence\nbank,1,A bank.\n")
    assert crossval().refused("5 folds need")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method svm", "Unknown method"),
        ("--method mfs --encoder vectors.txt", "--encoder cannot be used with --method mfs"),
        ("--method mlp -C 3", "--inverse-penalty cannot be used"),
        ("--method mlp --vector both", "needs --method logistic"),
        ("-C nan", "above 0"),
        ("--window -1", "--window takes"),
        ("--encoder vectors.txt --vector target", "Use --vector mean"),
        ("--encoder vectors.txt --carry-state", "is for ELMo"),
        ("--encoder 195.zip", "no such file"),
    ],
)
def test_options_that_make_no_sense_are_refused(crossval, options, message):
    assert crossval(*options.split()).refused(message)


@pytest.mark.parametrize(
    ("module", "command", "extra"),
    [
        ("h5py", "pretrain elmo sample.csv -o out", "torch"),
        ("gensim.models", "pretrain sgns sample.csv -o out", "sgns"),
        ("ufal.udpipe", "lemmatize notes.txt --lemmatizer vectors.txt", "udpipe"),
    ],
)
@pytest.mark.usefixtures("crossval")
def test_a_missing_extra_prints_its_install_command(cli, monkeypatch, module, command, extra):
    monkeypatch.setitem(sys.modules, module, None)
    Path("notes.txt").write_text("The banks were closed.")
    assert cli(*command.split()).refused(f"pip install '.[{extra}]'")


def test_a_built_in_encoder_is_measured_with_the_classifier_of_train(cli, examples, monkeypatch):
    known_senses = []
    fit = logistic.fit_with_known_senses
    monkeypatch.setattr(
        logistic, "fit_with_known_senses", lambda *a: known_senses.append(a[2]) or fit(*a)
    )
    report = cli("crossval", examples / "senses.csv", "--encoder", "en-small", "--json").json
    assert "method:logistic|" in report["signature"] and "window:sentence" in report["signature"]
    assert report["accuracy"] > 0.9 and len(known_senses) == 5 * len(report["words"])
    assert cli("train", examples / "senses.csv", "-o", "m").code == 0
    assert {len(guide.counts) for guide in known_senses[:10]} == {
        len(g.counts) for g in known_senses[10:]
    }
