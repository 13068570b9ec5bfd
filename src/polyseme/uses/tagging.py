"""Give uses the model's answers, and their points."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix
from polyseme.base.results import Prediction, Revision, Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import folded
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import EVERY_ANSWER, Answering
from polyseme.encoders.pooling import span_vector
from polyseme.finders.scorer import features_of
from polyseme.languages.readings import readings_in
from polyseme.uses.use import Listed, Use
from polyseme.word_search.scheme import names_of
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

_LEMMAS_CONTEXT = 20
# A million uses have only a few senses between them.
_shared_listed = lru_cache(1 << 16)(Listed)


def with_answer(use: Use, p: Prediction | None, answering: Answering) -> Use:
    if p is None:
        return use
    listed = None
    if p.sense and answering.coarse and p.group:
        listed = _shared_listed(p.group, p.group)
    elif p.sense:
        listed = _shared_listed(p.sense, p.own_name or p.name or p.sense, p.definition)
    fit = 0.0 if p.basis == "unknown-word" or p.guessed else p.fit
    return replace(use, pos=p.pos, listed=listed, confidence=p.confidence, fit=fit, prediction=p)


def revised_uses(uses: Iterable[Use], revise: Revision, answering: Answering) -> Iterator[Use]:
    """With the answers that `revise` gives them. A sheet's own labels stay as they are."""

    def tagged(use: Use) -> Tagged:
        if not (use.prediction and use.span):
            return Sentence("", (), origin=use), []
        return replace(use.sentence or use.in_sentence(), origin=use), [use.prediction]

    for sentence, answers in revise(map(tagged, uses)):
        use = sentence.origin
        assert isinstance(use, Use)
        is_decided = answers and answers[0].decided_by
        yield with_answer(use, answers[0], answering) if is_decided else use


def in_category(use: Use, selection: Selection, pipeline: Pipeline) -> Use:
    """With the category of the selection's scheme for its sense, if there is a scheme."""
    if selection.scheme is None or not (use.prediction or use.label):
        return use
    if use.prediction:
        answer = selection.categorised(replace(use.prediction, query=use.word))
        return with_answer(replace(use, listed=None), answer, selection.answering)
    inventory = pipeline.lexicons.of(use.language).inventory
    sense = None if use.label.isdigit() else inventory.sense_of_key(use.lemma, use.label)
    names = names_of(sense.key, inventory.describe(sense)) if sense else []
    category = selection.scheme.category(sense.lemma if sense else use.lemma, [use.label, *names])
    return replace(use, listed=_shared_listed(category, category))


def point_of(pipeline: Pipeline, use: Use, sentence: Sentence) -> Matrix:
    """At half precision, as there may be very many. `sentence` is the use's, as it was tagged."""
    if sentence.vectors is None or not len(sentence.vectors):
        # A model of a user's own senses does not encode a sentence that has none of its words.
        point = pipeline.points([use.in_sentence(pipeline.parts.context)])
    else:
        start, end = use.offset + use.start, use.offset + use.end
        tokens = tuple(i for i, t in enumerate(sentence.tokens) if t.start < end and start < t.end)
        point = features_of([span_vector(sentence.vectors, tokens)], pipeline.parts.projection)
    return np.asarray(point[0], np.float16)


def tag_uses(
    pipeline: Pipeline,
    uses: Sequence[Use],
    answering: Answering = EVERY_ANSWER,
    *,
    points: bool = True,
    as_lemmas: bool = False,
) -> Iterator[Use]:
    """The same uses, in order, with the model's senses. One with no span is passed on as it is.

    With `as_lemmas`, the encoder sees the lemma in its form's place and a little more context, so
    that uses do not cluster by their grammatical case.
    """
    context = max(pipeline.parts.context, _LEMMAS_CONTEXT * as_lemmas)
    shown = [_with_lemma(use) if as_lemmas and use.span else use for use in uses]
    failures: dict[int, str] = {}

    def sentences() -> Iterator[Sentence]:
        for i, use in enumerate(shown):
            try:
                yield use.in_sentence(context)
            except InputError as error:
                failures[i] = use.doubt if use.span is None else str(error).rstrip(".")
                yield Sentence("", (), (), language=use.language)

    tagged = Selection(answering=answering).tag(pipeline, sentences(), keeps_vectors=points)
    for i, (use, (sentence, predictions)) in enumerate(zip(uses, tagged, strict=True)):
        if i not in failures:
            point = point_of(pipeline, replace(shown[i], offset=0), sentence) if points else None
            yield with_answer(replace(use, point=point), predictions[0], answering)
            continue
        if use.span:
            logger.warning("%s is not used: %s.", use.source, failures[i])
        yield replace(use, span=None, doubt=failures[i], point=None)


def _with_lemma(use: Use) -> Use:
    """A headword that is not the form's lemma may be only a name for the sheet's rows."""
    readings, lemma = readings_in(use.language or "und"), folded(use.lemma)
    if not readings or lemma == folded(use.form) or lemma not in readings(use.form):
        return use
    word = use.lemma.capitalize() if use.form[0].isupper() else use.lemma
    return replace(use, text=use.left + word + use.right, span=(use.start, use.start + len(word)))
