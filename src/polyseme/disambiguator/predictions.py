"""Turn a mention and its scores into the answer that users see."""

from collections.abc import Sequence

from polyseme.base.results import Alternative, Basis, Prediction
from polyseme.base.text import UNTAGGED, Sentence
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.disambiguator.settings import Answering
from polyseme.encoders import Vectors
from polyseme.finders import Mention
from polyseme.inventories import Description

Case = tuple[Sentence, Mention, Vectors]
"""A mention in its sentence, with the vector of its span."""

_NOTHING = Description()


def spans_of(sentence: Sentence, tokens: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """The offsets of each run of adjacent tokens."""
    spans: list[tuple[int, int]] = []
    for position in tokens:
        token = sentence.tokens[position]
        spans.append((spans.pop()[0] if position - 1 in tokens else token.start, token.end))
    return tuple(spans)


def predict(cases: Sequence[Case], lexicon: Lexicon, answering: Answering) -> list[Prediction]:
    """Each answer depends on its own case alone."""
    ambiguous = [(vector, m.candidates) for _, m, vector in cases if len(m.candidates) > 1]
    scores = iter(lexicon.scorer.scores(*zip(*ambiguous, strict=True)) if ambiguous else ())
    return [
        _prediction(
            sentence,
            mention,
            next(scores).tolist() if len(mention.candidates) > 1 else None,
            lexicon,
            answering,
        )
        for sentence, mention, _ in cases
    ]


def _prediction(
    sentence: Sentence,
    mention: Mention,
    scores: list[float] | None,
    lexicon: Lexicon,
    answering: Answering,
) -> Prediction:
    """`scores` is None unless there are several candidates. Ties go to the earlier sense."""
    target, candidates, describe = mention.target, mention.candidates, lexicon.inventory.describe
    basis: Basis
    if scores is None:
        basis = "only-sense" if candidates else "unknown-word"
        ranked = [(sense, 1.0) for sense in candidates]
    else:
        basis = "model" if any(scores) else "first-sense"
        chances = lexicon.scorer.calibration.chances(scores)
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        ranked = [(candidates[i], chances[i]) for i in order]
    best, confidence = ranked[0] if ranked else (None, None)
    # With no answer, the best sense is the first alternative.
    answer = best if (confidence or 0) >= answering.min_confidence else None
    about = describe(answer) if answer else _NOTHING
    alternatives = []
    for sense, chance in ranked[answer is not None :]:
        it = describe(sense)
        alternatives.append(
            Alternative(
                sense.key,
                it.synset,
                it.name,
                it.definition,
                chance,
                it.synonyms,
                it.supersense,
                it.own_name,
            )
        )
    spans = spans_of(sentence, target.tokens)
    return Prediction(
        start=spans[0][0],
        end=spans[0][1],
        text=sentence.slice(*spans[0]),
        lemma=best.lemma if best else target.lemma,
        pos=best.pos if best and best.pos and target.pos == UNTAGGED else target.pos,
        sense=answer.key if answer else None,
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
        ili=about.ili,
        oewn=about.oewn,
        query=mention.query,
        own_name=about.own_name,
        guessed=bool(answer and answer.guessed),
    )
