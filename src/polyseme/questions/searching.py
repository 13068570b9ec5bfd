"""`search`: the lines in which a word means what it does in some examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from polyseme.base.outputs import PathName
from polyseme.base.parallel import batched
from polyseme.base.plurals import counted
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.base.results import Prediction, TaggedSentence
from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.corpora.given import Data
from polyseme.formats.writers.concordance import plain_row
from polyseme.indexes.points import rounded
from polyseme.model import Disambiguator, Words, pipeline_of
from polyseme.questions.reports.blocks import KwicBlock, Remark, ReportBlock
from polyseme.questions.reports.report import Report
from polyseme.questions.search_query import MeaningQuery, Texts, texts_of, with_senses
from polyseme.questions.settings import Searching
from polyseme.questions.statistics.likeness import (
    LEAST_PRESENCE,
    NOTHING_LIKE,
    POOL,
    Meaning,
    similarities,
)
from polyseme.questions.study import Model, Study
from polyseme.uses.find import reader_of
from polyseme.uses.reader import Reader, Request
from polyseme.uses.stored import bare_target
from polyseme.uses.use import Use

_COMPARED_AT_ONCE = 2000


def search(
    data: Data,
    like: Texts = None,
    *,
    unlike: Texts = None,
    sense: Words = None,
    definition: str | None = None,
    words: Words = None,
    any_word: bool = False,
    other_words: bool = False,
    top: int = Searching.top,
    window: int | None = None,
    model: Model = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
) -> "Matches":
    """The uses that are most `like` one or more sentences, each with a [word] in brackets.

    The options are those of `polyseme search`.
    """
    arguments = locals()
    searching = Searching.of(arguments)
    query = MeaningQuery(texts_of(like), texts_of(unlike), texts_of(sense), definition)
    study = Study.of(arguments, needs_senses=False)
    wsd, selection, sources = study.wsd, study.selection, study.sources(data)
    query = replace(query, senses=selection.senses or (), words=selection.words or ())
    any_word = any_word or other_words
    left_out = query.lemmas(wsd) if other_words else ()
    meaning, lemmas = query.meaning(wsd, any_word=any_word), None if any_word else query.lemmas(wsd)
    selection = replace(selection, words=lemmas, senses=None)
    request = Request(pipeline_of(wsd), selection, points=True, labels=False)
    size = max(POOL, searching.top)
    readers = [reader_of(source, request) for source in sources]
    found = _candidates(readers, meaning.direction, size, left_out)
    uses, points = _nearest(found, meaning.direction, size)
    meaning = _with_senses(meaning, wsd, uses)
    presence = query.presence(wsd, (use.prediction for use in uses if use.prediction))
    if presence is None and any_word and query.like:
        presence = _presence_in_any_word(meaning, wsd, query.lemmas(wsd), uses, points)
    elif presence is None:
        presence = meaning.presence(points)
    order, scores = meaning.ranked(points)
    best = (uses[row] for row in order[:top])
    hits = list(map(_match, best, similarities(scores, presence).tolist()))
    notes = [note for reader in readers for note in reader.notes]
    return Matches(hits, round(presence, 4), lemmas, window, study.inputs(sources), notes)


def _candidates(
    readers: Sequence[Reader], direction: Matrix, n: int, left_out: Sequence[str]
) -> Iterator[Use]:
    """None has a word that is `left_out`, even in a multiword."""
    keys = [set(word_key(word)) for word in left_out]

    def is_wanted(use: Use) -> bool:
        is_left_out = any(key.issubset(word_key(use.lemma)) for key in keys)
        return bool(use.span) and use.point is not None and not is_left_out

    with stage("Searching", len(readers) if len(readers) > 1 else None) as advance:
        for reader in readers:
            yield from reader.nearest(direction, n, is_wanted)
            advance(1)


def _nearest(uses: Iterable[Use], direction: Matrix, n: int) -> tuple[list[Use], Matrix]:
    """In bounded memory. Points are rounded as an index's are, so that both give one order."""
    kept: list[Use] = []
    points = np.zeros((0, len(direction)), np.float32)
    for batch in batched(uses, _COMPARED_AT_ONCE, lambda _: 1):
        kept += batch
        points = np.concatenate([points, rounded(np.array([use.point for use in batch]))])
        rows = np.argsort(-np.vecdot(points, direction), kind="stable")[:n]
        kept, points = [kept[row] for row in rows], points[rows]
    return kept, points


def _with_senses(meaning: Meaning, wsd: Disambiguator, uses: Sequence[Use]) -> Meaning:
    """Those of the uses' words, in the language of the nearest."""
    if not uses:
        return meaning
    language = uses[0].language
    words = {use.lemma for use in uses if use.language == language}
    return with_senses(meaning, wsd, words, language)


def _presence_in_any_word(
    meaning: Meaning, wsd: Disambiguator, lemmas: Sequence[str], uses: Sequence[Use], points: Matrix
) -> float:
    """The examples' own word lies near in any of its senses, so its uses are judged apart."""
    is_own = np.array([use.lemma.replace("_", " ").lower() in lemmas for use in uses], bool)
    own = _with_senses(replace(meaning, is_of_one_word=True), wsd, list(compress(uses, is_own)))
    return max(own.presence(points[is_own]), meaning.presence(points[~is_own]))


def _match(use: Use, similarity: float) -> "Match":
    span = use.offset + use.start, use.offset + use.end
    target = use.prediction or bare_target(use.form, span, use.lemma, use.pos)
    return Match(round(similarity, 4), target, use)


@dataclass(frozen=True)
class Match:
    """The `target` may be a multiword round the word. Its offsets are into its document."""

    similarity: float
    target: Prediction
    _use: Use

    @property
    def sentence(self) -> TaggedSentence:
        use = self._use
        return TaggedSentence(use.source, use.text, use.offset, [self.target], use.metadata)

    def to_dict(self) -> dict[str, Any]:
        """One line of `--format jsonl`."""
        line = self.sentence.to_dict()
        line["targets"][0]["similarity"] = self.similarity
        return line


@dataclass(frozen=True, repr=False)
class Matches(Report):
    """The `hits`, the best first. `presence` is the chance that any of them has the meaning."""

    title = "Search"
    columns = ("similarity", "source", "left", "word", "right", "sense")

    hits: Sequence[Match]
    presence: float
    words: Sequence[str] | None
    window: int | None
    inputs: Sequence[PathName]
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.hits)

    def __iter__(self) -> Iterator[Match]:
        return iter(self.hits)

    def __getitem__(self, rank: int) -> Match:
        return self.hits[rank]

    def __repr__(self) -> str:
        return f"<Matches: {counted(len(self), 'line')}>"

    def cautions(self) -> list[str]:
        return [*self.notes, *self._absence()]

    def _absence(self) -> list[str]:
        if not self.hits:
            if not self.words:
                return ["The corpus has no words to search."]
            named = " or ".join(f"'{word}'" for word in self.words)
            return [f"Nothing like this: {named} does not occur. --any-word finds other words."]
        if self.presence < LEAST_PRESENCE:
            return [NOTHING_LIKE]
        return []

    def rows(self) -> Iterator[dict[str, Any]]:
        for hit in self.hits:
            use = hit._use
            sentence = Sentence(use.text, (), (), use.offset, use.source, metadata=use.metadata)
            similarity = {"similarity": hit.similarity}
            yield similarity | plain_row(sentence, hit.target) | similarity

    def records(self) -> Iterator[dict[str, Any]]:
        return map(Match.to_dict, self.hits)

    def to_dict(self) -> dict[str, Any]:
        words = self.words and list(self.words)
        summary = {"words": words, "presence": self.presence, "notes": self.cautions()}
        return summary | {"hits": list(self.records())}

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        yield from map(Remark, self.cautions())
        lines = [
            (f"{hit.similarity:.2f} {hit._use.listed.name if hit._use.listed else '-'}", hit._use)
            for hit in self.hits
        ]
        yield KwicBlock(lines, indent=0, window=self.window, cites=True)
