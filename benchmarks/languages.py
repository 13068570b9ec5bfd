"""Whole-process speed and memory of `multi`, beside `en-base` on the same text."""

import tempfile
from pathlib import Path

from measuring import POLYSEME, measure

from polyseme.base.files import find_maybe_compressed
from polyseme.base.locations import data_roots
from polyseme.corpora.reading import read_for_tagging
from polyseme.formats.columns import ReadOptions

SETS = ("semeval2013-es", "semeval2013-fr", "semeval2013-de")


def text_of(name: str, folder: Path) -> tuple[Path, int]:
    places = (root / f"multilingual/semeval/{name}.data.xml" for root in data_roots())
    corpus = next(filter(None, map(find_maybe_compressed, places)))
    sentences = [s.text.replace("_", " ") for s in read_for_tagging(corpus, ReadOptions(), None)]
    path = folder / f"{name}.txt"
    path.write_text("\n\n".join(sentences), "utf-8")
    return path, sum(len(sentence.split()) for sentence in sentences)


def main(folder: Path) -> None:
    tag = (*POLYSEME, "tag", "--format", "jsonl", "--model")
    for model in ("en-base", "multi"):
        measure(*tag, model, "--text", "This run fills the cache.")
    for name in SETS:
        text, n_tokens = text_of(name, folder)
        theirs, ours = measure(*tag, "en-base", text), measure(*tag, "multi", text)
        print(
            f"{name}, {n_tokens:,} tokens: en-base {theirs}; multi {ours}; "
            f"ratio {theirs.seconds / ours.seconds:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
