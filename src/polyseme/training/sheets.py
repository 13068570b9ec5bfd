"""Train a model of a user's own senses, from sheets, glossaries and wordnets."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import counted, stage
from polyseme.base.text import Sentence, plain_forms
from polyseme.classifiers.calibration import Calibration, fit_calibration
from polyseme.classifiers.likeness import POINT_SCALE, learn_likeness
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.methods import method_named
from polyseme.classifiers.space import Atoms
from polyseme.classifiers.training_set import KnownSenses
from polyseme.corpora.examples import example_vectors
from polyseme.disambiguator.encoding import encoder_of, is_built_in, open_encoder
from polyseme.encoders import Encoder
from polyseme.encoders.cache import CachedEncoder
from polyseme.finders.scorer import features_of
from polyseme.inventories import Sense
from polyseme.inventories.glossary import Glossary
from polyseme.inventories.probes import Probe, idle_uses, old_uses
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.languages.word_matcher import WordMatcher
from polyseme.saved import storage
from polyseme.saved.one_language import in_language
from polyseme.saved.parts import Parts
from polyseme.training.adding import adding_to, open_base
from polyseme.training.card import sheet_card
from polyseme.training.counting import named_encoder
from polyseme.training.few_examples import FeatureRow, Kind, cross_validate, training_set_of
from polyseme.training.glossary import build_glossary
from polyseme.training.known_senses import known_senses_of
from polyseme.training.recipe import (
    LOGISTIC,
    Recipe,
    encoder_for,
)
from polyseme.training.review import Review, Trial, review
from polyseme.training.senses import train_coder
from polyseme.uses.labelled import Sheets, labelled_uses, language_of
from polyseme.uses.use import Use

logger = logging.getLogger(__name__)

_ENOUGH_TO_CALIBRATE = 10

TrainingExample = tuple[FeatureRow, Sentence]


def train_on_sheets(
    recipe: Recipe, sheets: Sheets, threads: int | None, device: str
) -> tuple[Parts, Review]:
    base = open_base(recipe.base) if recipe.base else None
    method = None if base else method_named(recipe.method or LOGISTIC)
    language = language_of(sheets, recipe.language or (base.language if base else None))
    base = base and in_language(base, language)
    if base and base.inventory.language != language:
        raise InputError(f"--base {recipe.base} reads '{base.language}', and not '{language}'.")
    shown = labelled_uses(sheets, language)
    glossary = build_glossary(sheets.records, shown, language, base.inventory if base else None)
    if WordMatcher((), language, glossary.listed).matches_strings:
        logger.warning(
            "There is no lemmatiser for '%s', or it has no spaces between words, so words are "
            "matched as strings. Mark other forms in the examples, [so], and they are learned.",
            language,
        )
    taught = [*_from_examples(shown, glossary), *_from_definitions(glossary, base)]
    if not taught:
        raise InputError("There is no usable example or definition to learn from.")
    if base:
        taught += _probes(glossary, base)
    else:
        _warn_of_only_senses(glossary)
    instances, sentences = (list(column) for column in zip(*taught, strict=True))

    if base:
        encoder, fit = encoder_of(base, threads, device), adding_to(base, instances)
        parts = replace(base, inventory=glossary)
    else:
        assert method
        recipe = replace(recipe, method=recipe.method or LOGISTIC, language=language)
        recipe, settings = named_encoder(recipe, _usual_encoder(recipe, language))
        encoder, fit = open_encoder(settings, threads=threads, device=device), method.fit
        parts = _untrained(recipe, glossary, encoder, sentences, threads, device)
    with stage("Reading the examples", len(sentences)) as advance:
        vectors = example_vectors(CachedEncoder(encoder), counted(sentences, advance))
    features = features_of(vectors, parts.transformer(threads, device))

    def known_senses(senses: Sequence[Sense]) -> KnownSenses | None:
        if base or parts.atoms or not is_built_in(parts.encoder):
            return None
        return known_senses_of(senses[0].lemma, [sense.key for sense in senses], language)

    training_set = training_set_of(features, instances, glossary.n_labels, known_senses)
    trials = cross_validate(fit, training_set, instances)
    calibration = base.calibration if base else _calibration(trials, parts.method)
    gold = [instance.gold for instance in instances if instance.kind == "example"]
    result = review(language, glossary.own_senses(), gold, trials, calibration, sheets.unused)
    card = sheet_card(recipe, parts.encoder, parts.method, result, sheets.labelling_models())
    if not base:
        is_example = np.array([instance.kind == "example" for instance in instances])
        usual = POINT_SCALE if is_built_in(parts.encoder) else None
        dense = replace(training_set, features=features_of(vectors, None))
        parts = replace(parts, likeness=learn_likeness(dense, is_example, usual))
    return replace(parts, classifier=fit(training_set), calibration=calibration, card=card), result


def _warn_of_only_senses(glossary: Glossary) -> None:
    counts = Counter(sense.lemma for sense in glossary.own_senses())
    if lone := [word for word, n in counts.items() if n == 1]:
        others = f" (and so for {len(lone) - 1:,} more words)" * (len(lone) > 1)
        logger.warning(
            "'%s' has one sense, which every use of it will get%s. Add its other senses, or have "
            "yours compete with WordNet's: --base en-small",
            lone[0],
            others,
        )


def _usual_encoder(recipe: Recipe, language: str) -> str:
    """The default encoder. `--layers` and the papers' methods need a plain transformer."""
    takes_points = recipe.method == LOGISTIC and not recipe.vectors.layers
    return storage.DEFAULT_MODEL if takes_points and language == "en" else encoder_for(language)


def _untrained(
    recipe: Recipe,
    glossary: Glossary,
    encoder: Encoder,
    sentences: Sequence[Sentence],
    threads: int | None,
    device: str,
) -> Parts:
    """A model with no classifier yet. Its atoms are learned, if the method is a sparse one."""
    atoms = None
    if method_named(recipe.method).is_sparse:
        sample = [plain_forms(sentence.forms) for sentence in sentences]
        coder = train_coder(
            sample, CachedEncoder(encoder), recipe.coding, recipe.seed, threads, device
        )
        atoms = Atoms(coder.atoms, coder.penalty, np.zeros(len(coder.atoms)))
    blank = LinearClassifier.of(np.zeros((0, encoder.dim)))
    return Parts(
        encoder.settings, str(recipe.method), glossary, atoms, blank, Calibration(), None, ""
    )


def _candidates(glossary: Glossary, sense: Sense) -> tuple[Sense, ...]:
    if sense.pos and sense.pos in POS_OF_LETTER.values():
        return glossary.senses(sense.lemma, sense.pos)
    return glossary.every_sense(sense.lemma)


def _from_examples(shown: Sequence[Use], glossary: Glossary) -> Iterator[TrainingExample]:
    for use in shown:
        if (sentence := use.sentence) and (sense := glossary.named(use.lemma, use.label)):
            candidates = _candidates(glossary, sense)
            yield FeatureRow(use.source, sentence.text, sense, candidates), sentence


def _from_definitions(glossary: Glossary, base: Parts | None) -> Iterator[TrainingExample]:
    """ "word: its definition" stands in for an example.

    A sense that was WordNet's only one has no weights, and needs some now that it has a rival.
    """
    first = base.inventory.n_labels if base else 0
    senses = [sense for sense in glossary.own_senses() if sense.label >= first]
    if base:
        rivals = {rival for own in senses for rival in glossary.every_sense(own.lemma)}
        senses += sorted(
            (s for s in rivals - set(senses) if not _has_weights(base.classifier, s.label)),
            key=lambda sense: sense.key,
        )
    for sense in senses:
        about = glossary.describe(sense)
        if meaning := about.definition or ", ".join(about.synonyms) or about.supersense:
            word = sense.lemma.replace("_", " ")
            use = Use(word, f"{word}: {meaning}", (0, len(word)), "", language=glossary.language)
            sentence = use.in_sentence()
            yield (
                FeatureRow("", sentence.text, sense, _candidates(glossary, sense), "definition"),
                sentence,
            )


def _probes(glossary: Glossary, base: Parts) -> Iterator[TrainingExample]:
    """Uses of the older senses that each new one competes with."""
    first = base.inventory.n_labels
    new = (sense for sense in glossary.own_senses() if sense.label >= first)
    for candidates in dict.fromkeys(_candidates(glossary, sense) for sense in new):
        old = [sense for sense in candidates if sense.label < first]
        uses: list[tuple[Sense, Probe, Kind]] = [
            (s, use, "probe") for s in old for use in old_uses(base.inventory, s)
        ]
        for sense in old[:1]:
            idle = idle_uses(sense.lemma.replace("_", " "), glossary.language)
            uses += [(sense, use, "idle") for use in idle]
        for sense, use, kind in uses:
            sentence = Use(sense.lemma, *use, "", language=glossary.language).in_sentence()
            yield FeatureRow("", sentence.text, sense, candidates, kind), sentence


def _has_weights(classifier: LinearClassifier, label: int) -> bool:
    return bool(abs(classifier.weights[[label]]).sum())


def _calibration(trials: Sequence[Trial], method: str) -> Calibration:
    usable = [trial for trial in trials if trial.was_learnable]
    if len(usable) < _ENOUGH_TO_CALIBRATE:
        logger.warning("With so few examples, confidences rank senses but are not calibrated.")
        return Calibration()
    right = [np.array([s.label == t.gold.label for s in t.candidates]) for t in usable]
    return fit_calibration(
        [trial.scores for trial in usable], right, are_log_odds=method == LOGISTIC
    )
