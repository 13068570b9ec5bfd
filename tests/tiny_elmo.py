"""An ELMo that trains in a second, and a language in which a word's neighbours give its sense."""

import csv
import random

from polyseme.encoders.elmo.architecture import Architecture
from polyseme.pretraining.elmo.presets import Training

SHAPE = Architecture(
    cell_dim=24, projection_dim=12, character_dim=6, filters=((1, 6), (3, 14)), n_highways=1
)
TRAINING = Training(
    SHAPE,
    vocabulary_size=100,
    batch_size=8,
    negatives=12,
    optimiser="adam",
    learning_rate=0.03,
    unroll=6,
)
TOPICS = {
    "water": ["river", "boat", "fish", "shore", "wave", "reed"],
    "money": ["loan", "coin", "debt", "clerk", "price", "wage"],
}
WORDS = ("bank", "current", "pool")


def _parts(rng, topic, word):
    left, right = ([rng.choice(TOPICS[topic]) + rng.choice(["", "s"]) for _ in "ab"] for _ in "lr")
    return " ".join(["The", *left]), word + rng.choice(["", "s"]), " ".join(right) + "."


def write_text(path, n_sentences=300):
    rng = random.Random(0)
    parts = (_parts(rng, rng.choice([*TOPICS]), rng.choice(WORDS)) for _ in range(n_sentences))
    path.write_text("".join(" ".join(own) + "\n" for own in parts), "utf-8")
    return path


def write_sample(path, words=WORDS, n_each=10):
    rng = random.Random(1)
    rows = [(w, t, *_parts(rng, t, w)) for w in words for _ in range(n_each) for t in TOPICS]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("lemma", "sense", "left", "word", "right"), *rows])
    return path


def write_random_elmo(folder, shape=SHAPE, scale=1.0):
    """Biases too are random, so that a test notices if one is misplaced."""
    import torch

    from polyseme.encoders.elmo.network import Elmo
    from polyseme.pretraining.elmo.folder import export

    elmo, generator = Elmo(shape), torch.Generator().manual_seed(0)
    for parameter in elmo.parameters():
        parameter.data.normal_(0, 0.25 * scale, generator=generator)
    folder.mkdir()
    export(elmo, folder)
    return folder
