"""Decide which words of an English sentence get a WordNet sense, and under which lemma."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from polyseme.base.products import Matrix
from polyseme.base.text import Sentence, Target, Token
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Mention
from polyseme.finders.english.morphology import Morphology, lookup_form
from polyseme.finders.english.multiwords import Match, Matcher, features
from polyseme.finders.tagger import Tag, Tagger
from polyseme.inventories import Sense
from polyseme.inventories.sense_keys import LETTER_OF_POS, POS_OF_LETTER, supersense_of_key
from polyseme.inventories.wordnet import WordNet

_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
# WordNet may override the tagger's first choice, but only with a tag at least this likely.
_PLAUSIBLE = 0.01
# Treebanks tag these as adverbs, but they only ask, connect or negate.
_FUNCTION_ADVERBS = {"how", "when", "where", "why", "whenever", "wherever", "not", "n't", "as"}
_AUXILIARIES_BEFORE_TO = {"have", "has", "had", "having", "going", "ought"}
_TITLES = {
    "president", "king", "queen", "prince", "princess", "emperor", "pope", "saint", "st.",
    "general", "admiral", "minister", "chancellor", "senator", "sir", "lord",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Reading:
    """A sentence's tokens, with their dictionary spellings and their tags."""

    tokens: tuple[Token, ...]
    words: list[str]
    tags: list[Tag]


class EnglishFinder:
    def __init__(
        self, wordnet: WordNet, tagger: Tagger, multiword_weights: dict[str, float]
    ) -> None:
        self._wordnet = wordnet
        self._tagger = tagger
        self._weights = multiword_weights
        self._morphology = Morphology(wordnet)
        self._matcher = Matcher(wordnet, self._morphology)

    def read(self, sentence: Sentence, vectors: Matrix) -> Reading:
        """Tags that came with the tokens, from a treebank or another pipeline, are kept."""
        found = self._tagger.tag(vectors, sentence.forms)
        tags = [
            replace(tag, pos=token.pos, chances={token.pos: 1.0}) if token.pos else tag
            for token, tag in zip(sentence.tokens, found, strict=True)
        ]
        # Treebanks call the "is" of "it is red" an auxiliary, but it is the clause's only verb.
        tags = [
            Tag("VERB", {"VERB": 1.0}, True) if tag.is_copula and tag.pos == "AUX" else tag
            for tag in tags
        ]
        return Reading(sentence.tokens, [lookup_form(form) for form in sentence.forms], tags)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        spellings = [lookup_form(token.lemma) for token in sentence.tokens if token.lemma]
        spellings += [match.lemma for match in self.matches(sentence)]
        for word in map(lookup_form, sentence.forms):
            stems = [
                stem for letter in POS_OF_LETTER for stem in self._morphology.stems(word, letter)
            ]
            spellings += [word, *stems]
        spellings += [spelling.replace("-", "") for spelling in spellings if "-" in spelling]
        present = {unit for spelling in spellings for unit in word_key(spelling)}
        return any(present.issuperset(key) for key in words)

    def prepare(self, sentence: Sentence) -> Sentence:
        return sentence

    def matches(self, sentence: Sentence) -> list[Match]:
        """Every run of tokens that is spelled like a multiword, meant as one or not."""
        words = [lookup_form(form) for form in sentence.forms]
        return list(self._matcher.adjacent(sentence.tokens, words))

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        reading = self.read(sentence, vectors)
        mentions: list[Mention] = []
        taken: set[int] = set()
        for match in self._multiwords(reading):
            if taken.isdisjoint(match.tokens):
                taken.update(match.tokens)
                mentions.append(self._multiword(reading, match))
        mentions += [
            self._word(reading, i)
            for i in range(len(reading.words))
            if i not in taken and _is_content_word(reading, i)
        ]
        return sorted(mentions, key=lambda mention: mention.target.tokens)

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        reading = self.read(sentence, vectors)
        tag = reading.tags[tokens[-1]]
        if lemma is not None:
            lemma = lookup_form(lemma)
            known = [pos for pos in _CONTENT_TAGS if self._wordnet.senses(lemma, pos)]
            pos = pos or max(known, key=lambda pos: tag.chances.get(pos, 0), default=tag.pos)
            return Mention(Target(tokens, lemma, pos), self._wordnet.senses(lemma, pos))
        if len(tokens) == 1:
            if pos is None and not _is_content_word(reading, tokens[0]):
                return Mention(Target(tokens, reading.words[tokens[0]], tag.pos), ())
            if pos is not None:
                reading.tags[tokens[0]] = replace(tag, pos=pos, chances={pos: 1.0})
            return self._word(reading, tokens[0])
        matches = [
            match
            for match in self.matches(sentence)
            if match.tokens == tokens and (pos is None or LETTER_OF_POS.get(pos) == match.letter)
        ]
        if matches:
            return self._multiword(reading, max(matches, key=lambda m: self._odds(reading, m)))
        return Mention(
            Target(tokens, "_".join(reading.words[i] for i in tokens), pos or tag.pos), ()
        )

    def _odds(self, reading: Reading, match: Match) -> float:
        names = features(match, reading.tokens, reading.tags)
        return sum(self._weights.get(name, 0) for name in names)

    def _multiwords(self, reading: Reading) -> list[Match]:
        """The accepted matches: the longest first, then the likeliest."""
        adjacent = self._matcher.adjacent(reading.tokens, reading.words)
        judged = [(odds, match) for match in adjacent if (odds := self._odds(reading, match)) > 0]
        judged += [(0, match) for match in self._matcher.split(reading.words, reading.tags)]
        judged.sort(
            key=lambda it: (-len(it[1].tokens), not _has_inner_plural(reading, it[1]), -it[0])
        )
        return [match for _, match in judged]

    def _multiword(self, reading: Reading, match: Match) -> Mention:
        pos = POS_OF_LETTER[match.letter]
        senses = self._wordnet.senses(match.lemma, pos)
        is_name = pos == "NOUN" and reading.tags[match.tokens[-1]].pos == "PROPN"
        if is_name and (names := self._capitalised(senses)):
            pos, senses = "PROPN", names
        return Mention(Target(match.tokens, match.lemma, pos), senses)

    def _word(self, reading: Reading, i: int) -> Mention:
        tag = reading.tags[i]
        others = [pos for pos in _CONTENT_TAGS if tag.chances.get(pos, 0) >= _PLAUSIBLE]
        # A name that WordNet lacks must not become the common word that is spelled like it.
        if tag.pos == "PROPN":
            others = []
        for pos in [tag.pos, *sorted(others, key=lambda pos: -tag.chances[pos])]:
            if senses := self._senses(reading, i, pos):
                return Mention(Target((i,), senses[0].lemma, pos), senses)
        lemma = reading.tokens[i].lemma
        return Mention(Target((i,), lookup_form(lemma) if lemma else reading.words[i], tag.pos), ())

    def _senses(self, reading: Reading, i: int, pos: str) -> tuple[Sense, ...]:
        if pos not in LETTER_OF_POS:
            return ()
        word, lemma = reading.words[i], reading.tokens[i].lemma
        senses = self._wordnet.senses(lookup_form(lemma), pos) if lemma else ()
        senses = senses or self._morphology.senses(
            word, LETTER_OF_POS[pos], reading.tags[i].is_inflected
        )
        return self._as_name(reading, i, senses) if pos == "PROPN" else senses

    def _as_name(self, reading: Reading, i: int, senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
        """Those of a word's senses that it can have as a name, or as part of one."""
        is_described = _is_described(reading, i)
        if is_described and senses and supersense_of_key(senses[0].key) == "noun.group":
            return senses
        senses = self._capitalised(senses)
        people = [sense for sense in senses if supersense_of_key(sense.key) == "noun.person"]
        if reading.words[i] in _TITLES or is_described or reading.tags[i].is_inflected:
            return senses
        if people and _is_in_longer_name(reading, i):
            return ()
        # A bare name is one person, and not a kind of person: "Tom" is not "a Tom".
        return tuple(s for s in senses if s not in people or self._wordnet.is_individual(s.label))

    def _capitalised(self, senses: tuple[Sense, ...]) -> tuple[Sense, ...]:
        return tuple(
            sense
            for sense in senses
            if any(w.lower() == sense.lemma != w for w in self._wordnet.words(sense.label))
        )


def _is_content_word(reading: Reading, i: int) -> bool:
    word, tag = reading.words[i], reading.tags[i]
    if tag.pos not in _CONTENT_TAGS or tag.is_particle or not any(map(str.isalpha, word)):
        return False
    if word in _AUXILIARIES_BEFORE_TO and reading.words[i + 1 : i + 2] == ["to"]:
        return reading.tags[i + 1].pos != "PART"
    return word not in _FUNCTION_ADVERBS


def _has_inner_plural(reading: Reading, match: Match) -> bool:
    """Nouns that modify are singular, so "attorneys general" is no accident of neighbours."""
    inner = (reading.tags[i] for i in match.tokens[:-1])
    return match.letter == "n" and any(tag.pos == "NOUN" and tag.is_inflected for tag in inner)


def _is_described(reading: Reading, i: int) -> bool:
    """ "The Finance Committee" is a committee: the word ends a name that takes an article."""
    if i + 1 < len(reading.tags) and reading.tags[i + 1].pos == "PROPN":
        return False
    before = (tag.pos for tag in reversed(reading.tags[:i]) if tag.pos not in ("PROPN", "ADJ"))
    return next(before, None) == "DET"


def _is_in_longer_name(reading: Reading, i: int) -> bool:
    """ "Tom Lincoln" is not the Lincoln whom WordNet knows, though "President Lincoln" is."""
    return any(
        reading.tags[j].pos == "PROPN" and not (j < i and reading.words[j] in _TITLES)
        for j in (i - 1, i + 1)
        if 0 <= j < len(reading.words)
    )
