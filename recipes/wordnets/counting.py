"""Count which senses a language's words translate."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple
from unicodedata import normalize

from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.sense_keys import POS_OF_LETTER
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.affixes import Affixes
from polyseme.languages.inflections import OPEN_CLASSES, Inflections
from polyseme.languages.readings import lemmas_in
from polyseme.languages.scripts import KANA
from polyseme.languages.segmenters import japanese_reading
from recipes.wordnets.affix_learning import AffixLearner
from recipes.wordnets.bitext import Link, Translation, align
from recipes.wordnets.findings import Counts, Findings, Key
from recipes.wordnets.held_out import AlignedWord, HeldOut

# An analysis that costs more than this is taken only if its lemma lists the English sense.
_CHEAP = 1.2
_LISTED_ENDING_COST = 0.5


class Use(NamedTuple):
    """A foreign word with the English word that it translates."""

    translation: Translation
    link: Link
    key: Key

    @property
    def word(self) -> str:
        return self.translation.words[self.link.foreign]

    @property
    def meaning(self) -> dict[int, float]:
        return self.translation.english[self.link.english].meaning

    @property
    def label(self) -> int:
        meaning = self.meaning
        return max(meaning, key=meaning.__getitem__)


@cache
def letter_of(label: int) -> str:
    return shipped_wordnet().tables.synsets[label][9].replace("s", "a")


@cache
def _english_lemma(form: str) -> str:
    from simplemma import lemmatize

    return lemmatize(form, "en").lower()


@cache
def _english_labels(form: str, letter: str) -> list[int]:
    lemmas = lemmas_in("en")
    assert lemmas
    entries = (shipped_wordnet().entries(lemma.lower()) for lemma in (*lemmas(form), form))
    return [sense.label for sense in next((it[letter] for it in entries if letter in it), ())]


def study(translations: Sequence[Translation], wordnet: LinkedWordnet) -> Findings:
    """The `wordnet` has the listed senses alone."""
    language = language_named(wordnet.language)
    training = [it for it in translations if not it.pair.is_held_out]
    affixes = Affixes()
    plain = Inflections(language, affixes=affixes)
    # simplemma's lists are enough, where it has one and words have no prefixes.
    if language.has_prefixes or not (plain.has_lemmatiser or language.is_uninflected):
        affixes = AffixLearner(training, wordnet, plain).learn()
    every = list(_Lemmatiser(wordnet, affixes).uses(translations))
    uses = [use for use in every if not use.translation.pair.is_held_out]
    senses: Counts = defaultdict(lambda: defaultdict(float))
    translated: Counts = defaultdict(lambda: defaultdict(float))
    for use in uses:
        for label, chance in use.meaning.items():
            if letter_of(label) == use.key[1]:
                senses[use.key][label] += chance * use.link.strength
        for label in _english_labels(use.translation.english[use.link.english].form, use.key[1]):
            translated[use.key][label] += use.link.strength
    irregular = _kana(training, wordnet) if language.code == "ja" else {}
    return Findings(
        replace(affixes, irregular=irregular),
        dict(senses),
        dict(translated),
        frozenset(word for it in training for word in it.words),
        list(_held_out(every, language.code)),
    )


def aligned_held_out(
    translations: Sequence[Translation], wordnet: LinkedWordnet, affixes: Affixes
) -> Iterator[HeldOut]:
    """The other sentences only teach the aligner."""
    uses = _Lemmatiser(wordnet, affixes).uses(translations, only_held_out=True)
    return _held_out(list(uses), wordnet.language)


def _held_out(uses: Sequence[Use], language: str) -> Iterator[HeldOut]:
    held_out = (use for use in uses if use.translation.pair.is_held_out)
    for translation, own in groupby(held_out, lambda use: use.translation):
        pair, spans = translation.pair, [(token.start, token.end) for token in translation.tokens]
        labels = sorted({label for word in translation.english for label in word.meaning})
        yield HeldOut(language, pair.foreign, spans, labels, list(map(_aligned, own)), pair.is_news)


def _aligned(use: Use) -> AlignedWord:
    labels = sorted(use.meaning, key=lambda label: -use.meaning[label])
    chances = [use.meaning[label] for label in labels]
    return AlignedWord(use.link.foreign, use.key[0], POS_OF_LETTER[use.key[1]], labels, chances)


class _Lemmatiser:
    """Lemmatises a foreign word with the help of the English word that it translates."""

    def __init__(self, wordnet: LinkedWordnet, affixes: Affixes) -> None:
        self._wordnet, self._language = wordnet, language_named(wordnet.language)
        self._inflections = Inflections(self._language, wordnet.begins_a_lemma, affixes)
        self._unchecked = Inflections(self._language, affixes=affixes)
        self._listed, self._likeliest = cache(self._list), cache(self._find_likeliest)
        self._stems = cache(self._find_stems)

    def uses(
        self, translations: Sequence[Translation], *, only_held_out: bool = False
    ) -> Iterator[Use]:
        foreign = [list(map(self._likeliest, it.words)) for it in translations]
        english = [[_english_lemma(word.form) for word in it.english] for it in translations]
        with_label = defaultdict(set)
        for translation, lemmas in zip(translations, english, strict=True):
            for word, lemma in zip(translation.english, lemmas, strict=True):
                for label in word.meaning:
                    with_label[label].add(lemma)
        listed = {
            (lemma, other)
            for lemma in set().union(*foreign)
            for sense in self._wordnet.every_sense(lemma)
            for other in with_label.get(sense.label, ())
        }
        uses = [
            Use(translation, link, ("", ""))
            for translation, links in zip(
                translations, align(foreign, english, listed), strict=True
            )
            if translation.pair.is_held_out or not only_held_out
            for link in _usable(translation, links)
        ]
        # An unlisted word's lemma is the stem that most forms with the same sense lead to.
        forms: dict[tuple[str, int], set[str]] = defaultdict(set)
        lemmas_of_uses = [self._lemma(use) for use in uses]
        for use in (use for use, lemma in zip(uses, lemmas_of_uses, strict=True) if lemma is None):
            for stem in self._stems(use.word, POS_OF_LETTER[letter_of(use.label)]):
                forms[stem, use.label].add(use.word)
        for use, found in zip(uses, lemmas_of_uses, strict=True):
            letter = letter_of(use.label)
            if found is None:
                stems = self._stems(use.word, POS_OF_LETTER[letter])
                found = max(stems, key=lambda it: (len(forms[it, use.label]), -stems[it]))
            if found:
                yield use._replace(key=(self._with_particle(found, use), letter))

    def _list(self, word: str, pos: str) -> list[tuple[float, str]]:
        """Costs and lemmas, the cheapest first."""
        return sorted({
            (cost + _LISTED_ENDING_COST * (route == "listed ending"), lemma)
            for lemma, route, cost in self._inflections.analyses(word, pos)
            if self._wordnet.senses(lemma, pos)
        })  # fmt: skip

    def _find_likeliest(self, word: str) -> str:
        if self._inflections.is_known(word) or not word[:1].isalpha():
            return (*self._inflections.by_lemmatiser(word), word)[0]
        cost, lemma = min(
            [(_CHEAP, word), *self._listed(word, "NOUN"), *self._listed(word, "VERB")]
        )
        return lemma if cost < _CHEAP else (*self._inflections.by_lemmatiser(word), word)[0]

    def _lemma(self, use: Use) -> str | None:
        """None if the word is not listed. Empty if it is listed as another part of speech."""
        word, pos = use.word, POS_OF_LETTER[letter_of(use.label)]
        listed = self._listed(word, pos)
        for _, lemma in listed:
            if any(sense.label in use.meaning for sense in self._wordnet.senses(lemma, pos)):
                return lemma
        if listed and listed[0][0] < _CHEAP:
            return listed[0][1]
        lemma = self._likeliest(word)
        if pos == "ADV" and self._wordnet.senses(word, "ADJ"):
            return word
        return "" if self._wordnet.has(lemma) else None

    def _find_stems(self, word: str, pos: str) -> dict[str, float]:
        """Possible lemmas of an unlisted word, with their costs."""
        lemmas = self._inflections.by_lemmatiser(word)
        if self._inflections.is_known(word) or self._language.is_uninflected:
            # A form is often a noun's lemma and a verb's form, and the lemmatiser has the verb.
            is_own = pos == "ADV" or (pos == "NOUN" and self._inflections.is_lemma(word))
            stems = [word] if is_own or not lemmas else lemmas
            return {self._language.cited(stem, pos): 0 for stem in stems}
        costs = {word: _CHEAP if pos == "VERB" else _CHEAP / 2}
        for lemma, route, cost in self._unchecked.analyses(word, pos):
            if route != "itself" and cost < costs.get(lemma, 2 * _CHEAP):
                costs[lemma] = cost
        return costs

    def _with_particle(self, lemma: str, use: Use) -> str:
        words = [*use.translation.words, "."]
        for at in (
            range(use.link.foreign + 1, len(words) - 1) if letter_of(use.label) == "v" else ()
        ):
            if not words[at + 1][:1].isalnum():
                is_particle = words[at] in self._language.particles
                return words[at] + lemma if is_particle else lemma
        return lemma


def _usable(translation: Translation, links: list[Link]) -> Iterator[Link]:
    """Without the links that would give a part the meaning of a whole, or the other way round."""
    english, taken = translation.english, {link.english for link in links}
    for link in links:
        meaning, token = english[link.english].meaning, translation.tokens[link.foreign]
        is_closed = token.pos not in (None, "PROPN", *OPEN_CLASSES)
        if not meaning or is_closed or not translation.words[link.foreign][:1].isalpha():
            continue
        # The words of an English multiword share one meaning.
        shared = [it for it in links if english[it.english].meaning is meaning]
        is_noun = letter_of(next(iter(meaning))) == "n"
        if is_noun and len({translation.words[it.foreign] for it in shared}) > 1:
            continue
        following = english[link.english + 1].meaning if link.english + 1 < len(english) else {}
        is_modifier = is_noun and following and letter_of(next(iter(following))) == "n"
        if not (is_modifier and following is not meaning and link.english + 1 not in taken):
            yield link


def _kana(
    translations: Sequence[Translation], wordnet: LinkedWordnet
) -> dict[str, dict[str, dict[str, float]]]:
    """For each reading, the words with kanji that have it. The commonest costs nothing.

    A word is taken if the sentences have it, in kanji or in kana.
    """
    met = Counter(
        (token.pos, word)
        for it in translations
        for token, word in zip(it.tokens, it.words, strict=True)
    )
    rows = map(wordnet.tables.row, range(len(wordnet.tables.senses)))
    listed = {(POS_OF_LETTER[row.letter], row.lemma) for row in rows}
    readings: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    commonest: dict[tuple[str, str], int] = {}
    for pos, word in sorted(listed, key=lambda entry: (-met[entry], entry)):
        reading = None if KANA.fullmatch(word) else japanese_reading(word)
        if reading and len(reading) > 1 and (met[pos, word] or met[pos, reading]):
            n = met[pos, word] + 1
            cost = math.log(commonest.setdefault((pos, reading), n) / n) / 2
            readings[pos][normalize("NFD", reading)][normalize("NFD", word)] = round(cost, 1)
    return {pos: dict(own) for pos, own in readings.items()}
