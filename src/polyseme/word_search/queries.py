"""A word as a user asks for it, and the spellings that it has in a language."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from itertools import filterfalse

import regex

from polyseme.base.text import UNSPACED, plain_form, universal_tag
from polyseme.base.words import WordKey, folded, units, word_key
from polyseme.finders.english.spelling import CONTRACTED_VERBS, respellings
from polyseme.inventories import Inventory, Sense
from polyseme.languages import language_named
from polyseme.languages.readings import readings_in
from polyseme.languages.word_matcher import WordMatcher, has_wildcard, wildcard_parts

_PENN_TAGS = {"nn": "NOUN", "vb": "VERB", "jj": "ADJ", "rb": "ADV", "j": "ADJ"}
_WITH_TAG = re.compile(r"(?i)(..+?)(?:[./:]([nvarj])|[./:_](noun|propn|verb|adj|adv|nn|vb|jj|rb))")
_BETWEEN_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_AS_SPACES = bytes.maketrans(_BETWEEN_LETTERS, b" " * len(_BETWEEN_LETTERS))
_ACCENTS_AND_INVISIBLES = regex.compile(r"[\p{Mn}\p{Cf}\u2065\ufffe\uffff]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_KANA_ENDING = re.compile("[\u3041-\u3096]$")
_REMEMBERED = 1 << 19


@dataclass(frozen=True)
class Query:
    """`typed` may be an inflected form of the `word`, and may end in a part of speech."""

    typed: str
    word: str
    pos: str | None = None
    is_inflected: bool = False

    def allows(self, pos: str | None) -> bool:
        return self.pos in (None, pos) or (self.pos, pos) == ("NOUN", "PROPN")


def without_tag(typed: str, inventory: Inventory) -> tuple[str, str | None]:
    """The word and the part of speech of "bank.n" or "bank_NN"."""
    if (tagged := _WITH_TAG.fullmatch(typed)) and not inventory.every_sense(typed):
        tag = (tagged[2] or tagged[3]).lower()
        return tagged[1], _PENN_TAGS.get(tag) or universal_tag(tag)
    return typed, None


def query_of(typed: str, inventory: Inventory, language: str) -> Query:
    word, pos = without_tag(typed, inventory)
    lemma = word if has_wildcard(word) else _dictionary_form(word, pos, inventory, language)
    return Query(typed, lemma, pos, lemma != word)


def names_whole(typed: str, lemma: str) -> bool:
    """Whether a query is for all of the lemma, as "anti-*" is for "anti-war", not for a part."""
    key, tagged = word_key(lemma), _WITH_TAG.fullmatch(typed)
    words = [typed, tagged[1]] if tagged else [typed]
    patterns = (wildcard_parts(word) if has_wildcard(word) else word_key(word) for word in words)
    return any(len(own) == len(key) and all(map(fnmatchcase, key, own)) for own in patterns)


def headword_matcher(
    typed: str, inventory: Inventory, language: str, forms: Sequence[str] = ()
) -> WordMatcher:
    """Finds one word in all its inflections, and in these other `forms`."""
    word = query_of(typed, inventory, language).word
    others = dict.fromkeys([*inventory.forms_of(word), *forms], word)
    return WordMatcher([word], language, others, _irregular(inventory))


def listed_senses(word: str, pos: str | None, inventory: Inventory) -> tuple[Sense, ...]:
    """Of a word as it was typed. WordNet spells "café" with no accent."""
    own = inventory.senses(word, pos) if pos else inventory.every_sense(word)
    if own or inventory.language != "en" or (bare := _unaccented(word)) == word:
        return own
    return listed_senses(bare, pos, inventory)


def _dictionary_form(word: str, pos: str | None, inventory: Inventory, language: str) -> str:
    own = listed_senses(word, pos, inventory)
    # WordNet knows a Mr Banks, but whoever types "banks" does not mean him.
    is_a_name = word.islower() and all(
        not sense.count and inventory.describe(sense).supersense == "noun.person" for sense in own
    )
    if (own and not is_a_name) or len(word_key(word)) != 1:
        return word
    readings = readings_in(language)
    lemmas = {*(readings(word) if readings else ()), *_irregular(inventory).get(folded(word), ())}
    counts = {
        lemma: sum(sense.count for sense in senses)
        for lemma in sorted(lemmas - {folded(word)})
        if (senses := listed_senses(lemma, pos, inventory))
    }
    return max(counts, key=counts.__getitem__, default=word)


@lru_cache(4)
def _irregular(inventory: Inventory) -> dict[str, list[str]]:
    """Each irregular form that the inventory lists, with its lemmas."""
    lemmas: dict[str, list[str]] = defaultdict(list)
    if (wordnet := inventory.wordnet) and wordnet.language == inventory.language:
        for form, _, *own in map(str.split, wordnet.tables.exceptions):
            lemmas[form] += own
    return lemmas


def _unaccented(word: str) -> str:
    return str(_ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFD", word)))


@lru_cache(1 << 15)
def _bare(letters: str) -> str:
    return _unaccented(plain_form(letters).casefold())


def _run_together(text: str) -> bytes:
    return text.encode(errors="ignore").translate(None, _BETWEEN_LETTERS)


def _ascii_words(text: str) -> set[str]:
    """Several times as fast as a regular expression."""
    return set(text.encode().translate(_AS_SPACES).decode().split())


def _finder_may_reach(words: Collection[str], code: str) -> Callable[[str], bool]:
    """Tests a form as the finder reads it, since the lemmatiser has one lemma or none for it."""
    from polyseme.languages.inflections import OPEN_CLASSES, Inflections

    language = language_named(code)
    # "Rief" may be of "anrufen", with its particle further on.
    verbs = (word.removeprefix(particle) for word in words for particle in language.particles)
    sought = {_bare(word) for word in (*words, *verbs)}
    starts = {word[:end] for word in sought for end in range(len(word) + 1)}
    inflections = Inflections(language, lambda start: _bare(start) in starts)
    return lambda form: any(
        _bare(analysis.lemma) in sought
        for pos in OPEN_CLASSES
        for analyses in (inflections.analyses, inflections.respelled_analyses)
        for analysis in analyses(language.lower(form), pos)
    )


class Spellings:
    """Finds some queries' words in the text of one language, with no encoder."""

    def __init__(self, typed: Sequence[str], inventory: Inventory, language: str) -> None:
        self.queries: dict[WordKey, list[Query]] = defaultdict(list)
        for one in typed:
            query = query_of(one, inventory, language)
            self.queries[word_key(query.word)].append(query)
        spelled = {key: own[0].word for key, own in self.queries.items()}
        wildcards = [spelled.pop(key) for key, word in [*spelled.items()] if has_wildcard(word)]
        forms = {form: word for word in spelled.values() for form in inventory.forms_of(word)}
        is_wordnets = bool(inventory.wordnet and inventory.wordnet.language == language)
        matcher = partial(WordMatcher, has_all_irregular=is_wordnets)
        self.matcher = matcher(spelled.values(), language, forms, _irregular(inventory), wildcards)
        # Of a multiword, the longest part is the one to look out for.
        keys = [*spelled, *map(word_key, forms)]
        parts = {max(key, key=len) for key in keys if key}
        longest = [max(wildcard_parts(word), key=len) for word in wildcards]
        self._parts = matcher(parts, language, {}, _irregular(inventory), longest)
        self._joined = [_run_together(_unaccented("".join(key))) for key in keys]
        self._absent: set[str] = set()
        self._initials = {part[0] for part in parts} if is_wordnets and not wildcards else set()
        is_analysed = language != "en" and bool(inventory.wordnet or not inventory.listed)
        self._may_reach = _finder_may_reach(parts, language) if is_analysed else None
        # Korean has spaces, though its script is one of those that are matched as strings.
        self._is_spaced = is_analysed and not language_named(language).segmenter
        self._standard = language_named(language).standard if is_analysed else None
        # Only the segmenter can tell a Japanese verb's or adjective's forms: した is of する.
        self._needs_segmenter = is_analysed and any(map(_KANA_ENDING.search, parts))

    def queries_for(self, word: str) -> list[Query]:
        """Those that are for this word, or have a wildcard that takes it in."""
        found = (m.word for m in self.matcher.every_match(word) if has_wildcard(m.word))
        return [query for own in (word, *found) for query in self.queries.get(word_key(own), ())]

    def _spellings_of(self, unit: str) -> list[str]:
        word = unit.lower()
        if word[0] in self._initials:
            return [unit, *respellings(word), CONTRACTED_VERBS.get(word, unit)]
        return [unit]

    def may_be_in(self, text: str) -> bool:
        """False only if no query's word is there, however it is inflected, joined or accented."""
        if self._needs_segmenter:
            return True
        if self._standard and (standard := self._standard(text)) != text:
            text = f"{text} {standard}"
        plain = (
            text if text.isascii() else _NOT_ASCII.sub(lambda run: _bare(run[0]), text)
        ).lower()
        joined = _run_together(plain)
        if any(word in joined for word in self._joined):
            return True
        if text.isascii():
            found = _ascii_words(plain)
        else:
            # Most of such a sentence is often ASCII too, and that is far quicker to cut up.
            chunks = (text if self._is_spaced else UNSPACED.sub(" ", text)).split()
            found = _ascii_words(" ".join(filter(str.isascii, chunks)).lower())
            found.update(unit for unit, _, _ in units(" ".join(filterfalse(str.isascii, chunks))))
        if len(self._absent) > _REMEMBERED:
            self._absent = set()
        for unit in found - self._absent:
            if any(map(self._parts.may_begin_with, self._spellings_of(unit))):
                return True
            if self._may_reach and self._may_reach(unit):
                return True
            self._absent.add(unit)
        return False
