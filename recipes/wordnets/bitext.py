"""One language's translations as words, and which English word each of those translates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.base.text import Token
from polyseme.finders.multilingual.unspaced import cut_into_words
from polyseme.inventories.linked import LinkedWordnet
from polyseme.languages import language_named
from recipes.wordnets.teacher import EnglishWord, Teacher
from recipes.wordnets.translations import Pair

_ROUNDS = 5
# How much the odds of a link fall from one end of a sentence to the other, as a logarithm.
_DISTORTION = 2.5
# How much likelier a link is if the wordnet lists it, and how likely it is that a word has none.
_IF_LISTED, _UNALIGNED = 5.0, 0.08
_LEAST_STRENGTH = 0.3
# Everyday sentences repeat one another, so one is used only if a word of it is rarer than this.
_ENOUGH_USES = 6


@dataclass(frozen=True)
class Translation:
    """`words` has what each of the `tokens` is looked up by."""

    pair: Pair
    english: list[EnglishWord]
    tokens: tuple[Token, ...]
    words: list[str]


class Link(NamedTuple):
    """The places of a foreign word and of its English one. `strength` is a probability."""

    foreign: int
    english: int
    strength: float


def translations_of(
    pairs: Sequence[Pair], wordnet: LinkedWordnet, teacher: Teacher
) -> Iterator[Translation]:
    language = language_named(wordnet.language)
    lower = cache(language.lower)
    uses: Counter[str] = Counter()
    for pair in pairs:
        english = teacher.read(pair.english)
        if not (pair.is_news or pair.is_held_out):
            content = [word.form for word in english if word.meaning]
            if all(uses[form] >= _ENOUGH_USES for form in content):
                continue
            uses.update(content)
        if english and (tokens := cut_into_words(language.tokenize(pair.foreign), wordnet)):
            yield Translation(pair, english, tokens, [lower(t.lemma or t.form) for t in tokens])


def align(
    foreign: Sequence[Sequence[str]], english: Sequence[Sequence[str]], listed: set[tuple[str, str]]
) -> list[list[Link]]:
    """IBM model 1 that leans to the diagonal, in both directions. The sentences are of lemmas.

    It works on cells: one for each foreign word of a sentence with each English word of it.
    """
    (ours, our_numbers), (theirs, their_numbers) = _numbered(foreign), _numbered(english)
    heights, widths = (np.array([len(words) for words in side]) for side in (foreign, english))
    sizes = heights * widths
    sentence = np.arange(len(sizes)).repeat(sizes)
    row, column = np.divmod(np.arange(sizes.sum()) - _starts(sizes)[sentence], widths[sentence])
    places = _starts(heights)[sentence] + row, _starts(widths)[sentence] + column
    distance = np.abs((row + 0.5) / heights[sentence] - (column + 0.5) / widths[sentence])
    n = len(their_numbers)
    pairs, pair = np.unique(ours[places[0]] * n + theirs[places[1]], return_inverse=True)
    known = [our_numbers[f] * n + their_numbers[e] for f, e in listed]
    prior = np.exp(-_DISTORTION * distance) * np.where(np.isin(pairs, known), _IF_LISTED, 1)[pair]
    forward = _posteriors(prior, pair, pairs % n, places[0], ours)
    backward = _posteriors(prior, pair, pairs // n, places[1], theirs)
    strengths = np.sqrt(forward * backward)
    links: list[list[Link]] = [[] for _ in foreign]
    strong = np.flatnonzero(strengths > _LEAST_STRENGTH)
    for cell in strong[np.argsort(-strengths[strong], kind="stable")].tolist():
        own, link = links[sentence[cell]], Link(int(row[cell]), int(column[cell]), strengths[cell])
        if all(link.foreign != it.foreign and link.english != it.english for it in own):
            own.append(link)
    return links


def _numbered(sentences: Sequence[Sequence[str]]) -> tuple[NDArray[np.int64], dict[str, int]]:
    numbers: dict[str, int] = {}
    flat = [numbers.setdefault(word, len(numbers)) for words in sentences for word in words]
    return np.array(flat, np.int64), numbers


def _starts(sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.cumsum(sizes) - sizes


def _posteriors(
    prior: NDArray[np.float64],
    pair: NDArray[np.intp],
    source_of_pair: NDArray[np.int64],
    place: NDArray[np.int64],
    words: NDArray[np.int64],
) -> NDArray[np.float64]:
    """For each cell, the chance that its word at `place` comes from its word of the other side."""
    prior = prior / np.bincount(place, prior)[place]
    unaligned = _UNALIGNED * (np.bincount(words) / len(words))[words]
    chances = np.ones(len(source_of_pair))
    for _ in range(_ROUNDS):
        odds = prior * chances[pair]
        posteriors = odds / (np.bincount(place, odds) + unaligned)[place]
        counts = np.bincount(pair, posteriors)
        # The added count keeps a rare word from claiming all the words of its sentence.
        chances = counts / (np.bincount(source_of_pair, counts) + 1)[source_of_pair]
    return np.asarray(posteriors)
