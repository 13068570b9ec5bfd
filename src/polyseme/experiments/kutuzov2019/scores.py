"""Score every model, check and control on one input, by the authors' protocol."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from polyseme.base.products import unit_rows
from polyseme.base.progress import stage
from polyseme.base.words import word_key
from polyseme.classifiers.methods import METHODS
from polyseme.disambiguator.encoding import open_bare_encoder
from polyseme.encoders import Encoder, EncoderSettings, Vectors
from polyseme.encoders.elmo.architecture import Architecture
from polyseme.evaluation.crossval import folds
from polyseme.evaluation.crossval.folds import WordScore, baseline, cross_validate
from polyseme.evaluation.crossval.methods import PLAIN_LOGISTIC, fitted, perceptron
from polyseme.evaluation.crossval.sample import SamplePassage, SampleWord, passage_of
from polyseme.evaluation.crossval.settings import Window
from polyseme.evaluation.crossval.vectors import MEAN, TARGET, passage_vectors
from polyseme.experiments.kutuzov2019 import paper
from polyseme.experiments.kutuzov2019.models import KutuzovStudy, Models
from polyseme.formats.pretrained import PretrainedElmo
from polyseme.languages.lemmatizers import Lemmatizer


def score_input(
    words: Sequence[SampleWord],
    kind: str,
    models: Models,
    study: KutuzovStudy,
    threads: int | None,
    device: str,
) -> dict[str, list[WordScore]]:
    """For each row of the tables, each word's score."""

    def opened(name: str, carry_state: bool) -> Encoder:
        settings = EncoderSettings(name)
        return open_bare_encoder(settings, carry_state=carry_state, threads=threads, device=device)

    seed, files = study.training.seed, models.elmo[kind]
    elmo = opened(files.name, study.carry_state)
    sgns = opened(models.sgns[kind].name, False) if models.sgns else None
    with tempfile.TemporaryDirectory() as folder:
        _write_untrained_twin(files, Path(folder), seed)
        untrained = opened(folder, study.carry_state)
    regression, rng = fitted(METHODS[PLAIN_LOGISTIC].fit), np.random.default_rng(seed)
    scores: dict[str, list[WordScore]] = {}
    with stage(f"Cross-validating on {kind}", len(words)) as advance:
        for word in words:
            features = _features(word, models.lemmatizers[kind], elmo, untrained, sgns)
            noise = rng.standard_normal((len(word.examples), paper.NOISE_DIM), np.float32)
            features[paper.NOISE] = unit_rows(noise)
            own = {row: cross_validate(word, rows, regression) for row, rows in features.items()}
            own[paper.MLP] = cross_validate(word, features[paper.ELMO], perceptron(seed))
            own[paper.RANDOM] = baseline(word, folds.RANDOM, seed)
            own[paper.MFS] = baseline(word, folds.MFS)
            for row, score in own.items():
                scores.setdefault(row, []).append(score)
            advance(1)
    return scores


def _write_untrained_twin(files: PretrainedElmo, folder: Path, seed: int) -> None:
    from polyseme.pretraining.elmo.folder import write_untrained

    write_untrained(Architecture.from_options(files.options.json(), files.name), folder, seed)


def _passages(
    word: SampleWord, lemmatizer: Lemmatizer, window: Window = "all"
) -> list[SamplePassage]:
    return [passage_of(example, window, lemmatizer, words_only=True) for example in word.examples]


def _features(
    word: SampleWord,
    lemmatizer: Lemmatizer,
    elmo: Encoder,
    untrained: Encoder,
    sgns: Encoder | None,
) -> dict[str, Vectors]:
    whole, cropped = _passages(word, lemmatizer), _passages(word, lemmatizer, paper.CROPPED_WINDOW)
    trained, control = passage_vectors(elmo, whole), passage_vectors(untrained, whole)
    return {
        **({paper.SGNS: passage_vectors(sgns, whole)[MEAN]} if sgns else {}),
        paper.ELMO_MEAN: trained[MEAN],
        paper.ELMO: trained[TARGET],
        paper.CROPPED: passage_vectors(elmo, cropped)[TARGET],
        paper.UNTRAINED_MEAN: control[MEAN],
        paper.UNTRAINED: control[TARGET],
    }


def describe_sample(
    words: Sequence[SampleWord], lemmatizers: dict[str, Lemmatizer]
) -> dict[str, float]:
    """The figures of Table 3."""
    tokens, lemmas = (
        [passage for word in words for passage in _passages(word, lemmatizers[kind])]
        for kind in paper.INPUTS
    )
    forms, found = (
        [" ".join(passage.words[i] for i in passage.target) for passage in passages]
        for passages in (tokens, lemmas)
    )
    expected = [word.name for word in words for _ in word.examples]
    figures = (
        len(words),
        len(set(forms)),
        len(set(found)),
        len(tokens) / len(words),
        fmean(len(passage.words) for passage in tokens),
        fmean(len(set(word.labels)) for word in words),
        100 * fmean(word_key(a) != word_key(b) for a, b in zip(found, expected, strict=True)),
    )
    return dict(zip(paper.PROPERTIES, figures, strict=True))
