"""Train a model of a user's own senses, from sheets, glossaries and wordnets."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.base.text import UNTAGGED, Sentence, plain_forms
from polyseme.classifiers.calibration import Calibration, fit_calibration
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.methods import method_named
from polyseme.corpora.sheets import Sheets, example, examples, read_sheets
from polyseme.disambiguator import storage
from polyseme.disambiguator.encoding import open_encoder
from polyseme.disambiguator.parts import Atoms, Parts
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.pooling import features_of, in_batches, span_vector, token_vectors
from polyseme.formats.sheet import SenseRecord
from polyseme.inventories import Sense
from polyseme.inventories.glossary import Glossary
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.languages.readings import detect_language
from polyseme.languages.word_matcher import WordMatcher
from polyseme.training.card import sheet_card
from polyseme.training.few_examples import Instance, cross_validate, fitting
from polyseme.training.glossary import build_glossary
from polyseme.training.recipe import (
    LOGISTIC,
    PROTOTYPES,
    Recipe,
    encoder_for,
)
from polyseme.training.review import Review, Trial, review
from polyseme.training.senses import train_coder

logger = logging.getLogger(__name__)

_LANGUAGE_SAMPLE = 500
_ENOUGH_TO_CALIBRATE = 10

Lesson = tuple[Instance, Sentence]


def train_on_sheets(
    recipe: Recipe, paths: Sequence[Path], threads: int | None, device: str
) -> tuple[Parts, Review]:
    base = _base(recipe.base) if recipe.base else None
    method = base.method if base else recipe.method or LOGISTIC
    is_sparse = not base and method != LOGISTIC and method_named(method).is_sparse
    sheets = read_sheets(paths, recipe.reading)
    language = "en" if base else language_of(sheets, recipe.language)
    shown = list(examples(sheets, language))
    glossary = build_glossary(sheets.records, shown, language, base.wordnet if base else None)
    lessons = [*_from_examples(shown, glossary), *_from_definitions(glossary, base)]
    if not lessons:
        raise InputError(f"{paths[0]}: there is no usable example or definition to learn from.")

    name = recipe.encoder or encoder_for(language)
    encoder = CachedEncoder(
        base.open_encoder(threads, device)
        if base
        else open_encoder(recipe.encoder_settings(name), threads=threads, device=device)
    )
    instances, sentences = (list(column) for column in zip(*lessons, strict=True))
    vectors = _target_vectors(encoder, sentences)
    transformer, atoms = base.transformer(threads, device) if base else None, None
    if is_sparse:
        sample = [plain_forms(sentence.forms) for sentence in sentences]
        transformer = coder = train_coder(sample, encoder, recipe, threads, device)
        atoms = Atoms(coder.atoms, coder.penalty, np.zeros(len(coder.atoms)))
    features = features_of(vectors, transformer)

    fit = fitting(method, features, instances, glossary.n_labels, base)
    trials = cross_validate(fit, features, instances)
    classifier = fit(range(len(instances)))
    if base and not base.projection:
        classifier = classifier.rounded()
    calibration = base.calibration if base else _calibration(trials, method)
    gold = [instance.gold for instance in instances if not instance.is_definition]
    result = review(language, glossary.own_senses(), gold, trials, calibration, sheets.unused)
    recipe = replace(recipe, method=method, encoder=name, language=language) if not base else recipe
    card = sheet_card(recipe, encoder.settings, method, result)
    if base:
        return replace(base, inventory=glossary, classifier=classifier, card=card), result
    return Parts(
        encoder.settings, method, glossary, atoms, classifier, calibration, None, card
    ), result


def _base(name: str) -> Parts:
    base, _ = storage.load(storage.locate(name))
    if (
        isinstance(base.inventory, Glossary)
        or base.method not in ("nppmi", PROTOTYPES)
        or not base.english
    ):
        raise InputError(
            f"--base {name}: senses can be added only to an nppmi or prototypes model of WordNet's "
            "senses that tags raw text, such as en-base. Give all your sheets to one run."
        )
    return base


def language_of(sheets: Sheets, named: str | None) -> str:
    stride = len(sheets.records) // _LANGUAGE_SAMPLE + 1
    texts = (
        text
        for record in sheets.records[::stride]
        for text in [usage.text for usage in record.usages]
        or [f"{record.word} {record.definition}"]
    )
    language = named or sheets.language or detect_language(" ".join(texts))
    if not named:
        logger.info("The language is taken to be '%s'. If that is wrong, use --language.", language)
    if WordMatcher({record.word for record in sheets.records}, language, {}).matches_strings:
        logger.warning(
            "There is no lemmatiser for '%s', or it has no spaces between words, so words are "
            "matched as strings. Mark other forms in the examples, [so], and they are learned.",
            language,
        )
    return language


def _every_sense(glossary: Glossary, word: str) -> tuple[Sense, ...]:
    tags = POS_OF_LETTER.values()
    return tuple(dict.fromkeys(sense for pos in tags for sense in glossary.senses(word, pos)))


def _candidates(glossary: Glossary, sense: Sense) -> tuple[Sense, ...]:
    if sense.pos and sense.pos in POS_OF_LETTER.values():
        return glossary.senses(sense.lemma, sense.pos)
    return _every_sense(glossary, sense.lemma)


def _from_examples(
    shown: Sequence[tuple[SenseRecord, Sentence]], glossary: Glossary
) -> Iterator[Lesson]:
    for record, sentence in shown:
        if sense := glossary.named(record.word, record.sense):
            candidates = _candidates(glossary, sense)
            yield Instance(record.place, sentence.text, sense, candidates, False), sentence


def _from_definitions(glossary: Glossary, base: Parts | None) -> Iterator[Lesson]:
    """ "word: its definition" stands in for an example.

    A sense that was WordNet's only one has no weights, and needs some now that it has a rival.
    """
    senses = glossary.own_senses()
    if base:
        rivals = {rival for own in senses for rival in _every_sense(glossary, own.lemma)}
        senses += sorted(
            (s for s in rivals - set(senses) if not _has_weights(base.classifier, s.label)),
            key=lambda sense: sense.key,
        )
    for sense in senses:
        about = glossary.describe(sense)
        if meaning := about.definition or ", ".join(about.synonyms) or about.supersense:
            word = sense.lemma.replace("_", " ")
            record = SenseRecord("", sense.lemma, sense.key, sense.pos or UNTAGGED)
            sentence = example(record, f"{word}: {meaning}", (0, len(word)), glossary.language)
            yield Instance("", sentence.text, sense, _candidates(glossary, sense), True), sentence


def _has_weights(classifier: LinearClassifier, label: int) -> bool:
    return bool(abs(classifier.weights[[label]]).sum())


def _target_vectors(encoder: Encoder, sentences: Sequence[Sentence]) -> list[Vectors]:
    vectors = []
    with stage("Reading the examples", len(sentences)) as advance:
        for batch in in_batches(sentences):
            vectors += [
                span_vector(own, target.tokens).copy()
                for sentence, own in zip(batch, token_vectors(encoder, batch), strict=True)
                for target in sentence.targets or ()
            ]
            advance(len(batch))
    return vectors


def _calibration(trials: Sequence[Trial], method: str) -> Calibration:
    usable = [trial for trial in trials if trial.was_learnable]
    if len(usable) < _ENOUGH_TO_CALIBRATE:
        logger.warning("With so few examples, confidences rank senses but are not calibrated.")
        return Calibration()
    right = [np.array([s.label == t.gold.label for s in t.candidates]) for t in usable]
    return fit_calibration(
        [trial.scores for trial in usable], right, are_log_odds=method == LOGISTIC
    )
