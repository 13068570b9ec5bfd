"""Uses of a word that a sense which is added to it must leave alone."""

import random
import re
from collections.abc import Iterator
from functools import cache

from polyseme.inventories import Inventory, Sense
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages.word_matcher import WordMatcher

Probe = tuple[str, tuple[int, int]]
"""A text, and where the word is in it."""

_EXAMPLES_OF_AN_OLD_SENSE = 3
_IDLE_USES, _SHORTEST_FRAME = 12, 6


def old_uses(inventory: Inventory, sense: Sense) -> Iterator[Probe]:
    """The sense's definition and examples as uses of its word, which takes a synonym's place."""
    word, about = sense.lemma.replace("_", " "), inventory.describe(sense)
    if about.definition:
        yield f"{word} - {about.definition}", (0, len(word))
    matcher = WordMatcher([word], inventory.language, {})
    synonyms = "|".join(re.escape(own.replace("_", " ")) for own in about.synonyms) or "(?!)"
    for example in inventory.examples(sense)[:_EXAMPLES_OF_AN_OLD_SENSE]:
        text = example if matcher.find(example) else re.sub(rf"\b({synonyms})\b", word, example)
        yield from ((text, (match.start, match.end)) for match in matcher.find(text)[:1])


def idle_uses(word: str, language: str) -> list[Probe]:
    """The word in the place of others, in sentences that speak for none of its senses."""
    frames = _frames() if language == shipped_wordnet().language else ()
    return [(left + word + right, (len(left), len(left + word))) for left, right in frames]


@cache
def _frames() -> list[tuple[str, str]]:
    wordnet, rng = shipped_wordnet(), random.Random(0)
    frames: list[tuple[str, str]] = []
    while len(frames) < _IDLE_USES:
        sense = wordnet.sense_of_label(rng.randrange(wordnet.n_labels))
        for text in wordnet.examples(sense)[:1] if sense.pos in ("NOUN", "VERB") else ():
            found = re.search(rf"\b{re.escape(sense.lemma)}\b", text)
            if found and len(text.split()) >= _SHORTEST_FRAME:
                frames.append((text[: found.start()], text[found.end() :]))
    return frames
