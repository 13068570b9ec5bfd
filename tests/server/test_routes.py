import json
import queue
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

import polyseme
from polyseme.server.batching import Batcher

TEXTS = [
    "She sat on the bank of the river.",
    "😀 The bank raised its rates. He gave it up.",
    "",
    "The plant needs water \ud800 and light.",
]


def post(address, route, **body):
    return requests.post(f"{address}/v1/{route}", json=body, timeout=120)


def test_the_server_the_api_and_the_command_agree_whatever_others_send(server, en_small, cli):
    expected = [[target.to_dict() for target in en_small(text).targets] for text in TEXTS]
    assert [cli("tag", "-t", text, "-f", "jsonl").targets for text in TEXTS] == expected
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda text: post(server, "tag", text=text), TEXTS * 8))
    assert [reply.json()["targets"] for reply in replies] == expected * 8
    assert [d["targets"] for d in post(server, "tag", texts=TEXTS).json()["documents"]] == expected


def test_one_target_and_its_explanation(server, en_small):
    span = {"text": TEXTS[0], "start": 15, "end": 19}
    assert post(server, "disambiguate", **span).json() == en_small.disambiguate(**span).to_dict()
    assert post(server, "explain", **span).json() == json.loads(
        json.dumps(en_small.explain(**span).to_dict())
    )


def test_health_and_openapi(server, en_small):
    assert requests.get(f"{server}/health").json()["model"] == en_small.name
    document = requests.get(f"{server}/openapi.json").json()
    assert sorted(document["paths"]) == ["/health", "/v1/disambiguate", "/v1/explain", "/v1/tag"]
    (target, *_) = post(server, "tag", text=TEXTS[0]).json()["targets"]
    assert set(document["components"]["schemas"]["Prediction"]["properties"]) == set(target)


@pytest.mark.parametrize(
    ("route", "body", "phrase"),
    [
        ("tag", {}, 'either "text" or "texts"'),
        ("tag", {"text": 3}, "body.text"),
        ("tag", {"txet": "\ud800"}, "body.txet"),
        ("disambiguate", {"text": "bank", "start": 2, "end": 9}, "outside the text"),
        ("explain", {"text": "bank", "start": 0, "end": 4, "pos": "NN"}, "UPOS"),
    ],
)
def test_a_wrong_request_is_explained(cramped_server, route, body, phrase):
    reply = post(cramped_server, route, **body)
    assert reply.status_code == 422
    assert phrase in reply.json()["detail"]


def test_tag_takes_the_options_of_stream(server, en_small):
    text = "She sat on the bank of the river."
    options = {"words": ["bank"], "min_confidence": 1, "language": "en"}
    (target,) = post(server, "tag", text=text, **options).json()["targets"]
    assert (target["sense"], target) == (None, en_small(text, **options).targets[0].to_dict())
    assert post(server, "tag", text=text, min_confidence=2).status_code == 422


def test_an_unreadable_body_gets_a_short_and_documented_reply(server):
    headers = {"Content-Type": "application/json"}
    reply = requests.post(f"{server}/v1/tag", b'{"text": "caf\xe9"}', headers=headers)
    assert (reply.status_code, "UTF-8" in reply.json()["detail"]) == (400, True)
    assert requests.post(f"{server}/v1/tag", b"{", headers=headers).status_code == 400
    paths = requests.get(f"{server}/openapi.json").json()["paths"]
    assert "400" in paths["/v1/tag"]["post"]["responses"]
    reply = post(server, "tag", texts=[1] * 50_000)
    assert (reply.status_code, len(reply.content) < 300) == (422, True)
    assert "49,997 more" in reply.json()["detail"]


def begin_request(address, path, body, length):
    client = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])), 60)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    client.sendall(f"{head}Content-Length: {length}\r\n\r\n{body}".encode())
    return client


def test_the_work_of_clients_that_hung_up_is_dropped(serving, until, tiny, monkeypatch):
    from polyseme.server.routes import create_app

    wsd, tagged, may_go_on = polyseme.load(tiny.model), [], threading.Event()
    stream = wsd.stream

    def slow(texts):
        if texts := list(texts):
            tagged.extend(texts)
            may_go_on.wait(60)
        return stream(texts)

    monkeypatch.setattr(wsd, "stream", slow)
    body = json.dumps({"text": "the bank" + " " * 20_000})
    with serving(create_app(wsd)) as address:
        clients = [begin_request(address, "/v1/tag", body, len(body)) for _ in range(12)]
        until(lambda: requests.get(f"{address}/health").json()["waiting"] == 10)
        for client in clients:
            client.close()
        # By its reply to these, the server has seen the others go.
        assert all(requests.get(f"{address}/health").ok for _ in range(5))
        may_go_on.set()
        assert post(address, "tag", text="the river").ok
    assert len(tagged) == 3


def test_a_stalled_request_times_out(server, monkeypatch):
    monkeypatch.setattr("polyseme.server.running.STALL_SECONDS", 0.2)
    with begin_request(server, "/v1/tag", '{"te', 99) as client, suppress(ConnectionResetError):
        assert client.recv(1) == b""


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize("name", ["serve", "annotate"])
def test_ctrl_c_stops_the_server_though_an_upload_has_stalled(command, tiny, tmp_path, name):
    project, path = [tmp_path / "p"], "/project/uploads/file?name=a.txt&annotator=A"
    if name == "serve":
        project, path = [], "/v1/tag"
    with (
        command(name, *project, "-m", tiny.sheet_model) as running,
        begin_request(running.address, path, "{", 99),
    ):
        assert requests.get(f"{running.address}/health").ok
        running.process.send_signal(signal.SIGINT)
        # Well short of the time-out for stalled requests, which must not be what ends it.
        assert running.process.wait(15) in (0, 130)


def test_a_large_request_gets_413_with_or_without_a_length(cramped_server):
    assert post(cramped_server, "tag", text="a" * 60_000).status_code == 413
    chunks = iter([b'{"text": "', b"a" * 60_000, b'"}'])
    headers = {"Content-Type": "application/json"}
    assert requests.post(f"{cramped_server}/v1/tag", chunks, headers=headers).status_code == 413


def test_a_full_queue_gets_429_and_recovers(cramped_server):
    with ThreadPoolExecutor(12) as pool:
        replies = list(
            pool.map(lambda _: post(cramped_server, "tag", text="the bank " * 6000), range(12))
        )
    assert {reply.status_code for reply in replies} == {200, 429}
    assert all("Retry-After" in reply.headers for reply in replies if reply.status_code == 429)
    assert post(cramped_server, "tag", text="the bank").status_code == 200


def test_a_busy_port_is_reported(cramped_server, cli):
    assert cli("serve", "--port", cramped_server.rpartition(":")[2]).refused("Cannot listen")


def test_waiting_requests_share_calls_and_a_fault_stays_with_its_request(tiny, monkeypatch):
    wsd, calls = polyseme.load(tiny.model), []
    stream = wsd.stream
    monkeypatch.setattr(wsd, "stream", lambda texts: calls.append(list(texts)) or stream(calls[-1]))
    batcher = Batcher(wsd, 4)
    texts = ["one bank", "two banks", b"not text", "three banks"]
    results = [batcher.submit([text], lambda documents: documents[0].text) for text in texts]
    with pytest.raises(queue.Full):
        batcher.submit([], list)
    with batcher.running():
        assert isinstance(results.pop(2).exception(60), polyseme.InputError)
        assert [result.result(60) for result in results] == ["one bank", "two banks", "three banks"]
    assert max(map(len, calls)) > 1


def test_a_dictionary_is_served(serving, examples):
    from polyseme.server.routes import create_app

    with serving(create_app(polyseme.load(inventory=examples / "dictionary.csv"))) as address:
        assert post(address, "tag", text=TEXTS[0]).json()["targets"][0]["sense"] == "bank.river"
        assert post(address, "explain", text=TEXTS[0], start=15, end=19).json()["cues"]
