"""A model-written corpus in which "bank" has two senses, "doctor" one, and "tweet" a new one."""

import random
from itertools import product

import pytest

PEOPLE = ["My aunt", "The farmer", "A student", "Her brother", "The old man", "Our neighbour"]
TIMES = ["on Monday", "last week", "in the morning", "that winter", "after lunch"]
SCENES = {
    "river": [
        "{} sat on the muddy bank of the river {}.",
        "{} fished from the grassy bank of the stream {}.",
        "{} rowed along the river to the steep bank {}.",
    ],
    "money": [
        "{} asked the bank for a loan {}.",
        "{} owed the bank a lot of money {}.",
        "{} opened a savings account with the bank {}.",
    ],
    "tweet": ["{} posted an angry tweet online {}.", "{} deleted the tweet from her account {}."],
    "doctor": ["{} saw the doctor about a cough {}.", "{} was examined by a doctor {}."],
}


@pytest.fixture(scope="session")
def lines():
    made = {
        sense: [scene.format(*slots) for scene in scenes for slots in product(PEOPLE, TIMES)]
        for sense, scenes in SCENES.items()
    }
    for own in made.values():
        random.Random(0).shuffle(own)
    return made


@pytest.fixture(scope="session")
def corpus(lines, tmp_path_factory):
    """Six files in each of two folders. The old have 18 river banks; the new 6, and 12 others."""
    root = tmp_path_factory.mktemp("corpus")
    left = {sense: iter(own) for sense, own in lines.items()}
    mixes = {"old": (1900, ["river"] * 3), "new": (2000, ["river", "money", "money"])}
    for name, (year, senses) in mixes.items():
        (root / name).mkdir()
        for number in range(6):
            text = [next(left[sense]) for sense in (*senses, "doctor", "doctor")]
            path = root / name / f"{year + 5 * number}.txt"
            path.write_text(" ".join([*text, "Nothing else happened there."]), "utf-8")
    return root


@pytest.fixture(scope="session")
def uses(lines):
    """A sheet of uses, with the sense that each line was written for under `truth`."""
    return [
        {"word": "bank", "text": text, "start": at, "end": at + 4, "truth": sense}
        for pair in zip(lines["river"][:15], lines["money"][:15], strict=True)
        for sense, text in zip(("river", "money"), pair, strict=True)
        for at in [text.index("bank")]
    ]
