"""One cross-validation, from settings to a report."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.methods import METHODS
from polyseme.classifiers.training_set import KnownSenses
from polyseme.disambiguator.encoding import lemmatizer_for, open_bare_encoder
from polyseme.encoders import Encoder
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.static import StaticEncoder
from polyseme.evaluation.crossval import methods
from polyseme.evaluation.crossval.folds import MFS, RANDOM, WordScore, baseline, cross_validate
from polyseme.evaluation.crossval.methods import MLP, PLAIN_LOGISTIC, STANDARDISED, Classify
from polyseme.evaluation.crossval.report import report
from polyseme.evaluation.crossval.sample import FOLDS, Sample, SamplePassage, passage_of
from polyseme.evaluation.crossval.settings import Settings, Window
from polyseme.evaluation.crossval.vectors import MEAN, TARGET, passage_vectors
from polyseme.saved import storage
from polyseme.training.counting import named_encoder
from polyseme.training.known_senses import known_senses_of
from polyseme.training.recipe import LOGISTIC, MULTILINGUAL_ENCODER, Recipe, SparseCodeOptions
from polyseme.training.senses import train_coder

# The defaults were chosen on Senseval-3's verbs and adjectives, and on RUSSE's bts-rnc train.
_ENGLISH_ENCODER = "FacebookAI/roberta-base"
_INVERSE_PENALTIES = {STANDARDISED: 3.0, PLAIN_LOGISTIC: 1.0, LOGISTIC: None}
_BOTH = "both"
_WEIGHTS = {TARGET: {TARGET: 1.0}, MEAN: {MEAN: 1.0}, _BOTH: {TARGET: 1.0, MEAN: 0.5}}
# Snippets gain from being read whole. In paragraphs, the target's sentence does as well, for less.
_WORDS_IN_SNIPPET = 50
# With fewer, each example would get an atom to itself, and share nothing with the others.
_TOKENS_FOR_AN_ATOM = 10


def _checked(settings: Settings) -> Settings:
    """The settings with the default method filled in, once their combination is checked."""
    is_in_space = settings.vectors.encoder in storage.built_in_names()
    method = settings.method or (LOGISTIC if is_in_space else STANDARDISED)
    if method not in (known := (*METHODS, STANDARDISED, MLP, MFS, RANDOM)):
        raise InputError(f"Unknown method '{method}'. Choose {', '.join(known)}.")
    if settings.vector not in (None, *_WEIGHTS):
        raise InputError(f"Unknown vector '{settings.vector}'. Choose {', '.join(_WEIGHTS)}.")
    if settings.vector == _BOTH and method not in (LOGISTIC, STANDARDISED):
        raise InputError(f"--vector {_BOTH} needs --method {LOGISTIC} or {STANDARDISED}.")
    for option in settings.chosen().keys() - {"--method", "--seed"}:
        is_idle = option == "--inverse-penalty" and method not in _INVERSE_PENALTIES
        if is_idle or method in (MFS, RANDOM):
            raise InputError(f"{option} cannot be used with --method {method}.")
    return replace(settings, method=method)


def crossval(
    sample: Sample, settings: Settings, *, threads: int | None = None, device: str = "cpu"
) -> dict[str, Any]:
    settings = _checked(settings)
    if settings.method in (MFS, RANDOM):
        scores = [baseline(word, str(settings.method), settings.seed) for word in sample.words]
        seed = settings.seed if settings.method == RANDOM else None
        return report(sample, scores, {"method": settings.method, "seed": seed})
    usual = _ENGLISH_ENCODER if sample.language == "en" else MULTILINGUAL_ENCODER
    _, wanted = named_encoder(Recipe(vectors=settings.vectors), usual)
    name = wanted.name
    lemmatizer = lemmatizer_for(wanted)
    encoder = open_bare_encoder(
        wanted, carry_state=settings.carry_state, threads=threads, device=device
    )
    is_static = isinstance(encoder, StaticEncoder)
    if is_static and settings.vector not in (None, MEAN):
        raise InputError(f"In {name}, a word's vector is the same everywhere. Use --vector mean.")
    if not is_static and not settings.carry_state:
        encoder = CachedEncoder(encoder)
    vector = MEAN if is_static else _BOTH if settings.method == STANDARDISED else TARGET
    settings = replace(
        settings,
        vector=settings.vector or vector,
        inverse_penalty=settings.inverse_penalty or _INVERSE_PENALTIES.get(str(settings.method)),
    )
    window = _default_window(sample, settings) if settings.window is None else settings.window
    passages = [
        [passage_of(example, window, lemmatizer) for example in word.examples]
        for word in sample.words
    ]
    features = _features(passages, encoder, settings, threads, device)
    scores = _scores(sample, features, settings)
    signature = {
        "method": settings.method,
        "C": settings.inverse_penalty and f"{settings.inverse_penalty:g}",
        "encoder": Path(name).resolve().name,
        "layers": ",".join(map(str, encoder.settings.layers or ())),
        "precision": encoder.settings.precision,
        "state": "carried" if settings.carry_state else None,
        "lemmatizer": lemmatizer and Path(lemmatizer.name).name,
        "vector": settings.vector,
        "window": window,
        "folds": f"{FOLDS}-{'shuffled' if settings.shuffle else 'in-order'}",
        "seed": settings.seed,
    }
    return report(sample, scores, signature)


def _default_window(sample: Sample, settings: Settings) -> Window:
    """`train` reads only the target's sentence."""
    mean_length = fmean(len(example.text.split()) for example in sample.examples)
    return "all" if settings.method != LOGISTIC and mean_length <= _WORDS_IN_SNIPPET else "sentence"


def _features(
    passages: list[list[SamplePassage]],
    encoder: Encoder,
    settings: Settings,
    threads: int | None,
    device: str,
) -> list[Rows]:
    vectors = []
    with stage("Reading the examples", sum(map(len, passages))) as advance:
        for own in passages:
            found = passage_vectors(encoder, own)
            vectors.append(np.hstack([found[part] for part in _WEIGHTS[str(settings.vector)]]))
            advance(len(own))
    if settings.method not in METHODS or not METHODS[settings.method].is_sparse:
        return list(vectors)
    # Atoms are learned without senses, so every fold can share them.
    texts = [passage.words for own in passages for passage in own]
    shuffled = [texts[i] for i in np.random.default_rng(settings.seed).permutation(len(texts))]
    n_atoms = min(SparseCodeOptions.atoms, -(-sum(map(len, texts)) // _TOKENS_FOR_AN_ATOM))
    coder = train_coder(
        shuffled, encoder, SparseCodeOptions(n_atoms), settings.seed, threads, device
    )
    return [coder.transform(own) for own in vectors]


def _classifier(settings: Settings, known_senses: KnownSenses | None) -> Classify:
    if settings.method == MLP:
        return methods.perceptron(settings.seed)
    fit = METHODS[PLAIN_LOGISTIC if settings.method == STANDARDISED else str(settings.method)].fit
    if settings.inverse_penalty:
        fit = partial(fit, inverse_penalty=settings.inverse_penalty)  # type: ignore[call-arg]
    weights = list(_WEIGHTS[str(settings.vector)].values())
    classify = methods.fitted(fit, known_senses)
    return methods.standardised(classify, weights) if settings.method == STANDARDISED else classify


def _scores(sample: Sample, features: list[Rows], settings: Settings) -> list[WordScore]:
    seed = settings.seed if settings.shuffle else None
    has_known_senses = (
        settings.vectors.encoder in storage.built_in_names() and settings.vector == TARGET
    )
    scores = []
    with stage("Cross-validating", len(sample.words)) as advance:
        for word, own in zip(sample.words, features, strict=True):
            senses = sorted({example.label.casefold() for example in word.examples})
            known_senses = (
                known_senses_of(word.examples[0].lemma, senses, sample.language)
                if has_known_senses
                else None
            )
            scores.append(cross_validate(word, own, _classifier(settings, known_senses), seed))
            advance(1)
    return scores
