"""Turn a mention and its scores into the answer that users see."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from polyseme.base.records import quick
from polyseme.base.results import Alternative, Basis, Prediction
from polyseme.base.text import UNTAGGED, Sentence
from polyseme.classifiers.fitness import fitness
from polyseme.classifiers.likeness import fit_by_likeness
from polyseme.disambiguator.coarse import ClassOf, classes, merged
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.disambiguator.settings import Answering
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.finders.scorer import Scorer, features_of, scored_pairs
from polyseme.inventories import Description, Sense

if TYPE_CHECKING:
    from polyseme.definitions.scorer import DefinitionScorer

Case = tuple[Sentence, Mention, Vectors]
"""A mention in its sentence, with the vectors of the sentence's tokens."""
Ranking = tuple[Basis, list[tuple[Sense, float]], float | None]
"""A mention's candidates, the likeliest first, and the chance that any of them fits."""

_NOTHING = Description()
_alternative, _answer = quick(Alternative), quick(Prediction)


def spans_of(sentence: Sentence, tokens: tuple[int, ...]) -> tuple[tuple[int, int], ...]:
    """The offsets of each run of adjacent tokens."""
    if len(tokens) == 1:
        token = sentence.tokens[tokens[0]]
        return ((token.start, token.end),)
    spans: list[tuple[int, int]] = []
    for position in tokens:
        token = sentence.tokens[position]
        spans.append((spans.pop()[0] if position - 1 in tokens else token.start, token.end))
    return tuple(spans)


def predict(cases: Sequence[Case], lexicon: Lexicon, answering: Answering) -> list[Prediction]:
    """A prediction for each case, which does not depend on the other cases."""
    class_of = classes(answering.coarse, lexicon) if answering.coarse else None
    return [
        prediction_of(s, spans_of(s, m.target.tokens), m, ranking, lexicon, answering, class_of)
        for (s, m, _), ranking in zip(cases, rankings(cases, lexicon), strict=True)
    ]


def rankings(cases: Sequence[Case], lexicon: Lexicon) -> Iterator[Ranking]:
    scorer, definitions = lexicon.scorer, lexicon.definitions
    # An only sense needs no score, unless its fit is to be judged.
    fewest = 1 if definitions or scorer.calibration.fitness or scorer.likeness else 2
    scored = [case for case in cases if len(case[1].candidates) >= fewest]
    judged = _by_definitions(scored, definitions) if definitions else _by_weights(scored, scorer)
    for _, mention, _ in cases:
        if len(mention.candidates) >= fewest:
            yield next(judged)
        else:
            basis: Basis = "only-sense" if mention.candidates else "unknown-word"
            yield basis, [(sense, mention.chance) for sense in mention.candidates], None


def _by_definitions(cases: Sequence[Case], definitions: "DefinitionScorer") -> Iterator[Ranking]:
    for (_, mention, _), judgement in zip(cases, definitions.judge(cases), strict=True):
        chances = (judgement.probabilities * mention.chance).tolist()
        ranked = sorted(zip(mention.candidates, chances, strict=True), key=lambda pair: -pair[1])
        fit = judgement.fit * mention.chance
        if len(ranked) == 1:
            # It has no rival but "none of these".
            yield "only-sense", [(mention.candidates[0], fit)], fit
        else:
            yield "model", ranked, fit


def _by_weights(cases: Sequence[Case], scorer: Scorer) -> Iterator[Ranking]:
    spans = [span_vector(vectors, mention.target.tokens) for _, mention, vectors in cases]
    features = features_of(spans, scorer.transformer)
    candidates = [mention.candidates for _, mention, _ in cases]
    senses, sizes, labels, scores, totals = scored_pairs(scorer.classifier, features, candidates)
    fits = [None] * len(cases)
    if weights := scorer.calibration.fitness:
        fits = fitness(weights, scorer.classifier, features, scores, labels, sizes).tolist()
    elif scorer.likeness:
        fits = fit_by_likeness(scorer.likeness, features_of(spans, None), labels, sizes).tolist()
    chances = scorer.calibration.probabilities(totals, sizes)
    chances *= np.repeat([mention.chance for _, mention, _ in cases], sizes)
    # The sort is stable, so ties go to the earlier sense.
    order = np.lexsort((-totals, np.arange(len(cases)).repeat(sizes)))
    ranked = list(
        zip(map(senses.__getitem__, order.tolist()), chances[order].tolist(), strict=True)
    )
    starts = np.cumsum(sizes) - sizes
    are_scored = np.logical_or.reduceat(totals != 0, starts).tolist()
    for at, n, is_scored, fit in zip(
        starts.tolist(), sizes.tolist(), are_scored, fits, strict=True
    ):
        basis: Basis = "only-sense" if n == 1 else "model" if is_scored else "first-sense"
        yield basis, ranked[at : at + n], fit


def prediction_of(
    sentence: Sentence,
    spans: tuple[tuple[int, int], ...],
    mention: Mention,
    ranking: Ranking,
    lexicon: Lexicon,
    answering: Answering,
    class_of: ClassOf | None,
) -> Prediction:
    target, describe = mention.target, lexicon.inventory.describe
    basis, ranked, fit = ranking
    ranked = merged(ranked, class_of) if class_of else ranked
    best, confidence = ranked[0] if ranked else (None, None)
    # With no answer, the best sense is the first alternative.
    is_sure = (confidence or 0) >= answering.min_confidence
    answer = best if is_sure and (fit is None or fit >= answering.min_fit) else None
    about = describe(answer) if answer else _NOTHING
    alternatives = []
    for sense, chance in ranked[answer is not None :]:
        it = describe(sense)
        alternatives.append(
            _alternative(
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
    return _answer(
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
        fit=fit,
        group=class_of(answer) if class_of and answer else None,
        query=mention.query,
        own_name=about.own_name,
        guessed=bool(answer and answer.guessed),
    )
