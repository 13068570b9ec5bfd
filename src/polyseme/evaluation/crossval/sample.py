"""A lexical sample: for a few words, many texts in which each one's sense is known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import InputError
from polyseme.base.text import Sentence, plain_forms
from polyseme.corpora.given import GivenRows
from polyseme.evaluation.crossval.settings import Window
from polyseme.formats.columns import ReadOptions
from polyseme.languages.lemmatizers import Lemmatizer
from polyseme.languages.paragraphs import is_word
from polyseme.languages.sentences import split_sentences
from polyseme.uses.labelled import labelled_uses, language_of, read_sheets
from polyseme.uses.use import Use

FOLDS = 5


@dataclass(frozen=True)
class SamplePassage:
    """An example's words as the encoder reads them. `target` gives positions in `words`."""

    words: list[str]
    target: tuple[int, ...]


def _sentences(use: Use, window: Window) -> tuple[list[Sentence], Sentence, list[Sentence]]:
    """The use's own sentence, and those before and after it that the window may reach."""
    own = use.sentence or use.in_sentence()
    if window == "sentence":
        return [], own, []
    sides = use.text[: own.start], use.text[own.tokens[-1].end :]
    before, after = (list(split_sentences([side], language=use.language)) for side in sides)
    return before, own, after


def passage_of(
    use: Use, window: Window, lemmatizer: Lemmatizer | None = None, *, words_only: bool = False
) -> SamplePassage:
    """The use with its window of context. Sentences are lemmatised before they are cropped."""
    before, own, after = _sentences(use, window)
    (marked,) = own.targets or ()
    sentences = [plain_forms(one.forms) for one in (*before, own, *after)]
    forms = list(chain(*sentences))
    words = list(chain(*map(lemmatizer, sentences))) if lemmatizer else forms
    target = [sum(len(one.tokens) for one in before) + i for i in marked.tokens]
    real = [i for i, form in enumerate(forms) if is_word(form) or i in target]
    kept = real if words_only else list(range(len(forms)))
    if isinstance(window, int):
        first, last = real.index(target[0]) - window, real.index(target[-1]) + window
        low = real[first] if first >= 0 else 0
        high = real[last] if last < len(real) else len(forms)
        kept = [i for i in kept if low <= i <= high]
    return SamplePassage([words[i] for i in kept], tuple(map(kept.index, target)))


@dataclass(frozen=True)
class SampleWord:
    name: str
    examples: Sequence[Use]

    @cached_property
    def labels(self) -> NDArray[np.intp]:
        """Each example's sense, numbered from 0."""
        senses = [one.label.casefold() for one in self.examples]
        return np.unique(senses, return_inverse=True)[1]


@dataclass(frozen=True)
class Sample:
    """`unused` has a place and a cause for each row or word that is left out."""

    name: str
    language: str
    words: Sequence[SampleWord]
    unused: Sequence[tuple[str, str]] = ()

    @property
    def examples(self) -> Iterator[Use]:
        return (one for word in self.words for one in word.examples)


def read_sample(
    path: Path | GivenRows, reading: ReadOptions, language: str | None = None
) -> Sample:
    """Words and their examples stay in the file's order, which decides the unshuffled folds."""
    sheets = read_sheets([path], reading, language)
    language = language_of(sheets, language)
    found = defaultdict(list)
    for use in labelled_uses(sheets, language):
        found[use.word].append(use)
    words = []
    for word in (SampleWord(*item) for item in found.items()):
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
    return Sample(Path(str(path)).name, language, words, sheets.unused)
