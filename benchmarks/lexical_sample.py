"""Train on the Senseval-3 English lexical sample as a user's sheet, from few examples and all.

The arguments are encoders. With --no-test, every third training example stands in for the test
set, which is not touched. With --few, the run on all the examples is left out.
"""

import os
import random
import sys
from collections import defaultdict
from pathlib import Path

import polyseme
from polyseme.base.files import find_maybe_compressed, open_bytes
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.encoders.cache import CachedEncoder
from polyseme.formats.columns import ReadOptions
from polyseme.formats.senseval import read_senseval
from polyseme.formats.sheet import SENSE_COLUMNS
from polyseme.languages.sentences import sentence_around
from polyseme.model import pipeline_of
from polyseme.word_search.selection import EVERYTHING

FOLDER = Path(os.environ.get("POLYSEME_DATA", ""), "lexsample", "senseval3")
FIELDS = ("id", "lemma", "sense", "left", "word", "right")
FEW, DRAWS = 5, 3

Instance = tuple[str, ...]


def _path(name: str) -> Path:
    return find_maybe_compressed(FOLDER / name) or FOLDER / name


def read(name: str) -> str:
    with open_bytes(_path(name)) as stream:
        return stream.read().decode()


def instances(name: str) -> list[Instance]:
    """Each one's `FIELDS`. The sense is its first answer."""
    with open_bytes(_path(name)) as stream:
        rows = read_senseval(stream, ReadOptions(), SENSE_COLUMNS)
        return [tuple(row[field] for field in FIELDS) for row in rows]


def sentence(instance: Instance) -> Sentence:
    name, word, _, left, form, right = instance
    around, tokens = sentence_around(left + form + right, len(left), len(left + form))
    target = Target(tokens, word, UNTAGGED, name)
    return Sentence(around.text, around.tokens, (target,), around.start)


def main(encoders: list[str], flags: set[str]) -> None:
    rows = instances("EnglishLS.train")
    if "--no-test" in flags:
        rows, tested = [row for i, row in enumerate(rows) if i % 3], rows[::3]
        gold = {row[0]: [row[2]] for row in tested}
    else:
        tested, keys = instances("EnglishLS.test"), read("EnglishLS.test.key").splitlines()
        gold = {line[1]: line[2:] for line in map(str.split, keys)}
    sentences, by_sense = list(map(sentence, tested)), defaultdict(list)
    for row in rows:
        by_sense[row[1:3]].append(row)

    def accuracy(examples: list[Instance], encoder: str) -> str:
        sheet = [dict(zip(FIELDS, row, strict=True)) for row in examples]
        wsd = polyseme.train(sheet, encoder=encoder, language="en", skip_bad_rows=True)
        pipeline_of(wsd).encoder = CachedEncoder(pipeline_of(wsd).encoder)
        hits = sum(
            found.sense in gold[found.id]
            for _, (found,) in EVERYTHING.tag(pipeline_of(wsd), sentences)
        )
        return f"{hits / len(gold):.1%}"

    for encoder in encoders:
        for seed in range(DRAWS):
            rng = random.Random(seed)
            few = [row for own in by_sense.values() for row in rng.sample(own, min(FEW, len(own)))]
            print(f"{encoder}, {FEW} a sense, draw {seed}: {accuracy(few, encoder)}", flush=True)
        if "--few" not in flags:
            print(f"{encoder}, all {len(rows):,}: {accuracy(rows, encoder)}", flush=True)


if __name__ == "__main__":
    given = {word for word in sys.argv[1:] if word.startswith("--")}
    main([word for word in sys.argv[1:] if word not in given] or ["en-small"], given)
