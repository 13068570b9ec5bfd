"""Learn how much a word's translations say of its senses, on those that were held out."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from polyseme.base.products import Matrix
from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.sense_keys import LETTER_OF_POS
from recipes.wordnets.candidates import Candidates
from recipes.wordnets.choices import Option, fit_choices
from recipes.wordnets.held_out import AlignedWord

SCORE = "score"
# A translation is often freer than its original, so its labels flatter the unlisted senses.
_FOR_BEING_LISTED = 0.7


def sense_choices(
    candidates: Candidates, words: Iterable[tuple[AlignedWord, Matrix]]
) -> Iterator[list[Option]]:
    """Each word's choice among its candidates, if the sense of its English word is one."""
    classifier = foreign_classifier(shared_space().classifier)
    numbers = {key: number for number, key in enumerate(candidates.keys)}
    edges = np.searchsorted(candidates.words, np.arange(len(numbers) + 1))
    named, priors = candidates.cues_of_translations(), candidates.priors_by_wordnets()
    names, cues = [*named, SCORE], np.column_stack(list(named.values()))
    for word, point in words:
        if (number := numbers.get((spelling(word.lemma), LETTER_OF_POS[word.pos]))) is None:
            continue
        own = slice(edges[number], edges[number + 1])
        if word.labels[0] in (labels := candidates.labels[own].astype(np.intp)):
            scores = classifier.rows(labels).every_score(point[None])[0] + priors[own]
            rows = np.column_stack([cues[own], scores]).tolist()
            yield [
                (dict(zip(names, row, strict=True)), word.chance_of(label))
                for row, label in zip(rows, labels.tolist(), strict=True)
            ]


def as_priors(weights: dict[str, float]) -> dict[str, float]:
    """In the units of a sense's score, to which a prior is added."""
    scale = weights.get(SCORE, 1)
    return {name: round(weight / scale, 2) for name, weight in weights.items() if name != SCORE}


def fit_priors(choices: Sequence[Sequence[Option]]) -> dict[str, float]:
    weights = as_priors(fit_choices(choices))
    return weights | {"listed": round(weights.get("listed", 0) + _FOR_BEING_LISTED, 2)}
