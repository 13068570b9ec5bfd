import importlib.util
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import miniatures
import pytest
from hypothesis import settings

import polyseme
from polyseme.base.locations import cache_root
from polyseme.cli import main
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.saved import storage
from polyseme.training.recipe import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
# Read now, as some tests point the variable at miniatures.
DATA = os.environ.get("POLYSEME_DATA") and Path(os.environ["POLYSEME_DATA"]).resolve()
# Compiling takes half a minute, so every process of the tests shares the machine code.
os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_root() / "compiled"))


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail where a test would be skipped.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


def pytest_runtest_setup(item):
    for mark in item.iter_markers("needs"):
        if missing := [name for name in mark.args if importlib.util.find_spec(name) is None]:
            pytest.skip(f"needs {', '.join(missing)}: pip install '.[dev]'")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    if "PYTEST_XDIST_WORKER" in os.environ:
        # These take minutes to prepare, and are built under a lock, so the workers share them.
        for name in ("encoders", "forms"):
            (shared := tmp_path_factory.getbasetemp().parent / name).mkdir(exist_ok=True)
            (cache / name).symlink_to(shared)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLYSEME_CACHE", str(cache))
        yield


@pytest.fixture(scope="session")
def data():
    if not DATA:
        pytest.skip("needs the public data sets: set POLYSEME_DATA")
    return DATA


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


def _from_hub(name, revision=None):
    from polyseme.encoders.checkpoint import open_checkpoint

    try:
        open_checkpoint(name, revision)
    except polyseme.ResourceError:
        pytest.skip(f"needs {name} from the Hugging Face hub")
    return name


@pytest.fixture(scope="session")
def english_encoder():
    return _from_hub(ENGLISH_ENCODER)


@pytest.fixture(scope="session")
def multilingual_encoder():
    return _from_hub(MULTILINGUAL_ENCODER)


@pytest.fixture(scope="session")
def encoder_of_multi():
    encoder = storage.load(storage.locate("multi"))[0].encoder
    return _from_hub(encoder.name, encoder.revision)


@pytest.fixture(scope="session")
def en_small():
    return polyseme.load()


@pytest.fixture(scope="session")
def wordnet():
    return shipped_wordnet()


@pytest.fixture(scope="session")
def nltk_data(data, tmp_path_factory):
    """Lets NLTK read WordNet, here and in child processes."""
    nltk = pytest.importorskip("nltk")
    folder = tmp_path_factory.mktemp("nltk_data")
    shutil.copytree(data / "allwords/wordnet-3.0", folder / "corpora/wordnet")
    nltk.data.path.insert(0, str(folder))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NLTK_DATA", str(folder))
        yield folder


@dataclass
class Tiny:
    encoder: Path
    wordnet: Path
    corpus: Path
    treebank: Path
    sheet: Path
    model: Path
    sheet_model: Path

    @property
    def options(self):
        return ["--encoder", self.encoder, "--inventory", self.wordnet, "--atoms", 40]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, private_cache):
    folder = tmp_path_factory.mktemp("tiny")
    made = Tiny(
        miniatures.write_encoder(folder / "encoder"),
        miniatures.write_wordnet(folder / "wordnet"),
        miniatures.write_corpus(folder / "train.data.xml"),
        miniatures.write_treebank(folder / "treebank.conllu"),
        miniatures.write_sheet(folder / "sheet.csv"),
        folder / "model",
        folder / "sheet-model",
    )
    common = {"encoder": str(made.encoder), "atoms": 40}
    wordnet = {"inventory": str(made.wordnet), "treebank": str(made.treebank)}
    polyseme.train(made.corpus, **common, **wordnet).save(made.model)
    polyseme.train(made.sheet, **common, language="en").save(made.sheet_model)
    return made


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def lines(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def targets(self):
        return [target for line in self.lines for target in line["targets"]]

    def refused(self, *phrases):
        """Exit 2, with one message that holds every phrase."""
        errors = [line for line in self.err.splitlines() if line.startswith("error: ")]
        return self.code == 2 and len(errors) == 1 and all(str(p) in errors[0] for p in phrases)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["polyseme", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
