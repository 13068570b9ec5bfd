import pytest

from benchmarks.chat_server import ChatServer, choosing


@pytest.fixture
def server(monkeypatch):
    """It chooses the last sense. Its model has a new name in each test, so nothing is cached."""
    monkeypatch.delenv("POLYSEME_ASK_KEY", raising=False)
    with ChatServer(lambda request: choosing(len(request.question["senses"]))) as running:
        yield running


@pytest.fixture
def ask(server, tmp_path):
    return {"ask": tmp_path.name, "ask_url": server.url}


@pytest.fixture
def flags(ask):
    return ["--ask", ask["ask"], "--ask-url", ask["ask_url"]]
