"""Which of a word's senses its capitals and its neighbours allow."""

import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import Literal

from polyseme.finders import Mention
from polyseme.finders.english.morphology import Morphology, Senses
from polyseme.finders.english.parse import Parse
from polyseme.inventories import Sense
from polyseme.inventories.vocabulary import Vocabulary

Role = Literal[
    "bare", "described", "in a description", "in a longer name", "title", "introduced", "addressed"
]
"""How a name stands in its sentence. "The Finance Committee" is `described` by its last word, and
the other is `in a description`. "My cat Ginger" is `introduced` by a noun for the living, and
"Dr. Rose" is `addressed`."""

_TITLES = {
    "president", "king", "queen", "prince", "princess", "emperor", "pope", "saint", "st.",
    "general", "admiral", "minister", "chancellor", "senator", "sir", "lord",
}  # fmt: skip
_HONORIFICS = {
    "mr", "mrs", "ms", "miss", "dr", "prof", "aunt", "auntie", "uncle", "grandma", "grandpa",
}  # fmt: skip
_GREETINGS = {"hi", "hello", "hey", "dear", "thanks", "bye", "cheers", "regards"}
_LIVING = ("noun.person", "noun.animal")
_LONGEST_NAME = 12
_LONGEST_ACRONYM = 7
_REMEMBERED = 1 << 15


class Names:
    def __init__(self, wordnet: Vocabulary, morphology: Morphology) -> None:
        self._wordnet, self._morphology = wordnet, morphology
        self._is_living = lru_cache(_REMEMBERED)(self._names_the_living)

    def spellings(self, sense: Sense) -> list[str]:
        return [word for word in self._wordnet.words(sense.label) if word.lower() == sense.lemma]

    def is_capitalised(self, sense: Sense) -> bool:
        return any(word != sense.lemma for word in self.spellings(sense))

    def is_only_capitalised(self, sense: Sense) -> bool:
        spellings = self.spellings(sense)
        return bool(spellings) and sense.lemma not in spellings

    def is_acronym(self, sense: Sense) -> bool:
        """Symbols such as "Ba" count too."""
        spellings = self.spellings(sense)
        return len(sense.lemma) > 1 and bool(spellings) and all(map(_is_letters, spellings))

    def fitting(self, form: str, senses: Senses) -> Senses:
        """Without the acronyms, unless the word is written as one."""
        letters = form.removesuffix("s")
        if len(letters) > _LONGEST_ACRONYM or (letters.isupper() and len(letters) > 1):
            return senses
        kept = [s for s in senses if not self.is_acronym(s) or form in self.spellings(s)]
        return senses if len(kept) == len(senses) else tuple(kept)

    def capitalised(self, senses: Senses) -> Senses:
        return tuple(filter(self.is_capitalised, senses))

    def supersense(self, sense: Sense) -> str | None:
        return self._wordnet.describe(sense).supersense

    def role(self, parse: Parse, i: int) -> Role:
        if parse.words[i] in _TITLES:
            return "title"
        if parse.shapes[i] == "title" and _is_addressed(parse, i):
            return "addressed"
        if parse.shapes[i] == "title" and self._is_introduced(parse, i):
            return "in a longer name" if _is_in_longer_name(parse, i) else "introduced"
        if _follows_article(parse, i):
            is_last = i + 1 == len(parse.tags) or parse.tags[i + 1].pos != "PROPN"
            return "described" if is_last else "in a description"
        return "in a longer name" if _is_in_longer_name(parse, i) else "bare"

    def allowed(self, senses: Senses, role: Role, is_plural: bool) -> Senses:
        """Of senses that are written with a capital, those that a name in this role can have."""
        is_individual = self._wordnet.is_individual
        if role == "addressed":
            return ()
        if is_plural:
            return tuple(sense for sense in senses if not is_individual(sense.label))
        if role in ("title", "described"):
            return senses
        if role == "introduced":
            return tuple(sense for sense in senses if is_individual(sense.label))
        people = [sense for sense in senses if self.supersense(sense) == "noun.person"]
        if people and role in ("in a longer name", "in a description"):
            return ()
        # A bare name is one person, and not a kind of person: "Tom" is not "a Tom".
        return tuple(s for s in senses if s not in people or is_individual(s.label))

    def as_name(self, parse: Parse, i: int, senses: Senses) -> Senses:
        """Those of a word's senses that it can have as a name, or as part of one."""
        role = self.role(parse, i)
        if role == "described" and senses and self.supersense(senses[0]) == "noun.group":
            return senses
        is_plural = parse.tags[i].is_inflected and all(s.lemma != parse.words[i] for s in senses)
        return self.allowed(self.capitalised(senses), role, is_plural)

    def _names_the_living(self, word: str) -> bool:
        senses = self._morphology.senses(word, "n", True)
        return bool(senses) and self.supersense(senses[0]) in _LIVING

    def _is_introduced(self, parse: Parse, i: int) -> bool:
        """But not in "told a reporter Monday", or in "a fellow Democrat"."""
        before = parse.words[max(i - 2, 0) : i]
        return (
            parse.tags[i].pos in ("PROPN", "NOUN")
            and parse.tags[i - 1].pos == "NOUN"
            and parse.shapes[i - 1] == "lower"
            and self._is_living(before[-1])
            and not (parse.words[i].endswith("day") or before[0] in ("a", "an"))
        )

    def placed(self, parse: Parse, mentions: list[Mention]) -> list[Mention]:
        """In "Paris, Texas", Paris keeps only the senses whose definitions name Texas."""
        for number, (mention, following) in enumerate(pairwise(mentions)):
            end = mention.target.tokens[-1] + 1
            if mention.target.pos == following.target.pos == "PROPN" and (
                following.target.tokens[0] == end + 1 and parse.words[end] in (",", "in", "(")
            ):
                label = [sense.label for sense in following.candidates[:1]]
                names = {name for own in label for name in self._wordnet.words(own)}
                names.add(" ".join(parse.tokens[i].form for i in following.target.tokens))
                there = tuple(s for s in mention.candidates if self._lies_in(s, names))
                mentions[number] = replace(mention, candidates=there or mention.candidates)
        return mentions

    def _lies_in(self, sense: Sense, names: set[str]) -> bool:
        about = self._wordnet.describe(sense)
        definition = f" {' '.join(re.findall('[A-Za-z]+', about.definition or ''))} "
        return about.supersense in ("noun.location", "noun.object") and any(
            f" {name.replace('_', ' ')} " in definition.replace(f" New {name} ", " ")
            for name in names
        )


def _is_letters(word: str) -> bool:
    return word.isalpha() and (word.isupper() or (len(word) == 2 and word.istitle()))


def _is_addressed(parse: Parse, i: int) -> bool:
    if parse.tags[i].pos not in ("PROPN", "NOUN"):
        return False
    is_greeted = parse.words[0] in _GREETINGS and parse.words[1:i] in ([], [","])
    return is_greeted or parse.words[i - 1].rstrip(".") in _HONORIFICS


def _follows_article(parse: Parse, i: int) -> bool:
    before = [tag.pos for tag in reversed(parse.tags[max(i - _LONGEST_NAME, 0) : i])]
    n_inside = len(list(takewhile(("PROPN", "ADJ").__contains__, before)))
    return before[n_inside : n_inside + 1] == ["DET"]


def _is_in_longer_name(parse: Parse, i: int) -> bool:
    """ "Tom Lincoln" is not the Lincoln whom WordNet knows, though "President Lincoln" is."""
    return any(
        parse.tags[j].pos == "PROPN" and not (j < i and parse.words[j] in _TITLES)
        for j in (i - 1, i + 1)
        if 0 <= j < len(parse.words)
    )
