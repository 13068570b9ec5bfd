"""Whether a text's capitals allow a headword: *IT* is not "it", nor *Slack* the slack in a rope."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from polyseme.base.text import UNTAGGED, Sentence, plain_form
from polyseme.finders import Mention
from polyseme.finders.tagger import Tag
from polyseme.inventories import Sense
from polyseme.inventories.dictionary import HeadwordIndex
from polyseme.languages import language_named
from polyseme.languages.form_lists import is_known
from polyseme.languages.readings import dictionary_code

_REMEMBERED = 1 << 16
# Added to the score of "bank" where the text has "Bank", and the dictionary has that too.
_UNFAVOURED = -2.0
_NOUNS = ("NOUN", "PROPN")
_PLAUSIBLE = 0.1
# The chance that "pull request" is the glossary's "Pull Request".
_LOWERED_PHRASE = 0.8
_BEFORE_A_CAPITAL = frozenset('.!?:"“„«(—–-*•')


def is_another_word(written: str, term: str, language: str) -> bool:
    """Whether the text lacks the term's capitals, and is an ordinary word without them."""
    return " " not in written and _difference(written, term)[0] and is_ordinary(written, language)


@lru_cache(_REMEMBERED)
def is_ordinary(word: str, language: str) -> bool:
    """Whether the language has such a word. With no list of its words, it may."""
    code = dictionary_code(language)
    return code is None or is_known(word.lower(), code)


class Capitals:
    def __init__(self, headwords: HeadwordIndex) -> None:
        self._headwords = headwords
        self._language = language_named(headwords.language)
        self._difference = lru_cache(_REMEMBERED)(self._least_difference)

    def is_ordinary(self, word: str) -> bool:
        return is_ordinary(word, self._language.code)

    def first_allowed(
        self, readings: Sequence[Mention], sentence: Sentence, tags: list[Tag]
    ) -> Mention | None:
        """The first reading that has candidates which the capitals allow, with those alone."""
        if self._headwords.capitals == "ignored":
            return next(iter(readings), None)
        careless = None
        for mention in readings:
            tokens, senses = mention.target.tokens, mention.candidates
            first, last = sentence.tokens[tokens[0]], sentence.tokens[tokens[-1]]
            written = plain_form(sentence.slice(first.start, last.end))
            if written.islower() and all(written.startswith(sense.lemma) for sense in senses):
                return mention
            if _is_due_to_place(sentence, tokens[0], written):
                kept = self._wherever(mention, written, tags[tokens[0]])
            else:
                kept = self._as_written(senses, written)
            if kept:
                return _with(mention, kept)
            if " " in written and (common := [s for s in senses if s.pos != "PROPN"]):
                return replace(_with(mention, common), chance=mention.chance * _LOWERED_PHRASE)
            if " " not in written and self._is_careless(written, mention.target.pos):
                careless = careless or mention
        return careless

    def lowered(self, mention: Mention) -> Mention | None:
        """With the senses whose first capital may be mere style, as every headword has one.

        Only a use can tell that a glossary's "Port" is a common word, and its "Slack" a name.
        """
        capitals = self._headwords.capitals
        senses = [
            sense
            for sense in mention.candidates
            if sense.lemma.istitle() and sense.pos != "PROPN"
            if capitals == "style" or sense.pos or mention.target.pos == "NOUN"
        ]
        return _with(mention, senses) if senses and capitals != "meant" else None

    def _as_written(self, senses: Sequence[Sense], written: str) -> list[Sense]:
        differences = [self._difference(written, sense.lemma) for sense in senses]
        has_exact = (False, False) in differences
        pairs = sorted(zip(senses, differences, strict=True), key=lambda pair: pair[1])
        return [
            replace(sense, prior=sense.prior + _UNFAVOURED) if adds and has_exact else sense
            for sense, (lacks, adds) in pairs
            if not lacks
        ]

    def _wherever(self, mention: Mention, written: str, tag: Tag) -> list[Sense]:
        """Where any word would have these capitals, so that "Morgen" may be "morgen"."""
        labels = {sense.label for sense in mention.candidates}
        alike = (
            self._headwords.senses(written, UNTAGGED) if self._language.capitalises_nouns else ()
        )
        senses = [*mention.candidates, *(s for s in alike if not s.pos and s.label not in labels)]
        kept = [sense for sense in senses if not self._difference(written, sense.lemma)[0]]
        # "Will you come?" and "Go home" are about no person and no programming language.
        is_nominal = sum(tag.chances.get(pos, 0) for pos in _NOUNS) >= _PLAUSIBLE
        if len(mention.target.tokens) == 1 and not is_nominal and self.is_ordinary(written):
            return [sense for sense in kept if not self._is_a_name(sense)]
        return kept

    def _is_a_name(self, sense: Sense) -> bool:
        """English "I" and "French" have their capitals without being names."""
        return sense.lemma[0].isupper() and sense.pos in (None, *_NOUNS) and sense.lemma != "I"

    def _is_careless(self, written: str, pos: str) -> bool:
        """Whether it can only be the headword without its capitals, as "kubernetes" can."""
        return not self.is_ordinary(written) or (self._language.capitalises_nouns and pos == "NOUN")

    def _least_difference(self, written: str, lemma: str) -> tuple[bool, bool]:
        return min(_difference(written, own) for own in self._headwords.as_listed(written, lemma))


def _with(mention: Mention, senses: list[Sense]) -> Mention:
    target = replace(mention.target, lemma=senses[0].lemma)
    return replace(mention, target=target, candidates=tuple(senses))


def _difference(written: str, listed: str) -> tuple[bool, bool]:
    """Whether the text lacks a capital of the dictionary's, and whether it adds one."""
    pairs = list(zip(written, listed, strict=False))
    stem = list(takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs)) or pairs[:1]
    return (
        any(own.islower() and other.isupper() for own, other in stem),
        any(own.isupper() and other.islower() for own, other in stem),
    )


def _is_due_to_place(sentence: Sentence, position: int, written: str) -> bool:
    """Whether any word would have these capitals here: at the start, or in a line of capitals."""
    if written[1:] != written[1:].lower():
        return sentence.text.isupper() and len(sentence.text.split()) > 2
    before = [token.form for token in sentence.tokens[:position]]
    is_first = not any(map(str.isalpha, "".join(before))) or before[-1] in _BEFORE_A_CAPITAL
    return is_first and written[:1].isupper()
