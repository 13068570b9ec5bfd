"""Decide which words of an English sentence get a WordNet sense, and under which lemma.

Span, lemma and part of speech are decided together with the sense: each plausible reading is
weighed by how well its senses fit, and a mention carries the chance that its reading is right.
"""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import NamedTuple

from polyseme.base.products import Matrix
from polyseme.base.records import quick
from polyseme.base.text import Sentence, Target
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Mention
from polyseme.finders.english.content_words import is_content_word, may_be_content_word
from polyseme.finders.english.judge import Evidence, Judge, Labels, Span
from polyseme.finders.english.matcher import Match, Matcher
from polyseme.finders.english.morphology import Morphology, Senses
from polyseme.finders.english.multiwords import Multiwords, has_inner_plural, is_plainly_split
from polyseme.finders.english.names import Names
from polyseme.finders.english.parse import CONTENT_TAGS, Parse
from polyseme.finders.english.reader import Reader
from polyseme.finders.english.readings import Reading, Readings, Rivals
from polyseme.finders.english.spelling import lookup_form
from polyseme.finders.tagger import Tagger
from polyseme.inventories.sense_keys import LETTER_OF_POS, POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary

# WordNet may override the tagger's first choice, but only with a tag at least this likely.
_PLAUSIBLE = 0.01
_JUST_LIKELY, _PLAIN = 0.51, 0.9
_OF_CLITICS = {"n't": "not", "'ll": "will", "ca": "can", "wo": "will", "sha": "shall"}
_target, _mention = quick(Target), quick(Mention)


@dataclass(frozen=True, slots=True)
class Hearing:
    """The evidence on each match, and on each reading of the words that have several."""

    parse: Parse
    matches: list[tuple[Match, Evidence]]
    options: dict[int, tuple[Rivals, Sequence[int]]]
    evidence: dict[int, list[Evidence]]

    def readings(self, i: int) -> list[Reading]:
        rivals, kept = self.options[i]
        return [rivals.readings[n] for n in kept]


class _Doubts(NamedTuple):
    """What may be in a sentence, and the `questions` whose answers decide it."""

    parse: Parse
    matches: list[Match]
    options: dict[int, tuple[Rivals, Sequence[int]]]
    contested: list[int]
    questions: list[tuple[Span, Labels]]


class EnglishFinder:
    """A judge with no sense space decides on multiwords alone, and the tagger on the rest."""

    def __init__(self, wordnet: Vocabulary, tagger: Tagger, judge: Judge) -> None:
        self._wordnet, self._judge = wordnet, judge
        self._morphology = morphology = Morphology(wordnet)
        self._names = Names(wordnet, morphology)
        self._matcher = Matcher(wordnet, morphology)
        self._reader = Reader(tagger, morphology, self._matcher)
        self._multiwords = Multiwords(wordnet, morphology, self._names)
        self._readings = Readings(wordnet, morphology, self._names)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        sentence = self.prepare(sentence)
        spellings = [lookup_form(token.lemma) for token in sentence.tokens if token.lemma]
        spellings += [match.lemma for match in self.matches(sentence)]
        forms = list(map(lookup_form, sentence.forms))
        for before, word in pairwise(["", *forms]):
            stems = [s for letter in POS_OF_LETTER for s in self._morphology.stems(word, letter)]
            entries = self._morphology.entries(word).values()
            spellings += [e[0].lemma for own, stemmed in entries for e in (own, *stemmed) if e]
            spellings += [start + own for own in (word, *stems) for start in ("", before)]
        spellings += [spelling.replace("-", "") for spelling in spellings if "-" in spelling]
        present = {unit for spelling in spellings for unit in word_key(spelling)}
        return any(present.issuperset(key) for key in words)

    def prepare(self, sentence: Sentence) -> Sentence:
        return self._reader.prepare(sentence)

    def matches(self, sentence: Sentence) -> list[Match]:
        """The runs of tokens that are spelled like a multiword. It costs no encoding."""
        return self._reader.matches(sentence)

    def hear(self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]) -> list[Hearing]:
        """Several at once cost less, and each gets what it would alone."""
        doubts = list(starmap(self._doubts, self._reader.read(sentences, vectors)))
        fits = iter(self._judge.fits(vectors, [own.questions for own in doubts]))
        return [
            Hearing(
                parse,
                [(match, self._multiwords.evidence(parse, match, fits)) for match in matches],
                options,
                {i: self._readings.evidence(parse, i, *options[i], fits) for i in contested},
            )
            for parse, matches, options, contested, _ in doubts
        ]

    def _doubts(self, parse: Parse, adjacent: list[Match]) -> _Doubts:
        taken = {match.tokens for match in adjacent if match.letter == "n"}
        opened = [match for match in self._matcher.opened(parse) if match.tokens not in taken]
        matches = [own for own in (*adjacent, *opened) if self._multiwords.is_possible(parse, own)]
        matches += self._matcher.split(parse)
        options = {
            i: self._readings.plausible(parse, i)
            for i, token in enumerate(parse.tokens)
            if self._judge.has_space and not token.pos and may_be_content_word(parse, i)
        }
        contested = [i for i, (_, kept) in options.items() if len(kept) > 1]
        questions = [q for match in matches for q in self._multiwords.questions(parse, match)]
        for i in contested:
            questions += self._readings.questions(parse, i, *options[i])
        return _Doubts(parse, matches, options, contested, questions)

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        return self.find_many([sentence], [vectors])[0]

    def find_many(
        self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]
    ) -> list[list[Mention]]:
        return list(map(self._mentions, self.hear(sentences, vectors)))

    def _mentions(self, hearing: Hearing) -> list[Mention]:
        parse = hearing.parse
        judged = [(self._chance(parse, *pair), pair[0]) for pair in hearing.matches]
        judged.sort(key=lambda it: (-len(it[1].tokens), not has_inner_plural(parse, it[1]), -it[0]))
        mentions: list[Mention] = []
        taken: set[int] = set()
        doubts: dict[int, float] = {}
        for chance, match in judged:
            if chance > 0.5 and taken.isdisjoint(match.tokens):
                taken.update(match.tokens)
                mentions.append(self._multiword(parse, match, chance))
            elif chance <= 0.5 and self._judge.has_space:
                for i in match.tokens:
                    doubts[i] = max(doubts.get(i, 0), chance)
        for i in range(len(parse.words)):
            if i not in taken and (mention := self._word(hearing, i, 1 - doubts.get(i, 0))):
                mentions.append(mention)
        mentions.sort(key=lambda mention: mention.target.tokens)
        return self._names.placed(parse, mentions)

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        ((parse, _),) = self._reader.read([sentence], [vectors])
        tokens = [
            replace(
                token,
                lemma=token.lemma or self._lemma(parse, i),
                pos=token.pos or parse.tags[i].pos,
            )
            for i, token in enumerate(sentence.tokens)
        ]
        return replace(sentence, tokens=tuple(tokens))

    def _lemma(self, parse: Parse, i: int) -> str:
        word, tag = parse.words[i], parse.tags[i]
        if tag.pos in ("PROPN", "PUNCT", "SYM", "X"):
            return parse.tokens[i].form
        letter = LETTER_OF_POS.get(tag.pos, "")
        senses = self._morphology.senses(word, letter, tag.is_inflected or tag.pos == "AUX")
        return _OF_CLITICS.get(word) or (senses[0].lemma if senses else word)

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        (hearing,) = self.hear([sentence], [vectors])
        parse = hearing.parse
        tag = parse.tags[tokens[-1]]
        if lemma is not None:
            lemma = lookup_form(lemma)
            known = [pos for pos in CONTENT_TAGS if self._wordnet.senses(lemma, pos)]
            pos = pos or max(known, key=lambda pos: tag.chances.get(pos, 0), default=tag.pos)
            return Mention(Target(tokens, lemma, pos), self._wordnet.senses(lemma, pos))
        words = [lookup_form(parse.tokens[i].form) for i in tokens]
        nothing = Mention(Target(tokens, "_".join(words), pos or tag.pos), ())
        if len(tokens) == 1 and pos is None:
            return self._word(hearing, tokens[0], 1.0) or nothing
        if len(tokens) == 1:
            return self._as_tagged(parse, tokens[0], [str(pos)])
        matches = [
            (self._judge.odds(evidence), match)
            for match, evidence in hearing.matches
            if match.tokens == tokens and (pos is None or LETTER_OF_POS.get(pos) == match.letter)
        ]
        if not matches:
            return nothing
        return self._multiword(parse, max(matches, key=lambda pair: pair[0])[1], 1.0)

    def _chance(self, parse: Parse, match: Match, evidence: Evidence) -> float:
        if match.is_split and not self._judge.has_space:
            is_plain = parse.tags[match.tokens[-1]].is_particle and is_plainly_split(parse, match)
            return _JUST_LIKELY if is_plain else 0.0
        chance = 1 / (1 + math.exp(-self._judge.odds(evidence)))
        return max(chance, _PLAIN) if self._multiwords.is_plain(parse, match) else chance

    def _multiword(self, parse: Parse, match: Match, chance: float) -> Mention:
        pos = POS_OF_LETTER[match.letter]
        senses = self._wordnet.senses(match.lemma, pos)
        is_name = pos == "NOUN" and parse.tags[match.tokens[-1]].pos == "PROPN"
        if is_name and (names := self._names.capitalised(senses)):
            pos, senses = "PROPN", names
        chance = chance if self._judge.has_space else 1.0
        return Mention(Target(match.tokens, match.lemma, pos), senses, chance=chance)

    def _word(self, hearing: Hearing, i: int, chance: float) -> Mention | None:
        """`chance` is that the word stands by itself. A function word gives None."""
        parse, options = hearing.parse, hearing.options.get(i)
        if not options:
            return self._by_tagger(parse, i) if is_content_word(parse, i) else None
        best = 0
        rivals, kept = options
        if len(kept) > 1:
            odds = list(map(self._judge.odds, hearing.evidence[i]))
            most = max(odds)
            best, chance = odds.index(most), chance / sum([math.exp(own - most) for own in odds])
        reading = rivals.readings[kept[best]]
        if reading.senses:
            target = _target((i,), reading.senses[0].lemma, _pos(parse, i, reading))
            return _mention(target, reading.senses, chance=chance)
        return self._unknown(parse, i, parse.tags[i].pos) if is_content_word(parse, i) else None

    def _by_tagger(self, parse: Parse, i: int) -> Mention:
        tag = parse.tags[i]
        others = [pos for pos in CONTENT_TAGS if tag.chances.get(pos, 0) >= _PLAUSIBLE]
        others.sort(key=lambda pos: -tag.chances[pos])
        if tag.pos == "PROPN":
            # A name that WordNet lacks must not become the common word that is spelled like it.
            is_name = parse.shapes[i] != "lower" or parse.tokens[i].pos
            others = [] if is_name else [*others, "NOUN"]
        return self._as_tagged(parse, i, [tag.pos, *others])

    def _as_tagged(self, parse: Parse, i: int, choices: Iterable[str]) -> Mention:
        """With the first of these parts of speech that the word has."""
        choices = list(choices)
        for pos in choices:
            if senses := self._senses(parse, i, pos):
                return Mention(Target((i,), senses[0].lemma, pos), senses)
        return self._unknown(parse, i, choices[0])

    def _unknown(self, parse: Parse, i: int, pos: str) -> Mention:
        token = parse.tokens[i]
        lemma = lookup_form(token.lemma or token.form)
        if not token.lemma and pos in ("NOUN", "VERB") and not self._wordnet.has(lemma):
            is_verb = pos == "VERB" or lemma.endswith("ing")
            if parse.tags[i].is_inflected or is_verb:
                lemma = self._morphology.guess(lemma, "v" if is_verb else "n")
        return Mention(Target((i,), lemma, pos), ())

    def _senses(self, parse: Parse, i: int, pos: str) -> Senses:
        if pos not in LETTER_OF_POS:
            return ()
        token, letter = parse.tokens[i], LETTER_OF_POS[pos]
        senses = self._wordnet.senses(lookup_form(token.lemma), pos) if token.lemma else ()
        senses = senses or self._morphology.senses(
            parse.words[i], letter, parse.tags[i].is_inflected
        )
        if letter == "n":
            senses = self._names.fitting(token.form, senses)
        return self._names.as_name(parse, i, senses) if pos == "PROPN" else senses


def _pos(parse: Parse, i: int, reading: Reading) -> str:
    """A noun is proper if the tagger says so, and it is a name or has a capital of its own."""
    if reading.pos not in ("NOUN", "PROPN"):
        return reading.pos
    is_name = reading.pos == "PROPN" or parse.shapes[i] == "title"
    return "PROPN" if is_name and parse.tags[i].pos == "PROPN" else "NOUN"
