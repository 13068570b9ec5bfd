"""The cost of an index of English Wikipedia, and what it saves. Each time is of a whole process.

--words takes only the first documents, up to that many words. --copies repeats the index's points
in a scratch copy, to time --any-word at a size that there is no time to encode.
"""

import argparse
import lzma
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from measuring import POLYSEME, measure

WIKIPEDIA = Path(os.environ.get("POLYSEME_DATA", ""), "text", "enwiki.txt.xz")
WORD, LIKE = "state", "The country is a federation of nine [states]."


def write_slice(path: Path, most: int) -> int:
    n_words = 0
    with lzma.open(WIKIPEDIA, "rt", encoding="utf-8") as lines, path.open("w", -1, "utf-8") as out:
        for line in lines:
            out.write(line)
            n_words += 0 if line.startswith(("<doc", "</doc")) else len(line.split())
            if n_words >= most and line.startswith("</doc"):
                break
    return n_words


def multiply(index: Path, copies: int) -> None:
    """Each sentence comes again under later numbers, with its points."""
    with closing(sqlite3.connect(index)) as db, db:
        low, high = db.execute("SELECT min(id), max(id) FROM sentences").fetchone()
        columns = {"sentences": "stretch, start, text, targets, chances, given", "points": "points"}
        for table, names in columns.items():
            query = (
                f"INSERT INTO {table} SELECT id + ?, {names}, checksum FROM {table} WHERE id <= ?"
            )
            db.executemany(query, [(n * (high - low + 1), high) for n in range(1, copies)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=10**8)
    parser.add_argument("--copies", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        text, index = Path(name, "wikipedia.txt"), Path(name, "wikipedia.index")
        n_words = write_slice(text, options.words)
        tagging = measure(*POLYSEME, "tag", text, "-f", "jsonl")
        indexing = measure(*POLYSEME, "index", text, "-o", index)
        print(f"{n_words:,} words. tag: {tagging}. index: {indexing}")
        print(f"index / tag: {indexing.seconds / tagging.seconds:.2f}")
        print(f"bytes a word: {index.stat().st_size / n_words:.0f}", flush=True)
        for command, *flags in (("count", "--words", WORD), ("search", "--like", LIKE)):
            outputs = [Path(name, f"{kind}.csv") for kind in ("text", "index")]
            slow, quick = (
                measure(*POLYSEME, command, data, *flags, "-o", output)
                for data, output in zip((text, index), outputs, strict=True)
            )
            same = "the same" if len({*map(Path.read_bytes, outputs)}) == 1 else "ANOTHER"
            print(
                f"{command}: text {slow}; index {quick}; "
                f"{slow.seconds / quick.seconds:.1f} times as fast, with {same} table",
                flush=True,
            )
        large = shutil.copy(index, Path(name, "large.index"))
        multiply(large, options.copies)
        usage = measure(*POLYSEME, "search", large, "--like", LIKE, "--any-word")
        print(f"--any-word, {n_words * options.copies:,} words: {usage}")


if __name__ == "__main__":
    main()
