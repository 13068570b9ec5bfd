"""A teacher model's output for every word: its point in sense space, and its part of speech."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from numpy.typing import NDArray
from torch.nn import functional

from polyseme.base.errors import InputError
from polyseme.base.files import staged
from polyseme.base.locations import cache_folder
from polyseme.base.progress import stage
from polyseme.encoders.checkpoint import open_checkpoint
from polyseme.finders.english.morphology import Morphology, lookup_form
from polyseme.finders.tagger import COPULA, INFLECTED
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.inventories.wordnet import WordNet
from polyseme.saved import storage
from polyseme.training.prototypes.batches import Batch, BatchBuilder
from polyseme.training.prototypes.network import Body
from polyseme.training.prototypes.training_data import Targets, TrainingData, ranges, starts_of

_BATCH_SUBWORDS = {"cpu": 2048}
_LARGE_BATCH_SUBWORDS = 32_768
_LEVELS = 127


@dataclass(frozen=True)
class TeacherOutputs:
    """A row of bytes for each word: its point, and then the probability of each part of speech."""

    rows: NDArray[np.int8]
    dim: int

    def taught(self, batch: Batch, data: TrainingData) -> Batch:
        points = self.rows[data.targets.firsts[batch.targets.numpy()], : self.dim]
        classes = self.rows[batch.words.numpy(), self.dim :]
        return replace(
            batch,
            taught_points=torch.from_numpy(np.array(points)),
            taught_classes=torch.from_numpy(np.array(classes)),
        )


class Teacher:
    def __init__(self, name: str, wordnet: WordNet) -> None:
        self.parts, self.digest = storage.load(storage.locate(name))
        parts = self.parts
        if (
            not (parts.projection and parts.finder_factory and parts.inventory.wordnet)
            or parts.inventory.base
        ):
            raise InputError(
                f"--teacher {name}: a teacher must be a `prototypes` model of WordNet's senses "
                "that tags raw text, such as en-large."
            )
        self.wordnet, self.projection = wordnet, parts.projection
        self.tagger = parts.finder_factory.tagger
        if parts.inventory.wordnet.tables.synsets != wordnet.tables.synsets:
            raise InputError(f"--teacher {name} was trained with another copy of WordNet.")
        settings = parts.encoder
        self._checkpoint = (
            parts.tuned.checkpoint(settings)
            if parts.tuned
            else open_checkpoint(settings.name, settings.revision)
        )
        if not self._checkpoint.is_bert_family or settings.lemmatizer:
            raise InputError(f"--teacher {name}: its encoder must be of BERT's family, on tokens.")

    def outputs(self, data: TrainingData, device: torch.device) -> TeacherOutputs:
        """The output for every word. It is cached, for other students of the same text."""
        key = hashlib.sha256((self.digest + data.digest()).encode()).hexdigest()[:24]
        path = cache_folder("tuning") / f"lessons-{key}.npy"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                self._write(data, device, path)
        return TeacherOutputs(np.load(path, mmap_mode="r"), len(self.projection.weights))

    @torch.no_grad()
    def _write(self, data: TrainingData, device: torch.device, path: Path) -> None:
        """Run the teacher. Finished batches are counted on disk, so that it can resume."""
        body = Body(self._checkpoint, self.parts.encoder.layers or (), None, 0).eval().to(device)
        tagger = self.tagger
        projection, hidden, output = (
            [torch.tensor(array, device=device) for array in layer]
            for layer in (
                (self.projection.weights, self.projection.bias),
                (tagger.hidden_weights, tagger.hidden_bias),
                (tagger.output_weights, tagger.output_bias),
            )
        )
        shape = (len(data.words), len(self.projection.weights) + len(tagger.classes))
        part = path.with_suffix(f".{device.type}.part")
        count = part.with_suffix(".count")
        done = int(count.read_text()) if count.exists() and part.exists() else 0
        rows = np.lib.format.open_memmap(part, "r+" if done else "w+", np.int8, shape)
        batch_builder = BatchBuilder(data, self._checkpoint)
        size = _BATCH_SUBWORDS.get(device.type, _LARGE_BATCH_SUBWORDS)
        with stage("Asking the teacher", len(rows)) as advance:
            for number, sentences in enumerate(batch_builder.groups(size, 0), 1):
                if number > done:
                    batch = batch_builder.batch(sentences)
                    vectors = body(batch.to(device))
                    points = functional.linear(vectors, *projection)
                    inputs = torch.cat([vectors, batch.cues.to(vectors)], 1)[
                        :, : hidden[0].shape[1]
                    ]
                    scores = functional.linear(functional.linear(inputs, *hidden).relu(), *output)
                    both = torch.cat([points / points.abs().amax(1, True), scores.softmax(1)], 1)
                    rows[batch.words.numpy()] = (both * _LEVELS).round().char().cpu().numpy()
                    with staged(count) as scratch:
                        scratch.write_text(str(number))
                advance(int(data.lengths[sentences].sum()))
        rows.flush()
        del rows
        part.replace(path)
        count.unlink()

    def with_every_word(self, data: TrainingData, outputs: TeacherOutputs) -> TrainingData:
        """Every word that WordNet has as the teacher tags it becomes a target, if it is not one."""
        names = self.tagger.classes
        classes = outputs.rows[:, outputs.dim :].argmax(1)
        kinds, kind_of_word = np.unique(
            data.words.astype(np.int64) * len(names) + classes, return_inverse=True
        )
        morphology = Morphology(self.wordnet)
        candidates = [
            _labels(morphology, data.vocabulary[kind // len(names)], names[kind % len(names)])
            for kind in kinds.tolist()
        ]
        sizes = np.array([len(labels) for labels in candidates], np.int32)
        every_label = np.array([label for labels in candidates for label in labels], np.int32)
        labelled = data.targets.take(np.flatnonzero(data.targets.widths == 1))
        is_new = (sizes[kind_of_word] > 0) & ~np.repeat(data.is_held_out, data.lengths)
        is_new[labelled.firsts] = False
        firsts = np.flatnonzero(is_new).astype(np.int32)
        chosen, ones = kind_of_word[firsts], np.ones_like(firsts)
        labels = every_label[ranges(starts_of(sizes)[chosen], sizes[chosen])]
        new = Targets(
            firsts, ones, -ones, -ones, sizes[chosen], labels, np.zeros(len(labels), bool)
        )
        return replace(data, targets=labelled.joined(new))


def _labels(morphology: Morphology, word: str, class_name: str) -> list[int]:
    pos, _, mark = class_name.partition(":")
    if letter := LETTER_OF_POS.get("VERB" if mark == COPULA else pos):
        senses = morphology.senses(lookup_form(word), letter, mark in (INFLECTED, COPULA))
        return [sense.label for sense in senses]
    return []
