"""Time and memory against the size of the input, with an encoder too small to hide the rest."""

import csv
import re
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import POLYSEME, all_sentences, measure, write_paragraphs

from polyseme.corpora.reading import corpus_path, read_with_senses
from polyseme.formats.raganato import write_raganato

SMALL = ("--encoder", "sentence-transformers/all-MiniLM-L6-v2", "--layers", 1, "--atoms", 100)


def main(folder: Path) -> None:
    corpus, model = folder / "slice.data.xml", folder / "model"
    write_raganato(islice(read_with_senses(corpus_path("semcor")), 500), corpus)
    measure(*POLYSEME, "train", corpus, "-o", model, "--treebank", "ewt-dev", *SMALL)
    sentences = all_sentences()
    words = re.findall(r"[a-z]+", " ".join(sentence.text for sentence in sentences).lower())
    inputs = []
    for times in (1, 10):
        inputs.append(write_paragraphs(sentences * times, folder / f"text-x{times}.txt"))
    for times in (1, 10):
        inputs.append(folder / f"sheet-x{times}.csv")
        with inputs[-1].open("w", newline="") as sheet:
            csv.writer(sheet).writerows(
                [("id", "text"), *((s.id, s.text) for s in sentences * times)]
            )
    for megabytes in (1, 10):
        inputs.append(folder / f"line-{megabytes}MB.txt")
        with inputs[-1].open("w") as line:
            for word in cycle(words):
                if line.write(word + " ") and line.tell() >= megabytes * 1_000_000:
                    break
    for path in inputs:
        usage = measure(*POLYSEME, "tag", path, "--model", model, "--format", "keys")
        print(f"{path.name}: {usage}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
