"""Why a word got one sense and not the next: the words that mattered, and the nearest examples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from polyseme.base.explanations import AtomEvidence, Cue, Explanation, NearExample, SenseScore
from polyseme.base.products import Matrix
from polyseme.base.results import Prediction
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.corpora.examples import example_vectors
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import span_vector, token_vectors
from polyseme.finders import Mention
from polyseme.finders.scorer import features_of
from polyseme.inventories import Sense
from polyseme.languages.sentences import sentence_around
from polyseme.languages.word_matcher import WordMatcher

if TYPE_CHECKING:
    from polyseme.disambiguator.atoms import AtomReader

_COMPARED_SENSES = 2
_EXAMPLES_OF_A_SENSE = 2
# On each side of the word: the tokens that are left out in turn, and those that are read.
_TRIED, _READ = 15, 30
# As a share of the heaviest cue's weight, or of the lead. Any change of wording moves it a little.
_LEAST_OF_HEAVIEST, _LEAST_OF_LEAD = 0.15, 0.02


class Explainer:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline, self._parts = pipeline, pipeline.parts
        self._atom_reader = lru_cache(4)(self._new_atom_reader)

    def explain(
        self,
        sentence: Sentence,
        vectors: Vectors,
        mention: Mention,
        prediction: Prediction,
        *,
        atoms: bool = True,
    ) -> Explanation:
        if len(mention.candidates) < _COMPARED_SENSES:
            return Explanation(prediction, (), ())
        lexicon = self._pipeline.lexicons.of(sentence.language)
        by_key = {sense.key: sense for sense in mention.candidates}
        ranked = [prediction.sense, *(other.sense for other in prediction.alternatives)]
        senses = [by_key[str(key)] for key in ranked[:_COMPARED_SENSES]]
        vector = span_vector(vectors, mention.target.tokens)
        evidence: tuple[AtomEvidence, ...] = ()
        if atoms and self._parts.atoms and not lexicon.definitions:
            features = features_of([vector], lexicon.scorer.transformer)
            evidence = self._atom_reader(sentence.language).evidence(features, senses)
        (totals,) = lexicon.scores(
            [(sentence, replace(mention, candidates=tuple(senses)), vectors)]
        )
        return Explanation(
            prediction,
            tuple(self._scores(lexicon, senses, totals.tolist(), evidence)),
            evidence,
            self._cues(lexicon, sentence, mention.target, senses),
            tuple(e for sense in senses for e in self._examples(lexicon, sense, vector)),
        )

    def _new_atom_reader(self, language: str | None) -> "AtomReader":
        # Numba takes a second to start, and on its first run far longer.
        from polyseme.disambiguator.atoms import AtomReader
        from polyseme.sparse.coder import SparseCoder

        lexicon = self._pipeline.lexicons.of(language)
        own = lexicon.scorer.transformer
        coder = own if isinstance(own, SparseCoder) else self._parts.coder(1, "cpu")
        assert coder
        return AtomReader(lexicon, coder, are_points=coder is not own)

    def _scores(
        self,
        lexicon: Lexicon,
        senses: Sequence[Sense],
        totals: Sequence[float],
        atoms: Sequence[AtomEvidence],
    ) -> Iterator[SenseScore]:
        biases = lexicon.prototypes(senses).biases
        is_all_atoms = bool(atoms) and not self._parts.projection
        for i, (sense, score) in enumerate(zip(senses, totals, strict=True)):
            about = lexicon.inventory.describe(sense)
            prior = sense.prior + (0.0 if biases is None else float(biases[i]))
            of_atoms = sum(atom.contributions[i] for atom in atoms)
            remainder = 0.0 if is_all_atoms else score - prior - of_atoms
            yield SenseScore(
                sense.key, about.name, about.definition, score, prior, remainder, about.own_name
            )

    def _cues(
        self, lexicon: Lexicon, sentence: Sentence, target: Target, senses: Sequence[Sense]
    ) -> tuple[Cue, ...]:
        tokens, first, last = sentence.tokens, target.tokens[0], target.tokens[-1]
        read = range(max(first - _READ, 0), min(last + 1 + _READ, len(tokens)))
        tried = [
            i
            for i in read
            if min(abs(i - first), abs(i - last)) <= _TRIED
            and i not in target.tokens
            and any(map(str.isalnum, tokens[i].form))
        ]

        def without(omitted: int | None) -> Sentence:
            kept = [i for i in read if i != omitted]
            own = replace(target, tokens=tuple(kept.index(i) for i in target.tokens))
            return replace(sentence, tokens=tuple(tokens[i] for i in kept), targets=(own,))

        variants = [without(omitted) for omitted in (None, *tried)]
        encoded = zip(variants, token_vectors(self._pipeline.encoder, variants), strict=True)
        scores = lexicon.scores(
            [(s, Mention(own, tuple(senses)), v) for s, v in encoded for own in s.targets or ()]
        )
        lead, *leads = (float(best - rival) for best, rival in scores)
        cues = [
            Cue(tokens[i].form, tokens[i].start, tokens[i].end, lead - other)
            for i, other in zip(tried, leads, strict=True)
        ]
        cues.sort(key=lambda cue: -abs(cue.weight))
        heaviest = abs(cues[0].weight) if cues else 0
        least = max(_LEAST_OF_HEAVIEST * heaviest, _LEAST_OF_LEAD * abs(lead))
        return tuple(cue for cue in cues if abs(cue.weight) > least)

    def _examples(self, lexicon: Lexicon, sense: Sense, vector: Vectors) -> list[NearExample]:
        """The sense's examples that are most like this use, of the word or of a synonym."""
        inventory = lexicon.inventory
        words = [sense.lemma, *inventory.describe(sense).synonyms]
        matcher = WordMatcher(words, inventory.language, {})
        texts, sentences = [], []
        for text in inventory.examples(sense):
            for found in matcher.find(text)[:1]:
                sentence, at = sentence_around(text, found.start, found.end, inventory.language)
                texts.append(text)
                sentences.append(replace(sentence, targets=(Target(at, "", UNTAGGED),)))
        vectors = np.vstack([vector, example_vectors(self._pipeline.encoder, sentences)])
        points: Matrix = features_of(vectors, self._parts.projection)
        nearest = sorted(zip((points[1:] @ points[0]).tolist(), texts, strict=True), reverse=True)
        return [NearExample(sense.key, text, x) for x, text in nearest[:_EXAMPLES_OF_A_SENSE]]
