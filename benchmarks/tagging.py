"""Whole-process speed and memory of `polyseme tag`, beside the authors' recipe.

Give it models to measure besides the built-in ones.
"""

import sys
import tempfile
from pathlib import Path

from measuring import BUILT_IN, POLYSEME, all_sentences, measure, recipe, write_paragraphs


def main(folder: Path) -> None:
    sentences = all_sentences()
    n_tokens = sum(len(sentence.tokens) for sentence in sentences)
    text = write_paragraphs(sentences, folder / "all.txt")
    theirs = measure(*recipe(), text)
    print(f"the recipe: {theirs}, {n_tokens / theirs.seconds:.0f} tokens/s", flush=True)
    for model in (*BUILT_IN, *sys.argv[1:]):
        tag = (*POLYSEME, "tag", "--model", model, "--format", "jsonl")
        measure(*tag, "--text", "This run fills the cache.")
        ours = measure(*tag, text)
        ratio = theirs.seconds / ours.seconds
        print(
            f"{model}: {ours}, {n_tokens / ours.seconds:.0f} tokens/s, ratio {ratio:.2f}",
            flush=True,
        )
    tenfold = write_paragraphs(sentences * 10, folder / "tenfold.txt")
    print(
        "the default, ten times as much:", measure(*POLYSEME, "tag", tenfold, "--format", "jsonl")
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
