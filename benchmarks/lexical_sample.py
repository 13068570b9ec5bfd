"""Train on the Senseval-3 English lexical sample as a user's sheet, and test on its test set.

Options are passed to `polyseme train`. With --no-test, the test set is not touched.
"""

import csv
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from measuring import POLYSEME

from polyseme.base.files import find_maybe_compressed, open_bytes
from polyseme.base.text import Sentence, Target
from polyseme.disambiguator.model import open_pipeline
from polyseme.encoders.cache import CachedEncoder
from polyseme.languages.sentences import sentence_around

FOLDER = Path(os.environ.get("POLYSEME_DATA", ""), "lexsample", "senseval3")
# The files are not well-formed XML.
INSTANCE = re.compile(r'<instance id="([^"]+)"(.*?)<context>(.*?)</context>', re.DOTALL)
FEW, DRAWS = 5, 3


def read(name: str) -> str:
    with open_bytes(find_maybe_compressed(FOLDER / name) or FOLDER / name) as stream:
        return stream.read().decode("utf-8", "replace")


def instances(name: str) -> list[tuple[str, ...]]:
    """id, word, first answer, left, form, right. Of several <head> tags, the first is taken."""
    rows = []
    for instance, answers, context in INSTANCE.findall(read(name)):
        parts = re.split("</?head>", " ".join(context.split()), maxsplit=2)
        sense = next(iter(re.findall(r'senseid="([^"]+)"', answers)), "")
        rows.append(
            (instance, instance.split(".")[0], sense, *(re.sub("</?head>", "", p) for p in parts))
        )
    return rows


def train(rows: list[tuple[str, ...]], model: Path, options: list[str]) -> float:
    sheet = model.with_suffix(".csv")
    with sheet.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([("id", "lemma", "sense", "left", "word", "right"), *rows])
    command = [*POLYSEME, "train", sheet, "-o", model, "--json", *options]
    review = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    print(f"{len(rows)} rows, {len(review['words'])} words, {len(review['unused'])} rows unused")
    return review["accuracy"]


def test_sentences() -> list[Sentence]:
    sentences = []
    for instance, word, _, left, form, right in instances("EnglishLS.test"):
        around, tokens = sentence_around(left + form + right, len(left), len(left + form))
        target = Target(tokens, word, "X", instance)
        sentences.append(Sentence(around.text, around.tokens, (target,), around.start))
    return sentences


def answers(model: Path, sentences: list[Sentence]) -> dict[str, str]:
    pipeline = open_pipeline(model, None, "cpu")
    pipeline.encoder = CachedEncoder(pipeline.encoder)
    return {found.id: found.sense for _, (found,) in pipeline.tag(sentences)}


def main(folder: Path, options: list[str]) -> None:
    rows = instances("EnglishLS.train")
    accuracy = train(rows, folder / "all", [word for word in options if word != "--no-test"])
    print(f"cross-validated on the first answers: {accuracy:.1%}", flush=True)
    if "--no-test" in options:
        return
    gold = {line[1]: line[2:] for line in map(str.split, read("EnglishLS.test.key").splitlines())}

    def scored(given: dict[str, str]) -> str:
        return f"{sum(given[instance] in keys for instance, keys in gold.items()) / len(gold):.1%}"

    by_sense, counts = defaultdict(list), defaultdict(Counter)
    for row in rows:
        by_sense[row[1:3]].append(row)
        counts[row[1]][row[2]] += 1
    sentences = test_sentences()
    print(f"test accuracy on {len(gold):,}: {scored(answers(folder / 'all', sentences))}")
    print(
        "most frequent sense:",
        scored({i: counts[i.split(".")[0]].most_common()[0][0] for i in gold}),
    )
    for seed in range(DRAWS):
        rng = random.Random(seed)
        few = [row for own in by_sense.values() for row in rng.sample(own, min(FEW, len(own)))]
        train(few, folder / f"few-{seed}", options)
        print(f"{FEW} a sense, draw {seed}: {scored(answers(folder / f'few-{seed}', sentences))}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
