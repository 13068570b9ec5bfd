"""A lexical sample: for a few words, many texts in which each one's sense is known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import InputError
from polyseme.base.text import Sentence, plain_forms
from polyseme.base.words import WordKey, word_key
from polyseme.evaluation.crossval.settings import Window
from polyseme.formats.columns import ReadOptions
from polyseme.formats.sheet import SenseRecord
from polyseme.languages.lemmatizers import Lemmatizer
from polyseme.languages.paragraphs import is_word
from polyseme.languages.sentences import split_sentences
from polyseme.uses.labelled import Sheets, in_sentence, language_of, read_sheets, usages

FOLDS = 5


@dataclass(frozen=True)
class Passage:
    """What an encoder is shown. `target` gives positions in `words`."""

    words: list[str]
    target: tuple[int, ...]


@dataclass(frozen=True)
class Citation:
    """`sentence` is the one in `text` that holds the tokens of the `target`."""

    sense: str
    text: str
    sentence: Sentence
    target: tuple[int, ...]
    language: str

    @cached_property
    def _neighbours(self) -> list[list[Sentence]]:
        sides = self.text[: self.sentence.start], self.text[self.sentence.tokens[-1].end :]
        return [list(split_sentences([side], language=self.language)) for side in sides]

    def passage(
        self, window: Window, lemmatizer: Lemmatizer | None = None, *, words_only: bool = False
    ) -> Passage:
        """Sentences are lemmatised whole, before anything is cropped or dropped."""
        before, after = ([], []) if window == "sentence" else self._neighbours
        sentences = [plain_forms(one.forms) for one in (*before, self.sentence, *after)]
        forms = list(chain(*sentences))
        words = list(chain(*map(lemmatizer, sentences))) if lemmatizer else forms
        target = [sum(len(one.tokens) for one in before) + i for i in self.target]
        real = [i for i, form in enumerate(forms) if is_word(form) or i in target]
        kept = real if words_only else list(range(len(forms)))
        if isinstance(window, int):
            first, last = real.index(target[0]) - window, real.index(target[-1]) + window
            low = real[first] if first >= 0 else 0
            high = real[last] if last < len(real) else len(forms)
            kept = [i for i in kept if low <= i <= high]
        return Passage([words[i] for i in kept], tuple(map(kept.index, target)))


@dataclass(frozen=True)
class Word:
    name: str
    examples: Sequence[Citation]

    @cached_property
    def labels(self) -> NDArray[np.intp]:
        """Each example's sense, numbered from 0."""
        senses = [one.sense.casefold() for one in self.examples]
        return np.unique(senses, return_inverse=True)[1]


@dataclass(frozen=True)
class Sample:
    """`unused` has a place and a cause for each row or word that is left out."""

    name: str
    language: str
    words: Sequence[Word]
    unused: Sequence[tuple[str, str]] = ()

    @property
    def examples(self) -> Iterator[Citation]:
        return (one for word in self.words for one in word.examples)


def _located(sheets: Sheets, language: str) -> Iterator[tuple[SenseRecord, Sentence]]:
    """Each usage, in a record of its own. A word that has a column need not be searched for."""
    for record in sheets.records:
        for usage in record.usages:
            alone = replace(record, usages=(usage,))
            if usage.given_by == "column" and is_word(usage.text[slice(*usage.spans[0])]):
                yield alone, in_sentence(alone, usage.text, usage.spans[0], language)
            else:
                yield from usages(Sheets([alone], sheets.unused), language)


def read_sample(path: Path, reading: ReadOptions, language: str | None = None) -> Sample:
    """Words and their examples stay in the file's order, which decides the unshuffled folds."""
    sheets = read_sheets([path], reading, language)
    language = language_of(sheets, language)
    names: dict[WordKey, str] = {}
    found = defaultdict(list)
    for record, sentence in _located(sheets, language):
        (target,), (usage,) = sentence.targets or (), record.usages
        name = names.setdefault(word_key(record.word), record.word)
        found[name].append(Citation(record.sense, usage.text, sentence, target.tokens, language))
    words = []
    for word in (Word(*item) for item in found.items()):
        counts = Counter(word.labels)
        if len(counts) < 2:
            sheets.reject(f"{path}, word {word.name!r}", "it has only one sense")
        elif max(counts.values()) < FOLDS:
            sheets.reject(f"{path}, word {word.name!r}", f"no sense of it has {FOLDS} examples")
        else:
            words.append(word)
    if not words:
        raise InputError(
            f"{path}: {FOLDS} folds need a word with two senses, and {FOLDS} examples of one."
        )
    return Sample(path.name, language, words, sheets.unused)
