import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@contextmanager
def serving(*arguments):
    pytest.importorskip("uvicorn")
    command = [sys.executable, "-m", "polyseme", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in process.stderr)
            yield next(filter(None, found))[0]
        finally:
            process.terminate()
            assert "Traceback" not in process.communicate()[1]


@pytest.fixture(scope="package")
def server():
    with serving() as address:
        yield address


@pytest.fixture(scope="package")
def cramped_server(tiny):
    with serving("-m", tiny.model, "--max-queue", 1, "--max-bytes", 60_000) as address:
        yield address
