"""Find a dictionary's headwords, forms and phrases in text.

Nouns, verbs, adjectives and adverbs are found as a wordnet's are. A dictionary also has function
words, phrases of any kind, and terms that no tagger has met, and its capitals count.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from polyseme.base.packing import Stored
from polyseme.base.products import Matrix
from polyseme.base.text import UNTAGGED, Sentence, Target, plain_form
from polyseme.base.words import WordKey
from polyseme.finders import Mention
from polyseme.finders.capitals import Capitals
from polyseme.finders.english.weights import EnglishWeights
from polyseme.finders.multilingual.finder import MultilingualFinder
from polyseme.finders.multilingual.multiwords import Run, runs_from
from polyseme.finders.scorer import Scorer
from polyseme.finders.tagger import Tag, Tagger
from polyseme.inventories import Inventory, Sense
from polyseme.inventories.dictionary import FUNCTION_WORD, Dictionary, word_class
from polyseme.languages import language_named
from polyseme.languages.inflections import Inflections

# Tokens between a verb and its particle: "turn the old radio off".
_WIDEST_GAP = 4
_LIKELY_PARTICLE = 0.3
# Tokens between a verb and the rest of its idiom, and the tags that they cannot have.
_FURTHEST_IDIOM, _CLAUSE_ENDS = 8, ("VERB", "AUX", "PUNCT", "CCONJ", "SCONJ")
# The chance of a common word that the tagger takes for a name, and of a term in the wrong case.
_AS_A_NAME, _IN_ANOTHER_CASE = 0.5, 0.1
# For each tag, those that a dictionary may give the word in its place, and the chance of that.
_MISTAKEN_FOR = {
    "NOUN": ("ADJ", "VERB", "ADV"),
    "VERB": ("ADJ", "NOUN"),
    "ADJ": ("VERB", "NOUN", "ADV", "DET"),
    "ADV": ("ADJ", "ADP", "NOUN"),
    "ADP": ("ADV",),
    "SCONJ": ("ADV",),
    "DET": ("ADJ",),
}
_OF_ANOTHER_CLASS = 0.5
_INFLECTING = ("NOUN", "VERB", "ADJ")
# Below the first chance, "meeting" is no form of "meet". No lemma's odds fall below the second.
_LEAST_INFLECTION, _TAGGERS_SLIP = 0.02, 0.05
# The fit that "port" needs to be the "Port" of a glossary in which every term has a capital.
_LEAST_FIT_IN_LOWER_CASE = {"style": 0.3, "doubtful": 0.6}

FitOf = Callable[[Sentence, Mention, Matrix], float]
"""The chance that any of a mention's candidates is meant. The vectors are the sentence's."""


class DictionaryFinder:
    """Words that the dictionary lacks are no targets, as a glossary lacks nearly all."""

    def __init__(
        self, dictionary: Dictionary, tagger: Tagger, fit_of: FitOf, *, by_head: bool = False
    ) -> None:
        self._fit_of = fit_of
        self._dictionary, self._headwords, self._tagger = dictionary, dictionary.headwords, tagger
        self._language = language_named(dictionary.language)
        self._content_words = MultilingualFinder(dictionary.headwords, tagger, by_head=by_head)
        self._capitals = Capitals(dictionary.headwords)

    @cached_property
    def _inflections(self) -> Inflections:
        return Inflections(self._language)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        return self._content_words.may_hold(sentence, words)

    def prepare(self, sentence: Sentence) -> Sentence:
        return self._content_words.prepare(sentence)

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        return self._content_words.annotate(sentence, vectors)

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        """From left to right, the longest at each place."""
        tags, lemmas = self._tags(sentence, vectors), self._lemmas(sentence)
        content_words = self._content_words.find_tagged(sentence, vectors, tags)
        content = {mention.target.tokens[0]: mention for mention in content_words}
        mentions: list[Mention] = []
        taken: set[int] = set()
        for i in range(len(tags)):
            if i in taken:
                continue
            readings = [
                *filter(None, [content.get(i)]),
                *self._phrases(sentence, tags, lemmas, i),
                *self._with_particle(tags, lemmas, i),
                *self._with_verb_in_front(tags, lemmas, i),
                *self._singles(sentence, tags, lemmas[i], i),
                *self._of_another_class(tags[i], lemmas[i], i),
            ]
            readings.sort(key=lambda mention: -len(mention.target.tokens))
            free = [m for m in readings if m.candidates and taken.isdisjoint(m.target.tokens)]
            free[:1] = [self._with_rivals(it, tags[i], lemmas[i]) for it in free[:1]]
            if found := self._first_allowed(free, sentence, tags, vectors):
                mentions.append(self._doubted_as_a_name(found))
                taken.update(found.target.tokens)
        return mentions

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        """A term in the wrong case is given with a small chance, as it was asked for."""
        tags, first = self._tags(sentence, vectors), tokens[0]
        found = self._content_words.look_up(sentence, vectors, tokens, lemma, pos)
        if lemma is not None:
            senses = self._dictionary.every_sense(lemma)
            if pos := pos or _likeliest_pos(senses, tags[first]):
                senses = self._dictionary.senses(lemma, pos)
            return Mention(Target(tokens, lemma, pos or tags[first].pos), senses)
        if pos is not None:
            tags[first] = replace(tags[first], pos=pos, chances={pos: 1.0})
        lemmas = self._lemmas(sentence)
        readings = [
            found,
            *self._phrases(sentence, tags, lemmas, first),
            *self._singles(sentence, tags, lemmas[first], first),
            *(() if pos else self._of_another_class(tags[first], lemmas[first], first)),
        ]
        readings = [m for m in readings if m.candidates and m.target.tokens == tokens]
        readings[:1] = [self._with_rivals(it, tags[first], lemmas[first]) for it in readings[:1]]
        if allowed := self._first_allowed(readings, sentence, tags, vectors):
            return self._doubted_as_a_name(allowed)
        return replace(readings[0], chance=_IN_ANOTHER_CASE) if readings else found

    def _with_rivals(self, mention: Mention, tag: Tag, lemmas: tuple[str, ...]) -> Mention:
        """ "Found" is a headword and a form of "find", so the senses of both compete."""
        pos = mention.target.pos
        if len(lemmas) < 2 or len(mention.target.tokens) > 1 or pos not in _INFLECTING:
            return mention
        # A lemmatiser may offer "Leserin" for "Leser", but no headword is a form of a longer one.
        shorter = (lemma for lemma in lemmas[1:] if not lemma.startswith(lemmas[0]))
        own, *others = (self._headwords.senses(lemma, pos) for lemma in (lemmas[0], *shorter))
        if own and pos == "NOUN" and self._language.capitalises_nouns:
            # "Spiel" is a form of the verb "spielen", and so not of the noun "Spielen".
            longer = {lemma for lemma in lemmas[1:] if lemma.startswith(lemmas[0])}
            kept = [sense for sense in mention.candidates if sense.lemma.lower() not in longer]
            mention = replace(
                _mention(mention.target.tokens, pos, kept or own), chance=mention.chance
            )
        if not own or not any(others):
            return mention
        # A verb's headword is not inflected, but "glasses" and "better" are.
        as_headword = 1 - tag.inflection if pos == "VERB" else 1
        chances = [as_headword, *[tag.inflection] * len(others)]
        senses: dict[int, Sense] = {}
        for chance, listed in zip(chances, (own, *others), strict=True):
            handicap = math.log(max(chance / max(chances), _TAGGERS_SLIP))
            for sense in listed:
                senses.setdefault(sense.label, replace(sense, prior=sense.prior + handicap))
        found = [senses.pop(sense.label, sense) for sense in mention.candidates]
        found += senses.values() if tag.inflection >= _LEAST_INFLECTION else ()
        return replace(mention, candidates=tuple(found))

    def _doubted_as_a_name(self, mention: Mention) -> Mention:
        """Where every noun has a capital, the headword "Fischer" need not be Herr Fischer."""
        is_doubted = (
            mention.target.pos == "PROPN"
            and self._language.capitalises_nouns
            and all(sense.pos != "PROPN" for sense in mention.candidates)
            and self._capitals.is_ordinary(mention.target.lemma)
        )
        return replace(mention, chance=min(mention.chance, _AS_A_NAME)) if is_doubted else mention

    def _first_allowed(
        self, readings: list[Mention], sentence: Sentence, tags: list[Tag], vectors: Matrix
    ) -> Mention | None:
        if allowed := self._capitals.first_allowed(readings, sentence, tags):
            return allowed
        if not readings or (lowered := self._capitals.lowered(readings[0])) is None:
            return None
        least = _LEAST_FIT_IN_LOWER_CASE[self._headwords.capitals]
        return lowered if self._fit_of(sentence, lowered, vectors) >= least else None

    def _tags(self, sentence: Sentence, vectors: Matrix) -> list[Tag]:
        tags = self._tagger.tag(vectors, sentence.forms)
        return [
            replace(tag, pos=token.pos, chances={token.pos: 1.0}) if token.pos else tag
            for token, tag in zip(sentence.tokens, tags, strict=True)
        ]

    def _lemmas(self, sentence: Sentence) -> list[tuple[str, ...]]:
        """For each token, its own spelling and then what it could be a form of."""
        lemmas = []
        for token in sentence.tokens:
            word = plain_form(token.form).lower()
            own = [word, token.lemma.lower()] if token.lemma else [word]
            own += self._headwords.irregular_lemmas(word, "")
            # What is left when an ending is cut off is the least likely: "has" is not of "ha".
            own += sorted(self._inflections.by_lemmatiser(word), key=word.startswith)
            own += filter(None, [self._language.contractions.get(word)])
            lemmas.append(tuple(dict.fromkeys(own)))
        return lemmas

    def _phrases(
        self, sentence: Sentence, tags: list[Tag], lemmas: list[tuple[str, ...]], first: int
    ) -> Iterator[Mention]:
        for run in runs_from(first, sentence.tokens, lemmas, self._headwords):
            senses = self._headwords.senses(run.lemma, UNTAGGED)
            # A whole dictionary has "go to" and "in the", which are seldom what a text means.
            if all(any(map(self._headwords.has, lemmas[i])) for i in run.tokens):
                senses = tuple(sense for sense in senses if _is_plausible(sense, run, tags))
            elif not run.is_exact and word_class(tags[first].pos) == FUNCTION_WORD:
                continue
            if senses:
                pos = _likeliest_pos(senses, tags[first]) or _pos_of_phrase(run, tags)
                yield _mention(run.tokens, pos, [s for s in senses if s.pos in (None, pos)])

    def _with_particle(
        self, tags: list[Tag], lemmas: list[tuple[str, ...]], verb: int
    ) -> Iterator[Mention]:
        """ "Gave it up", under the headword "give up"."""
        if tags[verb].pos != "VERB":
            return
        for i in range(verb + 1, min(verb + _WIDEST_GAP + 2, len(tags))):
            if tags[i].particle >= _LIKELY_PARTICLE:
                for lemma in lemmas[verb]:
                    senses = self._headwords.senses(f"{lemma} {lemmas[i][0]}", "VERB")
                    yield _mention((verb, i), "VERB", senses)
            if tags[i].pos in ("VERB", "AUX", "ADP", "PUNCT", "CCONJ", "SCONJ"):
                return

    def _with_verb_in_front(
        self, tags: list[Tag], lemmas: list[tuple[str, ...]], verb: int
    ) -> Iterator[Mention]:
        """ "Hat jetzt die Nase voll", under the headword "die Nase voll haben"."""
        if not self._language.particles or tags[verb].pos not in ("VERB", "AUX"):
            return
        clause = list(
            takewhile(lambda i: tags[i].pos not in _CLAUSE_ENDS, range(verb + 1, len(tags)))
        )
        for first in clause[:_FURTHEST_IDIOM]:
            start = ""
            for last in range(first, clause[-1] + 1):
                if not self._headwords.begins_a_lemma(start := f"{start}{lemmas[last][0]} "):
                    break
                if any(tag.pos == "NOUN" for tag in tags[first : last + 1]):
                    for lemma in lemmas[verb]:
                        senses = self._headwords.senses(start + lemma, "VERB")
                        yield _mention((verb, *range(first, last + 1)), "VERB", senses)

    def _singles(
        self, sentence: Sentence, tags: list[Tag], lemmas: tuple[str, ...], i: int
    ) -> Iterator[Mention]:
        """The likeliest first."""
        form, pos = plain_form(sentence.tokens[i].form), tags[i].pos
        if not any(map(str.isalnum, form)):
            return
        is_term = not self._capitals.is_ordinary(form)
        if pos == "PROPN" and not is_term:
            # "Baker" alone may be a baker, but hardly in "Jane Baker".
            if all(tag.pos != "PROPN" for tag in tags[max(i - 1, 0) : i] + tags[i + 1 : i + 2]):
                for lemma in lemmas:
                    senses = self._headwords.senses(lemma, pos)
                    yield replace(_mention((i,), pos, senses), chance=_AS_A_NAME)
        else:
            if pos in ("DET", "PRON") and len(lemmas) > 1 and lemmas[0].startswith(lemmas[1]):
                # With no part of speech, the headword "meinen" is the verb, and no form of "mein".
                is_untagged = not any(s.pos for s in self._headwords.senses(lemmas[0], pos))
                if is_untagged and self._language.code != "en":
                    yield _mention((i,), pos, self._headwords.senses(lemmas[1], pos))
            if word_class(pos) == FUNCTION_WORD:
                # "Den" is a unit of measure, and the article is under "der".
                near = [lemmas[0], *(x for x in lemmas[1:2] if not lemmas[0].startswith(x))]
                rivals = (s for x in near for s in self._headwords.senses(x, pos))
                yield _mention((i,), pos, list(dict.fromkeys(rivals)))
            for own in [pos, "VERB"] if pos == "AUX" else [pos]:
                yield from (_mention((i,), own, self._headwords.senses(x, own)) for x in lemmas)
        # No tagger is trusted with "k8s", or with the "Go" of "written in Go".
        for lemma in lemmas if is_term else lemmas[:1]:
            senses = self._headwords.senses(lemma, UNTAGGED)
            if not is_term:
                has_capital = i and not form.islower()
                senses = tuple(s for s in senses if s.lemma == form and (has_capital or not s.pos))
            pos = _likeliest_pos(senses, tags[i]) or tags[i].pos
            yield _mention((i,), pos, [sense for sense in senses if sense.pos in (None, pos)])

    def _of_another_class(self, tag: Tag, lemmas: tuple[str, ...], i: int) -> Iterator[Mention]:
        """Where the dictionary has the word, but not with the tagger's part of speech."""
        for lemma in lemmas:
            for pos in _MISTAKEN_FOR.get(tag.pos, ()):
                is_participle = (tag.pos, pos) == ("ADJ", "VERB") and lemma != lemmas[0]
                mention = _mention((i,), pos, self._headwords.senses(lemma, pos))
                yield replace(mention, chance=1 if is_participle else _OF_ANOTHER_CLASS)


@dataclass(frozen=True)
class DictionaryFinderFactory:
    tagger: Tagger
    fit_of: FitOf
    by_head: bool = False

    def finder(self, inventory: Inventory, scorer: Scorer) -> DictionaryFinder:
        assert isinstance(inventory, Dictionary)
        return DictionaryFinder(inventory, self.tagger, self.fit_of, by_head=self.by_head)

    def stored(self) -> Stored:
        return EnglishWeights(self.tagger).stored()


def _mention(tokens: tuple[int, ...], pos: str, senses: Sequence[Sense]) -> Mention:
    return Mention(Target(tokens, senses[0].lemma if senses else "", pos), tuple(senses))


def _likeliest_pos(senses: Sequence[Sense], tag: Tag) -> str | None:
    """Of those that the dictionary gives the senses. None if it gives them none."""

    def chance(pos: str) -> float:
        return sum(p for own, p in tag.chances.items() if word_class(own) == word_class(pos))

    return max((sense.pos for sense in senses if sense.pos), key=chance, default=None)


def _pos_of_phrase(run: Run, tags: list[Tag]) -> str:
    own = [tags[i].pos for i in run.tokens]
    return own[0] if own[0] in ("VERB", "PROPN") else "NOUN" if "NOUN" in own else UNTAGGED


def _is_plausible(sense: Sense, run: Run, tags: list[Tag]) -> bool:
    """Of a phrase that a wordnet would not have, as it begins or ends with a function word."""
    own = [tags[i] for i in run.tokens]
    if own[0].pos == "VERB" and sense.pos in (None, "VERB"):
        return own[-1].particle >= _LIKELY_PARTICLE
    has_content = any(word_class(tag.pos) != FUNCTION_WORD for tag in own)
    return run.is_exact and (word_class(sense.pos) == FUNCTION_WORD if sense.pos else has_content)
