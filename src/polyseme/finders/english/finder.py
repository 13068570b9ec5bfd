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
from polyseme.finders.english.judge import Judge, Labels, ReadingFeatures, Span
from polyseme.finders.english.matcher import LemmaRun, Matcher
from polyseme.finders.english.morphology import Morphology, Senses
from polyseme.finders.english.multiwords import (
    MultiwordReadings,
    has_inner_plural,
    is_plainly_split,
)
from polyseme.finders.english.names import Names
from polyseme.finders.english.parse import CONTENT_TAGS, NOT_A_WORD, Parse
from polyseme.finders.english.preprocessing import Preprocessor
from polyseme.finders.english.spelling import lookup_form
from polyseme.finders.english.word_readings import Cohort, Reading, WordReadings
from polyseme.finders.tagger import Tagger
from polyseme.inventories.sense_keys import LETTER_OF_POS, POS_OF_LETTER
from polyseme.inventories.vocabulary import Vocabulary

# WordNet may override the tagger's first choice, but only with a tag at least this likely.
_PLAUSIBLE = 0.01
_JUST_LIKELY, _NEARLY_CERTAIN = 0.51, 0.9
_LEMMA_OF_CLITIC = {"n't": "not", "'ll": "will", "ca": "can", "wo": "will", "sha": "shall"}
_target, _mention = quick(Target), quick(Mention)


@dataclass(frozen=True, slots=True)
class Analysis:
    """What the judge decides between in one sentence.

    `cohorts` gives a word's readings and the numbers of those that are plausible here. `features`
    describes each plausible reading, for the words that have more than one.
    """

    parse: Parse
    matches: list[tuple[LemmaRun, ReadingFeatures]]
    cohorts: dict[int, tuple[Cohort, Sequence[int]]]
    features: dict[int, list[ReadingFeatures]]

    def readings(self, i: int) -> list[Reading]:
        cohort, kept = self.cohorts[i]
        return [cohort.readings[n] for n in kept]


class _Candidates(NamedTuple):
    """An analysis before its senses are scored. `queries` are the spans and senses to score."""

    parse: Parse
    matches: list[LemmaRun]
    cohorts: dict[int, tuple[Cohort, Sequence[int]]]
    ambiguous: list[int]
    queries: list[tuple[Span, Labels]]


class EnglishFinder:
    """A judge with no sense space decides only multiwords and names, and the tagger the rest."""

    def __init__(self, wordnet: Vocabulary, tagger: Tagger, judge: Judge) -> None:
        self._wordnet, self._judge = wordnet, judge
        self._morphology = morphology = Morphology(wordnet)
        self._names = Names(wordnet)
        self._matcher = Matcher(wordnet, morphology)
        self._preprocessor = Preprocessor(tagger, morphology, self._matcher)
        self._multiwords = MultiwordReadings(wordnet, morphology, self._names)
        self._readings = WordReadings(wordnet, morphology, self._names, judge.name_use)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        sentence = self.prepare(sentence)
        spellings = [lookup_form(token.lemma) for token in sentence.tokens if token.lemma]
        spellings += [match.lemma for match in self.matches(sentence)]
        forms = map(lookup_form, self._preprocessor.forms(sentence))
        for before, word in pairwise(["", *forms]):
            stems = [s for letter in POS_OF_LETTER for s in self._morphology.stems(word, letter)]
            entries = self._morphology.entries(word).values()
            spellings += [e[0].lemma for own, stemmed in entries for e in (own, *stemmed) if e]
            spellings += [start + own for own in (word, *stems) for start in ("", before)]
        spellings += [spelling.replace("-", "") for spelling in spellings if "-" in spelling]
        present = {unit for spelling in spellings for unit in word_key(spelling)}
        return any(present.issuperset(key) for key in words)

    def prepare(self, sentence: Sentence) -> Sentence:
        return self._preprocessor.prepare(sentence)

    def matches(self, sentence: Sentence) -> list[LemmaRun]:
        """The runs of tokens that are spelled like a multiword. It costs no encoding."""
        return self._preprocessor.matches(sentence)

    def analyse(self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]) -> list[Analysis]:
        """A batch is faster than its sentences one by one, and gives the same results."""
        candidates = list(starmap(self._candidates, self._preprocessor.parse(sentences, vectors)))
        vectors = [own.parse.vectors for own in candidates]
        fits = iter(self._judge.fits(vectors, [own.queries for own in candidates]))
        return [
            Analysis(
                parse,
                [(match, self._multiwords.features(parse, match, fits)) for match in matches],
                cohorts,
                {i: self._readings.features(parse, i, *cohorts[i], fits) for i in ambiguous},
            )
            for parse, matches, cohorts, ambiguous, _ in candidates
        ]

    def _candidates(self, parse: Parse, adjacent: list[LemmaRun]) -> _Candidates:
        taken = {match.tokens for match in adjacent if match.letter == "n"}
        opened = [match for match in self._matcher.opened(parse) if match.tokens not in taken]
        matches = [own for own in (*adjacent, *opened) if self._multiwords.is_possible(parse, own)]
        matches += self._matcher.split(parse)
        cohorts = {}
        for i, token in enumerate(parse.tokens):
            is_settled = bool(token.pos) or not self._judge.has_space
            if (not is_settled or parse.tags[i].pos == "PROPN") and may_be_content_word(parse, i):
                cohorts[i] = self._readings.plausible(parse, i, is_settled)
        ambiguous = [i for i, (_, kept) in cohorts.items() if len(kept) > 1]
        queries = [q for match in matches for q in self._multiwords.queries(parse, match)]
        for i in ambiguous:
            queries += self._readings.queries(i, *cohorts[i])
        return _Candidates(parse, matches, cohorts, ambiguous, queries)

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        return self.find_many([sentence], [vectors])[0]

    def find_many(
        self, sentences: Sequence[Sentence], vectors: Sequence[Matrix]
    ) -> list[list[Mention]]:
        return list(map(self._mentions, self.analyse(sentences, vectors)))

    def _mentions(self, analysis: Analysis) -> list[Mention]:
        parse = analysis.parse
        judged = [(self._chance(parse, *pair), pair[0]) for pair in analysis.matches]
        judged.sort(key=lambda it: (-len(it[1].tokens), not has_inner_plural(parse, it[1]), -it[0]))
        mentions: list[Mention] = []
        taken: set[int] = set()
        # For each token, the chance of the likeliest multiword that was rejected.
        rejected: dict[int, float] = {}
        for chance, match in judged:
            if chance > 0.5 and taken.isdisjoint(match.tokens):
                taken.update(match.tokens)
                mentions.append(self._multiword(parse, match, chance))
            elif chance <= 0.5 and self._judge.has_space:
                for i in match.tokens:
                    rejected[i] = max(rejected.get(i, 0), chance)
        for i, tag in enumerate(parse.tags):
            may_have_sense = i in analysis.cohorts or tag.pos in CONTENT_TAGS
            if i in taken or not may_have_sense:
                continue
            if mention := self._word(analysis, i, 1 - rejected.get(i, 0)):
                mentions.append(mention)
        mentions.sort(key=lambda mention: mention.target.tokens)
        mentions = self._names.placed(parse, mentions)
        return mentions if parse.places is None else [_in_sentence(parse, own) for own in mentions]

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        ((parse, _),) = self._preprocessor.parse([sentence], [vectors])
        places = range(len(parse.tags)) if parse.places is None else parse.places
        found = {at: (self._lemma(parse, i), parse.tags[i].pos) for i, at in enumerate(places)}
        tokens = []
        for at, token in enumerate(sentence.tokens):
            lemma, pos = found.get(at, (token.form, NOT_A_WORD.pos))
            tokens.append(replace(token, lemma=token.lemma or lemma, pos=token.pos or pos))
        return replace(sentence, tokens=tuple(tokens))

    def _lemma(self, parse: Parse, i: int) -> str:
        word, tag = parse.words[i], parse.tags[i]
        if tag.pos in ("PROPN", "PUNCT", "SYM", "X"):
            return parse.tokens[i].form
        letter = LETTER_OF_POS.get(tag.pos, "")
        senses = self._morphology.senses(word, letter, tag.is_inflected or tag.pos == "AUX")
        return _LEMMA_OF_CLITIC.get(word) or (senses[0].lemma if senses else word)

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        (analysis,) = self.analyse([sentence], [vectors])
        if (places := analysis.parse.places) is None:
            return self._look_up(analysis, tokens, lemma, pos)
        if spoken := tuple(i for i, at in enumerate(places) if at in tokens):
            return _in_sentence(analysis.parse, self._look_up(analysis, spoken, lemma, pos))
        return Mention(Target(tokens, lemma or sentence.tokens[tokens[0]].form, NOT_A_WORD.pos), ())

    def _look_up(
        self, analysis: Analysis, tokens: tuple[int, ...], lemma: str | None, pos: str | None
    ) -> Mention:
        parse = analysis.parse
        tag = parse.tags[tokens[-1]]
        if lemma is not None:
            lemma = lookup_form(lemma)
            known = [pos for pos in CONTENT_TAGS if self._wordnet.senses(lemma, pos)]
            pos = pos or max(known, key=lambda pos: tag.chances.get(pos, 0), default=tag.pos)
            return Mention(Target(tokens, lemma, pos), self._wordnet.senses(lemma, pos))
        words = [lookup_form(parse.tokens[i].form) for i in tokens]
        nothing = Mention(Target(tokens, "_".join(words), pos or tag.pos), ())
        if len(tokens) == 1 and pos is None:
            return self._word(analysis, tokens[0], 1.0) or nothing
        if len(tokens) == 1:
            return self._as_tagged(parse, tokens[0], [str(pos)])
        matches = [
            (self._judge.odds(features), match)
            for match, features in analysis.matches
            if match.tokens == tokens and (pos is None or LETTER_OF_POS.get(pos) == match.letter)
        ]
        if not matches:
            return nothing
        return self._multiword(parse, max(matches, key=lambda pair: pair[0])[1], 1.0)

    def _chance(self, parse: Parse, match: LemmaRun, features: ReadingFeatures) -> float:
        if match.is_split and not self._judge.has_space:
            is_plain = parse.tags[match.tokens[-1]].is_particle and is_plainly_split(parse, match)
            return _JUST_LIKELY if is_plain else 0.0
        chance = 1 / (1 + math.exp(-self._judge.odds(features)))
        return max(chance, _NEARLY_CERTAIN) if self._multiwords.is_certain(parse, match) else chance

    def _multiword(self, parse: Parse, match: LemmaRun, chance: float) -> Mention:
        pos = POS_OF_LETTER[match.letter]
        senses = self._wordnet.senses(match.lemma, pos)
        is_name = pos == "NOUN" and parse.tags[match.tokens[-1]].pos == "PROPN"
        if is_name and (names := self._names.capitalised(senses)):
            pos, senses = "PROPN", names
        chance = chance if self._judge.has_space else 1.0
        return Mention(Target(match.tokens, match.lemma, pos), senses, chance=chance)

    def _word(self, analysis: Analysis, i: int, chance: float) -> Mention | None:
        """`chance` is the probability that it is in no multiword. A function word gives None."""
        parse = analysis.parse
        if i not in analysis.cohorts:
            return self._by_tagger(parse, i) if is_content_word(parse, i) else None
        best = 0
        cohort, kept = analysis.cohorts[i]
        if len(kept) > 1:
            odds = list(map(self._judge.odds, analysis.features[i]))
            best, likelihood = _likeliest(odds, not cohort.readings[kept[-1]].senses)
            chance *= likelihood if self._judge.has_space else 1.0
        reading = cohort.readings[kept[best]]
        if reading.senses:
            pos = parse.tokens[i].pos or _pos(parse, i, reading)
            target = _target((i,), reading.senses[0].lemma, pos)
            return _mention(target, reading.senses, chance=chance)
        return self._unknown(parse, i, parse.tags[i].pos) if is_content_word(parse, i) else None

    def _by_tagger(self, parse: Parse, i: int) -> Mention:
        tag = parse.tags[i]
        others = [pos for pos in CONTENT_TAGS if tag.chances.get(pos, 0) >= _PLAUSIBLE]
        others.sort(key=lambda pos: -tag.chances[pos])
        return self._as_tagged(parse, i, [tag.pos, *others])

    def _as_tagged(self, parse: Parse, i: int, choices: Iterable[str]) -> Mention:
        """The word under the first of these parts of speech in which the dictionary has it."""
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
        return self._names.capitalised(senses) if pos == "PROPN" else senses


def _likeliest(odds: Sequence[float], last_is_none: bool) -> tuple[int, float]:
    """A reading and its chance. To have no sense must be likelier than all the others together."""
    most = max(odds)
    shares = [math.exp(own - most) for own in odds]
    total = sum(shares)
    best = max(shares[:-1] if last_is_none and 2 * shares[-1] <= total else shares)
    return shares.index(best), best / total


def _in_sentence(parse: Parse, mention: Mention) -> Mention:
    """With the positions that its tokens have among the sentence's markup."""
    assert parse.places is not None
    tokens = tuple([parse.places[i] for i in mention.target.tokens])
    return replace(mention, target=replace(mention.target, tokens=tokens))


def _pos(parse: Parse, i: int, reading: Reading) -> str:
    """A noun is proper if the tagger says so, and it is a name or capitalised in mid-sentence."""
    if reading.pos not in ("NOUN", "PROPN"):
        return reading.pos
    is_name = reading.pos == "PROPN" or parse.shapes[i] == "title"
    return "PROPN" if is_name and parse.tags[i].pos == "PROPN" else "NOUN"
