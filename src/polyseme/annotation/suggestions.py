"""What the model makes of a word's lines, after learning from their labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from polyseme.annotation.lines import WordLines
from polyseme.annotation.origins import InventoryEntry, entry
from polyseme.annotation.senses import ProjectSense, Senses, name_key
from polyseme.base.products import Matrix, unit_rows
from polyseme.classifiers.anchored import fit_anchored
from polyseme.classifiers.linear import LinearClassifier
from polyseme.model import Disambiguator

# Of one sense. Labelling a region can give thousands, which would only make fitting slow.
_MOST_EXAMPLES = 400


@dataclass(frozen=True)
class Suggestions:
    """Column i of `chances`, and label i of the `classifier`, are for `senses[i]`.

    For each line, `best` is a sense or 0. A sense with no rival has no confidence, shown as 0.
    """

    senses: list[int]
    classifier: LinearClassifier | None
    chances: Matrix
    best: NDArray[np.intp]
    confidences: Matrix


class Suggester:
    """A sense is known by its prototype, if it has one, or its definition; and by its examples."""

    def __init__(self, wsd: Disambiguator) -> None:
        self.model, self._wsd = wsd.name, wsd
        self._defined = lru_cache(2048)(self._definition_point)

    def suggest(
        self, word: str, senses: Senses, lines: WordLines, examples: Mapping[int, int]
    ) -> Suggestions:
        known = self._evidence(word, senses, lines, examples) if lines else {}
        if not known:
            none = np.zeros(len(lines), np.float32)
            return Suggestions([], None, none[:, None][:, :0], none.astype(np.intp), none)
        ids, (points, anchors, priors) = list(known), zip(*known.values(), strict=True)
        labels = np.repeat(np.arange(len(ids)), [len(own) for own in points])
        fitted = fit_anchored(np.vstack(points), labels, np.array(anchors), np.array(priors))
        scores = lines.points @ fitted.weights.T + np.asarray(fitted.biases)
        if not examples and all(senses[id_].key for id_ in ids):
            _prefer_tagged(scores, ids, senses, lines)
        chances = softmax(scores, axis=1)
        best, confidences = np.array(ids)[chances.argmax(axis=1)], chances.max(axis=1)
        return Suggestions(ids, fitted, chances, best, confidences * (len(ids) > 1))

    def _evidence(
        self, word: str, senses: Senses, lines: WordLines, examples: Mapping[int, int]
    ) -> dict[int, tuple[Matrix, Matrix, float]]:
        """The points, anchor and prior of each sense that anything is known of."""
        shown: dict[int, list[int]] = defaultdict(list)
        for line, id_ in sorted(examples.items()):
            shown[id_].append(line)
        kept = {id_: own[:: len(own) // _MOST_EXAMPLES + 1] for id_, own in shown.items()}
        listed, known = entry(self._wsd, word, lines), {}
        for id_, sense in senses.current.items():
            anchor, prior = _anchor(listed, senses.parts(id_), lines.points.shape[1])
            points = lines.points[lines.rows_of(kept.get(id_, ()))]
            if sense.definition and not anchor.any():
                points = np.vstack([points, self._defined(listed.lemma, sense.definition)])
            if len(points) or anchor.any():
                known[id_] = points, anchor, prior
        return known

    def _definition_point(self, word: str, definition: str) -> Matrix:
        """As `train` does it."""
        return self._wsd.embed(f"{word}: {definition}", 0, len(word))


def _anchor(
    listed: InventoryEntry, parts: Sequence[ProjectSense], dim: int
) -> tuple[Matrix, float]:
    """A prototype and a prior. Senses that were merged count as far as each is likely."""
    senses = [listed.senses[part.key] for part in parts if part.key and part.key in listed.senses]
    if not senses or not listed.lexicon.scorer.space:
        return np.zeros(dim, np.float32), 0.0
    own = listed.lexicon.prototypes(senses)
    priors = np.array([sense.prior for sense in senses]) + np.asarray(own.biases)
    mean = np.exp(priors) @ unit_rows(own.weights.astype(np.float32))
    return unit_rows(mean[None])[0], float(np.logaddexp.reduce(priors))


def _prefer_tagged(scores: Matrix, known: list[int], senses: Senses, lines: WordLines) -> None:
    """Until it is taught, the model says what `tag` says, which also knows the part of speech."""
    columns = {label: known.index(id_) for label, id_ in senses.by_label().items() if id_ in known}
    column_of = {key: columns.get(name_key(key or ""), -1) for key in set(lines.tagged)}
    tagged = np.array([column_of[key] for key in lines.tagged])
    rows = np.flatnonzero((tagged >= 0) & (tagged != scores.argmax(axis=1)))
    scores[rows, tagged[rows]] = scores[rows].max(axis=1) + 0.01
