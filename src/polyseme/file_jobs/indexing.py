"""Read files, and encode their sentences as the parts of an index."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from polyseme.base.errors import InputError, ResourceError
from polyseme.base.parallel import batched
from polyseme.base.text import Sentence
from polyseme.base.words import folded
from polyseme.corpora.reading import format_of
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.predictions import Ranking, rankings, spans_of
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Mention
from polyseme.finders.scorer import features_of
from polyseme.formats.columns import ReadOptions
from polyseme.formats.conllu import ConlluBlock
from polyseme.formats.metadata import renamed
from polyseme.formats.recognition import KEYED_READERS, TOKEN_READERS
from polyseme.indexes.database import PER_FILE
from polyseme.indexes.points import packed
from polyseme.indexes.records import BASES, chances_of, compressed, entry_of, given_of
from polyseme.indexes.terms import Terms
from polyseme.indexes.writing import EncodedSentence, IndexPart, PendingFile
from polyseme.languages.neighbours import with_neighbours
from polyseme.languages.sentences import split_sentences
from polyseme.uses.census import Frequencies
from polyseme.uses.sources import Source, peeking, reading_of
from polyseme.word_search.search import Search

_END_OF_FILE = Sentence("", (), ())
# Inside a multiword, a shorter word is mostly a particle, and its point is not worth the room.
_SHORTEST_INNER_WORD = 3
_RANKED_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class FileSentence:
    """Sentence `number` of a file. One more, which `is_last` and has no text, ends the file."""

    file: int
    number: int
    sentence: Sentence
    given: bytes = b""
    is_last: bool = False
    failure: str | None = None


_Read = tuple[FileSentence, Sentence, Vectors, list[Mention]]


def file_sentences(
    files: Iterable[PendingFile], language: str | None, context: int
) -> Iterator[FileSentence]:
    """Those that are not in the index yet, each with `context` words of its neighbours."""
    for file in files:
        n, failure = file.n_done, None
        try:
            source = _source(file.path, file.reading)
            is_tokenised = _is_tokenised(file.path, source.reading)
            read = source.sentences(language, split_sentences)
            sentences = renamed(read, str(file.path), file.name)
            for sentence in islice(with_neighbours(sentences, context), file.n_done, None):
                given = given_of(sentence) if is_tokenised and sentence.tokens else b""
                yield FileSentence(file.id, n, sentence, given)
                n += 1
        except (InputError, ResourceError) as error:
            failure = str(error)
        yield FileSentence(file.id, n, _END_OF_FILE, is_last=True, failure=failure)


def _source(path: Path, reading: ReadOptions) -> Source:
    """The index may hold other files than those that are read now, so no file is alone."""
    return Source(path, reading_of(path, reading, is_alone=False))


def try_reading(path: Path, reading: ReadOptions) -> None:
    """Raises if even the start of the file cannot be read so."""
    with peeking():
        next(_source(path, reading).sentences("und", split_sentences), None)


def _is_tokenised(path: Path, reading: ReadOptions) -> bool:
    with peeking():
        return format_of(path, reading) in (*TOKEN_READERS, *KEYED_READERS)


class PartEncoder:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        search = Search((), pipeline.lexicons)
        self._terms = lru_cache(None)(lambda language: Terms(search.spellings(language).matcher))

    def batches(self, lines: Iterable[FileSentence]) -> Iterator[list[IndexPart]]:
        """The parts of each of the model's batches, which may run across files."""
        waiting: deque[FileSentence] = deque()

        def sentences() -> Iterator[Sentence]:
            for line in lines:
                waiting.append(line)
                yield line.sentence

        pipeline = self._pipeline
        for batch in pipeline.read(pipeline.check_language(sentences())):
            rows = ((waiting.popleft(), *row) for row in zip(*batch, strict=True))
            parts = [self._part(list(own)) for _, own in groupby(rows, lambda row: row[0].file)]
            # Or the vectors would be held while two more batches are encoded.
            del batch, rows
            yield parts

    def _part(self, rows: Sequence[_Read]) -> IndexPart:
        last = rows[-1][0]
        end = last.number + (not last.is_last)
        part = IndexPart(last.file, end, is_last=last.is_last, failure=last.failure)
        frequencies, stretch_id = Frequencies(), 0
        stretch: list[Any] = []
        ranked = self._ranked(rows)
        for row in rows[: len(rows) - last.is_last]:
            line, s, _, mentions = row
            id_ = line.file * PER_FILE + line.number
            if stretch[:2] != [s.source, s.metadata] or stretch[-1] != s.language:
                stretch, stretch_id = [s.source, dict(s.metadata), s.start, 0, 0, s.language], id_
                part.stretches[id_] = stretch
            stretch[3] = s.start + len(s.text)
            stretch[4] += frequencies.add(s.text)
            if isinstance(s.origin, ConlluBlock):
                frequencies.lemmas.update(folded(w.lemma or w.form) for w in s.origin.words)
            if s.tokens:
                own = list(islice(ranked, len(mentions)))
                part.sentences.append(self._encoded(id_, stretch_id, row, own))
        part.frequencies = compressed([frequencies.counts, frequencies.lemmas])
        return part

    def _ranked(self, rows: Sequence[_Read]) -> Iterator[Ranking]:
        for language, group in groupby(rows, lambda row: row[1].language):
            cases = ((s, mention, vectors) for _, s, vectors, own in group for mention in own)
            for run in batched(cases, _RANKED_AT_ONCE, lambda _: 1):
                yield from rankings(run, self._pipeline.lexicons.of(language))

    def _encoded(self, id_: int, stretch: int, row: _Read, own: list[Ranking]) -> EncodedSentence:
        line, s, vectors, mentions = row
        targets, chances = [], []
        for mention, ranking in zip(mentions, own, strict=True):
            target = mention.target
            edges = [edge - s.start for span in spans_of(s, target.tokens) for edge in span]
            basis = BASES.index(ranking[0])
            targets.append([entry_of(s.language, mention), basis, target.id, *edges])
            chances += chances_of(mention, ranking)
        pointed, points = _pointed(s, vectors, mentions), b""
        if pointed:
            pooled = [span_vector(vectors, tokens) for tokens in pointed.values()]
            features = features_of(pooled, self._pipeline.parts.projection)
            points = packed(np.asarray(features), list(pointed)).tobytes()
        lemmas = (mention.target.lemma for mention in mentions)
        return EncodedSentence(
            *(id_, stretch, s.start, s.text.encode(errors="surrogatepass"), targets),
            chances=np.array(chances, "<f4").tobytes(),
            given=line.given,
            points=points,
            terms=self._terms(s.language).of(s.text, lemmas, pointed),
        )


def _pointed(
    sentence: Sentence, vectors: Vectors, mentions: Sequence[Mention]
) -> dict[tuple[int, int], tuple[int, ...]]:
    """The spans that get points, with their tokens: each target, and the words in a multiword."""
    runs = []
    for mention in mentions:
        own = mention.target.tokens
        runs.append(tuple(at for n, at in enumerate(own) if at == own[0] + n))
        if len(own) > 1:
            long = (at for at in own if len(sentence.tokens[at].form) >= _SHORTEST_INNER_WORD)
            # The encoder leaves out the vectors that no finder wants.
            runs += [(at,) for at in long if vectors[at].any()]
    tokens, start = sentence.tokens, sentence.start
    return {(tokens[run[0]].start - start, tokens[run[-1]].end - start): run for run in runs}
