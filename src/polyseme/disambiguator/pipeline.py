"""Sentence → token vectors → mentions → optional sparse code → a score for each candidate."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, islice, starmap
from typing import Protocol

import numpy as np

from polyseme.base.errors import ModelError
from polyseme.base.parallel import Plan, batched, run_ahead, thread_count
from polyseme.base.products import Matrix, unit_rows
from polyseme.base.results import Tagged
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.corpora.examples import example_vectors
from polyseme.disambiguator.encoding import encoder_of
from polyseme.disambiguator.language_check import language_check
from polyseme.disambiguator.lexicons import Lexicon, Lexicons, layers_beside
from polyseme.disambiguator.predictions import predict, spans_of
from polyseme.disambiguator.repeats import tell_apart
from polyseme.disambiguator.settings import EVERY_ANSWER, Answering, Loading
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import (
    BATCH_TOKENS,
    in_batches,
    token_plan,
    token_vectors,
    workers_of,
)
from polyseme.finders import Annotator, BatchFinder, Mention
from polyseme.finders.scorer import Scorer
from polyseme.languages.neighbours import with_neighbours
from polyseme.saved.parts import Parts

# Mentions are scored in groups that are small enough for the processor's cache.
_DECIDED_AT_ONCE = 256
_TOKENS_FOUND_AT_ONCE = 512
_NO_VECTORS = np.zeros((0, 0), np.float32)


class Chooser(Protocol):
    """Narrows tagging to the words that a user asked for."""

    def may_hold(self, sentence: Sentence, lexicon: Lexicon) -> bool:
        """Whether the sentence may have such a word. If it cannot, it is not encoded."""

    def choose(
        self, sentence: Sentence, vectors: Vectors, mentions: list[Mention], lexicon: Lexicon
    ) -> list[Mention]: ...


class Pipeline:
    """Tags sentences with a model. It keeps no state between calls, so threads may share it."""

    def __init__(self, parts: Parts, name: str, loading: Loading) -> None:
        self.parts, self.name, self.loading = parts, name, loading
        threads, device = loading.threads, loading.device or "cpu"
        self._threads = thread_count(threads)
        beside = layers_beside(loading)
        self.encoder = encoder_of(parts, threads, device, beside)
        atoms, projection = parts.atoms, parts.projection
        first = atoms.vectors if atoms else parts.classifier.weights
        dim = (projection.weights if projection else first).shape[1]
        if dim * (1 + len(beside)) != self.encoder.dim:
            raise ModelError(
                f"{name} was trained on vectors of size {dim}, but {parts.encoder.name} now gives "
                f"{self.encoder.dim}. Put the original encoder back, or train again."
            )
        self.transformer = parts.transformer(threads, device)
        scorer = Scorer(
            self.transformer, parts.classifier, parts.calibration, parts.space, parts.likeness
        )
        self.lexicons = Lexicons(parts, name, self.encoder, scorer, loading)
        self.language = self.lexicons.language
        self.check_language = language_check(parts, self.lexicons, name)

    def points(self, sentences: Iterable[Sentence]) -> Matrix:
        """Each target's point in the sense space or, if the model has none, its unit vector."""
        vectors = example_vectors(self.encoder, sentences)
        projection = self.parts.projection
        return projection.transform(vectors) if projection else unit_rows(vectors)

    def tag(
        self,
        sentences: Iterable[Sentence],
        chooser: Chooser | None = None,
        answering: Answering = EVERY_ANSWER,
        *,
        annotates: bool = False,
        keeps_vectors: bool = False,
    ) -> Iterator[Tagged]:
        """Tag lazily and in order. With `annotates`, raw tokens get lemmas and tags."""
        for batch, vectors, mentions in self.read(sentences, chooser):
            if annotates:
                batch = list(map(self._annotated, batch, vectors))
            if keeps_vectors:
                batch = [replace(s, vectors=own) for s, own in zip(batch, vectors, strict=True)]
            yield from self.decide(batch, vectors, mentions, answering)
            del batch, vectors, mentions

    def _annotated(self, sentence: Sentence, vectors: Vectors) -> Sentence:
        finder = self.lexicons.of(sentence.language).finder if sentence.targets is None else None
        return finder.annotate(sentence, vectors) if isinstance(finder, Annotator) else sentence

    def read(
        self, sentences: Iterable[Sentence], chooser: Chooser | None = None
    ) -> Iterator[tuple[list[Sentence], list[Vectors], list[list[Mention]]]]:
        """Batches of sentences, with their tokens' vectors and their mentions."""
        in_context = with_neighbours(sentences, self.parts.context)
        plans = (
            self._plan([self._prepare(sentence, chooser) for sentence in unprepared])
            for unprepared in in_batches(in_context, BATCH_TOKENS // 2)
        )
        # Finding and scoring hold the GIL, so other threads encode the next batch meanwhile.
        encoded = (
            run_ahead(plans, workers_of(self.encoder))
            if self._threads > 1
            else (plan.run(1) for plan in plans)
        )
        for batch, vectors in encoded:
            mentions = list(self._mentions(batch, vectors))
            self._tell_apart(zip(batch, vectors, mentions, strict=True))
            if chooser:
                mentions = [
                    chooser.choose(s, own, found, self.lexicons.of(s.language)) if len(own) else []
                    for s, own, found in zip(batch, vectors, mentions, strict=True)
                ]
            yield batch, vectors, mentions
            # Free this batch's vectors before the next batches are encoded.
            del batch, vectors, mentions

    def _tell_apart(self, rows: Iterable[tuple[Sentence, Vectors, list[Mention]]]) -> None:
        """Separate a noun's two uses in a sentence: only in raw text, and with prototypes."""
        raw = (row for row in rows if row[0].targets is None and self.parts.space)
        for language, group in groupby(raw, lambda row: row[0].language):
            if (lexicon := self.lexicons.of(language)).definitions is None:
                tell_apart(list(group), lexicon, self.encoder)

    def _plan(self, batch: list[Sentence]) -> Plan[tuple[list[Sentence], list[Vectors]]]:
        needed = [sentence.targets != () for sentence in batch]

        def placed(vectors: list[Vectors]) -> tuple[list[Sentence], list[Vectors]]:
            encoded = iter(vectors)
            return batch, [next(encoded) if is_needed else _NO_VECTORS for is_needed in needed]

        return token_plan(self.encoder, list(compress(batch, needed))).then(placed)

    def _prepare(self, sentence: Sentence, chooser: Chooser | None) -> Sentence:
        if sentence.targets == ():
            return sentence
        lexicon = self.lexicons.of(sentence.language)
        if chooser and not chooser.may_hold(sentence, lexicon):
            return replace(sentence, targets=())
        if sentence.targets is not None:
            return sentence
        prepared = lexicon.finder.prepare(sentence)
        if chooser and prepared.script:
            # Any word may be asked for, even one that gets no sense.
            return replace(prepared, script=replace(prepared.script, wanted=None))
        return prepared

    def _needs_tag(self, target: Target) -> bool:
        return target.pos == UNTAGGED and self.parts.finder_factory is not None

    def _mentions(self, batch: list[Sentence], vectors: list[Vectors]) -> Iterator[list[Mention]]:
        rows = zip(batch, vectors, strict=True)
        for (is_raw, language), group in groupby(
            rows, lambda row: (row[0].targets is None, row[0].language)
        ):
            if not is_raw:
                yield from starmap(self._given_mentions, group)
                continue
            lexicon = self.lexicons.of(language)
            finder = lexicon.finder
            for run in batched(group, _TOKENS_FOUND_AT_ONCE, lambda row: len(row[1])):
                sentences, own = zip(*run, strict=True)
                if isinstance(finder, BatchFinder):
                    found = finder.find_many(sentences, own)
                else:
                    found = list(map(finder.find, sentences, own))
                yield from map(lexicon.with_guesses, found, own)

    def _given_mentions(self, sentence: Sentence, vectors: Vectors) -> list[Mention]:
        if not sentence.targets:
            return []
        lexicon = self.lexicons.of(sentence.language)
        mentions = []
        for target in sentence.targets:
            if self._needs_tag(target):
                found = lexicon.finder.look_up(sentence, vectors, target.tokens, target.lemma, None)
                target = replace(target, pos=found.target.pos)
            mentions.append(Mention(target, lexicon.inventory.senses(target.lemma, target.pos)))
        return lexicon.with_guesses(mentions, vectors)

    def encoded(self, sentence: Sentence) -> Vectors:
        """Its tokens' vectors as tagging would give them, with none left out."""
        prepared = (
            self.lexicons.of(sentence.language).finder.prepare(sentence)
            if self.parts.finder_factory
            else sentence
        )
        if prepared.script and prepared.tokens == sentence.tokens:
            sentence = replace(sentence, script=replace(prepared.script, wanted=None))
        return token_vectors(self.encoder, [sentence])[0]

    def look_up(
        self,
        sentence: Sentence,
        vectors: Vectors,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        """The mention at these tokens: the same that tagging would find there, if it finds one.

        The `vectors` are then corrected in place, as they would be in tagging.
        """
        lexicon = self.lexicons.of(sentence.language)
        mention = self._listed_at(sentence, vectors, tokens, lemma, pos)
        return lexicon.with_guesses([mention], vectors)[0]

    def _listed_at(
        self,
        sentence: Sentence,
        vectors: Vectors,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        lexicon = self.lexicons.of(sentence.language)
        if not (lemma or pos):
            span = spans_of(sentence, tokens)[0]
            found = lexicon.finder.find(sentence, vectors)
            self._tell_apart([(sentence, vectors, found)])
            for mention in found:
                if spans_of(sentence, mention.target.tokens)[0] == span:
                    return mention
        if lemma and pos and (senses := lexicon.inventory.senses(lemma, pos)):
            return Mention(Target(tokens, lemma, pos), senses)
        return lexicon.finder.look_up(sentence, vectors, tokens, lemma, pos)

    def decide(
        self,
        sentences: Sequence[Sentence],
        vectors: Sequence[Vectors],
        mentions: Sequence[Sequence[Mention]],
        answering: Answering = EVERY_ANSWER,
    ) -> Iterator[Tagged]:
        rows = zip(sentences, vectors, mentions, strict=True)
        for language, group in groupby(rows, lambda row: row[0].language):
            for run in batched(group, _DECIDED_AT_ONCE, lambda row: len(row[2])):
                cases = [(s, mention, v) for s, v, own in run for mention in own]
                answers = iter(
                    predict(cases, self.lexicons.of(language), answering) if cases else ()
                )
                for sentence, _, own in run:
                    targets = tuple([mention.target for mention in own])
                    decided = replace(sentence, targets=targets, script=None)
                    yield decided, list(islice(answers, len(own)))
