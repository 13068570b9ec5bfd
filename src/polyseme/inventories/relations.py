"""WordNet's relations between synsets, in the few kinds that tell alike of a sense."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from polyseme.inventories.wordnet_files import WordNetFiles

_KINDS = (
    ("@", "@i"),  # more general
    ("~", "~i"),  # more specific
    ("&", "^", "$"),  # similar
    ("+", "\\", "<", "="),  # of another part of speech
    ("!",),  # opposite
)


def synset_links(files: WordNetFiles) -> list[NDArray[np.int64]]:
    """For each kind, and last for all the rest: a row of labels, and a row of their neighbours."""
    synsets = list(files.every_synset())
    labels = {(letter, synset.offset): label for label, (letter, synset) in enumerate(synsets)}
    kind_of = {symbol: kind for kind, symbols in enumerate(_KINDS) for symbol in symbols}
    links = defaultdict(set)
    for label, (_, synset) in enumerate(synsets):
        fields = synset.pointers
        for symbol, offset, letter in zip(fields[::4], fields[1::4], fields[2::4], strict=True):
            other = labels.get((letter.replace("s", "a"), int(offset)), label)
            if other != label:
                links[kind_of.get(symbol, len(_KINDS))].add((label, other))
    return [
        np.array(sorted(links[kind]), np.int64).reshape(-1, 2).T.copy()
        for kind in range(len(_KINDS) + 1)
    ]
