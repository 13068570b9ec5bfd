"""Decide which words of a sentence get a sense from a wordnet, and under which lemma."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from polyseme.base.products import Matrix
from polyseme.base.text import UNSPACED, Sentence, Target, Token, plain_form
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Mention
from polyseme.finders.multilingual.entries import Headwords
from polyseme.finders.multilingual.multiwords import parts_of_speech, runs_from
from polyseme.finders.multilingual.unspaced import word_edges
from polyseme.finders.tagger import Tag, Tagger
from polyseme.inventories import Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS
from polyseme.languages import language_named
from polyseme.languages.inflections import Inflections
from polyseme.languages.tokens import cut_tokens

_COMMON_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_CONTENT_TAGS = (*_COMMON_TAGS, "PROPN")
# The wordnet may override the tagger's first choice, but only with a tag at least this likely.
_PLAUSIBLE = 0.1
_SURELY_BARE = 0.02
_UNFAVOURED = 1.5
_CLAUSE_ENDS = ("PUNCT", "CCONJ", "SCONJ")


@dataclass(frozen=True, slots=True)
class _Reading:
    """A sentence's tokens, with their plain spellings in lower case and their tags."""

    tokens: tuple[Token, ...]
    words: list[str]
    tags: list[Tag]


class MultilingualFinder:
    def __init__(self, wordnet: Headwords, tagger: Tagger) -> None:
        self._wordnet, self._tagger = wordnet, tagger
        self._language = language_named(wordnet.language)

    @cached_property
    def _inflections(self) -> Inflections:
        """A dictionary takes a second to load, and a corpus with its own lemmas needs none."""
        return Inflections(self._language)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        own = [_word(token) for token in sentence.tokens]
        spellings = [s for token in sentence.tokens for s in self._spellings(token)]
        verbs = [*spellings, *(v for w in own for v in self._inflections.by_ending(w, "VERB"))]
        verbs += [word + verb for word in own if word in self._language.particles for verb in verbs]
        spellings += [*verbs, *self._framed(verbs)]
        spellings += [s for w in own for s in self._inflections.by_ending(w, "ADJ")]
        present = {unit for spelling in spellings for unit in word_key(spelling)}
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
        """In a script without spaces, a token that the wordnet lacks may hold words that it has."""
        edges = [
            token.start + edge
            for token in sentence.tokens
            if token.pos is None and UNSPACED.match(token.form)
            for edge in word_edges(token.form, self._wordnet)
        ]
        return replace(sentence, tokens=cut_tokens(sentence.tokens, edges)) if edges else sentence

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        reading = self._read(sentence, vectors)
        spellings = [self._spellings(token) for token in sentence.tokens]
        mentions: list[Mention] = []
        taken: set[int] = set()
        for i in range(len(sentence.tokens)):
            if i in taken:
                continue
            found = [*self._multiwords(reading, spellings, i), *self._with_particle(reading, i)]
            if found := [m for m in found if taken.isdisjoint(m.target.tokens)]:
                mentions.append(max(found, key=lambda mention: len(mention.target.tokens)))
                taken.update(mentions[-1].target.tokens)
            elif _is_content_word(reading, i):
                mentions.append(self._single(reading, i))
        return mentions

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        reading = self._read(sentence, vectors)
        tokens = []
        for i, (token, tag) in enumerate(zip(sentence.tokens, reading.tags, strict=True)):
            pos = "AUX" if tag.is_copula else tag.pos
            lemma = token.lemma or self._single(reading, i).target.lemma
            tokens.append(replace(token, lemma=lemma, pos=token.pos or pos))
        return replace(sentence, tokens=tuple(tokens))

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        reading = self._read(sentence, vectors)
        tag = reading.tags[tokens[0]]
        if lemma is None and len(tokens) == 1:
            if pos is not None:
                reading.tags[tokens[0]] = replace(tag, pos=pos, chances={pos: 1.0})
            elif not _is_content_word(reading, tokens[0]):
                return Mention(Target(tokens, reading.words[tokens[0]], tag.pos), ())
            return self._single(reading, tokens[0])
        if lemma is None:
            spellings = [self._spellings(token) for token in sentence.tokens]
            runs = runs_from(tokens[0], sentence.tokens, spellings, self._wordnet)
            text = sentence.slice(sentence.tokens[tokens[0]].start, sentence.tokens[tokens[-1]].end)
            lemma = next((run.lemma for run in runs if run.tokens == tokens), text)
        known = [pos for pos in _COMMON_TAGS if self._wordnet.senses(lemma, pos)]
        pos = pos or max(known, key=lambda pos: tag.chances.get(pos, 0), default=tag.pos)
        return Mention(Target(tokens, lemma, pos), self._wordnet.senses(lemma, pos))

    def _read(self, sentence: Sentence, vectors: Matrix) -> _Reading:
        """Tags that came with the tokens, from a treebank or another pipeline, are kept."""
        tags = self._tagger.tag(vectors, sentence.forms)
        for i, token in enumerate(sentence.tokens):
            is_inner_capital = i and token.form.istitle() and tags[i - 1].pos != "PUNCT"
            is_noun = self._language.capitalises_nouns and is_inner_capital
            if pos := token.pos or ("NOUN" if is_noun and tags[i].pos in ("VERB", "ADV") else None):
                tags[i] = replace(tags[i], pos=pos, chances={pos: 1.0})
            if tags[i].is_copula and tags[i].pos == "AUX":
                tags[i] = replace(
                    tags[i], pos="VERB", chances={"VERB": 1.0}, is_inflected=True, inflection=1
                )
        return _Reading(sentence.tokens, [_word(token) for token in sentence.tokens], tags)

    def _spellings(self, token: Token) -> tuple[str, ...]:
        """How the token might stand in a multiword's entry."""
        word = _word(token)
        if word in self._language.contractions:
            return word, self._language.contractions[word]
        if token.lemma:
            return tuple(dict.fromkeys([word, token.lemma.lower()]))
        lemmas = self._inflections.by_dictionary(word) + self._inflections.by_ending(word, "NOUN")
        return tuple(dict.fromkeys([word, *lemmas]))

    def _multiwords(
        self, reading: _Reading, spellings: list[tuple[str, ...]], first: int
    ) -> Iterator[Mention]:
        for run in runs_from(first, reading.tokens, spellings, self._wordnet):
            for pos in parts_of_speech(run, reading.tags):
                if senses := self._wordnet.senses(run.lemma, pos):
                    yield Mention(Target(run.tokens, senses[0].lemma, pos), senses)

    def _with_particle(self, reading: _Reading, verb: int) -> Iterator[Mention]:
        """ "Er fängt morgen an": the particle ends the clause, and begins the lemma."""
        if not self._language.particles or reading.tags[verb].pos != "VERB":
            return
        for i in range(verb + 1, len(reading.words)):
            if reading.tags[i].pos == "VERB" or reading.words[i] == ",":
                return
            is_last = i + 1 == len(reading.words) or reading.tags[i + 1].pos in _CLAUSE_ENDS
            particle = reading.words[i]
            if particle in self._language.particles and (is_last or reading.tags[i].is_particle):
                if senses := self._entries(reading, verb, "VERB", particle):
                    yield Mention(Target((verb, i), senses[0].lemma, "VERB"), senses)
                return

    def _single(self, reading: _Reading, i: int) -> Mention:
        tag = reading.tags[i]
        others = [pos for pos in _COMMON_TAGS if tag.chances.get(pos, 0) >= _PLAUSIBLE]
        # A name that the wordnet lacks must not become the common word that is spelled like it.
        if tag.pos == "PROPN":
            others = [pos for pos in others if tag.chances[pos] > tag.chances["PROPN"] / 4]
        for pos in [tag.pos, *sorted(others, key=lambda pos: -tag.chances[pos])]:
            senses = self._entries(reading, i, pos)
            if senses := self._as_name(reading, i, senses) if pos == "PROPN" else senses:
                return Mention(Target((i,), senses[0].lemma, pos), senses)
        return Mention(Target((i,), self._bare_lemma(reading, i), tag.pos), ())

    def _bare_lemma(self, reading: _Reading, i: int) -> str:
        """With no help from the wordnet."""
        token, tag = reading.tokens[i], reading.tags[i]
        if token.lemma or tag.pos == "PROPN" or (tag.pos in _COMMON_TAGS and not tag.is_inflected):
            return token.lemma or token.form
        return next(iter(self._inflections.by_dictionary(reading.words[i])), token.form)

    def _entries(self, reading: _Reading, i: int, pos: str, prefix: str = "") -> tuple[Sense, ...]:
        """The senses of the likeliest lemmas that the wordnet has, with `prefix` before them."""

        def senses_of(lemmas: Iterable[str]) -> tuple[Sense, ...]:
            found = (s for lemma in lemmas for s in self._wordnet.senses(prefix + lemma, pos))
            return _distinct(found)

        word, given, is_verb = reading.words[i], reading.tokens[i].lemma, pos == "VERB"
        if given and (senses := senses_of([given, *self._framed([given] * is_verb)])):
            return senses
        own = senses_of([word])
        if own and (pos == "PROPN" or reading.tags[i].inflection < _SURELY_BARE):
            return own
        irregular = self._wordnet.irregular_lemmas(word, LETTER_OF_POS.get(pos, ""))
        listed = [*irregular, *self._inflections.by_dictionary(word)]
        regular = self._inflections.by_ending(word, "NOUN" if pos == "PROPN" else pos)
        if pos != "NOUN":
            framed = self._framed([*listed, word] * is_verb)
            likely = () if reading.tags[i].is_inflected else own
            return likely or senses_of(listed) or senses_of(regular) or own or senses_of(framed)
        # Nouns are often spelled alike: "conti" is of "conto" and "conte", and "esposas" is of
        # "esposa" and a word of its own. So all compete, and the tagger's reading is favoured.
        stemmed = senses_of([*listed, *regular])
        first, second = (stemmed, own) if reading.tags[i].is_inflected else (own, stemmed)
        rivals = (replace(sense, prior=sense.prior - _UNFAVOURED) for sense in second)
        return _distinct([*first, *rivals]) if first else second

    def _framed(self, verbs: Iterable[str]) -> list[str]:
        frames = self._language.verb_frames
        return [frame.format(verb=verb, stem=verb[:-1]) for verb in verbs for frame in frames]

    def _as_name(self, reading: _Reading, i: int, senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
        """Those of a word's senses that it can have as a name, or as part of one."""
        if reading.tokens[i].form.islower() or (i and reading.tags[i - 1].pos == "DET"):
            return senses  # "El Gobierno" is a government.
        is_in_longer_name = any(
            tag.pos == "PROPN"
            for tag in reading.tags[max(i - 1, 0) : i] + reading.tags[i + 1 : i + 2]
        )
        return tuple(
            sense
            for sense in senses
            if self._wordnet.is_name(sense)
            and not (is_in_longer_name and self._wordnet.is_person(sense))
        )


def _distinct(senses: Iterable[Sense]) -> tuple[Sense, ...]:
    """The first of each synset."""
    firsts: dict[int, Sense] = {}
    for sense in senses:
        firsts.setdefault(sense.label, sense)
    return tuple(firsts.values())


def _word(token: Token) -> str:
    return plain_form(token.form).lower()


def _is_content_word(reading: _Reading, i: int) -> bool:
    tag = reading.tags[i]
    return tag.pos in _CONTENT_TAGS and any(map(str.isalpha, reading.words[i]))
