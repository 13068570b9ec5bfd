"""Whether a text's capitals allow a headword: *IT* is not "it", nor *Slack* the slack in a rope."""

from dataclasses import replace
from functools import lru_cache
from itertools import takewhile

from polyseme.base.text import Sentence, plain_form
from polyseme.finders import Mention
from polyseme.finders.tagger import Tag
from polyseme.inventories import Sense
from polyseme.inventories.dictionary import HeadwordIndex
from polyseme.languages import language_named
from polyseme.languages.readings import dictionary_code

_REMEMBERED = 1 << 16
# Added to the score of "bank" where the text has "Bank", and the dictionary has that too.
_UNFAVOURED = -2.0
_NOUNS = ("NOUN", "PROPN")
_PLAUSIBLE = 0.1
# The chance that "pull request" is the glossary's "Pull Request".
_LOWERED_PHRASE = 0.8
_BEFORE_A_CAPITAL = frozenset('.!?:"“„«(—–-*•')


class Capitals:
    def __init__(self, headwords: HeadwordIndex) -> None:
        self._headwords = headwords
        self._language = language_named(headwords.language)
        self.is_ordinary = lru_cache(_REMEMBERED)(self._is_ordinary)
        self._difference = lru_cache(_REMEMBERED)(self._least_difference)

    def _is_ordinary(self, word: str) -> bool:
        """Whether the language has such a word. With no list of its words, it may."""
        from simplemma import is_known

        code = dictionary_code(self._language.code)
        return code is None or is_known(word.lower(), code, low_memory=True)

    def narrowed(self, mention: Mention, sentence: Sentence, tags: list[Tag]) -> Mention:
        """With those candidates that the capitals allow, which may be none."""
        if not self._headwords.capitals_matter:
            return mention
        tokens, senses = mention.target.tokens, mention.candidates
        first, last = sentence.tokens[tokens[0]], sentence.tokens[tokens[-1]]
        written = plain_form(sentence.slice(first.start, last.end))
        if written.islower() and all(written.startswith(sense.lemma) for sense in senses):
            return mention
        differences = [self._difference(written, sense.lemma) for sense in senses]
        pairs, chance = list(zip(senses, differences, strict=True)), mention.chance
        if _tell_nothing(sentence, tokens[0], written):
            kept = [s for s, (lacks, _) in pairs if not lacks]
            # "Will you come?" and "Go home" are about no person and no programming language.
            is_nominal = sum(tags[tokens[0]].chances.get(pos, 0) for pos in _NOUNS) >= _PLAUSIBLE
            if len(tokens) == 1 and not is_nominal and self.is_ordinary(written):
                kept = [sense for sense in kept if not self._is_a_name(sense)]
        else:
            has_exact = (False, False) in differences
            kept = [
                replace(sense, prior=sense.prior + _UNFAVOURED) if adds and has_exact else sense
                for sense, (lacks, adds) in sorted(pairs, key=lambda pair: pair[1])
                if not lacks
            ]
        if not kept and " " in written:
            kept, chance = [s for s in senses if s.pos != "PROPN"], chance * _LOWERED_PHRASE
        elif not kept and self._is_careless(written, mention.target.pos):
            kept = list(senses)
        target = replace(mention.target, lemma=kept[0].lemma) if kept else mention.target
        return replace(mention, target=target, candidates=tuple(kept), chance=chance)

    def _is_a_name(self, sense: Sense) -> bool:
        """English "I" and "French" have their capitals without being names."""
        return sense.lemma[0].isupper() and sense.pos in (None, *_NOUNS) and sense.lemma != "I"

    def _is_careless(self, written: str, pos: str) -> bool:
        """Whether it can only be the headword without its capitals, as "kubernetes" can."""
        return not self.is_ordinary(written) or (self._language.capitalises_nouns and pos == "NOUN")

    def _least_difference(self, written: str, lemma: str) -> tuple[bool, bool]:
        return min(_difference(written, own) for own in self._headwords.as_listed(written, lemma))


def _difference(written: str, listed: str) -> tuple[bool, bool]:
    """Whether the text lacks a capital of the dictionary's, and whether it adds one."""
    pairs = list(zip(written, listed, strict=False))
    stem = list(takewhile(lambda pair: pair[0].lower() == pair[1].lower(), pairs)) or pairs[:1]
    return (
        any(own.islower() and other.isupper() for own, other in stem),
        any(own.isupper() and other.islower() for own, other in stem),
    )


def _tell_nothing(sentence: Sentence, position: int, written: str) -> bool:
    """Whether any word would have these capitals here: at the start, or in a line of capitals."""
    if written[1:] != written[1:].lower():
        return sentence.text.isupper() and len(sentence.text.split()) > 2
    before = [token.form for token in sentence.tokens[:position]]
    is_first = not any(map(str.isalpha, "".join(before))) or before[-1] in _BEFORE_A_CAPITAL
    return is_first and written[:1].isupper()
