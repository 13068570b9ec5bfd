"""Each reader's time and memory on a million words, as a ratio to those on a hundred thousand."""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))

SIZES = (100_000, 1_000_000)
NAMES = [
    "a.vert",
    "a.conllu",
    "wiki_00",
    "a.html",
    "a.docx",
    "a.xml",
    "a.md",
    "a.eml",
    "a.srt",
    "a.vtt",
    "a.json",
    "a.parquet",
    "a.xlsx",
    "a.csv",
]
WORDS_IN_PARAGRAPH = 50


def write(path: Path, n_words: int) -> None:
    from saved_files import SAVED_AS

    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnoé", k=rng.randint(2, 9))) for _ in range(20_000)]
    count = n_words // WORDS_IN_PARAGRAPH
    content = SAVED_AS[path.name](
        [" ".join(rng.choices(words, k=WORDS_IN_PARAGRAPH)) for _ in range(count)]
    )
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def read(path: Path) -> None:
    """Splitting sentences is the same for every format, and would hide the reader."""
    from polyseme.base.text import Sentence
    from polyseme.corpora.reading import read_for_tagging
    from polyseme.formats.columns import ReadOptions

    def count(path: Path) -> int:
        sentences = read_for_tagging(
            path, ReadOptions(), "en", lambda blocks, *_: (Sentence(b, ()) for b in blocks)
        )
        return sum(len(sentence.text) for sentence in sentences)

    count(path.parent.with_name(str(WORDS_IN_PARAGRAPH)) / path.name)
    began = time.process_time()
    count(path)
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(time.process_time() - began, peak)


def main(folder: Path) -> None:
    """Each step has a process of its own, as a child's peak starts at its parent's."""
    subprocess.check_call([sys.executable, __file__, "write", folder])
    for name in NAMES:
        small, large = (
            subprocess.check_output([sys.executable, __file__, "read", folder / str(size) / name])
            for size in SIZES
        )
        (seconds, megabytes), (more_seconds, more_megabytes) = (
            map(float, printed.split()) for printed in (small, large)
        )
        print(
            f"{name:10} time x{more_seconds / seconds:4.1f} ({more_seconds:.2f} CPU-s), "
            f"memory x{more_megabytes / megabytes:.2f} ({more_megabytes:.0f} MB)"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", folder]:
            # The smallest is read first, to leave imports out of the time.
            for size in (WORDS_IN_PARAGRAPH, *SIZES):
                Path(folder, str(size)).mkdir()
                for name in NAMES:
                    write(Path(folder, str(size), name), size)
        case ["read", path]:
            read(Path(path))
        case _:
            with tempfile.TemporaryDirectory() as scratch:
                main(Path(scratch))
