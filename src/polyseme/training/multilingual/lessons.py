"""A sentence with what is to be learned from it, and batches of those."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from numpy.typing import NDArray

from polyseme.base.text import Sentence, plain_forms
from polyseme.encoders.checkpoint import Checkpoint
from polyseme.finders.tagger import token_class
from polyseme.inventories import Sense
from polyseme.training.prototypes.batches import Batch, BatchBuilder
from polyseme.training.prototypes.training_data import TrainingData, TrainingDataBuilder

UNKNOWN_CLASS = ""


@dataclass(frozen=True, slots=True)
class TokenMeaning:
    """Where a word belongs in the shared space, its synset, and the synsets that it must beat.

    A word that was taken from a wordnet has its `senses` there. The `runners_up` are the synsets
    that the teacher found nearly as likely, the best first.
    """

    point: NDArray[np.float16]
    label: int
    rivals: tuple[int, ...]
    senses: tuple[Sense, ...] = ()
    runners_up: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Lesson:
    """`classes` has the tagger's class of each word. `meanings` are by the words' positions."""

    words: list[str]
    classes: list[str]
    meanings: dict[int, TokenMeaning] = field(default_factory=dict)
    is_held_out: bool = False


def tagged_lesson(sentence: Sentence) -> Lesson:
    classes = [token_class(token) if token.pos else UNKNOWN_CLASS for token in sentence.tokens]
    return Lesson(plain_forms(sentence.forms), classes)


def batches_of(
    lessons: Sequence[Lesson], checkpoint: Checkpoint, subwords: int
) -> tuple[TrainingData, list[Batch]]:
    builder = TrainingDataBuilder([UNKNOWN_CLASS])
    points = []
    for lesson in lessons:
        builder.add_sentence(lesson.words, lesson.classes, is_held_out=lesson.is_held_out)
        for position, meaning in sorted(lesson.meanings.items()):
            builder.add_target(position, 1, 0, meaning.rivals, [meaning.label])
            points.append(meaning.point)
    data = builder.training_data()
    # The unknown class was numbered first, so that this makes it NO_CLASS.
    data = replace(data, classes=data.classes - 1, class_names=data.class_names[1:])
    taught = torch.from_numpy(np.stack(points))
    batch_builder = BatchBuilder(data, checkpoint)
    return data, [
        replace(
            batch,
            taught_points=taught[batch.targets],
            taught_classes=torch.zeros(len(batch.words), 0),
        )
        for batch in map(batch_builder.batch, batch_builder.groups(subwords, 0))
    ]
