"""Read an index. Only a sentence whose stored answers cannot settle the request is tagged again."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, filterfalse, repeat
from pathlib import Path
from typing import Any

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.parallel import batched
from polyseme.base.products import Matrix
from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Target
from polyseme.disambiguator.coarse import ClassOf, classes
from polyseme.disambiguator.predictions import Ranking, prediction_of
from polyseme.finders import Mention
from polyseme.indexes.maker import Maker
from polyseme.indexes.points import unpacked
from polyseme.indexes.reading import IndexFile, open_index
from polyseme.indexes.records import Spans, StoredSentence, mention_of
from polyseme.languages.neighbours import between
from polyseme.uses.census import Census, Frequencies, Stretch
from polyseme.uses.reader import Answers, OnSentence, Reader, Request, in_context
from polyseme.uses.sources import Source
from polyseme.uses.use import Use

logger = logging.getLogger(__name__)

_ANSWERED_AT_ONCE = 1000
_READ_AT_ONCE = 50
_SENTENCES_OF_CONTEXT = 8
# More than two ways of summing one product can differ by.
_ROUNDING = 1e-3


@dataclass(frozen=True)
class _IndexAnswers(Answers):
    stored: StoredSentence
    points: Mapping[tuple[int, int], Matrix]


class IndexReader(Reader):
    def __init__(self, source: Source, request: Request) -> None:
        super().__init__(source, request)
        self.maker: Maker | None = None
        self._entries: dict[int, tuple[Target, int]] = {}
        self._mentions: dict[int, Mention] = {}
        self._classes: dict[str | None, ClassOf] = {}

    def is_suitable(self) -> bool:
        return self.source.is_index

    @contextmanager
    def _opened(self) -> Iterator[IndexFile]:
        """The first time, it checks the index and its model, and warns if it is stale."""
        path, pipeline = Path(str(self.source.content)), self.request.pipeline
        with open_index(path) as index:
            if self.maker is None:
                index.check_seal()
                self.maker = index.maker
                if upgrade := self.maker.check(Maker.of(pipeline, path), path, is_reading=True):
                    logger.warning("%s", upgrade)
                    self.notes.append(upgrade)
                if staleness := index.staleness():
                    logger.warning("%s", staleness)
                    self.notes.append(f"The files have changed since {path} was made of them.")
                if pipeline.language:
                    self.request.selection.check(pipeline.lexicons.of().inventory)
            yield index

    def metadata(self) -> Iterator[Mapping[str, str]]:
        with self._opened() as index:
            yield from (stretch[1] for stretch in index.stretches())

    def census(self) -> Census:
        with self._opened() as index:
            stretches = [Stretch(*own[:-1]) for own in index.stretches()]
            totals = index.setting("frequencies")
        frequencies = Frequencies(totals["words"], totals["total"])
        frequencies.lemmas.update(totals["lemmas"])
        return Census((), stretches, frequencies)

    def _having(self, index: IndexFile) -> tuple[list[int] | None, set[int]]:
        if (search := self.request.search) is None:
            return None, set()
        return index.having(search.spellings(language).matcher for language in index.languages)

    def sentences(self) -> Iterator[Sentence]:
        """Only those that may have the words. The `census` tells of the rest."""
        with self._opened() as index:
            yield from self._sentences(index, self._having(index)[0])

    def _sentences(self, index: IndexFile, ids: Sequence[int] | None) -> Iterator[Sentence]:
        request = self.request
        stored = index.every_sentence() if ids is None else index.sentences(ids)
        for batch in batched(stored, _ANSWERED_AT_ONCE, lambda _: 1):
            targets = [json.loads(own.targets.decode()) for own in batch]
            self._read_entries(index, {row[0] for rows in targets for row in rows})
            answers = [self._answers(index, *pair) for pair in zip(batch, targets, strict=True)]
            unsettled = (own for own, found in zip(batch, answers, strict=True) if found is None)
            again = request.tagged([self._to_tag(index, own) for own in unsettled])
            for own, found in zip(batch, answers, strict=True):
                if found is None:
                    sentence, predictions = next(again)
                    yield replace(sentence, origin=_IndexAnswers(predictions, own, {}))
                else:
                    yield replace(own.sentence, origin=found)

    def _to_tag(self, index: IndexFile, stored: StoredSentence) -> Sentence:
        if not (n_words := self.request.pipeline.parts.context):
            return stored.tokenised()
        near = {own.id - stored.id: own.tokenised() for own in index.around(stored.id, 1, 1)}
        return between(near.get(-1), near[0], near.get(1), n_words)

    def _read_entries(self, index: IndexFile, ids: set[int]) -> None:
        """Of most, only the word and its number of senses are needed."""
        new = sorted(filterfalse(self._entries.__contains__, ids))
        for id_, (_, lemma, pos, keys) in zip(new, index.entries(new), strict=True):
            self._entries[id_] = Target((), lemma, pos), len(keys)

    def _mention(self, index: IndexFile, id_: int) -> Mention:
        if id_ not in self._mentions:
            (entry,) = index.entries([id_])
            mention = mention_of(entry, self.request.pipeline.lexicons.of(entry[0]).inventory)
            if mention is None:
                raise InputError(
                    f"{index.path} is stale: the inventory no longer has the senses that it gave "
                    f"to '{entry[1]}'. Index the texts into a new file."
                )
            self._mentions[id_] = mention
        return self._mentions[id_]

    def _answers(
        self, index: IndexFile, stored: StoredSentence, rows: Sequence[Sequence[Any]]
    ) -> _IndexAnswers | None:
        """What tagging would give. None if the index lacks a target or a point that is needed."""
        request, sentence = self.request, stored.sentence
        entries = [self._entries[row[0]] for row in rows]
        chosen: Mapping[int, str | None] | None = dict.fromkeys(range(len(rows)))
        if request.search:
            targets = [(own[0], stored.spans(row)) for own, row in zip(entries, rows, strict=True)]
            chosen = request.search.choose_stored(sentence, targets)
        if chosen is None:
            return None
        predictions, at = [], 0
        for n, row in enumerate(rows):
            if n in chosen:
                mention = self._mention(index, row[0])
                asked = Mention(mention.target, mention.candidates, chosen[n])
                predictions.append(self._prediction(stored, *stored.target(row, asked, at)))
            at += 1 + entries[n][1]
        if not request.points:
            return _IndexAnswers(predictions, stored, {})
        packed = index.points(stored.id)
        spans = map(tuple, (packed["span"].astype(np.int64) + sentence.start).tolist())
        points = dict(zip(spans, unpacked(packed, index.maker.dim).astype(np.float16), strict=True))
        has_all = all(hit.span in points for hit in self.hits(sentence, predictions))
        return _IndexAnswers(predictions, stored, points) if has_all else None

    def _prediction(
        self, stored: StoredSentence, mention: Mention, spans: Spans, ranking: Ranking
    ) -> Prediction:
        selection, sentence = self.request.selection, stored.sentence
        lexicon = self.request.pipeline.lexicons.of(sentence.language)
        if (coarse := selection.answering.coarse) and sentence.language not in self._classes:
            self._classes[sentence.language] = classes(coarse, lexicon)
        class_of = self._classes.get(sentence.language)
        return selection.categorised(
            prediction_of(sentence, spans, mention, ranking, lexicon, selection.answering, class_of)
        )

    def point(self, use: Use, sentence: Sentence) -> Use:
        assert isinstance(sentence.origin, _IndexAnswers)
        point = sentence.origin.points.get((use.offset + use.start, use.offset + use.end))
        return super().point(use, sentence) if point is None else replace(use, point=point.copy())

    def uses(self, on_sentence: OnSentence | None = None) -> Iterator[Use]:
        with self._opened() as index:
            yield from (use for _, use in self._uses(index, self._having(index)[0], on_sentence))

    def _uses(
        self, index: IndexFile, ids: Sequence[int] | None, on_sentence: OnSentence | None = None
    ) -> Iterator[tuple[int, Use]]:
        """Each with its sentence's id."""
        for sentence in self._sentences(index, ids):
            if on_sentence:
                on_sentence(sentence)
            answers = sentence.origin
            assert isinstance(answers, _IndexAnswers)
            stored, context = answers.stored, ("", "")
            if self.request.context:
                near = (own.sentence for own in index.around(stored.id, _SENTENCES_OF_CONTEXT, 1))
                context = next(own for s, own in in_context(near) if s == stored.sentence)
            for use in self.uses_in(sentence, answers.predictions, context):
                # Collocates need the parse.
                yield stored.id, replace(use, sentence=stored.tokenised()) if stored.given else use

    def nearest(self, direction: Matrix, n: int, is_wanted: Callable[[Use], bool]) -> Iterator[Use]:
        """The points are scanned first, and only the sentences that can have one are read."""
        with self._opened() as index:
            ids, uncertain = self._having(index)
            # Where the word may have no stored point, it may lie anywhere.
            unbounded = sorted(uncertain.intersection(ids or ()))
            scanned, bounds = index.nearness(
                direction, ids and [*filterfalse(uncertain.__contains__, ids)]
            )
            order = np.argsort(-bounds, kind="stable")
            ranked = chain(
                zip(unbounded, repeat(np.inf)),
                zip(map(int, scanned[order]), bounds[order], strict=True),
            )
            products: list[float] = []
            uses: dict[int, list[Use]] = {}
            for batch in batched(ranked, min(n, _READ_AT_ONCE), lambda _: 1):
                if len(products) == n and products[-1] > batch[0][1] + _ROUNDING:
                    break
                for id_, use in self._uses(index, [id_ for id_, _ in batch]):
                    if is_wanted(use):
                        uses.setdefault(id_, []).append(use)
                        assert use.point is not None
                        products.append(float(use.point @ direction))
                products = sorted(products, reverse=True)[:n]
            yield from (use for id_ in index.in_order(uses) for use in uses[id_])
