"""The time and the memory that the questions take for ever more uses of one word."""

import argparse
import lzma
import re
import tempfile
from itertools import islice
from pathlib import Path

import usages
from measuring import POLYSEME, measure

# Few words are common enough. Each line is up to eight words of Wikipedia round it.
WORD = "in"
AROUND = re.compile(rf"(?:\S+ ){{1,3}}{WORD}(?: \S+){{1,4}}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=("count", "induce", "compare"))
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for size in arguments.sizes:
            paths = [Path(scratch, name) for name in ("a.txt", "b.txt")]
            with lzma.open(usages.data("text/enwiki.txt.xz"), "rt", encoding="utf-8") as file:
                lines = (m[0] for line in file for m in re.finditer(AROUND, line))
                once = (line for line in lines if len(re.findall(rf"(?i)\b{WORD}\b", line)) == 1)
                for path in paths:
                    own = [f"{line}.\n\n" for line in islice(once, size // 2)]
                    assert len(own) == size // 2
                    path.write_text("".join(own), "utf-8")
            output = Path(scratch, "out.csv")
            usage = measure(*POLYSEME, arguments.command, *paths, "--words", WORD, "-o", output)
            print(f"{size:,} uses: {usage}; {1000 * usage.seconds / size:.2f} ms a use", flush=True)


if __name__ == "__main__":
    main()
