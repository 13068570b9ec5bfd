"""Find the uses of some words, or of all, in one source after another."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.results import Prediction
from polyseme.base.text import UNSPACED, UNTAGGED, Sentence, Target
from polyseme.base.words import WordKey, folded, word_key
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders.scorer import features_of
from polyseme.formats.metadata import document_of
from polyseme.formats.sheet import pos_in
from polyseme.formats.tables import Row
from polyseme.languages.readings import readings_in
from polyseme.languages.sentences import sentence_around
from polyseme.model import Disambiguator, pipeline_of
from polyseme.questions.concordance import stored_hits
from polyseme.questions.grouping import Column
from polyseme.questions.profiles import counted
from polyseme.questions.sizes import Sizes
from polyseme.uses.sheets import headword, same_word, sheet_uses
from polyseme.uses.sources import Source, peeking
from polyseme.uses.use import Listed, Use
from polyseme.word_search.queries import Query
from polyseme.word_search.search import Hit, Search
from polyseme.word_search.selection import Selection

Found = tuple[Use, Vectors | None]

_WORD = re.compile(rf"{UNSPACED.pattern}|\w[^\s/—–]*")
_LEMMAS_CONTEXT = 20
_MARKING = {"left", "start", "span"}


class Gatherer:
    """Without `points`, senses that the input has already are taken as they are.

    With `as_lemmas`, what is `encoded` has the lemma in its form's place and a little more
    context, so that uses do not cluster by their grammatical case.
    """

    def __init__(
        self,
        wsd: Disambiguator,
        selection: Selection,
        *,
        by: Column | None = None,
        document: Column | None = None,
        points: bool = True,
        as_lemmas: bool = False,
    ) -> None:
        self._wsd, self._selection, self._wants_points = wsd, selection, points
        self.by, self.document, self._as_lemmas = by, document, as_lemmas
        self._search = selection.search(pipeline_of(wsd))
        self._listed = cache(Listed)
        self._first_spellings: dict[WordKey, str] = {}
        self.sizes = Sizes()
        self.notes: dict[str, None] = {}

    def is_sheet(self, source: Source) -> bool:
        """A table of texts may have a column called keyword or term by chance."""
        if source.first_row is None or not source.has_headwords:
            return False
        is_marked = bool(_MARKING & source.first_row.roles.keys())
        return is_marked or not self._search or self.n_wanted_rows(source) > 0

    def found(self, source: Source) -> Iterator[Found]:
        """In order. A sheet's row whose word cannot be placed has an empty span and no point."""
        if self.is_sheet(source):
            return self._in_sheet(source)
        if source.is_tagged and not (self._wants_points or self._selection.answering.coarse):
            return self._in_tagged(source)
        return self._in_text(source)

    def _placed(self, use: Use, source: Source) -> Use:
        own = self.document.value(use.metadata) if self.document else ""
        group = self.by.value(use.metadata) if self.by else source.corpus
        return replace(use, group=group, document=own or use.document)

    def _whole(self, sentence: Sentence, source: Source) -> Use:
        """What all the uses in a sentence share."""
        use = Use(
            *("", sentence.text, 0, 0, sentence.source, sentence.start),
            language=sentence.language,
            document=document_of(sentence),
            metadata=sentence.metadata,
        )
        return self._placed(use, source)

    def _measure(self, whole: Use) -> None:
        end, words = whole.offset + len(whole.text), len(_WORD.findall(whole.text))
        self.sizes.add(whole.group, whole.document, whole.offset, end, words)

    def _answered(self, use: Use, p: Prediction | None) -> Use:
        if p is None:
            return use
        listed = None
        if p.sense and self._selection.answering.coarse and p.group:
            listed = self._listed(p.group, p.group)
        elif p.sense:
            listed = self._listed(p.sense, p.own_name or p.name or p.sense, p.definition)
        fit = 0.0 if p.basis == "unknown-word" or p.guessed else p.fit
        return replace(use, pos=p.pos, listed=listed, confidence=p.confidence, fit=fit)

    def _use(self, whole: Use, hit: Hit) -> Use:
        start, end = (edge - whole.offset for edge in hit.span)
        use = replace(whole, word=hit.query.typed, lemma=hit.query.word, start=start, end=end)
        return self._answered(use, hit.prediction)

    def _hits(self, sentence: Sentence, predictions: list[Prediction]) -> list[Hit]:
        if self._search:
            return self._search.hits(sentence, predictions)
        common = (p for p in predictions if p.pos != "PROPN")
        return [Hit(Query(p.lemma, p.lemma), p.spans[0], p) for p in common]

    def _read(
        self, sentences: Iterable[Sentence], search: Search | None
    ) -> Iterator[tuple[Sentence, Vectors, list[Prediction]]]:
        pipeline = pipeline_of(self._wsd)
        for batch, vectors, mentions in pipeline.read(
            pipeline_of(self._wsd).check_language(sentences), search
        ):
            tagged = pipeline.decide(batch, vectors, mentions, self._selection.answering)
            for (sentence, predictions), own in zip(tagged, vectors, strict=True):
                yield sentence, own, predictions

    def _point(self, sentence: Sentence, vectors: Vectors, start: int, end: int) -> Vectors | None:
        if not self._wants_points:
            return None
        if not len(vectors):
            # A model of own senses does not encode a sentence that has none of its words.
            return self._wsd.embed(sentence.text, start - sentence.start, end - sentence.start)
        tokens = tuple(i for i, t in enumerate(sentence.tokens) if t.start < end and start < t.end)
        point = features_of([span_vector(vectors, tokens)], pipeline_of(self._wsd).parts.projection)
        return np.asarray(point[0], np.float16)

    def _in_text(self, source: Source) -> Iterator[Found]:
        def measured() -> Iterator[Sentence]:
            split = self._selection.splitter(pipeline_of(self._wsd))
            for sentence in source.sentences(self._wsd.language, split):
                self._measure(self._whole(sentence, source))
                if sentence.tokens:
                    yield sentence

        for sentence, vectors, predictions in self._read(measured(), self._search):
            for hit in self._hits(sentence, predictions):
                whole = self._whole(sentence, source)
                yield self._use(whole, hit), self._point(sentence, vectors, *hit.span)

    def _in_tagged(self, source: Source) -> Iterator[Found]:
        for sentence, hits, is_whole in stored_hits(
            source, pipeline_of(self._wsd), self._selection
        ):
            whole = self._whole(sentence, source)
            self._measure(whole)
            self.sizes.is_whole_text &= is_whole
            yield from ((self._use(whole, hit), None) for hit in hits)

    def _asked_as(self, row: Row) -> str | None:
        """The word under which a row is wanted, if it is."""
        word = headword(row)
        if self._search is None or word in self._search.words:
            return word
        spellings = self._search.spellings(self._wsd.language)
        pos = pos_in(row["pos"])
        within = (
            q for m in spellings.matcher.find(word) for q in spellings.queries[word_key(m.word)]
        )
        return next((query.typed for query in within if query.allows(pos or query.pos)), None)

    def _word_of(self, row: Row, use: Use) -> str:
        if self._search:
            return self._asked_as(row) or use.word
        return self._first_spellings.setdefault(same_word(use.word), use.word)

    def n_wanted_rows(self, source: Source) -> int:
        with peeking():
            return sum(1 for _ in self._wanted_rows(source))

    def _wanted_rows(self, source: Source) -> Iterator[Row]:
        return (row for row in source.rows() if self._asked_as(row) is not None)

    def _in_sheet(self, source: Source) -> Iterator[Found]:
        self.sizes.is_whole_text = self.sizes.is_running_text = False
        rows = list(self._wanted_rows(source))
        uses = [
            self._placed(replace(use, word=self._word_of(row, use)), source)
            for row, use in sheet_uses(rows, pipeline_of(self._wsd))
        ]
        for use in uses:
            self.sizes.add(use.group, use.document, 0, 0, 0)
        if not self._wants_points and rows and (column := self._sense_column(rows[0], uses)):
            self.notes[f"The senses are those of the column '{column}'."] = None
            if empty := sum(use.listed is None for use in uses):
                self.notes[
                    f"{source.content}: left out, with no sense: {counted(empty, 'row')}."
                ] = None
            yield from ((use, None) for use in uses if use.listed)
            return
        del rows
        yield from self.encoded(uses)

    def _sense_column(self, row: Row, uses: list[Use]) -> str | None:
        if "sense" not in row.roles or not any(use.listed for use in uses):
            return None
        name = row.header[row.roles["sense"]]
        return None if self.by and self.by.key(uses[0].metadata) == name else name

    def encoded(self, uses: list[Use]) -> Iterator[Found]:
        """With the model's senses, and their points."""
        context = max(pipeline_of(self._wsd).parts.context, _LEMMAS_CONTEXT * self._as_lemmas)
        shown = list(map(_with_lemma, uses)) if self._as_lemmas else uses

        def in_sentence(use: Use) -> Sentence:
            try:
                sentence, tokens = sentence_around(
                    use.text, use.start, use.end, use.language, context
                )
            except InputError:
                return Sentence("", (), (), language=use.language)
            target = Target(tokens, use.lemma, use.pos or UNTAGGED)
            return replace(sentence, targets=(target,), source=use.source)

        read = self._read(map(in_sentence, shown), None)
        for use, own, (sentence, vectors, predictions) in zip(uses, shown, read, strict=True):
            if predictions:
                point = self._point(sentence, vectors, own.start, own.end)
                yield self._answered(use, predictions[0]), point
            else:
                yield replace(use, start=0, end=0), None


def _with_lemma(use: Use) -> Use:
    """A headword that is not the form's lemma may be only a name for the sheet's rows."""
    readings, lemma = readings_in(use.language or "und"), folded(use.lemma)
    if not readings or lemma == folded(use.form) or lemma not in readings(use.form):
        return use
    word = use.lemma.capitalize() if use.form[0].isupper() else use.lemma
    return replace(use, text=use.left + word + use.right, end=use.start + len(word))
