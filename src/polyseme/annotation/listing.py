"""Which of a word's lines a view lists, and in what order."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from polyseme.annotation.labels import Label
from polyseme.annotation.queue import doubts, queue
from polyseme.annotation.word import ProjectWord
from polyseme.base.errors import InputError
from polyseme.base.text import plain_form
from polyseme.questions.statistics.clustering import centres, cluster
from polyseme.questions.statistics.likeness import Meaning

View = Literal["queue", "lines", "sample", "second", "disputed"]
Sort = Literal[
    "corpus", "left", "right", "sense", "doubtful", "sure", "similar", "meaning", "random"
]
Filter = Label | Literal["all", "open", "labelled", "surprising"]

_SORTED_CHARACTERS = 40
_SHOWN_OF_A_HALF = 8
_MOST_IN_A_HALF = 500


@dataclass(frozen=True)
class LineListing:
    """All but `view` narrow or order the view called `lines`."""

    view: View
    search: str = ""
    filter: Filter = "all"
    sort: Sort = "corpus"
    like: int | None = None
    among: list[int] | None = None
    meaning: Meaning | None = None


def listed(word: ProjectWord, annotator: str, listing: LineListing) -> list[int]:
    """The sample is kept out of the queue and the concordance, where it would be suggested for."""
    own, lines = word.labels_of(annotator), word.lines
    match listing.view:
        case "sample":
            return word.sample.lines
        case "second":
            return sorted(word.second_opinions(annotator))
        case "disputed":
            return sorted(word.to_settle(annotator))
        case "queue":
            is_labelled = np.isin(lines.ids, list(own))
            is_learnable = ~np.isin(lines.ids, word.sample.lines)
            open_rows = np.flatnonzero(is_learnable & ~is_labelled)
            labelled = np.flatnonzero(is_learnable & is_labelled)
            doubt = doubts(word.suggestions(annotator).chances)
            return list(lines.ids[queue(lines.points, doubt, open_rows, labelled)].tolist())
    among = lines.rows if listing.among is None else lines.rows.keys() & listing.among
    is_wanted = _filter(word, annotator, listing.filter)
    ids = sorted(line for line in among if line not in word.sample.members and is_wanted(line))
    if sought := _folded(listing.search):
        ids = [i for i in ids if sought in _folded(f"{lines[i].text}\0{lines[i].source}")]
    return sorted(ids, key=_order(word, annotator, listing))


def _folded(text: str) -> str:
    return " ".join(plain_form(text).casefold().split())


def _filter(word: ProjectWord, annotator: str, wanted: Filter) -> Callable[[int], bool]:
    own = word.labels_of(annotator)
    if wanted == "all":
        return lambda line: True
    if wanted in ("open", "labelled"):
        return lambda line: (line in own) == (wanted == "labelled")
    suggested = word.suggested(annotator)
    if wanted == "surprising":
        return lambda line: isinstance(own.get(line), int) and own[line] != suggested[line]
    return lambda line: own.get(line, suggested[line]) == wanted


def _order(word: ProjectWord, annotator: str, listing: LineListing) -> Callable[[int], Any]:
    lines = word.lines

    def by_values(values: Any) -> Callable[[int], Any]:
        return dict(zip(lines.rows, values.tolist(), strict=True)).__getitem__

    def left(id_: int) -> list[str]:
        return _folded(lines[id_].text[: lines[id_].start][-_SORTED_CHARACTERS:]).split()[::-1]

    match listing.sort:
        case "left":
            return left
        case "right":
            return lambda id_: _folded(lines[id_].text[lines[id_].end :][:_SORTED_CHARACTERS])
        case "random":
            return by_values(np.random.default_rng(0).random(len(lines)))
        case "similar" if listing.like in lines.rows:
            return by_values(-(lines.points @ lines.points[lines.rows[listing.like]]))
        case "meaning" if listing.meaning:
            return by_values(np.argsort(listing.meaning.ranked(lines.points)[0]))
        case "doubtful" | "sure":
            sign = 1 if listing.sort == "doubtful" else -1
            return by_values(sign * word.suggestions(annotator).confidences)
        case "sense":
            labels = {**word.suggested(annotator), **word.labels_of(annotator)}
            sureness = by_values(-word.suggestions(annotator).confidences)
            places: dict[Label | None, int] = {s: i for i, s in enumerate(word.senses.current)}
            return lambda i: (places.get(labels[i], len(places)), str(labels[i]), sureness(i))
    return int


def halves(word: ProjectWord, annotator: str, sense: int) -> list[list[int]]:
    """A proposed split: the labelled and typical lines of the larger half, and the smaller."""
    ids = listed(word, annotator, LineListing("lines", filter=sense))
    if len(ids) < 2:
        raise InputError(f"“{word.senses[sense].name}” has too few lines to be split.")
    points = word.lines.points[word.lines.rows_of(ids)]
    parts = cluster(points, n_clusters=2)
    typicality = (points * centres(points, parts)[parts]).sum(axis=1)
    own = word.labels_of(annotator)
    proposal = []
    for part in (0, 1):
        members = [ids[i] for i in np.argsort(-typicality, kind="stable") if parts[i] == part]
        shown = members[:_SHOWN_OF_A_HALF] + [i for i in members[_SHOWN_OF_A_HALF:] if i in own]
        proposal.append(shown[:_MOST_IN_A_HALF])
    return proposal
