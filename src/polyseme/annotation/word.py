"""All that a project holds about one word, at one moment."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from polyseme.annotation.labels import Label, Labels
from polyseme.annotation.lines import Lines
from polyseme.annotation.samples import Sample
from polyseme.annotation.senses import Senses
from polyseme.annotation.suggestions import Suggester, Suggestions


@dataclass(frozen=True)
class Word:
    """Where a method takes an annotator, None stands for the project: the agreed labels."""

    id: int
    text: str
    revision: int
    senses: Senses
    lines: Lines
    labels: Labels
    sample: Sample
    suggester: Suggester
    _suggestions: dict[str | None, Suggestions] = field(default_factory=dict)

    def labels_of(self, annotator: str | None) -> Mapping[int, Label]:
        return self.labels.agreed if annotator is None else self.labels.seen_by(annotator)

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
