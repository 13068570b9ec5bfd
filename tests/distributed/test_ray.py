import json
import subprocess
import sys
import time
from pathlib import Path

import miniatures
import psutil
import pytest

from polyseme import ResourceError
from polyseme.distributed.cluster import Cluster, plan

pytestmark = pytest.mark.needs("ray")


def start(*arguments):
    command = [sys.executable, "-m", "polyseme", *map(str, arguments), "--ray"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True)


def finish(process):
    errors = process.communicate(timeout=400)[1]
    assert process.returncode == 0, errors
    return errors


def write_documents(n):
    texts = (
        " ".join(words) + " we see the bank" for _, words in miniatures.labelled_sentences(n, 0)
    )
    Path("in.jsonl").write_text(
        "".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(texts))
    )
    return Path("in.jsonl").resolve()


def test_every_document_appears_once_though_a_worker_is_killed(cli, tiny):
    command = ("tag", write_documents(6000), "-m", tiny.model, "-o", "out", "--shard-tokens", 1200)
    process = start(*command)
    while len(list(Path("out").glob("part-*"))) < 3:
        assert process.poll() is None, process.communicate()[1]
        time.sleep(0.01)
    children = psutil.Process(process.pid).children(recursive=True)
    workers = [child for child in children if "MapWorker" in " ".join(child.cmdline())]
    max(workers, key=lambda worker: worker.memory_info().rss).kill()
    assert len(list(Path("out").glob("part-*"))) < 50
    sockets = [
        s
        for child in children
        if child not in workers and child.is_running()
        for s in child.net_connections()
    ]
    assert {s.laddr.ip.removeprefix("::ffff:") for s in sockets} <= {"127.0.0.1", "::1"}
    assert not [
        child
        for child in children
        if child not in workers and "dashboard.py" in " ".join(child.cmdline())
    ]
    finish(process)

    shards = sorted(Path("out").glob("part-*.jsonl"))
    expected = cli(*command[:4], "-f", "jsonl").out
    assert "".join(shard.read_text() for shard in shards) == expected
    assert {path.name for path in Path("out").iterdir()} - {s.name for s in shards} == {
        "_run.json",
        "_SUCCESS",
    }

    shards[7].unlink()
    stamp = shards[0].stat().st_mtime_ns
    assert "Wrote 1 new shard(s)" in finish(start(*command))
    assert "".join(shard.read_text() for shard in shards) == expected
    assert shards[0].stat().st_mtime_ns == stamp
    assert cli(*command, "--words", "bank", "--ray").refused("a run with other options")


def test_parquet_holds_what_jsonl_does(cli, tiny):
    from pyarrow import parquet

    command = ("tag", write_documents(20), "-m", tiny.sheet_model)
    finish(start(*command, "-o", "out", "-f", "parquet", "--shard-tokens", 100))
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
    process = start("tag", *inputs, "-m", tiny.model, "-o", "out", "--workers", 1)
    errors = process.communicate(timeout=400)[1]
    assert (process.returncode, "Traceback" in errors) == (2, False)
    assert "bad.jsonl, line 2: not JSON" in errors
    (shard,) = Path("out").glob("part-*")
    assert len(shard.read_text().splitlines()) == 5
    assert not Path("out/_SUCCESS").exists()


def test_training_gives_the_model_of_a_single_machine(cli, tiny):
    corpus = miniatures.write_corpus(Path("c.data.xml"), n=7000)
    command = ("train", corpus, "glosses", *tiny.options, "--treebank", "none")
    finish(start(*command, "-o", "many"))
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
    from polyseme.disambiguator.settings import Loading
    from polyseme.distributed.tagging import Job
    from polyseme.formats.columns import ReadOptions
    from polyseme.word_search.selection import EVERYTHING

    (text := tmp_path / "a.txt").write_text("Two mice ate the cheese.")
    monkeypatch.chdir(examples)
    loading = Loading(inventory="dictionary.csv")
    job = Job([text], tmp_path / "out", "jsonl", 100, loading, ReadOptions(), EVERYTHING).claimed()
    monkeypatch.chdir(tmp_path)
    (shard,) = job.unfinished(0, [text])
    job.start_worker(Cluster(1, 1, "cpu"))(shard)
    assert json.loads(shard[0].read_text())["targets"][0]["sense"] == "mouse.animal"


def test_ray_builds_the_index_that_one_process_would(cli, tiny):
    documents = write_documents(3000).name
    finish(start("index", documents, "-m", tiny.model, "-o", "spread.index"))
    assert cli("index", documents, "-m", tiny.model, "-o", "local.index").code == 0
    spread, local = (
        cli("tag", f"{name}.index", "--words", "bank", "-f", "jsonl")
        for name in ("spread", "local")
    )
    assert spread.lines == local.lines
    assert len({line["source"] for line in spread.lines}) == 3000
