"""Key files for scorers, alone or beside Raganato XML."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from polyseme.base.errors import InputError
from polyseme.base.results import Tagged
from polyseme.base.text import Sentence
from polyseme.formats.keys import key_line
from polyseme.formats.raganato import with_ids, write_raganato


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    for sentence in with_ids(_labelled(tagged)):
        stream.writelines(key_line(str(t.id), t.gold) for t in sentence.targets or () if t.gold)


def write_corpus(tagged: Iterable[Tagged], path: Path) -> None:
    write_raganato(_labelled(tagged), path)


def _labelled(tagged: Iterable[Tagged]) -> Iterator[Sentence]:
    """The sentences with their answers as labels. A word that got none is no target."""
    seen: set[str] = set()
    for sentence, predictions in tagged:
        targets = tuple(
            replace(target, lemma=prediction.lemma, gold=(prediction.sense,))
            for target, prediction in zip(sentence.targets or (), predictions, strict=True)
            if prediction.sense
        )
        for instance in (target.id for target in targets if target.id):
            if instance in seen:
                raise InputError(
                    f"{sentence.source}: an earlier file also has the id '{instance}', and a key "
                    "file could not tell them apart. Tag the files one at a time."
                )
            seen.add(instance)
        yield replace(sentence, targets=targets)
