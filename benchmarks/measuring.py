"""What the benchmarks share: timing a whole process, and the text to tag."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_path, read_with_senses

POLYSEME = (sys.executable, "-m", "polyseme")
BUILT_IN = ("en-small", "en-base", "en-large")


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float
    processor_seconds: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, peak {self.megabytes:,.0f} MB"


def measure(*command: object, env: Mapping[str, str] | None = None, quiet: bool = True) -> Usage:
    """Wall time and peak resident memory. A child's peak starts at its parent's, so stay small."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL if quiet else None,
        env={**os.environ, **(env or {})},
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    unit = 1 if sys.platform == "darwin" else 1024
    seconds = time.perf_counter() - began
    return Usage(seconds, usage.ru_maxrss * unit / 1e6, usage.ru_utime + usage.ru_stime)


def recipe() -> tuple[object, ...]:
    """The command of the authors' recipe. Its atoms are learned in a process of their own."""
    here = Path(__file__).parent
    atoms = subprocess.check_output([sys.executable, here / "plain_atoms.py"], text=True).strip()
    return sys.executable, here / "authors_recipe.py", atoms


def all_sentences() -> list[Sentence]:
    return list(read_with_senses(corpus_path("ALL")))


def write_paragraphs(sentences: list[Sentence], path: Path) -> Path:
    path.write_text("\n\n".join(sentence.text for sentence in sentences), "utf-8")
    return path


def median_run(runs: Sequence[Usage]) -> Usage:
    return sorted(runs, key=lambda usage: usage.seconds)[len(runs) // 2]


def speed_ratio(rounds: Sequence[Sequence[Usage]]) -> str:
    """Each round has the peer's run and then ours."""
    ratios = sorted(round(theirs.seconds / ours.seconds, 2) for theirs, ours in rounds)
    return f"ratio: {ratios[len(ratios) // 2]}, the median of {ratios}"
