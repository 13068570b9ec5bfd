"""The lemmas that a written word could be a form of, each with a cost."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple
from unicodedata import normalize

from polyseme.languages import Language
from polyseme.languages.affixes import (
    LONGEST_PREFIX,
    SHORTEST_STEM,
    Affixes,
    affixes_of,
    stem_lengths,
)
from polyseme.languages.readings import is_known_in, lemmas_in
from polyseme.languages.scripts import in_other_scripts

OPEN_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
# No word is longer, and the ways to analyse a run of letters grow with the square of its length.
LONGEST_WORD = 60

_REMEMBERED = 1 << 15
_FRAME_COST, _CLITIC_COST, _OMISSION_COST = 1.0, 0.5, 1.0
_MOST_CLITICS = 2
_WITHOUT_ACUTE = str.maketrans("áéíóú", "aeiou")
_NO_MARKS = dict.fromkeys(range(0x300, 0x370))

Route = Literal[
    "itself", "lemmatiser", "listed ending", "learned ending", "variant", "other s", "respelled"
]
"""A variant is another way to write a form, as is ss for ß. A respelled one needs an ending too."""


class Analysis(NamedTuple):
    """`cost` is in log odds. It is of the affixes, and not of the `route` to the lemma."""

    lemma: str
    route: Route
    cost: float = 0.0


class Inflections:
    """It overgenerates, and leaves it to an inventory to say which of the lemmas exist.

    `begins_a_lemma` is that inventory's, and saves trying endings on stems that lead nowhere.
    Words are given as `Language.lower` spells them.
    """

    def __init__(
        self,
        language: Language,
        begins_a_lemma: Callable[[str], bool] = bool,
        affixes: Affixes | None = None,
    ) -> None:
        self._language, self._begins_a_lemma = language, begins_a_lemma
        self._affixes = affixes or affixes_of(language.code)
        # One run may meet many languages, and Polish alone would take 400 MB.
        self._lemmas = lemmas_in(language.code, low_memory=True)
        self._endings = {pos: _pairs(rules) for pos, rules in language.endings.items()}
        if language.conjugates_adjectives:
            self._endings["ADJ"] = self._endings["VERB"]
        self._respellings = _pairs(language.respellings)
        # To leave out a letter, as Hebrew may, gives another word more often than to replace one.
        self._doubt = _OMISSION_COST * any(not new for _, new in self._respellings)
        self.has_lemmatiser = self._lemmas is not None
        self.is_known = lru_cache(_REMEMBERED)(is_known_in(language.code))
        self.by_lemmatiser = lru_cache(_REMEMBERED)(self._by_lemmatiser)
        self.by_ending = lru_cache(_REMEMBERED)(self._by_ending)

    def _by_lemmatiser(self, word: str) -> tuple[str, ...]:
        """Lemmas of any part of speech, other than the word itself."""
        if self._lemmas is None or not word[:1].isalpha():
            return ()
        lemmas = {self._language.lower(lemma) for lemma in self._lemmas(word)}
        for stem, verbs in self._language.shared_stems.items():
            if word.startswith(stem) and not lemmas.isdisjoint(verbs):
                lemmas.update(verbs)
        return tuple(sorted(lemmas - {word}))

    def is_lemma(self, word: str) -> bool:
        """Whether the lemmatiser takes it for one, with a capital or without."""
        return self._lemmas is not None and word in map(self._language.lower, self._lemmas(word))

    def _by_ending(self, word: str, pos: str) -> tuple[str, ...]:
        """By the endings that languages.toml lists."""
        changed = [
            word.removesuffix(ending) + replacement
            for ending, replacement in self._endings.get(pos, ())
            if word.endswith(ending)
            and len(normalize("NFD", word.removesuffix(ending))) >= SHORTEST_STEM
        ]
        if pos == "VERB":
            # Stems change too, and only the lemmatiser knows how.
            changed = [lemma for form in changed for lemma in (*self.by_lemmatiser(form), form)]
        return tuple(dict.fromkeys(changed))

    def analyses(self, word: str, pos: str) -> Iterator[Analysis]:
        """The same lemma may come more than once."""
        if len(word) > LONGEST_WORD:
            return
        if gendered := self._language.gender_mark and re.search(self._language.gender_mark, word):
            for ending in self._language.ungendered_endings:
                found = self._by_suffix(word[: gendered.start()] + ending, pos)
                yield from (it._replace(route="variant") for it in found)
            return
        yield from self._by_suffix(word, pos)
        yield from self._by_learned_affixes(word, pos)
        # The learned endings finish what a listed one began: 먹었다는, 먹었다, 먹다.
        for form in () if self.has_lemmatiser else self.by_ending(word, pos):
            yield from self._by_learned_affixes(form, pos)
        for host in self._hosts_of_clitics(word) if pos == "VERB" else ():
            for lemma, route, cost in self._by_suffix(host, pos):
                yield Analysis(lemma, route, cost + _CLITIC_COST)

    def respelled_analyses(self, word: str, pos: str) -> Iterator[Analysis]:
        """As if the word or its lemma were spelled otherwise: "Tueren" as "Türen"."""
        if len(word) > LONGEST_WORD:
            return
        is_known = self.is_known(word)
        for spelled in () if is_known else self._respelled(word):
            for lemma, route, cost in self.analyses(spelled, pos):
                is_plain = route in ("itself", "lemmatiser")
                yield Analysis(lemma, "variant" if is_plain else "respelled", cost + self._doubt)
        for lemma in (word, *self.by_lemmatiser(word)):
            for spelled in self._respelled(lemma):
                # A word that exists without an accent is another word: "papa" is not "papá".
                if not (is_known and normalize("NFD", spelled).translate(_NO_MARKS) == lemma):
                    yield Analysis(spelled, "variant", self._doubt)

    def framed(self, verb: str) -> list[str]:
        """The other ways in which an inventory may cite a verb, such as with "se"."""
        return [frame.format(verb=verb, stem=verb[:-1]) for frame in self._language.verb_frames]

    def has_attached_reflexive(self, word: str, verb: str) -> bool:
        """Whether it is the reflexive `verb` with its pronoun, as "siéntate" is "sentarse"."""
        return word == verb or any(
            analysis.lemma == verb
            for pronoun in filter(word.endswith, self._language.reflexives)
            if pronoun in self._language.clitics
            for analysis in self._by_suffix(
                word.removesuffix(pronoun).translate(_WITHOUT_ACUTE), "VERB"
            )
        )

    def _respelled(self, word: str) -> list[str]:
        """In one place, and in every place."""
        spellings, everywhere = in_other_scripts(word, self._language.code), word
        for old, new in self._respellings:
            places = (match.start() for match in re.finditer(old, word))
            spellings += [word[:at] + new + word[at + len(old) :] for at in places]
            everywhere = everywhere.replace(old, new)
        return [spelled for spelled in dict.fromkeys([*spellings, everywhere]) if spelled != word]

    def _by_suffix(self, word: str, pos: str) -> list[Analysis]:
        found = [Analysis(word, "itself")]
        found += [Analysis(lemma, "lemmatiser") for lemma in self.by_lemmatiser(word)]
        if pos == "VERB":
            found = [it._replace(lemma=self._language.cited(it.lemma, pos)) for it in found]
            found += [
                Analysis(framed, it.route, _FRAME_COST)
                for it in found
                for framed in self.framed(it.lemma)
            ]
        return found + [Analysis(lemma, "listed ending") for lemma in self.by_ending(word, pos)]

    def _by_learned_affixes(self, word: str, pos: str) -> Iterator[Analysis]:
        affixes = self._affixes
        for lemma, cost in affixes.irregular.get(pos, {}).get(normalize("NFD", word), {}).items():
            yield Analysis(normalize("NFC", lemma), "variant", cost)
        if pos not in affixes.endings and pos not in affixes.prefixes:
            return
        hosts = [(word, 0.0)]
        for length in range(1, min(LONGEST_PREFIX, len(word) - SHORTEST_STEM) + 1):
            if (price := affixes.prefixes.get(pos, {}).get(word[:length])) is not None:
                hosts.append((word[length:], price))
        surcharge = affixes.known_cost * self.is_known(word)
        for host, price in hosts:
            found = list(self._by_learned_ending(host, pos))
            if host != word:
                bare = (host, *self.by_lemmatiser(host))
                found += [(lemma, affixes.stem_cost(len(lemma))) for lemma in bare]
            for lemma, cost in found:
                yield Analysis(lemma, "learned ending", max(cost + price + surcharge, 0))

    def _by_learned_ending(self, word: str, pos: str) -> Iterator[tuple[str, float]]:
        letters = normalize("NFD", word)
        for length in stem_lengths(letters):
            stem = letters[:length]
            # The ending may still add an accent to the last letter, or close its syllable.
            settled = normalize("NFC", stem)[:-1]
            if settled and not self._begins_a_lemma(settled):
                break
            # A short noun is often met by chance, but most Korean verbs have one syllable.
            price = self._affixes.stem_cost(length) * (pos == "NOUN" or self.has_lemmatiser)
            for ending, (_, cost) in self._affixes.replacements(letters[length:], pos).items():
                yield normalize("NFC", stem + ending), cost + price

    def _hosts_of_clitics(self, word: str) -> list[str]:
        """A verb needs no accent once its pronouns are gone: "dándoselo" gives "dando"."""
        hosts, last = [], [word]
        for _ in range(_MOST_CLITICS):
            last = [
                host.removesuffix(clitic)
                for host in last
                for clitic in self._language.clitics
                if host.endswith(clitic) and len(host) - len(clitic) >= SHORTEST_STEM
            ]
            hosts += last
        return [host.translate(_WITHOUT_ACUTE) for host in hosts]


def _pairs(rules: str) -> list[tuple[str, str]]:
    return [rule.partition(">")[::2] for rule in rules.split()]
