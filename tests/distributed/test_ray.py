import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from unittest import mock

import miniatures
import psutil
import pytest

import polyseme
from polyseme import InputError, ResourceError
from polyseme.disambiguator.settings import Loading
from polyseme.distributed.cluster import LOCAL, Cluster, connect, plan
from polyseme.distributed.tagging import Job
from polyseme.formats.columns import ReadOptions
from polyseme.word_search.selection import EVERYTHING

pytestmark = pytest.mark.needs("ray")


@pytest.fixture(scope="module")
def cluster():
    """Ray takes longer to start than any test's work, so the commands share one."""
    with mock.patch.dict(os.environ), connect(LOCAL, None, None, "cpu") as started:
        started = replace(started, workers=min(started.workers, 2))

        def shared(address, workers, *_):
            return nullcontext(replace(started, workers=workers or started.workers))

        with mock.patch("polyseme.distributed.cluster.connect", shared):
            yield


@pytest.fixture
def on_ray(cli, cluster):
    def run(*arguments):
        result = cli(*arguments, "--ray")
        assert result.code == 0, result.err
        return result

    return run


def write_documents(n):
    texts = (
        " ".join(words) + " we see the bank" for _, words in miniatures.labelled_sentences(n, 0)
    )
    Path("in.jsonl").write_text(
        "".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(texts))
    )
    return Path("in.jsonl").resolve()


def kill_a_worker():
    """Once some shards are written. It returns how many were, and the other processes of Ray."""
    deadline = time.monotonic() + 300
    while len(list(Path("out").glob("part-*"))) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    children = {child: " ".join(child.cmdline()) for child in psutil.Process().children(True)}
    workers = [child for child, command in children.items() if "MapWorker" in command]
    max(workers, key=lambda worker: worker.memory_info().rss).kill()
    return len(list(Path("out").glob("part-*"))), children.keys() - workers


def test_every_document_appears_once_though_a_worker_is_killed(cli, on_ray, tiny):
    command = ("tag", write_documents(1500), "-m", tiny.model, "-o", "out", "--shard-tokens", 300)
    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(kill_a_worker)
        on_ray(*command)
    n_written, others = killing.result()
    shards = sorted(Path("out").glob("part-*.jsonl"))
    assert n_written < len(shards) - 5
    others = [own for own in others if own.is_running() and own.status() != psutil.STATUS_ZOMBIE]
    addresses = {
        s.laddr.ip.removeprefix("::ffff:") for own in others for s in own.net_connections()
    }
    assert addresses and addresses <= {"127.0.0.1", "::1"}
    assert not [own for own in others if "dashboard.py" in " ".join(own.cmdline())]

    expected = cli(*command[:4], "-f", "jsonl").out
    assert "".join(shard.read_text() for shard in shards) == expected
    assert {path.name for path in Path("out").iterdir()} - {s.name for s in shards} == {
        "_run.json",
        "_SUCCESS",
    }

    shards[7].unlink()
    stamp = shards[0].stat().st_mtime_ns
    assert "Wrote 1 new shard(s)" in on_ray(*command, "--workers", 1).err
    assert "".join(shard.read_text() for shard in shards) == expected
    assert shards[0].stat().st_mtime_ns == stamp
    assert cli(*command, "--words", "bank", "--ray").refused("a run with other options")


def claim(folder, **loading):
    files = [folder / "a.txt"]
    Job(files, folder / "out", "jsonl", 9, Loading(**loading), ReadOptions(), EVERYTHING).claimed()


def test_a_run_is_resumed_by_the_content_of_its_inputs(tmp_path):
    (text := tmp_path / "a.txt").write_text("A bank.")
    claim(tmp_path)
    os.utime(text, (9, 9))
    claim(tmp_path)
    with pytest.raises(InputError, match="other --inventory"):
        claim(tmp_path, inventory="modern")
    text.write_text("A tank.")
    os.utime(text, (9, 9))
    with pytest.raises(InputError, match="other input files"):
        claim(tmp_path)


def test_a_run_that_a_release_began_is_resumed_by_size_and_time(tmp_path):
    (text := tmp_path / "a.txt").write_text("A bank.")
    claim(tmp_path)
    run = json.loads((settings := tmp_path / "out/_run.json").read_text())
    released = {name: run[name] for name in ("model", "format", "shard size", "options")}
    settings.write_text(
        json.dumps(released | {"inputs": [[str(text), 7, text.stat().st_mtime_ns]]})
    )
    claim(tmp_path)
    os.utime(text, (9, 9))
    with pytest.raises(InputError, match="other inputs"):
        claim(tmp_path)


def test_parquet_holds_what_jsonl_does(cli, on_ray, tiny):
    from pyarrow import parquet

    command = ("tag", write_documents(20), "-m", tiny.sheet_model)
    on_ray(*command, "-o", "out", "-f", "parquet", "--shard-tokens", 100, "--workers", 1)
    rows = [
        row | {key: json.loads(row[key]) for key in ("columns", "metadata")}
        for row in parquet.read_table("out").to_pylist()
    ]
    assert rows == cli(*command, "-f", "jsonl").lines
    counting = ("-m", tiny.sheet_model, "--words", "bank", "--json")
    of_shards, of_text = (cli("count", own, *counting) for own in ("out", command[1]))
    assert of_shards.json["words"][0]["uses"] >= 20
    assert [own["count"] for own in of_shards.json["words"][0]["senses"]] == [
        own["count"] for own in of_text.json["words"][0]["senses"]
    ]


def test_a_fault_in_the_input_arrives_as_one_message_and_loses_no_other_file(cli, tiny):
    Path("bad.jsonl").write_text('{"text": "a bank"}\n{"text"\n')
    inputs = ("bad.jsonl", write_documents(5))
    options = ("-m", tiny.sheet_model, "-o", "out", "--workers", "1", "--ray")
    command = [sys.executable, "-m", "polyseme", "tag", *inputs, *options]
    process = subprocess.run(command, capture_output=True, text=True, timeout=400)
    errors = process.stderr
    assert (process.returncode, "Traceback" in errors) == (2, False)
    assert "bad.jsonl, line 2: not JSON" in errors
    (shard,) = Path("out").glob("part-*")
    assert len(shard.read_text().splitlines()) == 5
    assert not Path("out/_SUCCESS").exists()


def test_training_gives_the_model_of_a_single_machine(cli, on_ray, tiny):
    corpus = miniatures.write_corpus(Path("c.data.xml"), n=3500)
    command = ("train", corpus, "glosses", *tiny.options, "--treebank", "none")
    on_ray(*command, "-o", "many")
    assert cli(*command, "-o", "one").code == 0
    assert Path("many/model.json").read_text() == Path("one/model.json").read_text()


@pytest.mark.needs("torch")
def test_workers_fill_the_cluster_and_take_gpus_where_present():
    assert plan({"CPU": 9}, None, 2, None) == Cluster(4, 2, "cpu")
    assert plan({"CPU": 9, "GPU": 2}, None, 1, None) == Cluster(2, 1, "cuda")
    assert plan({"CPU": 9, "GPU": 2}, 3, 1, "cpu") == Cluster(3, 1, "cpu")
    with pytest.raises(ResourceError, match="room for 0"):
        plan({"CPU": 9}, None, 1, "cuda")


def test_a_worker_in_another_folder_tags_with_the_dictionary(examples, tmp_path, monkeypatch):
    (text := tmp_path / "a.txt").write_text("Two mice ate the cheese.")
    monkeypatch.chdir(examples)
    loading = Loading(inventory="dictionary.csv")
    job = Job([text], tmp_path / "out", "jsonl", 100, loading, ReadOptions(), EVERYTHING).claimed()
    monkeypatch.chdir(tmp_path)
    (shard,) = job.unfinished(0, [text])
    job.start_worker(Cluster(1, 1, "cpu"))(shard)
    assert json.loads(shard[0].read_text())["targets"][0]["sense"] == "mouse.animal"


def test_ray_builds_the_index_that_one_process_would(cli, on_ray, tiny, monkeypatch):
    monkeypatch.setattr("polyseme.distributed.indexing._SHARD_TOKENS", 500)
    documents = write_documents(200).name
    on_ray("index", documents, "-m", tiny.model, "-o", "spread.index")
    assert cli("index", documents, "-m", tiny.model, "-o", "local.index").code == 0
    spread, local = (
        cli("tag", f"{name}.index", "--words", "bank", "-f", "jsonl")
        for name in ("spread", "local")
    )
    assert spread.lines == local.lines
    assert len({line["source"] for line in spread.lines}) == 200


def test_each_row_is_tagged_in_its_own_language(on_ray, encoder_of_multi):
    texts = ["Los bancos subieron los intereses de las hipotecas.", "銀行はローンの金利を上げた。"]
    Path("in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    on_ray("tag", "in.jsonl", "-m", "multi", "-o", "out", "--workers", 1)
    (shard,) = Path("out").glob("part-*")
    found = [json.loads(line)["targets"] for line in shard.read_bytes().splitlines()]
    multi = polyseme.load("multi")
    assert found == [[t.to_dict() for t in multi(text).targets] for text in texts]
