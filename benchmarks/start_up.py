"""How long `polyseme` takes to start, beside the authors' recipe."""

import statistics
import tempfile
from pathlib import Path

from measuring import POLYSEME, measure, recipe

SENTENCE = "She sat on the bank of the river."


def median_seconds(*command: object) -> float:
    return statistics.median(measure(*command).seconds for _ in range(5))


def main(folder: Path) -> None:
    one = (*POLYSEME, "tag", "--text", SENTENCE)
    measure(*one)
    print("first run, empty cache:", measure(*one, env={"POLYSEME_CACHE": str(folder / "cache")}))
    print(f"--help: {median_seconds(*POLYSEME, '--help'):.2f} s")
    print(f"one sentence: {median_seconds(*one):.2f} s")
    (folder / "one.txt").write_text(SENTENCE)
    print("one sentence, the recipe:", min(
        (measure(*recipe(), folder / "one.txt") for _ in range(2)), key=lambda usage: usage.seconds
    ))  # fmt: skip


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
