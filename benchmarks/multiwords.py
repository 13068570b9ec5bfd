"""Precision and recall on those of STREUSLE's multiwords that WordNet lists.

    python benchmarks/multiwords.py streusle.ud_test.conllulex [PEER'S src FOLDER]

A multiword is right if it covers the same words as one of the corpus's strong multiwords.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from measuring import POLYSEME

from polyseme.inventories.wordnet import shipped_wordnet

Words = frozenset[int]
Gold = tuple[str, list[int], dict[Words, bool]]
"""A sentence, where each word starts, and whether WordNet lists each of its multiwords."""

_STRONG, _LEMMA = 10, 12


def read_gold(path: Path) -> Iterator[Gold]:
    for block in path.read_text("utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        text = next(line[len("# text = ") :] for line in lines if line.startswith("# text = "))
        rows = [row for line in lines if (row := line.split("\t"))[0].isdigit()]
        starts, end, groups = [], 0, defaultdict(list)
        for i, row in enumerate(rows):
            starts.append(text.index(row[1], end))
            end = starts[-1] + len(row[1])
            if row[_STRONG] != "_":
                groups[row[_STRONG].split(":")[0]].append(i)
        yield (
            text,
            starts,
            {frozenset(own): is_listed([rows[i] for i in own]) for own in groups.values()},
        )


def is_listed(rows: list[list[str]]) -> bool:
    spellings = (rows[0][_LEMMA], " ".join(row[1] for row in rows))
    return any(shipped_wordnet().has(own.replace(" - ", "-")) for own in spellings)


def report(gold: list[Gold], spans: list[list[list[tuple[int, int]]]]) -> str:
    """`spans` has those of each target with a sense, for each sentence."""
    n_found = n_right = n_listed = n_recalled = 0
    for (_, starts, groups), targets in zip(gold, spans, strict=True):
        covered = {
            frozenset(i for i, at in enumerate(starts) if any(a <= at < b for a, b in own))
            for own in targets
        }
        found = {words for words in covered if len(words) > 1}
        listed = {words for words, in_wordnet in groups.items() if in_wordnet}
        n_found, n_right = n_found + len(found), n_right + len(found & groups.keys())
        n_listed, n_recalled = n_listed + len(listed), n_recalled + len(found & listed)
    return (
        f"precision {n_right / n_found:.1%} of {n_found}, "
        f"recall {n_recalled / n_listed:.1%} of {n_listed}"
    )


def tagged(gold: list[Gold], source: str | None) -> list[list[list[tuple[int, int]]]]:
    script = (
        "import json, sys, polyseme; documents = polyseme.load().stream(json.load(sys.stdin));"
        "print(json.dumps([[t.spans for t in d.targets if t.sense] for d in documents]))"
    )
    output = subprocess.check_output(
        [POLYSEME[0], "-c", script],
        input=json.dumps([text for text, _, _ in gold]).encode(),
        env=os.environ | ({"PYTHONPATH": source} if source else {}),
    )
    return json.loads(output)


if __name__ == "__main__":
    sentences = list(read_gold(Path(sys.argv[1])))
    for peer in [None, *sys.argv[2:]]:
        print(f"{peer or 'this version'}: {report(sentences, tagged(sentences, peer))}")
