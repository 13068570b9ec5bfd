"""Interruptions, full disks and shared caches, provoked in real processes."""

import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import miniatures
import pytest

import polyseme

LINE = "we see the river mud bank .\n\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(*arguments, **options):
    command = [sys.executable, "-m", "polyseme", *map(str, arguments)]
    return subprocess.Popen(command, **{"stderr": subprocess.PIPE, "text": True} | options)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def with_room_for(size):
    """Writes past this size fail, as on a full disk."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def heed_signals():
    """The tests may have been started in the background, or under nohup."""
    for stop in (signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.SIG_DFL)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_output(tiny, stop):
    Path("in.txt").write_text(LINE * 50_000)
    Path("out.jsonl").write_text("old")
    process = start(
        "tag", "in.txt", "-m", tiny.model, "-o", "out.jsonl",
        preexec_fn=heed_signals,
    )  # fmt: skip
    wait_until(lambda: any(path.stat().st_size for path in Path().glob(".*.partial")))
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert Path("out.jsonl").read_text() == "old"
    assert stop == signal.SIGKILL or not list(Path().glob(".*.partial"))


def test_a_stop_inside_compiled_code_gives_no_traceback():
    script = """
import signal, numba, numpy, polyseme.cli.app
from numba.core import serialize
unpickle = serialize._numba_unpickle
serialize._numba_unpickle = lambda *own: signal.raise_signal(signal.SIGTERM) or unpickle(*own)
polyseme.cli.app.run = lambda _: numba.njit(lambda: (numpy.empty(1), numpy.empty(1)))()
polyseme.cli.main()
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (128 + signal.SIGTERM, "")


def test_ctrl_c_while_the_commands_are_imported_gives_no_traceback():
    Path("typer.py").write_text("import signal; signal.raise_signal(signal.SIGINT)")
    process = start("tag", preexec_fn=heed_signals)
    assert (process.communicate()[1], process.returncode) == ("", 130)


def test_a_closed_pipe_ends_the_run_quietly(tiny):
    Path("in.txt").write_text(LINE * 5000)
    process = start("tag", "in.txt", "-m", tiny.model, "-f", "jsonl", stdout=subprocess.PIPE)
    assert "bank" in process.stdout.readline()
    process.stdout.close()
    assert process.communicate()[1] == ""


def test_a_full_disk_is_reported_and_damages_nothing(tiny):
    Path("in.txt").write_text(LINE * 500)
    Path("out.jsonl").write_text("old")
    shutil.copytree(tiny.model, "m")
    tagging = start("tag", "in.txt", "-m", "m", "-o", "out.jsonl", preexec_fn=with_room_for(50_000))
    assert tagging.communicate()[1] == "error: Cannot write the output: File too large.\n"
    assert (tagging.returncode, Path("out.jsonl").read_text()) == (2, "old")

    script = f"import polyseme; polyseme.load({str(tiny.sheet_model)!r}).save('m', overwrite=True)"
    saving = subprocess.run(
        [sys.executable, "-c", script], preexec_fn=with_room_for(200), capture_output=True
    )
    assert b"File too large" in saving.stderr
    assert polyseme.load("m").name.endswith(polyseme.load(tiny.model).name[-9:])
    assert sorted(os.listdir()) == ["in.txt", "m", "out.jsonl"]


def test_a_full_device_on_standard_output_is_reported(tiny):
    if not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    with Path("/dev/full").open("w") as full:
        process = start("tag", "-t", LINE, "-m", tiny.sheet_model, stdout=full)
    assert process.communicate()[1] == "error: Cannot write the output: No space left on device.\n"
    assert process.returncode == 2


@pytest.fixture
def training(tiny, tmp_path):
    """Starts training on a corpus of several batches, in a cache that has no vectors yet."""
    corpus = miniatures.write_corpus(tmp_path / "big.data.xml", n=9000)
    numbers = iter(range(10**6))
    words = corpus.read_text().split("<wf>we</wf>")
    corpus.write_text("".join(f"{part}<wf>{next(numbers)}</wf>" for part in words[:-1]) + words[-1])

    def run(output, cache="cache", **options):
        environment = os.environ | {"POLYSEME_CACHE": cache}
        arguments = (corpus, *tiny.options, "--treebank", "none", "--method", "dense-centroid")
        return start("train", *arguments, "-o", output, env=environment, **options)

    return run


def cached_sentences():
    for path in Path("cache/vectors").glob("*.sqlite"):
        try:
            with closing(sqlite3.connect(path)) as database:
                return database.execute("SELECT count(*) FROM vectors").fetchone()[0]
        except sqlite3.OperationalError:
            pass
    return 0


def finished(process, folder):
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return Path(folder, "model.safetensors").read_bytes()


def test_killed_or_crowded_training_resumes_to_the_same_model(training):
    crowded = training("m", preexec_fn=with_room_for(300_000))
    assert "the cache of vectors failed" in crowded.communicate()[1]
    killed = training("m")
    wait_until(cached_sentences)
    killed.kill()
    killed.communicate()
    assert 0 < cached_sentences() < 9000
    assert not Path("m").exists()
    assert finished(training("m"), "m") == finished(training("unbroken", "other-cache"), "unbroken")


def test_two_processes_share_a_cache(training):
    first, second = training("a"), training("b")
    assert finished(first, "a") == finished(second, "b")
    assert cached_sentences() == 9000


@pytest.fixture
def new_cache(monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", "cache")
    monkeypatch.delenv("NUMBA_CACHE_DIR")


def test_a_first_run_writes_nothing_to_the_install_and_answers_as_later_ones(new_cache):
    package = Path(polyseme.__file__).parent
    before = set(package.rglob("*.nb[ic]"))
    options = {"stdout": subprocess.PIPE}
    # Unlike tagging, explaining compiles code as well as preparing the encoder.
    first, second = (start("explain", "-t", LINE, "--json", **options).communicate() for _ in "12")
    assert "Preparing" in first[1]
    assert "Preparing" not in second[1]
    assert first[0] == second[0] != ""
    assert list(Path("cache/compiled").rglob("*.nbc"))
    assert set(package.rglob("*.nb[ic]")) == before


def test_damaged_machine_code_is_compiled_again(new_cache):
    script = (
        "import numpy; from polyseme.sparse.compiled import row_products;"
        "print(row_products(*numpy.float32([[[1, 2]], [[3, 4]]])))"
    )
    run = partial(subprocess.check_output, [sys.executable, "-c", script], text=True)
    assert run() == "[[11.]]\n"
    for pattern, damage in [("*.nbi", lambda content: content[:99]), ("*.nbc", with_zeros)]:
        (path,) = Path("cache").rglob(pattern)
        path.write_bytes(damaged := damage(path.read_bytes()))
        assert run() == "[[11.]]\n"
        assert path.read_bytes() != damaged


def with_zeros(content):
    at, size = len(content) // 10, len(content) // 50
    return content[:at] + bytes(size) + content[at + size :]


def test_zeros_in_the_cached_encoder_are_found_out(cli, new_cache):
    first = cli("tag", "-t", LINE, "-f", "jsonl").out
    for name in ("weights.bin", "encoder.onnx"):
        (path,) = Path("cache").rglob(name)
        whole = path.read_bytes()
        path.unlink()
        path.write_bytes(with_zeros(whole))
        second = cli("tag", "-t", LINE, "-f", "jsonl")
        assert second.out == first != ""
        assert "is damaged, and is built again" in second.err
        assert path.read_bytes() == whole


def test_the_bundled_model_runs_with_no_cache_to_write_to():
    Path("file").touch()
    Path("scratch").mkdir()
    places = {"POLYSEME_CACHE": "file/cache", "TMPDIR": "scratch"}
    process = start("tag", "-t", LINE, env=os.environ | places, stdout=subprocess.PIPE)
    out, errors = process.communicate()
    assert "bank.n.01" in out, errors
    assert "Set POLYSEME_CACHE" in errors
    assert not list(Path("scratch").rglob("*.onnx"))
