"""Train a model that labels every token, from a column of CoNLL-U."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.progress import stage
from polyseme.base.text import plain_forms
from polyseme.corpora.reading import read_token_labels
from polyseme.formats.conllu_columns import ConlluColumn
from polyseme.inventories.tag_set import TagSet
from polyseme.languages.detection import detect_language
from polyseme.saved.parts import Parts
from polyseme.training.card import corpus_card
from polyseme.training.counting import count_and_fit, open_recipe_encoder
from polyseme.training.recipe import (
    Recipe,
    encoder_for,
)
from polyseme.training.senses import CodeShards
from polyseme.training.sources import (
    TRAINING_BATCH_TOKENS,
    Labelled,
    Shard,
    is_held_out,
    random_sample,
)

_DEFAULT_COLUMN = "upos"
# Every label is scored for every token.
_MOST_LABELS = 2000
_LANGUAGE_SAMPLE = 200


class LabelledTokens:
    """A CoNLL-U corpus, checked when opened. The `main` one has every tenth sentence held out."""

    tag_set: TagSet

    def __init__(
        self, name: str, path: Path, column: ConlluColumn, *, main: bool, seed: int
    ) -> None:
        self.name, self._path, self._column, self._main = name, path.resolve(), column, main
        self.counts: Counter[str] = Counter()
        with stage(f"Checking {name}"):
            self.sample = random_sample(self._survey(), seed)
        self.n_tokens = self.n_examples = self.counts.total()

    def _survey(self) -> Iterator[list[str]]:
        for words, tags in self._sentences():
            self.counts.update(tags)
            yield words

    def _sentences(self) -> Iterator[tuple[list[str], list[str]]]:
        labelled = read_token_labels(self._path, self._column)
        return ((plain_forms(sentence.forms), tags) for sentence, tags in labelled if tags)

    def shards(self) -> Iterator[Shard]:
        every_tag, labels = self.tag_set.senses("", ""), self.tag_set.labels
        numbered = enumerate(self._sentences())
        for batch in batched(numbered, TRAINING_BATCH_TOKENS, lambda item: len(item[1][0])):
            sentences = [words for _, (words, _) in batch]
            spans = [(n, (i,)) for n, words in enumerate(sentences) for i in range(len(words))]
            examples = [
                Labelled((labels[tag],), every_tag if self._main and is_held_out(number) else None)
                for number, (_, tags) in batch
                for tag in tags
            ]
            yield Shard(sentences, list(spans), examples, len(spans))


def train_on_columns(
    recipe: Recipe,
    paths: dict[str, Path],
    threads: int | None,
    device: str,
    code_shards: CodeShards,
) -> Parts:
    name = recipe.column or _DEFAULT_COLUMN
    sources = [
        LabelledTokens(corpus, path, ConlluColumn.named(name), main=not number, seed=recipe.seed)
        for number, (corpus, path) in enumerate(paths.items())
    ]
    counts = sum((source.counts for source in sources), Counter[str]())
    if not 2 <= len(counts) <= _MOST_LABELS:
        raise InputError(
            f"{', '.join(paths)}: the column {name} has {len(counts):,} distinct label(s), and a "
            f"model needs from 2 to {_MOST_LABELS:,}. Choose another with --column."
        )
    text = " ".join(word for words in sources[0].sample[:_LANGUAGE_SAMPLE] for word in words)
    language = recipe.language or detect_language(text)
    tag_set = TagSet([tag for tag, _ in counts.most_common()], name, language)
    for source in sources:
        source.tag_set = tag_set
    recipe = replace(recipe, method=recipe.method or "nppmi", column=name)
    recipe, encoder, atoms = open_recipe_encoder(recipe, encoder_for(language), threads, device)
    parts, held_out = count_and_fit(
        recipe, sources, tag_set, encoder, atoms, threads, device, code_shards
    )
    return replace(parts, card=corpus_card(recipe, encoder.settings, sources, None, held_out))
