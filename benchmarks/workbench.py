"""Time the workbench on one word with 50,000 lines, turn about with an earlier release.

    python benchmarks/workbench.py [--lines N] [--release COMMIT]

The lines are Senseval-3's for "bank", repeated with their points blurred, so as not to encode them.
The project is written in format 1, which both open.
"""

import argparse
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import numpy as np
import requests
from lexical_sample import instances
from measuring import POLYSEME
from selenium import webdriver

import polyseme
from polyseme.annotation.project import Project
from polyseme.annotation.store import Store

ROOT = Path(__file__).parents[1]
TURNS, CHARACTERS = 40, 120
# Scrolls three rows in every frame, and gives the frames' lengths and the share with a blank row.
SCROLL = """
const done = arguments[0], list = document.getElementById("lines"), times = [];
let blank = 0;
requestAnimationFrame(function step(now) {
  blank += list.querySelector(".line:not(:has(.kwic))") !== null;
  list.scrollTop += 84;
  if (times.push(now) < 300) requestAnimationFrame(step);
  else done([times.slice(1).map((time, i) => time - times[i]), blank / 300]);
});
"""


def write_project(path: Path, wsd: polyseme.Disambiguator, n_lines: int) -> None:
    rows = [row for row in instances("EnglishLS.train") if row[1] == "bank"]
    cut = [(left[-CHARACTERS:], form, right[:CHARACTERS]) for *_, left, form, right in rows]
    uses = [(a + b + c, len(a), len(a + b)) for a, b, c in cut]
    points, rng = wsd.embed_many(uses), np.random.default_rng(0)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript((ROOT / "tests/fixtures/project-1/project.sql").read_text("utf-8"))
        for table in (
            "decisions",
            "frames",
            "samples",
            "sense_versions",
            "senses",
            "points",
            "lines",
        ):
            db.execute(f"DELETE FROM {table}")
        db.execute("DELETE FROM actions WHERE id > 2")
        db.execute("UPDATE words SET awaits = 'inventory'")
        for n in range(1, n_lines + 1):
            point = points[n % len(uses)] + rng.normal(0, 0.02, points.shape[1])
            line = (
                "INSERT INTO lines VALUES (?, 1, 1, ?, 'bank', ?, ?, ?, '', '', '{}', NULL, 'en')"
            )
            db.execute(line, (n, n, *uses[n % len(uses)]))
            db.execute("INSERT INTO points VALUES (?, ?)", (n, point.astype("<f2").tobytes()))


def name_model(path: Path, model: str) -> None:
    """A project that names another version of the model would have its lines encoded again."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("REPLACE INTO settings VALUES ('points', ?)", (model,))


def timed(work: Callable[..., object], *values: object) -> float:
    began = time.perf_counter()
    work(*values)
    return 1000 * (time.perf_counter() - began)


class Client:
    def __init__(self, address: str) -> None:
        self.address, self._session = address, requests.Session()

    def ask(self, route: str, **body: object) -> dict:
        message = {"author": {"annotator": "Ann"}, **body}
        reply = self._session.post(f"{self.address}/project/{route}", json=message)
        reply.raise_for_status()
        return reply.json()

    def suggest(self) -> list[dict]:
        """What the page asks for after a label."""
        self.ask("overview")
        ids = self.ask("words/1/order", view="queue")["ids"]
        return self.ask("words/1/rows", view="queue", ids=ids[:130])["rows"]

    def turn(self) -> tuple[float, float]:
        row = self.suggest()[0]
        label = timed(lambda: self.ask("words/1/label", lines=[row["id"]], label=row["suggestion"]))
        return label, timed(self.suggest)


@contextmanager
def served(path: Path, source: Path) -> Iterator[Client]:
    command = [*POLYSEME, "annotate", path, "--port", "0", "--annotator", "Ann"]
    env = os.environ | {"PYTHONPATH": str(source)}
    name = [sys.executable, "-c", "import polyseme; print(polyseme.load().name, end='')"]
    name_model(path, subprocess.check_output(name, env=env, text=True))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as server:
        try:
            found = (re.search(r"http://\S+", line) for line in server.stderr)
            client = Client(next(filter(None, found))[0])
            while not client.suggest()[0]["suggestion"]:
                time.sleep(1)
            yield client
        finally:
            server.terminate()


def time_labels(now: Client, release: Client, n_lines: int) -> None:
    for labelled in (0, n_lines // 2):
        for client in (now, release) if labelled else ():
            client.ask("words/1/accept", lines=list(range(1, labelled)))
        medians = np.median([(now.turn(), release.turn()) for _ in range(TURNS)], axis=0)
        for what, (own, former) in zip(("a label", "new suggestions"), medians.T, strict=True):
            ratio = f"{own / former:.2f} of the release's {former:.1f} ms"
            print(f"with {labelled:,} labels, {what}: median {own:.1f} ms, {ratio}")


def time_merges(path: Path, wsd: polyseme.Disambiguator, n_lines: int) -> None:
    """The other copy has more lines, and has labelled each of them in an action of its own."""
    name_model(path, wsd.name)
    for size in (n_lines // 4, n_lines // 2, n_lines):
        own, other = (shutil.copy(path, path.with_name(name)) for name in ("own", "other"))
        for copy, kept in ((own, 1), (other, size)):
            with closing(sqlite3.connect(copy)) as db:
                db.executescript(
                    f"DELETE FROM points WHERE line > {kept}; DELETE FROM lines WHERE id > {kept};"
                    "INSERT INTO actions SELECT 2 + id, 'Bob', '2026-12-27T00:00:00Z', '', 'label',"
                    " 1, '', NULL, 0 FROM lines;"
                    "INSERT INTO decisions SELECT id, 2 + id, 1, id, 'Bob', 'none', NULL FROM lines"
                )
        converting = timed(lambda copy: Store(copy).close(), other)
        with closing(Store(own)) as store:
            merging = timed(polyseme.merge_projects, Project(store, wsd), other)
        print(
            f"{size:,} lines and labels: converted in {converting / 1000:.1f} s, merged in "
            f"{merging / 1000:.1f} s, which is {merging / size:.2f} ms a line"
        )


def time_scrolling(address: str) -> None:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["--headless", "--disable-quic", "--disable-component-update", "--window-size=1280,900"]
    flags += ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    for flag in flags + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    with webdriver.Chrome(
        options, webdriver.ChromeService(shutil.which("chromedriver"))
    ) as browser:
        browser.implicitly_wait(60)
        browser.get(f"{address}/#word=1&view=lines")
        browser.find_element("css selector", ".kwic")
        frames, blank = browser.execute_async_script(SCROLL)
    median, slow = np.percentile(frames, [50, 95])
    print(
        f"scrolling 3 rows a frame: median {median:.1f} ms a frame, 95% within {slow:.1f} ms;",
        end=" ",
    )
    print(f"{blank:.0%} of frames wait for a row")


def main(folder: Path, n_lines: int, release: str) -> None:
    archive = subprocess.check_output(["git", "archive", release, "src"], cwd=ROOT)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    wsd, path = polyseme.load(), folder / "bank.polyseme"
    write_project(path, wsd, n_lines)
    with ExitStack() as servers:
        now, former = (
            servers.enter_context(served(shutil.copy(path, folder / name), source / "src"))
            for name, source in (("now", ROOT), ("former", folder))
        )
        time_labels(now, former, n_lines)
        time_scrolling(now.address)
    time_merges(path, wsd, n_lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=50_000)
    parser.add_argument("--release", default="d2c39a7")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), arguments.lines, arguments.release)
