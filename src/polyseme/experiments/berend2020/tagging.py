"""Part-of-speech tagging: Figure 5 and Table 2."""

import numpy as np
from scipy import sparse

from polyseme.base.text import UPOS_TAGS
from polyseme.experiments.berend2020.features import Features
from polyseme.experiments.berend2020.paper import DENSE, SPARSE, TABLE_2
from polyseme.experiments.berend2020.results import Record, outcome


def every_treebank(features: Features) -> Record:
    return {"treebanks": {name: _treebank(features, name.lower()) for name in TABLE_2}}


def _treebank(features: Features, name: str) -> Record:
    evidence = features.evidence(f"{name}-train", len(UPOS_TAGS))
    weights = {method: evidence.classifier(method).weights for method in (DENSE, SPARSE)}
    record: Record = {DENSE: {}, SPARSE: {}}
    for split in ("dev", "test"):
        corpus = features.corpus(f"{name}-{split}")
        gold = np.array(corpus.labels)[:, 0]
        asked = features.of(corpus.name, range(len(gold)))
        for method, own in weights.items():
            # Every tag is a candidate for every word, so one product scores them all.
            scores = asked.read_by(method) @ sparse.csr_array(own).toarray().T
            right = (scores.argmax(axis=1) == gold).tolist()
            record[method][split] = outcome(right) if split == "test" else float(np.mean(right))
    return record


def chosen_on_dev(units: list[Record], treebank: str, method: str) -> tuple[int, Record]:
    """The layer that does best on the development set, and its outcome on the test set."""
    best = max(units, key=lambda unit: unit["treebanks"][treebank][method]["dev"])
    return best["layers"][0], best["treebanks"][treebank][method]["test"]
