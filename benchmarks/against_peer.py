"""Whole-process speed, start-up and memory, beside another version of polyseme.

    python benchmarks/against_peer.py PEER'S_src_FOLDER [WORDS [ROUNDS]]

The text is the first 190,000 words of `text/enwiki.txt.xz` in POLYSEME_DATA. The versions take
turns, as a machine's speed drifts, and the median run is reported.
"""

import lzma
import os
import sys
import tempfile
from pathlib import Path

from measuring import POLYSEME, measure, median_run, speed_ratio

N_WORDS, ROUNDS = 190_000, 5
SENTENCE = "She sat on the bank of the river."


def write_text(path: Path, wanted: int) -> Path:
    source, n_words = Path(os.environ["POLYSEME_DATA"], "text", "enwiki.txt.xz"), 0
    with (
        lzma.open(source, "rt", encoding="utf-8") as lines,
        path.open("w", encoding="utf-8") as text,
    ):
        while n_words < wanted:
            if not (line := next(lines)).startswith(("<doc", "</doc")):
                n_words += len(line.split())
                text.write(line)
    return path


def main(peer: str, folder: Path, n_words: int = N_WORDS, n_rounds: int = ROUNDS) -> None:
    text = write_text(folder / "text.txt", n_words)
    # Neither version reads what an older one left in the cache.
    os.environ["POLYSEME_CACHE"] = str(folder / "cache")
    versions = {"the peer": {"PYTHONPATH": peer}, "this version": {}}
    tasks = {
        "one sentence": (2 * n_rounds + 1, "--text", SENTENCE),
        f"{n_words:,} words to JSONL": (n_rounds, text, "-o", folder / "tagged.jsonl"),
    }
    for task, (rounds, *arguments) in tasks.items():
        runs = [
            [measure(*POLYSEME, "tag", *arguments, env=env) for env in versions.values()]
            for _ in range(rounds)
        ]
        for name, own in zip(versions, zip(*runs, strict=True), strict=True):
            print(f"{name}, {task}: {median_run(own)}")
        print(speed_ratio(runs), flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch), *map(int, sys.argv[2:]))
