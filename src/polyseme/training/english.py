"""Learn what raw text needs: parts of speech, and which multiwords are meant as one."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_path, read_treebank, read_with_senses
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.finding import English
from polyseme.finders.english.multiwords import Match, features, fit_multiword_weights
from polyseme.finders.tagger import Tagger, fit_tagger, token_class
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.inventories.wordnet import WordNet
from polyseme.languages.tokens import tokenize
from polyseme.resources.datasets import catalogue
from polyseme.training.recipe import NO_TREEBANK, Recipe
from polyseme.training.sources import TRAINING_BATCH_TOKENS

logger = logging.getLogger(__name__)

_DEFAULT_TREEBANK = "ewt-train"
# The tagger's vectors are held in memory, about 1 GB for a base-size encoder.
_MOST_TREEBANK_TOKENS = 350_000


def find_treebank(recipe: Recipe) -> str | None:
    """The one that is named, or else the default one if it is on this machine."""
    if recipe.raw_text.treebank:
        return None if recipe.raw_text.treebank == NO_TREEBANK else recipe.raw_text.treebank
    if catalogue()[_DEFAULT_TREEBANK].find():
        return _DEFAULT_TREEBANK
    if not recipe.descent.teacher:
        logger.warning(
            "With no treebank, this model will not tag raw text. Name one with --treebank, "
            "or run `polyseme data fetch %s` and train again.",
            _DEFAULT_TREEBANK,
        )
    return None


def train_english(recipe: Recipe, encoder: Encoder, wordnet: WordNet) -> tuple[English | None, str]:
    """Also says where each part came from, for the card."""
    treebank = find_treebank(recipe)
    tagger = _train_tagger(corpus_path(treebank), encoder, recipe.seed) if treebank else None
    return with_multiwords(recipe, tagger, f"learned from `{treebank}`", wordnet, lambda: encoder)


def with_multiwords(
    recipe: Recipe,
    tagger: Tagger | None,
    tagger_origin: str,
    wordnet: WordNet,
    encoder: Callable[[], Encoder],
) -> tuple[English | None, str]:
    """They are learned if the recipe names a corpus for them, and otherwise borrowed."""
    if tagger is None:
        return None, "None: this model tags only text whose targets are given."
    if recipe.raw_text.multiwords:
        finder = EnglishFinder(wordnet, tagger, {})
        weights = _train_multiwords(corpus_path(recipe.raw_text.multiwords), encoder(), finder)
        weights_origin = f"learned from `{recipe.raw_text.multiwords}`"
    else:
        weights, weights_origin = None, "judged by the package's weights"
    origins = f"Parts of speech: {tagger_origin}. Multiwords: {weights_origin}."
    return English(tagger, weights), origins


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
    with stage("Finding multiwords"):
        cases = [case for sentence in read_with_senses(path) if (case := _case(sentence, finder))]
    examples = []
    verdicts = iter([own for _, own in cases])
    with stage("Learning multiwords", len(cases)) as advance:
        for batch in in_batches((raw for raw, _ in cases), TRAINING_BATCH_TOKENS):
            for raw, vectors in zip(batch, token_vectors(encoder, batch), strict=True):
                tags = finder.read(raw, vectors).tags
                examples += [(features(m, raw.tokens, tags), whole) for m, whole in next(verdicts)]
            advance(len(batch))
    if len({is_whole for _, is_whole in examples}) < 2:
        raise InputError(f"{path}: too few multiwords to learn from. Leave out --multiwords.")
    return fit_multiword_weights(examples)


def _case(
    sentence: Sentence, finder: EnglishFinder
) -> tuple[Sentence, list[tuple[Match, bool]]] | None:
    """The sentence as raw text, and whether the corpus takes each match in it as a multiword."""
    raw = replace(sentence, tokens=tokenize(sentence.text, sentence.start), targets=None)
    verdicts = list(_verdicts(sentence, raw, finder.matches(raw)))
    return (raw, verdicts) if verdicts else None


def _verdicts(gold: Sentence, raw: Sentence, matches: list[Match]) -> Iterator[tuple[Match, bool]]:
    targets = {
        (gold.tokens[t.tokens[0]].start, gold.tokens[t.tokens[-1]].end): t
        for t in gold.targets or ()
    }
    # Half of SemCor has only its verbs tagged, and says nothing about the rest.
    is_fully_tagged = any(target.pos != "VERB" for target in targets.values())
    for match in matches:
        start, end = raw.tokens[match.tokens[0]].start, raw.tokens[match.tokens[-1]].end
        inside = [(low, high) for low, high in targets if low < end and high > start]
        if whole := targets.get((start, end)):
            yield match, LETTER_OF_POS.get(whole.pos) == match.letter
        elif all(start <= low and high <= end for low, high in inside) and (
            is_fully_tagged or match.letter == "v"
        ):
            yield match, False
