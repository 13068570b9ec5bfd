"""Whole-process speed, start-up and memory, beside another version of polyseme.

    python benchmarks/against_peer.py PEER'S_src_FOLDER

The text is the first 190,000 words of `text/enwiki.txt.xz` in POLYSEME_DATA.
"""

import lzma
import os
import sys
import tempfile
from pathlib import Path

from measuring import POLYSEME, measure

N_WORDS = 190_000
SENTENCE = "She sat on the bank of the river."


def write_text(path: Path) -> Path:
    source, n_words = Path(os.environ["POLYSEME_DATA"], "text", "enwiki.txt.xz"), 0
    with (
        lzma.open(source, "rt", encoding="utf-8") as lines,
        path.open("w", encoding="utf-8") as text,
    ):
        while n_words < N_WORDS:
            if not (line := next(lines)).startswith(("<doc", "</doc")):
                n_words += len(line.split())
                text.write(line)
    return path


def main(peer: str, folder: Path) -> None:
    text, seconds = write_text(folder / "text.txt"), []
    # Neither version reads what an older one left in the cache.
    os.environ["POLYSEME_CACHE"] = str(folder / "cache")
    for name, env in (("the peer", {"PYTHONPATH": peer}), ("this version", {})):
        starts = [measure(*POLYSEME, "tag", "--text", SENTENCE, env=env) for _ in range(5)]
        print(f"{name}, one sentence: {min(starts, key=lambda usage: usage.seconds)}")
        whole = measure(*POLYSEME, "tag", text, "-o", folder / f"{len(seconds)}.jsonl", env=env)
        print(f"{name}, {N_WORDS:,} words to JSONL: {whole}", flush=True)
        seconds.append(whole.seconds)
    print(f"ratio: {seconds[0] / seconds[1]:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
