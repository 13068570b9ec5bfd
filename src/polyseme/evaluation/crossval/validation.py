"""One cross-validation, from settings to a report."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.classifiers.linear import Rows
from polyseme.classifiers.methods import METHODS
from polyseme.disambiguator.encoding import lemmatizer_for, open_bare_encoder
from polyseme.encoders import Encoder, EncoderSettings
from polyseme.encoders.cache import CachedEncoder
from polyseme.encoders.static import StaticEncoder
from polyseme.evaluation.crossval import methods
from polyseme.evaluation.crossval.folds import MFS, RANDOM, WordScore, baseline, cross_validate
from polyseme.evaluation.crossval.methods import MLP, PLAIN_LOGISTIC, Classify
from polyseme.evaluation.crossval.report import report
from polyseme.evaluation.crossval.sample import FOLDS, Passage, Sample, Window
from polyseme.evaluation.crossval.vectors import MEAN, TARGET, example_vectors
from polyseme.training.recipe import LOGISTIC, MULTILINGUAL_ENCODER, Recipe

# The defaults were chosen on Senseval-3's verbs and adjectives, and on RUSSE's bts-rnc train.
_ENGLISH_ENCODER = "FacebookAI/roberta-base"
_INVERSE_PENALTIES = {LOGISTIC: 3.0, PLAIN_LOGISTIC: 1.0}
_BOTH = "both"
_WEIGHTS = {TARGET: {TARGET: 1.0}, MEAN: {MEAN: 1.0}, _BOTH: {TARGET: 1.0, MEAN: 0.5}}
# Snippets gain from being read whole. In paragraphs, the target's sentence does as well, for less.
_WORDS_IN_SNIPPET = 50
# With fewer, each example would get an atom to itself, and share nothing with the others.
_TOKENS_FOR_AN_ATOM = 10

_METHODS = (LOGISTIC, PLAIN_LOGISTIC, MLP, *METHODS, MFS, RANDOM)
_FOR_ENCODERS = ("encoder", "layers", "lemmatizer", "vector", "window", "carry_state", "shuffle")


@dataclass(frozen=True)
class Settings:
    """Each field is an option of `polyseme crossval`. None leaves the choice to the data."""

    method: str = LOGISTIC
    encoder: str | None = None
    layers: tuple[int, ...] | None = None
    lemmatizer: str | None = None
    vector: str | None = None
    window: Window | None = None
    inverse_penalty: float | None = None
    carry_state: bool = False
    shuffle: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in _METHODS:
            raise InputError(f"Unknown method '{self.method}'. Choose {', '.join(_METHODS)}.")
        if self.vector not in (None, *_WEIGHTS):
            raise InputError(f"Unknown vector '{self.vector}'. Choose {', '.join(_WEIGHTS)}.")
        if self.vector == _BOTH and self.method != LOGISTIC:
            raise InputError(f"--vector {_BOTH} needs --method {LOGISTIC}.")
        if self.inverse_penalty is not None and not 0 < self.inverse_penalty < np.inf:
            raise InputError(f"--inverse-penalty must be above 0, not {self.inverse_penalty}.")
        idle = [] if self.method in _INVERSE_PENALTIES else ["inverse_penalty"]
        for name in (*idle, *(_FOR_ENCODERS if self.method in (MFS, RANDOM) else ())):
            if getattr(self, name) != getattr(Settings, name):
                option = f"--{name.replace('_', '-')}"
                raise InputError(f"{option} cannot be used with --method {self.method}.")


def crossval(
    sample: Sample, settings: Settings, *, threads: int | None = None, device: str = "cpu"
) -> dict[str, Any]:
    if settings.method in (MFS, RANDOM):
        scores = [baseline(word, settings.method, settings.seed) for word in sample.words]
        seed = settings.seed if settings.method == RANDOM else None
        return report(sample, scores, {"method": settings.method, "seed": seed})
    usual = _ENGLISH_ENCODER if sample.language == "en" else MULTILINGUAL_ENCODER
    name = settings.encoder or usual
    wanted = EncoderSettings(name, settings.layers, lemmatizer=settings.lemmatizer)
    lemmatizer = lemmatizer_for(wanted)
    encoder = open_bare_encoder(
        wanted, carry_state=settings.carry_state, threads=threads, device=device
    )
    is_static = isinstance(encoder, StaticEncoder)
    if is_static and settings.vector not in (None, MEAN):
        raise InputError(f"In {name}, a word's vector is the same everywhere. Use --vector mean.")
    if not is_static and not settings.carry_state:
        encoder = CachedEncoder(encoder)
    vector = MEAN if is_static else _BOTH if settings.method == LOGISTIC else TARGET
    settings = replace(
        settings,
        vector=settings.vector or vector,
        inverse_penalty=settings.inverse_penalty or _INVERSE_PENALTIES.get(settings.method),
    )
    window = _default_window(sample) if settings.window is None else settings.window
    passages = [
        [example.passage(window, lemmatizer) for example in word.examples] for word in sample.words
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


def _default_window(sample: Sample) -> Window:
    mean_length = fmean(len(example.text.split()) for example in sample.examples)
    return "all" if mean_length <= _WORDS_IN_SNIPPET else "sentence"


def _features(
    passages: list[list[Passage]],
    encoder: Encoder,
    settings: Settings,
    threads: int | None,
    device: str,
) -> list[Rows]:
    vectors = []
    with stage("Reading the examples", sum(map(len, passages))) as advance:
        for own in passages:
            found = example_vectors(encoder, own)
            vectors.append(np.hstack([found[part] for part in _WEIGHTS[str(settings.vector)]]))
            advance(len(own))
    if settings.method not in METHODS or not METHODS[settings.method].is_sparse:
        return list(vectors)
    from polyseme.training.senses import train_coder

    # Atoms are learned without senses, so every fold can share them.
    texts = [passage.words for own in passages for passage in own]
    shuffled = [texts[i] for i in np.random.default_rng(settings.seed).permutation(len(texts))]
    n_atoms = min(Recipe.atoms, -(-sum(map(len, texts)) // _TOKENS_FOR_AN_ATOM))
    recipe = Recipe(("",), atoms=n_atoms, seed=settings.seed)
    coder = train_coder(shuffled, encoder, recipe, threads, device)
    return [coder.transform(own) for own in vectors]


def _classifier(settings: Settings) -> Classify:
    if settings.inverse_penalty:
        plain = methods.logistic(settings.inverse_penalty)
        weights = list(_WEIGHTS[str(settings.vector)].values())
        return methods.standardised(plain, weights) if settings.method == LOGISTIC else plain
    if settings.method == MLP:
        return methods.perceptron(settings.seed)
    return methods.from_sums(settings.method)


def _scores(sample: Sample, features: list[Rows], settings: Settings) -> list[WordScore]:
    classify, seed = _classifier(settings), settings.seed if settings.shuffle else None
    scores = []
    with stage("Cross-validating", len(sample.words)) as advance:
        for word, own in zip(sample.words, features, strict=True):
            scores.append(cross_validate(word, own, classify, seed))
            advance(1)
    return scores
