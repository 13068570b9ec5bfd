"""The models that ship with the package."""

import lzma
import subprocess
import sys
from pathlib import Path

import pytest

import polyseme
from polyseme.saved import storage

STORY = "We rowed across the river. The bank was steep. Reeds grew along it."


@pytest.mark.parametrize(("name", "megabytes"), [("small", 24), ("base", 17), ("large", 9)])
def test_each_is_within_its_share_of_the_wheel(name, megabytes):
    files = storage.locate(f"en-{name}").iterdir()
    assert sum(file.stat().st_size for file in files) <= megabytes * 1e6


def test_the_default_needs_nothing_from_the_hub(tmp_path, monkeypatch):
    for name in ("HF_HOME", "HF_HUB_CACHE", "POLYSEME_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("POLYSEME_OFFLINE", "1")
    command = [sys.executable, "-m", "polyseme", "tag", "--text", STORY]
    run = subprocess.run(command, capture_output=True, text=True)
    assert "row.v.01" in run.stdout, run.stderr


def test_the_default_on_development_data(cli, data):
    report = cli("evaluate", "semeval2007", "--json").json
    assert report["signature"].startswith("model:en-small@")
    assert round(100 * report["first_sense"]["f1"], 1) == 55.2
    assert report["f1"] > 0.71
    assert sorted(report["by_pos"]) == ["NOUN", "VERB"]
    assert "Recall lost to errors of: span" in cli("evaluate", "semeval2007", "--raw").out


def test_the_default_tags_parts_of_speech(cli, data):
    treebank = (data / "ud/UD_English-EWT/en_ewt-ud-dev.conllu.xz").read_bytes()
    Path("sample").write_bytes(b"\n\n".join(lzma.decompress(treebank).split(b"\n\n")[::10]))
    report = cli("evaluate", "sample", "--json").json
    assert (report["task"], report["n"] > 2000) == ("upos", True)
    assert report["f1"] > 0.95


def load(name):
    try:
        return polyseme.load(name)
    except polyseme.ResourceError:
        pytest.skip(f"needs the encoder of {name} from the Hugging Face hub")


def test_en_base_tells_the_banks_apart():
    targets = load("en-base")(
        "She sat on the bank of the river. The bank raised its rates."
    ).targets
    assert [t.sense for t in targets if t.lemma == "bank"] == ["bank%1:17:01::", "bank%1:14:00::"]


def test_en_large_reads_the_neighbouring_sentences_of_the_same_text_only():
    wsd = load("en-large")
    texts = [
        f"{before} The bank was closed." for before in ("I needed cash.", "The river flooded.")
    ]
    together = list(wsd.stream([*texts, "The bank was closed."]))
    firm, shore, alone = (next(t for t in doc.targets if t.lemma == "bank") for doc in together)
    assert firm.sense == "bank%1:14:00::"
    assert len({firm.confidence, shore.confidence, alone.confidence}) == 3
    assert wsd("The bank was closed.") == together[-1]
    assert wsd.disambiguate(texts[1], shore.start, shore.end) == shore
