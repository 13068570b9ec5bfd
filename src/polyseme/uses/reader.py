"""Read running text for the uses of some words, or of all. Other kinds of source build on this."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, groupby, pairwise, tee

from polyseme.base.products import Matrix
from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.formats.metadata import document_of
from polyseme.languages.sentences import split_sentences
from polyseme.languages.word_matcher import has_wildcard
from polyseme.uses.census import Census
from polyseme.uses.sources import Source
from polyseme.uses.tagging import point_of, with_answer
from polyseme.uses.use import Use
from polyseme.word_search.queries import Query
from polyseme.word_search.search import Hit, Search
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

OnSentence = Callable[[Sentence], None]

_CONTEXT_CHARACTERS = 400


@dataclass(frozen=True)
class Answers:
    """The `origin` of a sentence that was tagged before, and is not tagged again."""

    predictions: list[Prediction]


@dataclass(frozen=True)
class Request:
    """What is looked for, and with which model. The options are those of `find`."""

    pipeline: Pipeline
    selection: Selection
    points: bool = False
    context: bool = False
    labels: bool = True
    as_lemmas: bool = False

    @cached_property
    def search(self) -> Search | None:
        return self.selection.search(self.pipeline)

    @cached_property
    def _in_any_sense(self) -> Selection:
        """What is not wanted is dropped later, or it would pass for a use with no sense."""
        own = self.selection
        if own.multiwords == "omit":
            return replace(own, senses=None, multiwords=None)
        return replace(own, senses=None) if own.senses else own

    def tagged(self, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        """Every sentence, in order, with its stored answers or else the model's."""
        for is_stored, run in groupby(sentences, lambda s: isinstance(s.origin, Answers)):
            if is_stored:
                yield from ((s, s.origin.predictions) for s in run if isinstance(s.origin, Answers))
            else:
                yield from self._in_any_sense.tag(
                    self.pipeline, run, keeps_all=True, keeps_vectors=self.points
                )


def may_have_targets(sentence: Sentence) -> bool:
    """Text that cannot hold one of the words is read, but not even cut into tokens."""
    return bool(sentence.tokens) or isinstance(sentence.origin, Answers)


def with_words(
    request: Request, sentences: Iterable[Sentence], *, keeps_all: bool = False
) -> Iterator[Tagged]:
    """Those with the words that are wanted, in any sense. It ends by saying which it never met."""
    words = request.selection.words or ()
    met: set[str] = set()
    is_sifted = words and not keeps_all
    for line in request.tagged(filter(may_have_targets, sentences) if is_sifted else sentences):
        # One multiword may hold two of the words.
        met.update(w for t in line[1] if t.query for w in (t.query, *word_key(t.lemma)))
        yield line
    if request.selection.scheme and request.pipeline.language:
        request.selection.scheme.check(request.pipeline.lexicons.of().inventory, words)
    for word in words:
        if word not in met:
            logger.warning("'%s' does not occur.", word)


class Reader:
    """Reads one source for one request.

    If it `names_its_words`, the user need not. It `is_whole_text` unless it has only chosen lines,
    and `is_running_text` unless those are rows. `n_uses` is None if only reading can tell.
    Once it has been read, it `has_own_labels` if its senses were not the model's.
    """

    names_its_words = has_own_labels = False
    is_running_text = True

    def __init__(self, source: Source, request: Request) -> None:
        self.source, self.request = source, request
        self.notes: list[str] = []

    @cached_property
    def is_whole_text(self) -> bool:
        return self.is_running_text and not self.source.has_chosen_lines

    @cached_property
    def n_uses(self) -> int | None:
        return None

    def is_suitable(self) -> bool:
        """Whether this kind of reader can answer the request from the source."""
        return True

    def metadata(self) -> Iterator[Mapping[str, str]]:
        """That of each sentence or row, read quickly and with no model."""
        untokenised = partial(split_sentences, sieve=lambda text, language: False)
        sentences = self.source.sentences(self.request.pipeline.language or "en", untokenised)
        return (sentence.metadata for sentence in sentences)

    def sentences(self) -> Iterator[Sentence]:
        """All of them, for `Request.tagged`."""
        pipeline = self.request.pipeline
        return self.source.sentences(pipeline.language, self.request.selection.splitter(pipeline))

    def hits(self, sentence: Sentence, predictions: Sequence[Prediction]) -> list[Hit]:
        """With no words to look for, every word but the names."""
        if search := self.request.search:
            return search.hits(sentence, predictions)
        return [
            Hit(Query(p.lemma, p.lemma), p.spans[0], p) for p in predictions if p.pos != "PROPN"
        ]

    def point(self, use: Use, sentence: Sentence) -> Use:
        """The use, with its point."""
        return replace(use, point=point_of(self.request.pipeline, use, sentence))

    def uses(self, on_sentence: OnSentence | None = None) -> Iterator[Use]:
        """In order. `on_sentence` is shown every sentence, even those that have none."""
        ahead, behind = tee(self._candidates(on_sentence))
        tagged = self.request.tagged(sentence for sentence, _ in ahead)
        for (sentence, predictions), (_, context) in zip(tagged, behind, strict=True):
            yield from self.uses_in(sentence, predictions, context)

    def uses_in(
        self, sentence: Sentence, predictions: Sequence[Prediction], context: tuple[str, str]
    ) -> Iterator[Use]:
        for hit in self.hits(sentence, predictions):
            if self.request.selection.keeps(hit.prediction):
                use = self._use(sentence, hit, context)
                yield self.point(use, sentence) if self.request.points else use

    def nearest(self, direction: Matrix, n: int, is_wanted: Callable[[Use], bool]) -> Iterator[Use]:
        """In order, some wanted uses, with the `n` whose points lie furthest that way."""
        return filter(is_wanted, self.uses())

    def census(self) -> Census | None:
        """Of the whole corpus, if the source keeps one and does not show every sentence."""
        return None

    def _candidates(
        self, on_sentence: OnSentence | None
    ) -> Iterator[tuple[Sentence, tuple[str, str]]]:
        sentences = self.sentences()
        pairs = (
            in_context(sentences) if self.request.context else ((s, ("", "")) for s in sentences)
        )
        for sentence, context in pairs:
            if on_sentence:
                on_sentence(sentence)
            if may_have_targets(sentence):
                yield sentence, context

    def _found_word(self, sentence: Sentence, hit: Hit) -> str:
        """Its lemma. Inside a multiword, that is its own part: "power" in "great powers"."""
        form = sentence.slice(*hit.span)
        if not hit.prediction:
            return form
        parts, own = word_key(hit.prediction.lemma), word_key(form)
        if len(parts) <= len(own):
            return hit.prediction.lemma
        assert self.request.search
        readings = self.request.search.spellings(sentence.language).matcher.readings
        return "_".join(next((p for p in parts if p in readings(unit)), unit) for unit in own)

    def _use(self, sentence: Sentence, hit: Hit, context: tuple[str, str]) -> Use:
        start, end = (edge - sentence.start for edge in hit.span)
        word, lemma = hit.query.typed, hit.query.word
        if has_wildcard(word):
            # Each word that a wildcard finds is counted apart.
            word = lemma = self._found_word(sentence, hit).lower()
        use = Use(
            *(word, sentence.text, (start, end), sentence.source, context),
            metadata=sentence.metadata,
            offset=sentence.start,
            document=document_of(sentence),
            group=self.source.corpus,
            language=sentence.language,
            lemma=lemma,
            sentence=sentence if sentence.vectors is None else replace(sentence, vectors=None),
        )
        return with_answer(use, hit.prediction, self.request.selection.answering)


def in_context(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, tuple[str, str]]]:
    """Each with the text before it and after it in its document."""
    before = ""
    for sentence, following in pairwise(chain(sentences, [None])):
        assert sentence
        is_last = following is None or document_of(following) != document_of(sentence)
        after = following.text[:_CONTEXT_CHARACTERS] if following and not is_last else ""
        yield sentence, (before, after)
        before = "" if is_last else _ending(f"{before} {sentence.text}")


def _ending(text: str) -> str:
    if len(text) <= _CONTEXT_CHARACTERS:
        return text.strip()
    end = text[-_CONTEXT_CHARACTERS:]
    return f"… {end.partition(' ')[2] or end}"
