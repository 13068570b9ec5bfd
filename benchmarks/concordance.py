"""Does `tag --words` find every occurrence, and how fast is it beside another version?"""

import argparse
import json
import lzma
import re
import tempfile
from pathlib import Path

import usages
from measuring import POLYSEME, measure

MEGABYTES, MEGABYTES_FOR_RECALL = 12, 3
RARE = "trombone,lichen"
FORMS = {
    "bank": "banks?",
    "cell": "cells?",
    "party": "party|parties",
    "run": "runs?|ran|running",
    "leaf": "leaf|leaves",
}


def recall(text: str, folder: Path) -> str:
    (file := folder / "part.txt").write_bytes(text.encode())
    measure(*POLYSEME, "tag", file, "--words", ",".join(FORMS), "-o", folder / "out.jsonl")
    with (folder / "out.jsonl").open(encoding="utf-8") as lines:
        targets = [target for line in lines for target in json.loads(line)["targets"]]
    covered = {at for target in targets for span in target["spans"] for at in range(*span)}
    found = re.finditer(rf"(?i)\b({'|'.join(FORMS.values())})\b", text)
    hits = [covered.issuperset(range(*match.span())) for match in found]
    return f"{sum(hits):,} of {len(hits):,} occurrences have a row ({sum(hits) / len(hits):.2%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="the src folder of another version")
    peer = parser.parse_args().peer
    with lzma.open(usages.data("text/enwiki.txt.xz"), "rt", encoding="utf-8") as file:
        text = re.sub(r"</?doc\b[^>]*>", "", file.read(MEGABYTES * 1_000_000))
    with tempfile.TemporaryDirectory() as scratch:
        print(recall(text[: MEGABYTES_FOR_RECALL * 1_000_000], Path(scratch)))
        (path := Path(scratch, "whole.txt")).write_bytes(text.encode())
        command = (*POLYSEME, "tag", path, "--words", RARE, "--format", "jsonl")
        print(f"Two rare words in {MEGABYTES} MB: {(ours := measure(*command))}")
        if peer:
            theirs = measure(*command, env={"PYTHONPATH": str(peer)})
            print(f"{peer}: {theirs}, {theirs.seconds / ours.seconds:.1f} times as long")


if __name__ == "__main__":
    main()
