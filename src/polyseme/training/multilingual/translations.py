"""Carry the meanings of English words over to other languages, in two ways."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from polyseme.base.products import Matrix, unit_rows
from polyseme.base.progress import stage
from polyseme.base.text import Sentence
from polyseme.encoders import Encoder
from polyseme.encoders.pooling import in_batches, token_vectors
from polyseme.finders.tagger import INFLECTED
from polyseme.inventories.linked import LinkedWordnet
from polyseme.languages import language_named
from polyseme.languages.inflections import Inflections
from polyseme.training.multilingual.lessons import UNKNOWN_CLASS, Lesson
from polyseme.training.multilingual.sources import tagged_lesson

_LEAST_COSINE = 0.5
_SWITCHED_SHARE = 0.5


def mutual_matches(ours: Matrix, theirs: Matrix) -> Iterator[tuple[int, int]]:
    """Pairs of rows that are each other's nearest (Jalili Sabet et al. 2020)."""
    cosines = unit_rows(ours) @ unit_rows(theirs).T
    back = cosines.argmax(axis=0)
    for i, j in enumerate(cosines.argmax(axis=1).tolist()):
        if back[j] == i and cosines[i, j] > _LEAST_COSINE:
            yield i, j


def aligned(
    pairs: Sequence[tuple[Sentence, Lesson]], wordnet: LinkedWordnet, aligner: Encoder
) -> Iterator[Lesson]:
    """A translation's word takes the meaning of its English match, and its class if it has none."""
    inflections = Inflections(language_named(wordnet.language))
    originals = iter(original for _, original in pairs)
    with stage(f"Aligning {wordnet.language}", len(pairs)) as advance:
        for batch in in_batches(sentence for sentence, _ in pairs):
            english = [next(originals) for _ in batch]
            both = token_vectors(aligner, batch), aligner.encode([it.words for it in english])
            for sentence, original, ours, theirs in zip(batch, english, *both, strict=True):
                lesson = tagged_lesson(sentence)
                for i, j in mutual_matches(ours, theirs):
                    word, pos = lesson.words[i].lower(), original.classes[j].partition(":")[0]
                    if j not in original.meanings or not any(map(str.isalpha, word)):
                        continue
                    given = sentence.tokens[i].lemma
                    lemmas = [given] if given else inflections.by_lemmatiser(word)
                    senses = [s for lemma in (word, *lemmas) for s in wordnet.senses(lemma, pos)]
                    meaning = original.meanings[j]
                    rivals = (*meaning.rivals, *(sense.label for sense in senses))
                    lesson.meanings[i] = replace(meaning, rivals=rivals)
                    if lesson.classes[i] == UNKNOWN_CLASS and pos != "AUX":
                        lesson.classes[i] = f"{pos}:{INFLECTED}" if lemmas else pos
                yield lesson
            advance(len(batch))


def switched(lesson: Lesson, wordnet: LinkedWordnet, rng: random.Random) -> Lesson:
    """English, with some words replaced by a wordnet's word for their sense.

    The model must then tell that sense from the foreign word's others, as it will in use.
    """
    words, classes, meanings = list(lesson.words), list(lesson.classes), dict(lesson.meanings)
    for i, meaning in lesson.meanings.items():
        choices = _words_for(wordnet, meaning.label)
        if choices and rng.random() < _SWITCHED_SHARE:
            # A wordnet's first words are its surest.
            (word,) = rng.choices(choices, [1 / rank for rank in range(1, len(choices) + 1)])
            own = wordnet.entries(word).values()
            (senses,) = (s for s in own if any(sense.label == meaning.label for sense in s))
            words[i], classes[i] = word.replace("_", " "), UNKNOWN_CLASS
            meanings[i] = replace(meaning, rivals=tuple(s.label for s in senses), senses=senses)
        elif lesson.is_held_out:
            del meanings[i]
    return Lesson(words, classes, meanings, lesson.is_held_out)


@cache
def _words_for(wordnet: LinkedWordnet, label: int) -> list[str]:
    return wordnet.words(label)
