"""Learn the weights by which readings, guesses and confidence are judged in other languages."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polyseme.base.text import Sentence, Target
from polyseme.encoders.pooling import token_vectors
from polyseme.finders import Mention
from polyseme.finders.multilingual.finder import MultilingualFinder
from polyseme.finders.multilingual.judge import FIT, WEIGHTS, ReadingJudge, shipped_weights
from polyseme.finders.multilingual.multiwords import multiword_cues
from polyseme.finders.multilingual.readings import CONTENT_TAGS, Reading
from polyseme.finders.scorer import candidate_scores
from polyseme.inventories.linked_tables import spelling
from polyseme.inventories.shipped import wordnet_of
from polyseme.languages import language_named
from polyseme.model import Disambiguator, pipeline_of
from polyseme.wordnets.guessing import Guesser
from recipes.wordnets.choices import Option, fit_choices, yes_or_no
from recipes.wordnets.held_out import HeldOut, halves, read_held_out, remembering, with_points
from recipes.wordnets.measuring import listed_words
from recipes.wordnets.treebanks import GoldSentence, GoldWord, language_of, untrained_sentences

_TREEBANK_WORDS = 1200
_CALQUE_OVER_HEAD = 3
# Treebanks do not tell a reflexive verb from its plain one. With its pronoun it starts level.
# And they are of edited text, in which a variant spelling is rarer than in users' text.
_SETTLED = {"reflexive": 1.5, "variant": -0.7, "other s": 0.8}
_SCORE = "score"

Choices = list[list[Option]]


class ReadTranslation(NamedTuple):
    """With the readings of each of its tokens, and of its multiwords."""

    held_out: HeldOut
    sentence: Sentence
    words: list[list[Reading]]
    multiwords: list[Reading]


def build_judges(held_out: Path, treebanks: Sequence[Path]) -> None:
    """Each step runs with the weights of those before it."""
    weights = shipped_weights()
    sentences = {code: halves(own)[0] for code, own in read_held_out(held_out).items()}
    model = remembering(Disambiguator.load("multi"))
    words = [choice for path in treebanks for choice in _word_choices(model, path)]
    weights["words, unscored"] = fit_choices(_unscored(words), _SETTLED)
    read = [it for own in sentences.values() for it in _read_held_out(model, own)]
    entries = [choice for it in read for choice in _entry_choices(it)]
    weights["words"] = fit_choices([*words, *entries], _SETTLED)
    phrases = [choice for it in read for choice in _multiword_choices(it)]
    weights["multiwords"] = fit_choices(phrases)
    weights["multiwords, unscored"] = fit_choices(_unscored(phrases))
    guesses = [choice for own in sentences.values() for choice in _guess_choices(model, own)]
    weights["guesses"] = priors = _as_priors(fit_choices(guesses))
    # The labels count a head's sense as wrong for being broader than the compound's. Users do not.
    priors["head"] = max(priors["head"], round(priors["near"] + 1, 2))
    # They have too few calques to learn from. One is preferred to the head's broader sense.
    priors["calque"] = round(priors["head"] + _CALQUE_OVER_HEAD, 2)
    coverage = [choice for own in sentences.values() for choice in _coverage_choices(model, own)]
    # Most languages have no weight of their own, so the other cues must serve without one.
    shared = fit_choices(_without(coverage, lambda cue: cue.startswith("in ")))
    weights["coverage"] = fit_choices(coverage, shared)
    WEIGHTS.write_text(json.dumps(weights, indent=1, sort_keys=True) + "\n")


def _as_priors(weights: dict[str, float]) -> dict[str, float]:
    """In the units of a sense's score, to which a prior is added."""
    scale = weights.pop(_SCORE)
    return {name: round(weight / scale, 2) for name, weight in weights.items()}


def _without(choices: Choices, is_hidden: Callable[[str], bool]) -> Choices:
    return [
        [({cue: v for cue, v in cues.items() if not is_hidden(cue)}, right) for cues, right in own]
        for own in choices
    ]


def _unscored(choices: Choices) -> Choices:
    return _without(choices, lambda cue: FIT in cue)


def _read(
    model: Disambiguator, code: str, texts: Iterable[str]
) -> Iterator[tuple[Sentence, list[list[Reading]], list[Reading]]]:
    """Each text as one sentence, with the readings of its tokens and of its multiwords."""
    pipeline, language = pipeline_of(model), language_named(code)
    finder = pipeline.lexicons.of(code).finder
    assert isinstance(finder, MultilingualFinder)
    sentences = [finder.prepare(Sentence(text, language.tokenize(text))) for text in texts]
    for sentence, vectors in zip(
        sentences, token_vectors(pipeline.encoder, sentences), strict=True
    ):
        yield sentence, *finder.readings(sentence, vectors)[1:]


def spare_sentences(treebank: Path) -> Iterator[GoldSentence]:
    """Those that `multi` was not trained on, and that are not measured."""
    n_words, last_measured = 0, listed_words(treebank)[-1].text
    for sentence in untrained_sentences(treebank, from_end=True):
        n_words += len(sentence.words)
        if n_words > _TREEBANK_WORDS or sentence.text == last_measured:
            return
        yield sentence


def _word_choices(model: Disambiguator, treebank: Path) -> Iterator[list[Option]]:
    golds = list(spare_sentences(treebank))
    read = _read(model, language_of(treebank), (gold.text for gold in golds))
    for gold, (sentence, words, _) in zip(golds, read, strict=True):
        for token, readings in zip(sentence.tokens, words, strict=True):
            parts = [it for it in gold.words if token.start <= it.start and it.end <= token.end]
            content = [it for it in parts if it.pos in CONTENT_TAGS]
            if len(content) > 1 or not parts:
                continue
            # A treebank's other auxiliaries are verbs of a wordnet as often as not.
            if not (content or parts[0].helps_participle) and parts[0].pos in ("AUX", "X"):
                continue
            right = _right_readings(readings, (content or parts)[0])
            yield [(it.cues | {FIT: it.fit}, any(it is own for own in right)) for it in readings]


def _right_readings(readings: list[Reading], gold: GoldWord) -> list[Reading]:
    if gold.pos not in CONTENT_TAGS:
        return [reading for reading in readings if reading.pos not in CONTENT_TAGS]
    lemmas = set(map(spelling, gold.lemmas))
    # A treebank cites a reflexive verb without its pronoun.
    same = [
        it
        for it in readings
        if it.senses and (spelling(it.senses[0].lemma) in lemmas or "reflexive" in it.cues)
    ]
    bare = [it for it in readings if not it.senses and it.pos in CONTENT_TAGS]
    is_name = gold.pos == "PROPN"
    if is_name:
        names = [reading for reading in (*same, *bare) if reading.pos == "PROPN"]
        return [it for it in names if it.senses] or [
            *names,
            *(it for it in same if it.pos == "NOUN"),
        ]
    common = [reading for reading in (*same, *bare) if reading.pos != "PROPN"]
    return [reading for reading in same if reading.pos == gold.pos] or common


def _read_held_out(model: Disambiguator, sentences: list[HeldOut]) -> Iterator[ReadTranslation]:
    read = _read(model, sentences[0].language, (it.text for it in sentences))
    return (ReadTranslation(it, *own) for it, own in zip(sentences, read, strict=True))


def _entry_choices(read: ReadTranslation) -> Iterator[list[Option]]:
    """A treebank cannot say whether a participle means its verb or an adjective, but these can."""
    spans = ((token.start, token.end) for token in read.sentence.tokens)
    readings = dict(zip(spans, read.words, strict=True))
    for word in read.held_out.words:
        start, end = read.held_out.spans[word.token]
        yield [
            (it.cues | {FIT: it.fit}, any(sense.label in word.labels for sense in it.senses))
            for it in readings.get((start, end), ())
            if it.senses and not it.senses[0].guessed and it.pos != "PROPN"
        ]


def _multiword_choices(read: ReadTranslation) -> Iterator[list[Option]]:
    """A multiword is right if the English has its sense, and wrong if it has its parts' instead."""

    def is_in_english(reading: Reading) -> bool:
        return any(sense.label in read.held_out.labels for sense in reading.senses)

    judge = ReadingJudge(None)
    for whole in read.multiwords:
        parts = [judge.ranked(read.words[i])[0][0] for i in whole.tokens]
        content = [part for part in parts if part.pos in CONTENT_TAGS]
        is_whole = is_in_english(whole)
        if is_whole or (content and all(map(is_in_english, content))):
            yield yes_or_no(multiword_cues(whole, parts), is_yes=is_whole)


def _guesser(model: Disambiguator, code: str) -> Guesser:
    return Guesser(wordnet_of(code), pipeline_of(model).lexicons.of(code).scorer)


def _guess_choices(model: Disambiguator, sentences: list[HeldOut]) -> Iterator[list[Option]]:
    code = sentences[0].language
    guesser, classifier = (
        _guesser(model, code),
        pipeline_of(model).lexicons.of(code).scorer.classifier,
    )
    for word, point in with_points(sentences, model):
        if not wordnet_of(code).senses(word.lemma, word.pos):
            evidence = guesser.evidence(word.lemma, word.pos, point)
            if word.labels[0] in evidence:
                scores = classifier.rows(np.array(list(evidence))).every_score(point[None])[0]
                yield [
                    (cues | {_SCORE: score}, word.chance_of(label))
                    for (label, cues), score in zip(evidence.items(), scores.tolist(), strict=True)
                ]


def _coverage_choices(model: Disambiguator, sentences: list[HeldOut]) -> Iterator[list[Option]]:
    code = sentences[0].language
    guesser, wordnet = _guesser(model, code), wordnet_of(code)
    words, points = zip(*with_points(sentences, model), strict=True)
    listed = (Mention(Target((0,), w.lemma, w.pos), wordnet.senses(w.lemma, w.pos)) for w in words)
    mentions = list(map(guesser.with_guesses, listed, points))
    every_cues = guesser.coverage_cues(mentions, np.array(points))
    classifier = pipeline_of(model).lexicons.of(code).scorer.classifier
    for word, point, mention, cues in zip(words, points, mentions, every_cues, strict=True):
        if cues:
            (scores,) = candidate_scores(classifier, point[None], [mention.candidates])
            is_right = mention.candidates[scores.argmax()].label == word.labels[0]
            # The answer is right if the wordnet has the sense, and the scores then find it.
            yield [(cues, 1 - cues["doubt"] if is_right else cues["doubt"]), ({}, not is_right)]
