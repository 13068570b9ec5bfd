"""Time the workbench on one word with 50,000 lines, beside the least that a label could cost.

The lines are Senseval-3's for "bank", repeated with their points blurred, so as not to encode them.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import requests
from lexical_sample import instances
from measuring import POLYSEME
from selenium import webdriver

from polyseme.annotation.actions import Author, record
from polyseme.annotation.lines import Line, Setting, add_line
from polyseme.annotation.opening import open_project
from polyseme.annotation.searching import begin_senses
from polyseme.annotation.sources import add_word, register
from polyseme.disambiguator.settings import Loading
from polyseme.formats.columns import ReadOptions

LINES, TURNS, CHARACTERS = 50_000, 20, 120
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


def build(path: Path) -> None:
    rows = [row for row in instances("EnglishLS.train") if row[1] == "bank"]
    cut = [(left[-CHARACTERS:], form, right[:CHARACTERS]) for *_, left, form, right in rows]
    uses = [(a + b + c, len(a), len(a + b)) for a, b, c in cut]
    with open_project(path, Loading()) as project:
        points, rng = project.wsd.embed_many(uses), np.random.default_rng(0)
        with project.store.writing() as db:
            action = record(db, Author("Ann"), "sheet", None, "")
            file = register(db, action, "bank", "", ReadOptions())
            word = add_word(db, action, "bank", "inventory")
            for n in range(LINES):
                point = points[n % len(uses)] + rng.normal(0, 0.02, points.shape[1])
                add_line(db, word, file, n, Line("bank", *uses[n % len(uses)]), Setting(), point)
        begin_senses(project, is_complete=True)


def timed(work: Callable[..., object], *values: object) -> float:
    began = time.perf_counter()
    work(*values)
    return 1000 * (time.perf_counter() - began)


def summary(times: list[float]) -> str:
    return f"median {np.median(times):.0f} ms, slowest {max(times):.0f} ms"


def time_labels(address: str, folder: Path) -> None:
    session, bare = requests.Session(), sqlite3.connect(folder / "bare", isolation_level=None)
    bare.execute("CREATE TABLE decisions (line)")

    def ask(route: str, **body: object) -> dict:
        reply = session.post(
            f"{address}/project/{route}", json={"author": {"annotator": "Ann"}, **body}
        )
        reply.raise_for_status()
        return reply.json()

    def suggest() -> list[dict]:
        """What the page asks for after a label."""
        ask("overview")
        ids = ask("words/1/order", view="queue")["ids"]
        return ask("words/1/rows", view="queue", ids=ids[:130])["rows"]

    def least() -> None:
        session.get(f"{address}/health")
        bare.execute("INSERT INTO decisions VALUES (1)")

    def give(row: dict) -> None:
        ask("words/1/label", lines=[row["id"]], label=row["suggestion"])

    print(f"opening the word: {timed(suggest):.0f} ms")
    for labelled in (0, LINES // 2):
        if labelled:
            ask("words/1/accept", lines=list(range(1, labelled)))
        turns = [(timed(give, suggest()[0]), timed(suggest), timed(least)) for _ in range(TURNS)]
        labels, suggestions, floors = map(list, zip(*turns, strict=True))
        print(f"with {labelled:,} labels. A label: {summary(labels)},", end=" ")
        print(
            f"{np.median(labels) / np.median(floors):.1f} times a bare request and commit.", end=" "
        )
        print(f"New suggestions and queue: {summary(suggestions)}")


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


def main(folder: Path) -> None:
    build(folder / "bank.polyseme")
    command = [*POLYSEME, "annotate", folder / "bank.polyseme", "--port", "0", "--annotator", "Ann"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            time_labels(address, folder)
            time_scrolling(address)
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
