"""A word's first senses: the inventory's, or clusters of its uses."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polyseme.annotation.lines import Origin, WordLines
from polyseme.annotation.senses import MOST_SENSES, ProjectSense, name_key
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.inventories import Sense
from polyseme.model import Disambiguator, pipeline_of
from polyseme.questions.statistics.clustering import centres, cluster, landmarks_of
from polyseme.word_search.queries import query_of

_SEEDS = 8


@dataclass(frozen=True)
class InventoryEntry:
    """What the model's inventory has for a word as it was typed, such as "banks" or "bank.n"."""

    lemma: str
    lexicon: Lexicon
    senses: dict[str, Sense]


def entry(wsd: Disambiguator, word: str, lines: WordLines) -> InventoryEntry:
    lexicon = pipeline_of(wsd).lexicons.of(wsd.language or lines.language or "en")
    inventory = lexicon.inventory
    query = query_of(word, inventory, inventory.language)
    senses = [s for s in inventory.every_sense(query.word) if s.pos is None or query.allows(s.pos)]
    # A dictionary may number the noun's senses from 1, and the verb's too.
    counts = Counter(sense.key for sense in senses)
    keys = (s.key if counts[s.key] == 1 else f"{s.key} {s.pos}" for s in senses)
    return InventoryEntry(query.word, lexicon, dict(zip(keys, senses, strict=True)))


def first_senses(
    wsd: Disambiguator, word: str, lines: WordLines, origin: Origin, n_clusters: int | None = None
) -> list[ProjectSense]:
    listed = entry(wsd, word, lines)
    if origin == "inventory":
        return _from_inventory(listed, lines)[:MOST_SENSES]
    if origin == "nothing" or len(lines) < 2:
        return []
    labels = cluster(lines.points, n_clusters=n_clusters, landmarks=landmarks_of(wsd))
    return [
        ProjectSense(f"{listed.lemma} {n + 1}", seeds=_typical(lines, np.flatnonzero(labels == n)))
        for n in range(min(labels.max() + 1, MOST_SENSES))
    ]


def _from_inventory(listed: InventoryEntry, lines: WordLines) -> list[ProjectSense]:
    """The commonest in these lines come first, and so get the handiest keys."""
    tagged = np.array(lines.tagged, object)
    counts = Counter(tagged.tolist())
    senses: dict[str, ProjectSense] = {}
    for key, sense in sorted(listed.senses.items(), key=lambda pair: -counts[pair[0]]):
        about = listed.lexicon.inventory.describe(sense)
        name = about.own_name or about.name or key
        name = key if name_key(name) in senses else name
        definition = about.definition or ", ".join(about.synonyms).replace("_", " ")
        # Outside the shared space a sense has no prototype, so the model's own answers show it.
        is_anchored = listed.lexicon.scorer.space or not counts[key]
        seeds = () if is_anchored else _typical(lines, np.flatnonzero(tagged == key))
        senses[name_key(name)] = ProjectSense(name, definition, key, sense.pos, seeds)
    return list(senses.values())


def _typical(lines: WordLines, rows: NDArray[np.intp]) -> tuple[int, ...]:
    points = lines.points[rows]
    nearness = points @ centres(points, np.zeros(len(rows), np.intp))[0]
    return tuple(lines.ids[rows[np.argsort(-nearness, kind="stable")[:_SEEDS]]].tolist())
