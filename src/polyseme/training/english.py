"""Learn what raw text needs: parts of speech, and which multiwords are meant as one."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.corpora.reading import corpus_path, read_treebank, read_with_senses
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.judge import Judge
from polyseme.finders.english.weights import EnglishWeights
from polyseme.finders.tagger import Tagger, fit_tagger, token_class
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.inventories.wordnet import WordNet
from polyseme.resources.datasets import catalogue
from polyseme.training.judge.weights import fit_weights, indicators_alone, verdicts_of
from polyseme.training.recipe import NO_TREEBANK, Recipe
from polyseme.training.sources import TRAINING_BATCH_TOKENS

logger = logging.getLogger(__name__)

_DEFAULT_TREEBANK = "ewt-train"
# The tagger's vectors are held in memory, about 1 GB for a base-size encoder.
_MOST_TREEBANK_TOKENS = 350_000


def find_treebank(recipe: Recipe) -> str | None:
    """The treebank that is named, or else the default one if it is on this machine."""
    if recipe.raw_text.treebank:
        return None if recipe.raw_text.treebank == NO_TREEBANK else recipe.raw_text.treebank
    if catalogue()[_DEFAULT_TREEBANK].find():
        return _DEFAULT_TREEBANK
    if not recipe.prototypes.teacher:
        logger.warning(
            "With no treebank, this model will not tag raw text. Name one with --treebank, "
            "or run `polyseme data fetch %s` and train again.",
            _DEFAULT_TREEBANK,
        )
    return None


def train_english(
    recipe: Recipe, encoder: Encoder, wordnet: WordNet
) -> tuple[EnglishWeights | None, str]:
    """Train the part-of-speech tagger and multiword weights, and describe them for the card."""
    treebank = find_treebank(recipe)
    tagger = _train_tagger(corpus_path(treebank), encoder, recipe.seed) if treebank else None
    return with_multiwords(recipe, tagger, f"learned from `{treebank}`", wordnet, lambda: encoder)


def with_multiwords(
    recipe: Recipe,
    tagger: Tagger | None,
    tagger_origin: str,
    wordnet: WordNet,
    encoder: Callable[[], Encoder],
) -> tuple[EnglishWeights | None, str]:
    """Add multiword weights to a tagger: learned from `--multiwords`, or else the package's."""
    if tagger is None:
        return None, "None: this model tags only text whose targets are given."
    if recipe.raw_text.multiwords:
        finder = EnglishFinder(cast(Vocabulary, wordnet), tagger, Judge({}, None, {}))
        weights = _train_multiwords(corpus_path(recipe.raw_text.multiwords), encoder(), finder)
        weights_origin = f"learned from `{recipe.raw_text.multiwords}`"
    else:
        weights, weights_origin = None, "judged by the package's weights"
    origins = f"Parts of speech: {tagger_origin}. Multiwords: {weights_origin}."
    return EnglishWeights(tagger, weights), origins


def _train_tagger(path: Path, encoder: Encoder, seed: int) -> Tagger:
    n_tokens = sum(len(sentence.tokens) for sentence in read_treebank(path))
    stride = -(-n_tokens // _MOST_TREEBANK_TOKENS)
    if stride > 1:
        logger.warning("%s is large, so the tagger learns from one sentence in %d.", path, stride)
    sentences = [sentence for i, sentence in enumerate(read_treebank(path)) if i % stride == 0]
    classes = [token_class(token) for sentence in sentences for token in sentence.tokens]
    vectors = np.empty((len(classes), encoder.dim), np.float32)
    filled = 0
    with stage("Reading the treebank", len(classes)) as advance:
        for batch in in_batches(sentences, TRAINING_BATCH_TOKENS):
            block = np.concatenate(token_vectors(encoder, batch))
            vectors[filled : filled + len(block)] = block
            filled += len(block)
            advance(len(block))
    return fit_tagger(vectors, classes, seed)


def _train_multiwords(path: Path, encoder: Encoder, finder: EnglishFinder) -> dict[str, float]:
    with stage("Learning multiwords"):
        verdicts = verdicts_of(read_with_senses(path), "senses", finder, encoder)
        choices = [indicators_alone(choice) for own in verdicts for choice in own.on_matches()]
    if len({choice.are_right[0] for choice in choices}) < 2:
        raise InputError(f"{path}: too few multiwords to learn from. Leave out --multiwords.")
    return fit_weights(choices)
