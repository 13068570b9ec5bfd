"""The manual's table of SemEval in Spanish, French and German, with the model multi.

Usage: python benchmarks/semeval_languages.py FOLDER [TEST_SET...]

The folder has files such as semeval2013-es.data.xml with their keys, and inventory-es.tab.
"""

import logging
import sys
from pathlib import Path

import polyseme
from recipes.wordnets.held_out import remembering

TEST_SETS = ("semeval2013-es", "semeval2013-fr", "semeval2015-es", "semeval2013-de")
ROWS = (
    "Recall from raw text",
    "Recall, given the lemmas",
    "Calibration error",
    "F1, own inventory",
)


def figures(folder: Path, name: str) -> list[float]:
    code = name[-2:]
    (corpus,), (inventory,) = folder.glob(f"{name}.data.xml*"), folder.glob(f"inventory-{code}.*")
    shipped = remembering(polyseme.load("multi", language=code))
    raw, given = (polyseme.evaluate(shipped, corpus, raw=it).to_dict() for it in (True, False))
    own = polyseme.evaluate(remembering(polyseme.load("multi", inventory=inventory)), corpus)
    return [100 * raw["recall"], 100 * given["recall"], given["calibration_error"], 100 * own.f1]


def main(folder: str, *names: str) -> None:
    # The test sets have senses that no wordnet lists, and each would get a warning.
    logging.disable(logging.WARNING)
    names = names or TEST_SETS
    columns = [figures(Path(folder), name) for name in names]
    print("", *names, "mean", sep=" | ")
    for title, row in zip(ROWS, zip(*columns, strict=True), strict=True):
        print(title, *(f"{it:.3g}" for it in (*row, sum(row) / len(row))), sep=" | ")


if __name__ == "__main__":
    main(*sys.argv[1:])
