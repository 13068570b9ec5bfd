"""Read corpora, glosses, a treebank and plain text as training data."""

from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path

from polyseme.base.progress import stage
from polyseme.base.text import Context, plain_forms
from polyseme.corpora.glosses import read_glosses
from polyseme.corpora.gold import GoldSenses
from polyseme.corpora.reading import (
    corpus_files,
    corpus_format,
    corpus_path,
    read_for_tagging,
    read_treebank,
)
from polyseme.finders.tagger import token_class
from polyseme.formats.columns import ReadOptions
from polyseme.inventories.wordnet import WordNet
from polyseme.inventories.wordnet_files import WordNetFiles
from polyseme.languages.neighbours import with_neighbours
from polyseme.training.english import find_treebank
from polyseme.training.prototypes.training_data import TrainingData, TrainingDataBuilder
from polyseme.training.recipe import GLOSSES, Recipe
from polyseme.training.sources import Counted, SenseCorpus

# The kinds of example. A gloss gives two: its synset's words, and the whole. Corpora come next.
HEADWORD, WHOLE_GLOSS, FIRST_CORPUS = range(3)
# Longer sentences are trained on in parts, as attention costs the square of their length.
_LONGEST = 120


def _parts(length: int) -> Iterator[range]:
    count = -(-length // _LONGEST)
    return (range(i * length // count, (i + 1) * length // count) for i in range(count))


def _add_corpus(
    builder: TrainingDataBuilder, corpus: SenseCorpus, kind: int, wordnet: WordNet, context: int
) -> None:
    gold = GoldSenses(wordnet)
    marks, sentences = tee(corpus.marked())
    in_context = with_neighbours((sentence for sentence, _ in sentences), context)
    with stage(f"Reading {corpus.name}", corpus.n_tokens) as advance:
        for (_, is_held_out), sentence in zip(marks, in_context, strict=True):
            words, around = plain_forms(sentence.forms), sentence.context or Context()
            for part in _parts(len(words)):
                before = [*around.before, *words[: part.start]][-context:] if context else []
                after = [*words[part.stop :], *around.after][:context]
                read = [*before, *words[part.start : part.stop], *after]
                builder.add_sentence(read, is_held_out=is_held_out)
                for target in sentence.targets or ():
                    first = target.tokens[0]
                    if first in part and (right := [sense.label for sense in gold.of(target)]):
                        run = sum(
                            at == first + i and at in part for i, at in enumerate(target.tokens)
                        )
                        labels = [sense.label for sense in wordnet.senses(target.lemma, target.pos)]
                        builder.add_target(
                            len(before) + first - part.start, run, kind, labels, right
                        )
            advance(len(words))


class _GlossCounts:
    """Adds "its , words - its definition" for every synset, and counts what it added."""

    name = GLOSSES

    def __init__(self, builder: TrainingDataBuilder, files: WordNetFiles, wordnet: WordNet) -> None:
        self.n_tokens = self.n_examples = 0
        with stage("Reading the glosses", wordnet.n_labels) as advance:
            for label, gloss in enumerate(read_glosses(files)):
                words = plain_forms(gloss.forms)
                builder.add_sentence(words)
                builder.add_target(0, len(words), WHOLE_GLOSS, (), [label])
                for word in (gloss.targets or ())[1:]:
                    rivals = [sense.label for sense in wordnet.senses(word.lemma, word.pos)]
                    builder.add_target(word.tokens[0], 1, HEADWORD, rivals, [label])
                self.n_tokens += len(words)
                self.n_examples += 1
                advance(1)


def _add_treebank(builder: TrainingDataBuilder, path: Path) -> None:
    with stage("Reading the treebank"):
        for sentence in read_treebank(path):
            words = plain_forms(sentence.forms)
            for part in _parts(len(words)):
                classes = [token_class(sentence.tokens[i]) for i in part]
                builder.add_sentence(words[part.start : part.stop], classes)


class _TextCounts:
    """Adds unlabelled text in any format that `tag` reads, and counts what it added."""

    n_examples = 0

    def __init__(self, builder: TrainingDataBuilder, name: str) -> None:
        self.name, self.n_tokens = Path(name).name, 0
        with stage(f"Reading {name}"):
            for file in corpus_files(Path(name)):
                for sentence in read_for_tagging(file, ReadOptions(), "en"):
                    self._add(builder, plain_forms(sentence.forms))

    def _add(self, builder: TrainingDataBuilder, words: Sequence[str]) -> None:
        for part in _parts(len(words)):
            builder.add_sentence(words[part.start : part.stop])
        self.n_tokens += len(words)


def read_training_data(
    recipe: Recipe,
    paths: dict[str, Path],
    files: WordNetFiles,
    wordnet: WordNet,
    class_names: Sequence[str],
) -> tuple[TrainingData, list[Counted]]:
    """Read all the sources. Only the first corpus is taken as running text, and gets context."""
    if recipe.raw_text.multiwords:
        corpus_format(corpus_path(recipe.raw_text.multiwords), ReadOptions())
    builder = TrainingDataBuilder(class_names)
    sources: list[Counted] = []
    for kind, (name, path) in enumerate(paths.items(), FIRST_CORPUS):
        corpus = SenseCorpus(name, path, wordnet, main=not sources, seed=recipe.seed)
        _add_corpus(builder, corpus, kind, wordnet, 0 if sources else recipe.prototypes.context)
        sources.append(corpus)
    if GLOSSES in recipe.corpora:
        sources.append(_GlossCounts(builder, files, wordnet))
    if recipe.prototypes.tune and (treebank := find_treebank(recipe)):
        _add_treebank(builder, corpus_path(treebank))
    if recipe.prototypes.unlabelled:
        sources.append(_TextCounts(builder, recipe.prototypes.unlabelled))
    return builder.training_data(), sources
