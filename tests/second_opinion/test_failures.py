"""Whatever a server does, our own answer stands or the run ends with the cause."""

import json
import socket
import subprocess
import sys
import threading
import time
import weakref

import pytest

import polyseme
from benchmarks.chat_server import ChatServer, Response, choosing, failing, saying
from polyseme.base.locations import cache_root
from polyseme.second_opinion.dispatcher import Dispatcher
from polyseme.second_opinion.prompt import Question
from polyseme.second_opinion.settings import AskOptions
from polyseme.second_opinion.tally import Tally

pytestmark = pytest.mark.needs("openai")

TEXT = "She sat on the bank of the river."
BANK = {"words": "bank", "ask_below": 1}
MANY = [f"Bank number {n} raised its rates." for n in range(40)]
AT_ONCE = {"retry_after_ms": "1"}


@pytest.mark.parametrize(
    ("response", "cause", "n_tries"),
    [
        (saying(None, refusal="I cannot help with that."), "it refused", 1),
        (saying("Probably 2, or else 3."), "no choice", 1),
        (saying(""), "no choice", 1),
        (Response({"choices": [{"message": {}, "finish_reason": "length"}]}), "out of tokens", 1),
        (choosing(99), "no choice", 1),
        (choosing("bank%1:14:00::"), "no choice", 1),
        (Response('{"choices": [{"mess'), "no chat completion", 1),
        (Response({"choices": []}), "no chat completion", 1),
        (Response({"choices": [{"message": None}]}), "no chat completion", 1),
        (failing(400, "The content was filtered."), "HTTP 400: The content was filtered", 1),
        (failing(429, **AT_ONCE), "HTTP 429", 3),
        (failing(500, **AT_ONCE), "HTTP 500", 3),
        (failing(503, "Loading model", **AT_ONCE), "Loading model", 3),
    ],
)
def test_a_failure_leaves_our_answer(en_small, server, ask, caplog, response, cause, n_tries):
    server.reply = lambda _: response
    assert en_small(TEXT, **ask, **BANK) == en_small(TEXT, words="bank")
    assert len(server.requests) == n_tries
    assert "1 asked, 0 changed, 1 failed" in caplog.text
    assert cause in caplog.text
    server.reply = lambda _: choosing(2)
    assert en_small(TEXT, **ask, **BANK).targets[0].name == "depository_financial_institution.n.01"


def test_a_timeout_leaves_our_answer(en_small, server, ask, caplog):
    over = threading.Event()
    server.reply = lambda _: over.wait() and choosing(2)
    assert en_small(TEXT, **ask, **BANK, ask_timeout=0.3).targets[0].decided_by is None
    over.set()
    assert "no reply within --ask-timeout" in caplog.text


def test_retry_after_is_obeyed(en_small, server, ask):
    opens = []

    def reply(_):
        opens.append(time.monotonic() + 1)
        return choosing(2) if time.monotonic() >= opens[0] else failing(429, retry_after="1")

    server.reply = reply
    assert en_small(TEXT, **ask, **BANK).targets[0].decided_by == ask["ask"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("temperature", "Unsupported value: 'temperature' does not support 0 with this model."),
        ("response_format", "This response_format type is unavailable now"),
        ("max_completion_tokens", "'max_tokens' is too large: 4096."),
    ],
)
def test_a_setting_that_the_server_refuses_is_left_out(en_small, server, ask, setting, message):
    server.reply = lambda request: failing(400, message) if setting in request.body else choosing(1)
    documents = list(en_small.stream(MANY[:5], **ask, **BANK))
    assert all(document.targets[0].decided_by for document in documents)
    assert len(server.requests) == 1 + 5


def test_a_server_that_goes_on_failing_is_left_alone(en_small, server, ask, caplog):
    server.reply = lambda _: saying("What?")
    assert len(list(en_small.stream(MANY, **ask, **BANK, ask_parallel=1))) == 40
    assert len(server.requests) == 20
    assert "20 asked, 0 changed, 40 failed" in caplog.text


@pytest.mark.parametrize("limit", [[], ["--ask-limit", 5]])
def test_a_wrong_key_fails_at_once_and_is_never_shown(
    cli, server, flags, monkeypatch, tmp_path, limit
):
    server.key = "sk-right"
    command = ["tag", "--text", " ".join(MANY), "-o", "out.jsonl", *flags, *limit]
    monkeypatch.setenv("POLYSEME_ASK_KEY", "sk-wrong")
    result = cli(*command)
    assert result.refused("HTTP 401", "POLYSEME_ASK_KEY")
    assert "sk-wrong" not in result.err
    assert len(server.requests) == (0 if limit else 1)
    assert not (tmp_path / "out.jsonl").exists()

    monkeypatch.setenv("POLYSEME_ASK_KEY", "sk-right\r\n")
    result = cli(*command)
    stored = [tmp_path / "out.jsonl", *(cache_root() / "answers").iterdir()]
    assert ", 0 failed" in result.err
    assert not any(b"sk-right" in path.read_bytes() for path in stored)


def test_only_our_own_variables_reach_the_server(en_small, server, ask, monkeypatch):
    with ChatServer(lambda _: choosing(1)) as other:
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
            monkeypatch.setenv(name, "meant-for-openai")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        en_small(TEXT, **ask, **BANK)
        assert not other.requests
    assert "meant-for-openai" not in str(server.requests[0].headers)


def test_a_wrong_address_fails_at_once(en_small, server, ask):
    with socket.socket() as unserved, ChatServer(lambda _: choosing(1)) as other:
        unserved.bind(("127.0.0.1", 0))
        page = Response("<p>Welcome</p>", headers={"Content-Type": "text/html"})
        moved = failing(307, location=f"{other.url}/chat/completions")
        for url, response, cause in [
            (f"http://127.0.0.1:{unserved.getsockname()[1]}/v1", None, "Cannot connect"),
            (server.url.removesuffix("/v1"), None, "ends in /v1"),
            (server.url, failing(404, "model 'x' not found"), "model 'x' not found"),
            (server.url, page, "a web page"),
            (server.url, moved, "HTTP 307"),
        ]:
            server.reply = lambda _, response=response: response
            with pytest.raises(polyseme.ResourceError, match=cause):
                list(en_small.stream(MANY, **ask | {"ask_url": url}, **BANK))
        assert (len(server.requests), other.requests) == (4, [])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ask", "m"], "no default address"),
        (["--ask-url", "http://127.0.0.1/v1"], "--ask MODEL"),
        (["--ask-limit", 5], "--ask MODEL"),
        (["--ask", "m", "--ask-url", "127.0.0.1:8080"], "base of an API"),
        (["--ask", "m", "--ask-url", "http://127.0.0.1:eighty"], "base of an API"),
        (["--ask", "m", "--ask-url", "http://me:secret@127.0.0.1/v1"], "no password"),
        (["--ask", "m", "--ask-url", "http://127.0.0.1/v1?key=secret"], "no password"),
        (["--ask", "m", "--ask-url", "http://127.0.0.1/v1/chat/completions"], "Leave out"),
        (["--ask", "m", "--ask-dry-run", "--ask-below", 70], "between 0 and 1"),
    ],
)
def test_mistaken_options_are_refused(cli, options, cause):
    result = cli("tag", "--text", TEXT, *options)
    assert result.refused(cause)
    assert "secret" not in result.err


def test_a_killed_run_resumes_without_asking_again(cli, server, flags, tmp_path):
    (tmp_path / "in.txt").write_text("\n\n".join(MANY))
    command = ["tag", "in.txt", "--words", "bank", "-o", "out.jsonl", "--ask-below", "1", *flags]
    answer, halfway, killed = server.reply, threading.Event(), threading.Event()

    def reply(request):
        if len(server.requests) > 15:
            halfway.set()
            killed.wait()
        return answer(request)

    server.reply = reply
    with subprocess.Popen([sys.executable, "-m", "polyseme", *command, "--ask-parallel=1"]) as run:
        assert halfway.wait(120)
        run.kill()
    killed.set()
    assert not (tmp_path / "out.jsonl").exists()
    assert "15 answered before" in cli(*command).err
    # Only the question that was on its way is sent again.
    assert len(server.requests) == 40 + 1
    lines = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [(line["text"], line["targets"][0]["decided_by"]) for line in lines] == [
        (text, flags[1]) for text in MANY
    ]


def test_unanswered_questions_show_in_a_signature_and_in_a_sheet(cli, server, flags):
    server.reply = lambda request: choosing(2) if "number 0" in request.text else saying("What?")
    command = ["tag", "--text", " ".join(MANY[:3]), "--words", "bank", "--ask-below", 1, *flags]
    cli(*command, "-o", "lines.csv")
    result = cli("evaluate", "lines.csv", "--ask-below", 1, *flags)
    assert "2 row(s), such as lines.csv" in result.err
    assert "ask-failed:2" in result.out


def test_a_damaged_cache_stops_the_spending(en_small, server, ask):
    before = set(cache_root().glob("answers/*"))
    en_small(TEXT, **ask, **BANK)
    (file,) = set(cache_root().glob("answers/*")) - before
    file.write_bytes(b"damaged" * 1000)
    with pytest.raises(polyseme.ResourceError, match="delete this file"):
        en_small(TEXT, **ask, **BANK)
    assert len(server.requests) == 1


def test_questions_are_not_held_once_the_server_is_given_up(server, ask):
    server.reply = lambda _: failing(400)
    dispatcher = Dispatcher(AskOptions(**ask), Tally(ask["ask"]))
    futures = []
    for n in range(60):
        question = Question(json.dumps({"sentence": n}), ())
        future = dispatcher.submit(question)
        assert dispatcher.reply(question, future).failure
        futures.append(weakref.ref(future))
    dispatcher.close()
    assert len(server.requests) == 20
    assert not any(held() for held in futures[20:-1])
