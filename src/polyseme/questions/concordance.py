"""The lines in which some words occur: from text or from stored tags, sampled and sorted."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any, cast

from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import UNTAGGED, Sentence
from polyseme.base.words import folded, units, word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.file_jobs.job import FileJob
from polyseme.formats.writers import WRITERS
from polyseme.questions.settings import Arranging
from polyseme.uses.sources import Source
from polyseme.word_search.queries import Query
from polyseme.word_search.search import Hit
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

Line = tuple[Sentence, Prediction]

_SORTED_BY = 100


def stored_hits(
    source: Source, pipeline: Pipeline, selection: Selection
) -> Iterator[tuple[Sentence, list[Hit], bool]]:
    """Each line that `tag` wrote, with its hits, and whether that run kept all of its text."""
    search, answering = selection.search(pipeline), selection.answering
    asked: set[str] = set()
    for sentence, targets in source.tagged(pipeline.language):
        asked.update(targets.values("query"))
        spelled = " ".join([sentence.text, *targets.values("lemma")])
        hits = []
        if search is None:
            words = ((p.query or p.lemma, p) for p in targets.predictions(answering))
            hits = [Hit(Query(word, p.lemma), p.spans[0], p) for word, p in words]
        elif search.may_be_in(spelled, sentence.language):
            hits = search.hits(sentence, targets.predictions(answering))
        yield sentence, hits, not asked
    if asked and search and (others := [word for word in search.words if word not in asked]):
        logger.warning(
            "%s was tagged with --words, and may lack lines and senses of %s. Give the texts.",
            source.content,
            ", ".join(others),
        )


@dataclass(frozen=True)
class _Answered:
    """The origin of a sentence that `tag` wrote, which is not tagged again."""

    targets: list[Prediction]


def sentences_of(source: Source, pipeline: Pipeline, selection: Selection) -> Iterator[Sentence]:
    """For `lines_in`."""
    if not source.is_tagged or selection.answering.coarse:
        yield from source.sentences(pipeline.language, selection.splitter(pipeline))
        return
    for sentence, hits, _ in stored_hits(source, pipeline, selection):
        targets = {
            target.spans: replace(target, query=hit.query.typed)
            for hit in reversed(hits)
            for target in [hit.prediction or _unanswered(sentence, hit)]
        }
        yield replace(sentence, origin=_Answered([targets[spans] for spans in sorted(targets)]))


def lines_in(
    sentences: Iterable[Sentence],
    pipeline: Pipeline,
    selection: Selection,
    *,
    keeps_all: bool = False,
) -> Iterator[Tagged]:
    """At the end, it says which words and senses it never met."""
    met: set[str] = set()

    def in_any_sense() -> Iterator[Tagged]:
        for is_stored, run in groupby(sentences, lambda s: isinstance(s.origin, _Answered)):
            if is_stored:
                tagged: Iterable[Tagged] = ((s, cast(_Answered, s.origin).targets) for s in run)
            else:
                tagged = replace(selection, senses=None).tag(pipeline, run, keeps_all=keeps_all)
            for sentence, targets in tagged:
                # One multiword may hold two of the words.
                met.update(w for t in targets if t.query for w in (t.query, *word_key(t.lemma)))
                yield sentence, targets

    n_kept = 0
    for sentence, targets in selection.filtered(in_any_sense(), keeps_all=keeps_all):
        n_kept += len(targets)
        yield sentence, targets
    for word in selection.words or ():
        if word not in met:
            logger.warning("'%s' does not occur.", word)
    if selection.senses and not n_kept:
        senses = ", ".join(selection.senses)
        logger.warning("No line has the sense %s. `polyseme senses WORD` lists a word's.", senses)


class ConcordanceJob(FileJob):
    """`tag`, when it is to choose or arrange lines. Its settings are those of `Arranging`."""

    def read(self, pipeline: Pipeline, path: Path) -> Iterator[Sentence]:
        writer, source = WRITERS[self.format], Source(path, self.reading)
        # Whoever names a model, and wants more than to read, means it to tag.
        is_wanted = self.format == "kwic" or not (pipeline.loading.model or writer.annotates)
        is_one_output = self.names is None
        if is_wanted and is_one_output and path.is_file() and source.is_tagged:
            return sentences_of(source, pipeline, self.selection)
        return super().read(pipeline, path)

    def tag(self, pipeline: Pipeline, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        if self.names is not None:
            # That a word is missing from one file of many is no news.
            tagged = super().tag(pipeline, sentences)
        else:
            keeps_all = WRITERS[self.format].keeps_all
            tagged = lines_in(sentences, pipeline, self.selection, keeps_all=keeps_all)
        return arranged(tagged, Arranging(**self.settings))


def _unanswered(sentence: Sentence, hit: Hit) -> Prediction:
    return bare_target(sentence.slice(*hit.span), hit.span, hit.query.word, None)


def bare_target(form: str, span: tuple[int, int], lemma: str, pos: str | None) -> Prediction:
    nothing: dict[str, Any] = dict.fromkeys(
        ("sense", "synset", "name", "supersense", "definition", "confidence", "id")
    )
    return Prediction(
        *(*span, form, lemma, pos or UNTAGGED),
        synonyms=(),
        alternatives=(),
        basis="unknown-word",
        spans=(span,),
        **nothing,
    )


def arranged(tagged: Iterable[Tagged], arranging: Arranging) -> Iterator[Tagged]:
    """If it is sampled or sorted, each target has a line of its own."""
    if arranging.sample is None and arranging.sort is None:
        yield from tagged
        return
    lines: Iterable[Line] = ((s, target) for s, targets in tagged for target in targets)
    if arranging.sample is not None:
        lines = _sample(lines, arranging.sample, arranging.seed)
    if arranging.sort:
        keys = [_SORT_KEYS[name] for name in arranging.sort]
        lines = sorted(lines, key=lambda line: [key(*line) for key in keys])
    for sentence, target in lines:
        own = (
            t for t in sentence.targets or () if sentence.tokens[t.tokens[0]].start == target.start
        )
        yield replace(sentence, targets=tuple(own)), [target]


def _sample(lines: Iterable[Line], size: int, seed: int) -> list[Line]:
    """In the order of the text, and in bounded memory."""
    rng, n = random.Random(seed), 0
    kept: list[tuple[int, Line]] = []
    for n, line in enumerate(lines, 1):
        if n <= size:
            kept.append((n, line))
        elif (slot := rng.randrange(n)) < size:
            kept[slot] = n, line
    if n > size:
        logger.info("This is a sample of %s of %s lines, by seed %d.", f"{size:,}", f"{n:,}", seed)
    return [line for _, line in sorted(kept, key=lambda pair: pair[0])]


def _words(text: str) -> list[str]:
    return [folded(unit) for unit, _, _ in units(text) if unit[0].isalnum()]


_SORT_KEYS: dict[str, Callable[[Sentence, Prediction], Any]] = {
    "left": lambda s, t: _words(s.slice(max(t.start - _SORTED_BY, s.start), t.start))[::-1],
    "right": lambda s, t: _words(s.slice(t.spans[-1][1], t.spans[-1][1] + _SORTED_BY)),
    "word": lambda s, t: (t.query or t.lemma, folded(t.text)),
    "sense": lambda s, t: (t.sense is None, t.own_name or t.name or t.sense or ""),
    "confidence": lambda s, t: t.confidence or 0,
}
