"""Give every occurrence of the words that a user asked for a target."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby

from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Target
from polyseme.base.words import word_key
from polyseme.disambiguator.lexicons import Lexicon, Lexicons
from polyseme.encoders import Vectors
from polyseme.finders import Mention
from polyseme.word_search.queries import Query, Spellings

Span = tuple[int, int]

_spellings = lru_cache(32)(Spellings)


# A sentence is asked about several times on its way, and a batch has fewer than this.
@lru_cache(1 << 11)
def _places_in(text: str, spellings: Spellings) -> list[tuple[int, int, list[Query]]]:
    places, end = [], 0
    matches = sorted(spellings.matcher.every_match(text), key=lambda m: m.start)
    for (start, stop), same in groupby(matches, lambda match: (match.start, match.end)):
        if start >= end:
            queries = [q for match in same for q in spellings.queries[word_key(match.word)]]
            places.append((start, stop, queries))
            end = stop
    return places


@dataclass(frozen=True, slots=True)
class Hit:
    """`span` is of the word itself. The `prediction` may be of a multiword round it."""

    query: Query
    span: Span
    prediction: Prediction | None


@dataclass(frozen=True)
class Search:
    """If it `folds`, a word inside a multiword gets one of its own senses."""

    words: tuple[str, ...]
    lexicons: Lexicons
    folds: bool = False

    def spellings(self, language: str | None) -> Spellings:
        inventory = self.lexicons.of(language).inventory
        return _spellings(self.words, inventory, language or inventory.language)

    def may_be_in(self, text: str, language: str | None) -> bool:
        return self.spellings(language).may_be_in(text)

    def not_among(self, searched: Collection[str], language: str | None) -> list[str]:
        """Its words that an earlier search would not have found. One for "bank" finds "bank.n"."""
        inventory = self.lexicons.of(language).inventory
        earlier = _spellings(tuple(sorted(searched)), inventory, language or inventory.language)
        return [
            query.typed
            for queries in self.spellings(language).queries.values()
            for query in queries
            if not any(old.pos in (None, query.pos) for old in earlier.queries_for(query.word))
        ]

    def _places(self, sentence: Sentence) -> Iterator[tuple[Span, list[Query]]]:
        """Where a word is spelled, with each query that the spelling could answer."""
        for start, end, queries in _places_in(sentence.text, self.spellings(sentence.language)):
            yield (sentence.start + start, sentence.start + end), queries

    def _by_lemma(self, sentence: Sentence, lemma: str, pos: str) -> Query | None:
        queries = self.spellings(sentence.language).queries.get(word_key(lemma), ())
        return next((query for query in queries if query.allows(pos)), None)

    def may_hold(self, sentence: Sentence, lexicon: Lexicon) -> bool:
        spellings = self.spellings(sentence.language)
        if sentence.targets is not None:
            keys = (word_key(target.lemma) for target in sentence.targets)
            return any(key in spellings.queries for key in keys) or any(self._places(sentence))
        lemmas = [token.lemma for token in sentence.tokens if token.lemma]
        if not spellings.may_be_in(" ".join([sentence.text, *lemmas])):
            return False
        return any(self._places(sentence)) or lexicon.finder.may_hold(sentence, spellings.queries)

    def choose(
        self, sentence: Sentence, vectors: Vectors, mentions: list[Mention], lexicon: Lexicon
    ) -> list[Mention]:
        """The mentions that hold a word. Where none does, one is made, unless they were given."""
        chosen = [
            replace(mention, query=query.typed)
            for mention in mentions
            if (query := self._by_lemma(sentence, mention.target.lemma, mention.target.pos))
        ]
        for (start, end), queries in self._places(sentence):
            taken = {position for mention in chosen for position in mention.target.tokens}
            tokens = tuple(
                position
                for position, token in enumerate(sentence.tokens)
                if token.start < end and start < token.end and position not in taken
            )
            holders = (m for m in mentions if set(tokens) <= set(m.target.tokens))
            holder = next((m for m in holders if taken.isdisjoint(m.target.tokens)), None)
            if not tokens or (holder is None and sentence.targets is not None):
                continue
            holder = holder or lexicon.finder.look_up(sentence, vectors, tokens, None, None)
            pos = holder.target.pos
            is_inside = holder.target.tokens != tokens and sentence.targets is None
            if is_inside and self.folds and holder.candidates:
                holder = lexicon.finder.look_up(sentence, vectors, tokens, None, None)
                pos = holder.target.pos
            elif is_inside and any(query.pos for query in queries):
                # "On the other hand" is an adverb, but its "hand" is a noun.
                pos = lexicon.finder.look_up(sentence, vectors, tokens, None, None).target.pos
            if query := next((query for query in queries if query.allows(pos)), None):
                chosen.append(replace(holder, query=query.typed))
        return sorted(chosen, key=lambda mention: mention.target.tokens)

    def choose_stored(
        self, sentence: Sentence, targets: Sequence[tuple[Target, Sequence[Span]]]
    ) -> dict[int, str] | None:
        """The positions of the targets that `choose` would take, each with its query.

        None if `choose` would have to look a word up, which needs the sentence's vectors.
        """
        queries = self.spellings(sentence.language).queries
        chosen = {
            n: query.typed
            for n, (target, _) in enumerate(targets)
            if word_key(target.lemma) in queries
            and (query := self._by_lemma(sentence, target.lemma, target.pos))
        }
        for (start, end), own in self._places(sentence):
            holders = (
                n
                for n, (_, spans) in enumerate(targets)
                for low, high in spans
                if low <= start and end <= high
            )
            if (n := next(holders, None)) is None:
                return None
            if n not in chosen:
                is_inside = list(targets[n][1]) != [(start, end)]
                if is_inside and (self.folds or any(query.pos for query in own)):
                    return None
                if query := next((q for q in own if q.allows(targets[n][0].pos)), None):
                    chosen[n] = query.typed
        return chosen

    def hits(self, sentence: Sentence, predictions: Sequence[Prediction]) -> list[Hit]:
        """In a sentence that is tagged already, by this search or by an earlier run."""
        hits: list[Hit] = []
        if not (predictions or self.may_be_in(sentence.text, sentence.language)):
            return hits
        for (start, end), queries in self._places(sentence):
            holders = (p for p in predictions if any(a < end and start < b for a, b in p.spans))
            holder = next(holders, None)
            pos, asked = (holder.pos, holder.query) if holder else (None, None)
            fitting = [query for query in queries if query.allows(pos) or query.typed == asked]
            own = holder and self._by_lemma(sentence, holder.lemma, holder.pos)
            if fitting:
                hits.append(
                    Hit(own if own and own in fitting else fitting[0], (start, end), holder)
                )
        seen = {id(hit.prediction) for hit in hits}
        hits += [
            Hit(query, p.spans[0], p)
            for p in predictions
            if id(p) not in seen and (query := self._by_lemma(sentence, p.lemma, p.pos))
        ]
        return sorted(hits, key=lambda hit: hit.span)
