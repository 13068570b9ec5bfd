"""All that a project holds about one word, at one moment."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from polyseme.annotation.labels import Label, Labels
from polyseme.annotation.lines import WordLines
from polyseme.annotation.samples import RandomSample
from polyseme.annotation.senses import Senses
from polyseme.annotation.suggestions import Suggester, Suggestions


@dataclass(frozen=True)
class ProjectWord:
    """Where a method takes an annotator, None stands for the project: the agreed labels."""

    id: int
    text: str
    revision: int
    senses: Senses
    lines: WordLines
    labels: Labels
    sample: RandomSample
    finishers: frozenset[str]
    suggester: Suggester
    _suggestions: dict[str | None, Suggestions] = field(default_factory=dict)

    def labels_of(self, annotator: str | None) -> Mapping[int, Label]:
        return self.labels.agreed if annotator is None else self.labels.seen_by(annotator)

    def is_blinded(self, annotator: str) -> bool:
        """While a person has second opinions to give, nothing may show what colleagues decided."""
        return annotator not in self.finishers and bool(self.second_opinions(annotator))

    def to_settle(self, annotator: str) -> set[int]:
        """The disputed lines that this person may know of."""
        is_blinded = self.is_blinded(annotator)
        return self.labels.clashes_of(annotator) if is_blinded else self.labels.disputed

    def second_opinions(self, annotator: str) -> set[int]:
        """The lines that only colleagues have labelled."""
        labels = self.labels
        others = (
            own for by in (labels.by, labels.clashes) for who, own in by.items() if who != annotator
        )
        theirs: set[int] = set().union(*others)
        return theirs and theirs.difference(labels.seen_by(annotator), labels.clashes_of(annotator))

    def lessons(self, annotator: str | None) -> dict[int, int]:
        """The lines that the model learns from, with their senses. None is of the sample."""
        return {
            line: label
            for line, label in self.labels_of(annotator).items()
            if isinstance(label, int) and line not in self.sample.members
        }

    def suggestions(self, annotator: str | None) -> Suggestions:
        if annotator not in self._suggestions:
            self._suggestions[annotator] = self.suggester.suggest(
                self.text, self.senses, self.lines, self.examples(annotator)
            )
        return self._suggestions[annotator]

    def examples(self, annotator: str | None) -> dict[int, int]:
        """The lessons, and each cluster's typical lines, of which each lesson displaces one."""
        lessons, labels = self.lessons(annotator), self.labels_of(annotator)
        taught = Counter(lessons.values())
        seeds = {
            line: sense
            for sense in self.senses.current
            for part in self.senses.parts(sense)
            for line in part.seeds[taught[sense] :]
            if line in self.lines.rows and line not in labels and line not in self.sample.members
        }
        return seeds | lessons

    def suggested(self, annotator: str | None) -> dict[int, int | None]:
        """For every line, labelled or not."""
        best = self.suggestions(annotator).best.tolist()
        return {line: sense or None for line, sense in zip(self.lines.rows, best, strict=True)}
