"""How often `modern` finds a new sense, and leaves an old one alone, on sentences it has not seen.

python benchmarks/modern.py [MODEL]
"""

import sys
from collections import defaultdict
from pathlib import Path

import polyseme

SENTENCES = Path(__file__).parents[1] / "tests/fixtures/modern.tsv"


def main(model: str | None = None) -> None:
    rows = [line.split("\t") for line in SENTENCES.read_text("utf-8").splitlines()[1:]]
    texts = (marked.replace("[", "").replace("]", "") for _, marked in rows)
    outcomes = defaultdict(list)
    documents = polyseme.load(model, inventory="modern").stream(texts)
    for (wanted, marked), document in zip(rows, documents, strict=True):
        at = marked.index("[")
        found = "".join(t.synset or "" for t in document.targets if t.start <= at < t.end)
        # WordNet 3.0's ids begin with a digit.
        is_right = found[:1].isdigit() if wanted == "old" else found == wanted
        outcomes["old" if wanted == "old" else "new"].append(is_right)
        if not is_right:
            print(f"{marked}\t{found or 'no sense'}")
    for kind, right in outcomes.items():
        print(f"{kind} senses: {sum(right)} of {len(right)}, {sum(right) / len(right):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
