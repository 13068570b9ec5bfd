"""Whole-process speed and memory of `multi`, beside another version of polyseme.

    python benchmarks/languages.py PEER'S_src_FOLDER [ROUNDS]

The texts are SemEval-2013's, in POLYSEME_DATA. Each version has an empty cache of its own, which
its first run fills. Then the versions take turns, and the median run is reported.
"""

import lzma
import os
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from measuring import POLYSEME, Usage, measure, median_run, speed_ratio

CODES, ROUNDS = ("es", "fr", "de"), 3


def write_text(code: str, folder: Path) -> Path:
    semeval = Path(os.environ["POLYSEME_DATA"], "multilingual", "semeval")
    corpus = lzma.decompress((semeval / f"semeval2013-{code}.data.xml.xz").read_bytes())
    sentences = ElementTree.fromstring(corpus).iter("sentence")
    text = "\n\n".join(" ".join(word.text or "" for word in own) for own in sentences)
    path = folder / f"{code}.txt"
    path.write_text(text.replace("_", " "), "utf-8")
    return path


def main(peer: str, folder: Path, n_rounds: int = ROUNDS) -> None:
    versions = {
        "the peer": {"PYTHONPATH": peer, "POLYSEME_CACHE": str(folder / "theirs")},
        "this version": {"POLYSEME_CACHE": str(folder / "ours")},
    }

    def turn(text: Path) -> list[Usage]:
        command = *POLYSEME, "tag", text, "--model", "multi", "--format", "jsonl"
        return [measure(*command, env=env) for env in versions.values()]

    for code in CODES:
        text = write_text(code, folder)
        first, *runs = (turn(text) for _ in range(n_rounds + 1))
        print(f"{code}, {len(text.read_text('utf-8').split()):,} tokens")
        for name, cold, own in zip(versions, first, zip(*runs, strict=True), strict=True):
            print(f"  {name}: {median_run(own)}; its first run: {cold}")
        print(f"  {speed_ratio(runs)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch), *map(int, sys.argv[2:]))
