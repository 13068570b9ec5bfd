import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from polyseme import ResourceError
from polyseme.resources.datasets import DataSet, catalogue, checksum_of

COMMIT = "a" * 40


class Files(SimpleHTTPRequestHandler):
    """Serves a folder, with the headers that the hub's client looks for."""

    def send_head(self):
        if "gated" in self.path:
            return self.send_error(401)
        return super().send_head()

    def end_headers(self):
        path = Path(self.translate_path(self.path)).resolve()
        self.send_header(
            "X-Repo-Commit", path.parent.name if len(path.parent.name) == 40 else COMMIT
        )
        self.send_header("ETag", hashlib.sha1(bytes(path)).hexdigest())
        if not path.exists():
            self.send_header(
                "X-Error-Code", "GatedRepo" if "gated" in self.path else "EntryNotFound"
            )
        super().end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    (folder := tmp_path / "site").mkdir()
    monkeypatch.delenv("POLYSEME_OFFLINE", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def dataset(site, tmp_path, monkeypatch):
    monkeypatch.setenv("POLYSEME_CACHE", str(tmp_path / "cache"))
    folder, url = site
    for name in "ab":
        (folder / name).write_text("hello\n")
    checksums = {
        "a": "sha256:" + hashlib.sha256(b"hello\n").hexdigest(),
        "b": "git-blob:ce013625030ba8dba906f756967f9e9ca394464a",
    }
    made = DataSet("toy", "A toy", "Toy licence", 1, url, "toys", checksums, "a")
    monkeypatch.setitem(catalogue(), "toy", made)
    return made


def test_fetching_shows_the_licence_and_happens_once(cli, dataset, site, tmp_path):
    assert " no " in next(line for line in cli("data").out.splitlines() if "toy" in line)
    result = cli("data", "fetch", "toy")
    assert result.out.strip() == str(tmp_path / "cache/data/toys/a")
    assert "Toy licence" in result.err
    (site[0] / "a").unlink()
    assert cli("data", "fetch", "toy").code == 0
    assert " yes " in next(line for line in cli("data", "list").out.splitlines() if "toy" in line)
    assert cli("data", "fetch", "nonesuch").refused("nonesuch", "semcor")


@pytest.mark.parametrize(("fault", "message"), [("changed", "checksum"), ("gone", "HTTP 404")])
def test_a_bad_download_leaves_nothing_behind(dataset, site, tmp_path, fault, message):
    (site[0] / "b").write_text("changed") if fault == "changed" else (site[0] / "b").unlink()
    with pytest.raises(ResourceError, match=message):
        dataset.fetch()
    assert [path.name for path in (tmp_path / "cache/data/toys").iterdir()] == ["a"]
    assert dataset.find() is None


def test_offline_forbids_downloads_but_not_local_data(dataset, site, monkeypatch):
    monkeypatch.setenv("POLYSEME_OFFLINE", "1")
    with pytest.raises(ResourceError, match="POLYSEME_OFFLINE"):
        dataset.fetch()
    monkeypatch.setenv("POLYSEME_DATA", str(site[0].parent))
    assert replace(dataset, folder="site").fetch() == site[0] / "a"


def test_the_catalogues_checksums_are_those_of_the_published_files(data, tmp_path):
    from polyseme.base.files import find_maybe_compressed, open_bytes

    checked = 0
    for entry in catalogue().values():
        assert entry.find().resolve().is_relative_to(data)
        # These two are at hand only as conversions.
        for name, checksum in entry.files.items() if entry.name not in ("semcor", "wngc") else ():
            with open_bytes(find_maybe_compressed(data / entry.folder / name)) as stream:
                (tmp_path / "file").write_bytes(stream.read())
            assert checksum_of(tmp_path / "file", "sha256") == checksum
            checked += 1
    assert checked == 41


def tag(tmp_path, endpoint, *arguments, **environment):
    environment |= {"HF_ENDPOINT": endpoint.rstrip("/"), "HF_HOME": str(tmp_path / "hf")}
    inherited = {k: v for k, v in os.environ.items() if k not in ("HF_HUB_CACHE", "HF_HUB_OFFLINE")}
    command = [sys.executable, "-m", "polyseme", "tag", "-t", "we see the bank", *arguments]
    return subprocess.run(command, env=inherited | environment, capture_output=True, text=True)


def hub_does(tmp_path, endpoint, code, **environment):
    """The hub's client reads its settings as it is imported, so this needs a process."""
    environment |= {"HF_ENDPOINT": endpoint.rstrip("/"), "HF_HUB_CACHE": str(tmp_path / "hf")}
    script = f"from polyseme.resources.hub import hub_folder\n{code}"
    settings = os.environ | {"HF_HUB_OFFLINE": "0"} | environment
    result = subprocess.run(
        [sys.executable, "-c", script], env=settings, capture_output=True, text=True
    )
    return result.stdout.split(), result.stderr


def test_a_branch_is_followed_and_a_commit_is_kept(site, tmp_path):
    folder, url = site
    old, new = COMMIT, "b" * 40
    revisions = folder / "o/m/resolve"
    for commit in (old, new):
        (revisions / commit).mkdir(parents=True)
        (revisions / commit / "a").write_text(commit)
    (revisions / "main").symlink_to(old)
    code = f"for m in 'o/m', 'o/m@{old}': print((hub_folder(m, ['a']) / 'a').read_text())"
    assert hub_does(tmp_path, url, code)[0] == [old, old]
    (revisions / "main").unlink()
    (revisions / "main").symlink_to(new)
    printed, errors = hub_does(tmp_path, url, code)
    assert (printed, f"o/m@{old}" in errors) == ([new, old], True)

    shutil.rmtree(revisions)
    code = "print(hub_folder('o/m', ['a', 'README.md']).name); hub_folder('o/m', ['a', 'weights'])"
    printed, errors = hub_does(tmp_path, url, code, HF_HUB_OFFLINE="1")
    assert printed == [new]
    assert "weights of 'o/m' is not on this machine, and HF_HUB_OFFLINE forbids" in errors


def test_a_gated_model_is_not_taken_for_a_typo(site, tmp_path):
    assert (
        "is gated. Accept its terms"
        in hub_does(tmp_path, site[1], "hub_folder('o/gated', ['a'])")[1]
    )


def test_a_model_loads_by_hub_id_and_then_offline(site, tiny, tmp_path):
    folder, url = site
    (folder / "owner/model/resolve").mkdir(parents=True)
    for revision in ("main", COMMIT):
        (folder / "owner/model/resolve" / revision).symlink_to(tiny.sheet_model)
    for offline in ("0", "1"):
        result = tag(tmp_path, url, "-m", "owner/model", "-f", "jsonl", POLYSEME_OFFLINE=offline)
        assert json.loads(result.stdout)["targets"][0]["lemma"] == "bank", result.stderr


@pytest.mark.parametrize(
    ("offline", "message"), [("0", "Check the name and the network"), ("1", "OFFLINE")]
)
def test_an_unreachable_hub_gives_one_message(tmp_path, offline, message):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = tag(tmp_path, url, "-m", "en-base", POLYSEME_OFFLINE=offline)
    assert result.returncode == 2
    assert result.stderr.count("error: ") == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
