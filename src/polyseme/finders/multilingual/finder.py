"""Decide which words of a sentence get a sense, and under which of an inventory's headwords."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from polyseme.base.products import Matrix
from polyseme.base.text import UNSPACED, Script, Sentence, Target, Token, plain_forms
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Mention
from polyseme.finders.multilingual.entries import Headwords
from polyseme.finders.multilingual.judge import ReadingJudge
from polyseme.finders.multilingual.lookup import Guesses, Lookup
from polyseme.finders.multilingual.multiwords import multiword_cues, multiword_readings, runs_from
from polyseme.finders.multilingual.particles import separable_verbs
from polyseme.finders.multilingual.readings import (
    CONTENT_TAGS,
    VARIANTS,
    Reading,
    TaggedTokens,
    WordReader,
    is_before_verb,
    with_given_tag,
)
from polyseme.finders.multilingual.unspaced import cut_into_words
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tag, Tagger
from polyseme.inventories import Sense
from polyseme.languages import language_named
from polyseme.languages.inflections import OPEN_CLASSES

_REMEMBERED = 1 << 15
# The senses of another lemma of the form are candidates too, if it has this chance.
_RIVAL_CHANCE = 0.02
_SAME_WORD = ("itself", *VARIANTS)
# Inventories of Japanese list many of its verbs and adjectives as nouns, and the other way round.
_SEGMENTERS_DOUBTS = {
    "NOUN": {"NOUN": 0.9, "ADJ": 0.05, "ADV": 0.05},
    "PROPN": {"PROPN": 0.8, "NOUN": 0.2},
    "VERB": {"VERB": 0.8, "NOUN": 0.2},
    "ADJ": {"ADJ": 0.8, "NOUN": 0.2},
}


class MultilingualFinder:
    """`guesses` has words that no source lists. They compete for a form, but their senses are added
    later. With `by_head`, an unlisted compound gets the senses of its last part, as guesses.
    """

    def __init__(
        self,
        headwords: Headwords,
        tagger: Tagger,
        scorer: Scorer | None = None,
        guesses: Guesses | None = None,
        *,
        by_head: bool = False,
    ) -> None:
        self._headwords, self._tagger, self._by_head = headwords, tagger, by_head
        self._language = language_named(headwords.language)
        self._lookup = Lookup(headwords, guesses)
        self._reader, self._judge = WordReader(headwords, self._lookup), ReadingJudge(scorer)
        self._lower = lru_cache(_REMEMBERED)(self._language.lower)
        self._spellings_of_word = lru_cache(_REMEMBERED)(self._list_spellings)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        own = [self._lower(token.form) for token in sentence.tokens]
        lemmas = [lemma for token in sentence.tokens for lemma in self._spellings(token)]
        for pos in OPEN_CLASSES:
            for token, word in zip(sentence.tokens, own, strict=True):
                entries = self._lookup.of_lemma(token.lemma, pos) if token.lemma else ()
                entries += self._lookup.entries(word, pos)
                lemmas += [sense.lemma for entry in entries for sense in entry.senses]
        if particles := [word for word in own if word in self._language.particles]:
            verbs = [it.lemma for word in own for it in self._lookup.analyses(word, "VERB")]
            verbs = [particle + verb for particle in particles for verb in verbs]
            lemmas += [*verbs, *(it for v in verbs for it in self._lookup.inflections.framed(v))]
        if any(word in self._language.reflexives for word in own):
            lemmas += [it for lemma in lemmas for it in self._lookup.inflections.framed(lemma)]
        present = {unit for lemma in lemmas for unit in word_key(lemma)}
        # Tokens may be joined into one word, with a hyphen or without.
        joined = "".join(word_key("".join(own)))
        return any(
            all(
                unit in present or unit[: 1 if UNSPACED.match(unit) else -2] in joined
                for unit in key
            )
            for key in words
        )

    def prepare(self, sentence: Sentence) -> Sentence:
        """The encoder is shown the script that it learned from, which has no vowel points."""
        tokens = cut_into_words(sentence.tokens, self._headwords)
        forms = plain_forms([token.form for token in tokens])
        shown = list(map(self._language.standard, forms))
        return replace(
            sentence, tokens=tokens, script=Script(shown, None) if shown != forms else None
        )

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        return self.find_tagged(sentence, vectors, self._tagger.tag(vectors, sentence.forms))

    def find_tagged(
        self, sentence: Sentence, vectors: Matrix, tags: Sequence[Tag]
    ) -> list[Mention]:
        """For a caller that has run the tagger already."""
        text, words, multiwords = self.readings(sentence, vectors, tags)
        ranked = list(map(self._judge.ranked, words))
        phrases = self._likely_multiwords(multiwords, ranked)
        in_adverbs = {i for it in phrases if it.target.pos == "ADV" for i in it.target.tokens}
        verbs = separable_verbs(text, self._language, self._lookup)
        joined = [*(it for it in verbs if in_adverbs.isdisjoint(it.target.tokens)), *phrases]
        mentions: list[Mention] = []
        taken: set[int] = set()
        for mention in joined:
            if taken.isdisjoint(mention.target.tokens):
                mentions.append(mention)
                taken.update(mention.target.tokens)
        mentions += [
            self._mention(text, own)
            for i, own in enumerate(ranked)
            if i not in taken and own[0][0].pos in CONTENT_TAGS
        ]
        return sorted(mentions, key=lambda mention: mention.target.tokens)

    def _likely_multiwords(
        self, multiwords: Sequence[Reading], ranked: Sequence[Sequence[tuple[Reading, float]]]
    ) -> list[Mention]:
        """The earliest first, then the longest, then the likeliest."""
        likely = []
        for reading in multiwords:
            parts = [ranked[i][0][0] for i in reading.tokens]
            if (chance := self._judge.chance_of_multiword(multiword_cues(reading, parts))) > 0.5:
                target = Target(reading.tokens, reading.senses[0].lemma, reading.pos)
                likely.append(Mention(target, reading.senses, chance=chance))
        return sorted(
            likely, key=lambda it: (it.target.tokens[0], -len(it.target.tokens), -it.chance)
        )

    def readings(
        self, sentence: Sentence, vectors: Matrix, tags: Sequence[Tag] = ()
    ) -> tuple[TaggedTokens, list[list[Reading]], list[Reading]]:
        """Those of each token and those of multiwords, measured and not yet judged."""
        text = self._tagged(sentence, vectors, tags)
        words = [self._reader.readings(text, i) for i in range(len(text.words))]
        multiwords = list(multiword_readings(text, self._in_multiwords(text), self._headwords))
        self._judge.measure([*(it for own in words for it in own), *multiwords], vectors)
        return text, words, multiwords

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        text, words, _ = self.readings(sentence, vectors)
        tokens = []
        for token, tag, own in zip(sentence.tokens, text.tags, words, strict=True):
            target = self._mention(text, self._judge.ranked(own)).target
            pos = "AUX" if tag.is_copula else target.pos
            tokens.append(replace(token, lemma=token.lemma or target.lemma, pos=token.pos or pos))
        return replace(sentence, tokens=tuple(tokens))

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        text, first = self._tagged(sentence, vectors), tokens[0]
        tag = text.tags[first]
        if lemma is None and len(tokens) == 1:
            if pos is not None:
                text.tags[first] = with_given_tag(tag, "VERB" if pos == "AUX" else pos)
            readings = self._reader.readings(text, first)
            self._judge.measure(readings, vectors)
            return self._mention(text, self._judge.ranked(readings))
        if lemma is None:
            for verb in separable_verbs(text, self._language, self._lookup):
                if verb.target.tokens == tokens:
                    return verb
            runs = runs_from(first, sentence.tokens, self._in_multiwords(text), self._headwords)
            span = sentence.slice(sentence.tokens[first].start, sentence.tokens[tokens[-1]].end)
            lemma = next((run.lemma for run in runs if run.tokens == tokens), span)
        known = [pos for pos in OPEN_CLASSES if self._headwords.senses(lemma, pos)]
        pos = pos or max(known, key=lambda pos: tag.chances.get(pos, 0), default=tag.pos)
        senses = self._headwords.senses(lemma, pos)
        if not senses and pos in OPEN_CLASSES:
            # The inventory may cite the word otherwise: with "se", or in another script.
            entries = self._lookup.of_lemma(lemma, pos)
            cited = (it.senses for it in entries if it.is_listed and it.route in _SAME_WORD)
            senses = next(cited, ())
        return Mention(Target(tokens, lemma, pos), senses)

    def _tagged(
        self, sentence: Sentence, vectors: Matrix, known: Sequence[Tag] = ()
    ) -> TaggedTokens:
        """Tags that came with the tokens, from a treebank or another pipeline, are kept."""
        tags = list(known) or self._tagger.tag(vectors, sentence.forms)
        words = [self._lower(token.form) for token in sentence.tokens]
        for i, token in enumerate(sentence.tokens):
            if token.pos:
                tags[i] = with_given_tag(tags[i], token.pos)
            elif tags[i].pos == "PRON" and self._is_form_of_copula(words[i]):
                is_copula = not is_before_verb(tags, i)
                tags[i] = replace(with_given_tag(tags[i], "AUX"), is_copula=is_copula)
            if token.pos in _SEGMENTERS_DOUBTS and token.lemma and self._language.segmenter:
                tags[i].chances = _SEGMENTERS_DOUBTS[token.pos]
            if tags[i].is_copula and tags[i].pos == "AUX":
                tags[i] = replace(with_given_tag(tags[i], "VERB"), is_inflected=True, inflection=1)
        return TaggedTokens(sentence.tokens, words, tags)

    def _is_form_of_copula(self, word: str) -> bool:
        """The tagger learned from translations, in which "estoy" is aligned with "I"."""
        copulas = self._language.copulas
        return any(verb in self._lookup.inflections.by_lemmatiser(word) for verb in copulas)

    def _in_multiwords(self, text: TaggedTokens) -> list[tuple[str, ...]]:
        """Each token's spellings. After its pronoun, "dio" may begin "darse cuenta"."""
        spellings = list(map(self._spellings, text.tokens))
        for at, own in enumerate(spellings):
            if self._language.follows_reflexive(text.words, at):
                spellings[at] += tuple(it for s in own for it in self._lookup.inflections.framed(s))
        return spellings

    def _spellings(self, token: Token) -> tuple[str, ...]:
        """How the token might stand in a multiword's entry. The first is as it is written."""
        word = self._lower(token.form)
        lemma = token.lemma or (token.form if self._language.is_uninflected else None)
        if lemma and word not in self._language.contractions:
            return tuple(dict.fromkeys([word, lemma.lower()]))
        return self._spellings_of_word(word)

    def _list_spellings(self, word: str) -> tuple[str, ...]:
        if word in self._language.contractions:
            return word, self._language.contractions[word]
        inflections = self._lookup.inflections
        lemmas = inflections.by_lemmatiser(word) + inflections.by_ending(word, "NOUN")
        return tuple(dict.fromkeys([word, *lemmas]))

    def _mention(self, text: TaggedTokens, ranked: Sequence[tuple[Reading, float]]) -> Mention:
        """Of one token's likeliest reading."""
        best, chance = ranked[0]
        lemma = best.senses[0].lemma if best.senses else self._unlisted_lemma(text, best)
        target = Target(best.tokens, lemma, best.pos)
        if not best.senses or best.senses[0].guessed:
            heads = self._lookup.by_head(lemma, best.pos) if self._by_head else ()
            return Mention(target, heads, chance=chance)
        rivals = [
            (reading, own)
            for reading, own in ranked[1:]
            if own >= _RIVAL_CHANCE and reading.senses and not reading.senses[0].guessed
            if reading.pos == best.pos or {reading.pos, best.pos} == {"NOUN", "PROPN"}
        ]
        others = [reading for reading, _ in rivals]
        best = next((it for it in others if self._is_form_of(best, it)), best)
        target = replace(target, lemma=best.senses[0].lemma)
        senses = self._with_rivals(best, others)
        return Mention(target, tuple(senses), chance=chance + sum(own for _, own in rivals))

    def _is_form_of(self, reading: Reading, other: Reading) -> bool:
        """Wordnets made by translation list some inflections, with senses that their lemma has.

        A noun's plural may be a word in its own right, as "gafas" is.
        """
        if reading.pos not in ("VERB", "ADJ"):
            return False
        form, lemma = (self._lower(it.senses[0].lemma) for it in (reading, other))
        is_covered = {it.label for it in reading.senses} <= {it.label for it in other.senses}
        return is_covered and lemma in self._lookup.inflections.by_ending(form, reading.pos)

    def _with_rivals(self, best: Reading, rivals: Sequence[Reading]) -> Iterator[Sense]:
        """Lemmas are often spelled alike: "conti" is of "conto" and of "conte"."""
        yield from best.senses
        seen = {sense.label for sense in best.senses}
        for rival in rivals:
            handicap = self._judge.odds_before_fit(best) - self._judge.odds_before_fit(rival)
            for sense in rival.senses:
                if sense.label not in seen:
                    seen.add(sense.label)
                    yield replace(sense, prior=sense.prior - max(handicap, 0))

    def _unlisted_lemma(self, text: TaggedTokens, reading: Reading) -> str:
        (i,), pos = reading.tokens, reading.pos
        token = text.tokens[i]
        if token.lemma or pos == "PROPN" or (pos in OPEN_CLASSES and not text.tags[i].is_inflected):
            return token.lemma or token.form
        inflections, word = self._lookup.inflections, text.words[i]
        # A noun is often spelled like a verb's form, and the lemmatiser then gives both.
        if pos == "NOUN" and inflections.is_known(word) and inflections.is_lemma(word):
            return token.form
        lemma = next(iter(inflections.by_lemmatiser(word)), token.form)
        lemma = self._language.cited(lemma, pos)
        return lemma.capitalize() if pos == "NOUN" and self._language.capitalises_nouns else lemma
