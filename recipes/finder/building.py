"""Learn the weights that the package ships for finding English words."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import cast

import safetensors.numpy

from polyseme.base.errors import InputError
from polyseme.base.files import staged
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.corpora.reading import corpus_path
from polyseme.encoders.cache import CachedEncoder
from polyseme.finders.english import weights as shipped
from polyseme.finders.english.finder import EnglishFinder
from polyseme.finders.english.judge import Judge
from polyseme.finders.english.morphology import Morphology
from polyseme.inventories.vocabulary import Vocabulary
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.model import Disambiguator, pipeline_of
from polyseme.training.judge.verdicts import Choice, Marking, Verdicts, is_fully_tagged
from polyseme.training.judge.weights import as_raw, fit_weights, indicators_alone, verdicts_of
from polyseme.training.sources import SenseCorpus
from recipes.finder.corpora import read_parseme, read_streusle
from recipes.finder.name_examples import NameExamples
from recipes.finder.name_use import count_name_use

# One sentence in so many is also read in capitals, to stand for headlines.
_CASELESS_ONE_IN = 5
# One in so many of those that name people is also read with other names.
_RENAMED_ONE_IN = 2
# Each frame is filled once for so many of the corpus's sentences.
_SENTENCES_FOR_A_FILLING = 400
# STREUSLE is small and modern, so it counts several times.
_STREUSLE_TIMES = 3
# Log-odds that are added after fitting. SemCor leaves apart many multiwords that WordNet lists,
# and those that it joins fit better than they will elsewhere, as the prototypes were made from it.
_BONUSES = {f"{letter} {kind}": 0.8 for letter in "nvar" for kind in ("spaced", "solid")}
# The other corpora mark only idiomatic particles, but WordNet also lists "put together".
_BONUSES["split plainly True"] = 2.0


class ChoiceCollector:
    """Reads corpora as a model of the shared space reads raw text, and keeps the judge's choices.

    The vectors are cached, so only the first run encodes.
    """

    def __init__(self, model: Disambiguator, name_use: Mapping[str, str]) -> None:
        pipeline = pipeline_of(model)
        lexicon, factory = pipeline.lexicons.of("en"), pipeline.parts.finder_factory
        if not (lexicon.scorer.space and lexicon.inventory.wordnet and factory):
            raise InputError(f"{model.name} is not a model of the shared space, as en-small is.")
        wordnet = cast(Vocabulary, lexicon.inventory.wordnet)
        self._finder = EnglishFinder(wordnet, factory.tagger, Judge({}, lexicon.scorer, name_use))
        self._examples = NameExamples(wordnet, name_use, seed=0)
        self._encoder = CachedEncoder(pipeline.encoder)
        self.on_matches: list[Choice] = []
        self.on_words: list[Choice] = []

    def _verdicts(self, sentences: Iterable[Sentence], marking: Marking) -> Iterator[Verdicts]:
        return verdicts_of(sentences, marking, self._finder, self._encoder)

    def add_senses(self, sentences: Sequence[Sentence]) -> None:
        whole = list(filter(is_fully_tagged, sentences))
        capitals = map(_in_capitals, whole[::_CASELESS_ONE_IN])
        verbs = (own for own in sentences if not is_fully_tagged(own) and self._has_verb(own))
        for own in self._verdicts(chain(whole, capitals, verbs), "senses"):
            self.on_matches += own.on_matches()
            self.on_words += own.on_words()

    def _has_verb(self, sentence: Sentence) -> bool:
        """Where only verbs are tagged, no other sentence is worth encoding."""
        return any(match.letter == "v" for match in self._finder.matches(as_raw(sentence)))

    def add_names(self, sentences: Sequence[Sentence]) -> None:
        whole = list(filter(is_fully_tagged, sentences))
        renamed = self._examples.renamed(whole[::_RENAMED_ONE_IN])
        framed = self._examples.framed(len(whole) // _SENTENCES_FOR_A_FILLING + 1)
        for own in self._verdicts(chain(renamed, framed), "names"):
            self.on_words += own.on_words()

    def add_multiwords(self, sentences: Iterable[Sentence], marking: Marking, times: int) -> None:
        for own in self._verdicts(sentences, marking):
            self.on_matches += list(own.on_matches()) * times


def _in_capitals(sentence: Sentence) -> Sentence:
    return replace(sentence, text=sentence.text.upper()) if sentence.text.isascii() else sentence


def fitted(on_matches: Sequence[Choice], on_words: Sequence[Choice]) -> dict[str, dict[str, float]]:
    readings = fit_weights(on_matches) | fit_weights(on_words)
    for indicator, bonus in _BONUSES.items():
        readings[indicator] = round(readings.get(indicator, 0) + bonus, 2)
    on_names = [choice for choice in on_words if choice.is_on_name]
    return {
        shipped.READINGS: readings,
        shipped.MULTIWORDS: fit_weights(list(map(indicators_alone, on_matches))),
        shipped.NAMES: fit_weights(list(map(indicators_alone, on_names))),
    }


def build_finder(
    model: Disambiguator,
    corpus: str,
    streusle: Path,
    parseme: Sequence[Path],
    names: tuple[Path, Path] | None,
    folder: Path,
) -> None:
    """`names` are a census and a text. Without them, the shipped table of names is kept."""
    wordnet = shipped_wordnet()
    marked = list(read_streusle(streusle)), [s for path in parseme for s in read_parseme(path)]
    entries = Morphology(wordnet).entries
    name_use = count_name_use(*names, entries) if names else shipped.shipped_name_use()
    choices = ChoiceCollector(model, name_use)
    labelled = SenseCorpus(corpus, corpus_path(corpus), wordnet, main=True, seed=0)
    sentences = [sentence for sentence, is_held_out in labelled.marked() if not is_held_out]
    with stage(f"Reading {corpus}"):
        choices.add_senses(sentences)
        choices.add_names(sentences)
    with stage("Reading the multiwords"):
        choices.add_multiwords(marked[0], "multiwords", _STREUSLE_TIMES)
        choices.add_multiwords(marked[1], "verbs", 1)
    with stage("Fitting"):
        weights = fitted(choices.on_matches, choices.on_words)
    tensors = {name: shipped.packed_weights(own) for name, own in weights.items()}
    tensors[shipped.NAME_USE] = shipped.packed_name_use(name_use)
    folder.mkdir(parents=True, exist_ok=True)
    with staged(folder / shipped.SHIPPED_WEIGHTS.name) as scratch:
        scratch.write_bytes(safetensors.numpy.save(tensors))
