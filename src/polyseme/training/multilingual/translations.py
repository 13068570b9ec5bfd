"""Carry the meanings of English words over to other languages, in two ways."""

import random
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from polyseme.base.products import Matrix, unit_rows
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.tagger import INFLECTED
from polyseme.inventories.linked import LinkedWordnet
from polyseme.languages import language_named
from polyseme.languages.inflections import Inflections
from polyseme.training.multilingual.lessons import (
    UNKNOWN_CLASS,
    Lesson,
    TokenMeaning,
    tagged_lesson,
)

_LEAST_LIKENESS = 0.3
# What two words' cosine gains if they share a synset, and loses from one end to the other.
_IF_LISTED, _DISTORTION = 0.25, 0.1
_SWITCHED_SHARE = 0.5
# Classes that a word shares with its English match, though it has no sense.
_SHARED_CLASSES = ("ADP", "CCONJ", "DET", "NUM", "PRON", "PROPN", "PUNCT", "SCONJ")


def mutual_matches(likeness: Matrix) -> Iterator[tuple[int, int]]:
    """Pairs of a row and a column that are each other's best (Jalili Sabet et al. 2020)."""
    back = likeness.argmax(axis=0)
    for i, j in enumerate(likeness.argmax(axis=1).tolist()):
        if back[j] == i and likeness[i, j] > _LEAST_LIKENESS:
            yield i, j


def aligned(
    pairs: Sequence[tuple[Sentence, Lesson]], wordnet: LinkedWordnet, aligner: Encoder
) -> Iterator[Lesson]:
    """A translation's word takes the meaning of its English match, and its class if it has none."""
    lemmas_of = cache(Inflections(language_named(wordnet.language)).by_lemmatiser)

    @cache
    def synsets_of(word: str, lemma: str | None) -> frozenset[int]:
        lemmas = (word, *([lemma] if lemma else lemmas_of(word)))
        return frozenset(sense.label for it in lemmas for sense in wordnet.every_sense(it))

    originals = iter(original for _, original in pairs)
    with stage(f"Aligning {wordnet.language}", len(pairs)) as advance:
        for batch in in_batches(sentence for sentence, _ in pairs):
            english = [next(originals) for _ in batch]
            both = token_vectors(aligner, batch), aligner.encode([it.words for it in english])
            for sentence, original, ours, theirs in zip(
                batch, english, *map(_centred, both), strict=True
            ):
                lesson = tagged_lesson(sentence)
                words = [word.lower() for word in lesson.words]
                synsets = list(map(synsets_of, words, (it.lemma for it in sentence.tokens)))
                for i, j in mutual_matches(_likeness(ours, theirs, synsets, original)):
                    pos, meaning = original.classes[j].partition(":")[0], original.meanings.get(j)
                    if meaning and any(map(str.isalpha, words[i])):
                        lesson.meanings[i] = _as_translated(meaning, synsets[i])
                        pos += f":{INFLECTED}" if pos != "AUX" and lemmas_of(words[i]) else ""
                    is_shared = pos in _SHARED_CLASSES or (i in lesson.meanings and pos != "AUX")
                    if lesson.classes[i] == UNKNOWN_CLASS and is_shared:
                        lesson.classes[i] = pos
                yield lesson
            advance(len(batch))


def _centred(sentences: Sequence[Matrix]) -> list[Matrix]:
    """Less their mean, which tells only the language."""
    mean = np.concatenate(sentences).mean(axis=0)
    return [unit_rows(vectors - mean) for vectors in sentences]


def _likeness(
    ours: Matrix, theirs: Matrix, synsets: Sequence[frozenset[int]], english: Lesson
) -> Matrix:
    places = (np.linspace(0, 1, len(side), dtype=np.float32) for side in (ours, theirs))
    likeness = ours @ theirs.T - _DISTORTION * np.abs(np.subtract.outer(*places))
    for j, meaning in english.meanings.items():
        likeness[[not own.isdisjoint(meaning.rivals) for own in synsets], j] += _IF_LISTED
    return np.asarray(likeness)


def _as_translated(meaning: TokenMeaning, synsets: frozenset[int]) -> TokenMeaning:
    """Where the teacher doubted, the translator's word decides the label. The point stays."""
    shared = (label for label in (meaning.label, *meaning.runners_up) if label in synsets)
    rivals = tuple(dict.fromkeys((*meaning.rivals, *sorted(synsets))))
    return replace(meaning, label=next(shared, meaning.label), rivals=rivals)


def switched(
    lesson: Lesson, wordnet: LinkedWordnet, rng: random.Random, always: Container[int] = ()
) -> Lesson:
    """English, with some words replaced by a wordnet's word for their sense.

    The model must then tell that sense from the foreign word's others, as it will in use. The
    words at the places `always` are replaced if they can be, and the others by chance.
    """
    words, classes, meanings = list(lesson.words), list(lesson.classes), dict(lesson.meanings)
    for i, meaning in lesson.meanings.items():
        choices = _words_for(wordnet, meaning.label)
        if choices and (i in always or rng.random() < _SWITCHED_SHARE):
            # A wordnet's first words are its surest.
            (word,) = rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])
            own = wordnet.entries(word).values()
            (senses,) = (s for s in own if any(sense.label == meaning.label for sense in s))
            words[i] = language_named(wordnet.language).standard(word.replace("_", " "))
            classes[i] = UNKNOWN_CLASS
            meanings[i] = replace(meaning, rivals=tuple(s.label for s in senses), senses=senses)
        elif lesson.is_held_out:
            del meanings[i]
    return Lesson(words, classes, meanings, lesson.is_held_out)


@cache
def _words_for(wordnet: LinkedWordnet, label: int) -> list[str]:
    return wordnet.words(label)
