"""Which of a word's senses are names or acronyms, as WordNet's capitals show."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Literal

from polyseme.finders import Mention
from polyseme.finders.english.morphology import Senses
from polyseme.finders.english.parse import Parse
from polyseme.inventories import Sense
from polyseme.inventories.vocabulary import Vocabulary

NameKind = Literal["person", "people", "name"]
"""A sense with a capital is one person ("Lincoln"), a kind of person ("Democrat"), or any other
name, such as a place, a month or a language."""

_LONGEST_ACRONYM = 7


class Names:
    def __init__(self, wordnet: Vocabulary) -> None:
        self._wordnet = wordnet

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
        if not spellings or sense.lemma in spellings:
            return False
        return len(sense.lemma) > 1 and all(map(_is_letters, spellings))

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

    def kind(self, sense: Sense) -> NameKind:
        if self.supersense(sense) != "noun.person":
            return "name"
        return "person" if self._wordnet.is_individual(sense.label) else "people"

    def by_kind(self, senses: Senses) -> dict[NameKind, Senses]:
        """Those of the senses that are written with a capital."""
        grouped: dict[NameKind, Senses] = {}
        for sense in self.capitalised(senses):
            kind = self.kind(sense)
            grouped[kind] = (*grouped.get(kind, ()), sense)
        return grouped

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
