"""Turn a mention and its scores into the answer that users see."""

from dataclasses import replace

from polyseme.base.results import Alternative, Basis, Prediction
from polyseme.base.text import UNTAGGED, Sentence
from polyseme.classifiers.calibration import Calibration, Scores
from polyseme.finders import Mention
from polyseme.inventories import Description, Inventory


def spans_of(sentence: Sentence, tokens: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """The offsets of each run of adjacent tokens."""
    spans: list[tuple[int, int]] = []
    for position in tokens:
        token = sentence.tokens[position]
        spans.append((spans.pop()[0] if position - 1 in tokens else token.start, token.end))
    return tuple(spans)


def predict(
    sentence: Sentence,
    mention: Mention,
    scores: Scores | None,
    inventory: Inventory,
    calibration: Calibration,
) -> Prediction:
    """`scores` is None unless there are several candidates. Ties go to the earlier sense."""
    target, candidates = mention.target, mention.candidates
    basis: Basis
    if scores is None:
        basis = "only-sense" if candidates else "unknown-word"
        ranked = [(sense, 1.0) for sense in candidates]
    else:
        values = scores.tolist()
        basis = "model" if any(values) else "first-sense"
        chances = calibration.chances(values)
        order = sorted(range(len(values)), key=values.__getitem__, reverse=True)
        ranked = [(candidates[i], chances[i]) for i in order]
    best, confidence = ranked[0] if ranked else (None, None)
    about = inventory.describe(best) if best else Description()
    alternatives = []
    for sense, chance in ranked[1:]:
        other = inventory.describe(sense)
        alternatives.append(
            Alternative(sense.key, other.synset, other.name, other.definition, chance)
        )
    spans = spans_of(sentence, target.tokens)
    return Prediction(
        start=spans[0][0],
        end=spans[0][1],
        text=sentence.slice(*spans[0]),
        lemma=best.lemma if best else target.lemma,
        pos=best.pos if best and best.pos and target.pos == UNTAGGED else target.pos,
        sense=best.key if best else None,
        synset=about.synset,
        name=about.name,
        supersense=about.supersense,
        synonyms=about.synonyms,
        definition=about.definition,
        confidence=confidence,
        alternatives=tuple(alternatives),
        basis=basis,
        spans=spans,
        id=target.id,
    )


def abstaining(prediction: Prediction, least: float) -> Prediction:
    """Below the `least` confidence there is no answer, and the best sense is an alternative."""
    p = prediction
    if p.sense is None or p.confidence is None or p.confidence >= least:
        return p
    best = Alternative(p.sense, p.synset, p.name, p.definition, p.confidence)
    return replace(
        p,
        sense=None,
        synset=None,
        name=None,
        supersense=None,
        synonyms=(),
        definition=None,
        alternatives=(best, *p.alternatives),
    )
