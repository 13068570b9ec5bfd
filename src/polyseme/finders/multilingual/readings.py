"""The ways to read one token: as a listed word, a name, an unknown word or a function word."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from polyseme.base.text import Token
from polyseme.finders.multilingual.entries import Headwords
from polyseme.finders.multilingual.lookup import CHEAP, Entry, Lookup
from polyseme.finders.tagger import Tag
from polyseme.inventories import Sense
from polyseme.languages import language_named
from polyseme.languages.inflections import OPEN_CLASSES

CONTENT_TAGS = (*OPEN_CLASSES, "PROPN")
# Keeps the logarithm of a chance finite, and so lets an entry that fits overrule the tagger.
_TAG_FLOOR, _INFLECTION_FLOOR = 0.001, 0.02
_SURELY_CLOSED, _POSSIBLE_AUXILIARY = 0.999, 0.05
VARIANTS = ("variant", "other s")
_BY_RULE = ("listed ending", "learned ending", "respelled")

Cues = dict[str, float]


@dataclass(slots=True)
class Reading:
    """Of some tokens. The judge weighs its `cues`, and adds how well its senses `fit`.

    With no `senses` it is of a word that has none, and then it has no `lemma` yet.
    """

    tokens: tuple[int, ...]
    pos: str
    senses: tuple[Sense, ...] = ()
    cues: Cues = field(default_factory=dict)
    fit: float = 0.0


@dataclass(frozen=True, slots=True)
class TaggedTokens:
    """A sentence's tokens, with what each is looked up by, and its tag."""

    tokens: Sequence[Token]
    words: list[str]
    tags: list[Tag]


class WordReader:
    def __init__(self, headwords: Headwords, lookup: Lookup) -> None:
        self._headwords, self._lookup = headwords, lookup
        self._language = language_named(headwords.language)

    def readings(self, text: TaggedTokens, i: int) -> list[Reading]:
        """There is at least one."""
        tag = text.tags[i]
        closed = {pos: p for pos, p in tag.chances.items() if pos not in CONTENT_TAGS}
        if sum(closed.values()) > _SURELY_CLOSED or not any(map(str.isalpha, text.words[i])):
            return [Reading((i,), max(closed, key=closed.__getitem__, default="X"))]
        found = [*self._as_common_word(text, i), *self._as_name(text, i)]
        if closed:
            cues = self._tagged("function word", sum(closed.values()))
            cues["function word, letters"] = math.log(len(normalize("NFD", text.words[i])))
            if closed.get("AUX", 0) > _POSSIBLE_AUXILIARY and is_before_verb(text.tags, i):
                cues["auxiliary"] = 1
            found.append(Reading((i,), max(closed, key=closed.__getitem__), (), cues))
        return found

    def _tagged(self, kind: str, chance: float) -> Cues:
        """The tagger errs differently in each language."""
        return {
            kind: 1,
            f"{kind} in {self._language.code}": 1,
            "tag": math.log(chance + _TAG_FLOOR),
        }

    def _entries(self, text: TaggedTokens, i: int, pos: str) -> Sequence[Entry]:
        token = text.tokens[i]
        lemma = token.lemma or (token.form if self._language.is_uninflected else None)
        entries: Sequence[Entry] = self._lookup.of_lemma(lemma, pos) if lemma else ()
        entries = entries or self._lookup.entries(text.words[i], pos)
        if "ё" in token.form.lower():
            # Lookups ignore the dots, as most writers do. But "всё" is not "все".
            entries = [it._replace(senses=_dotted(it.senses) or it.senses) for it in entries]
        return entries

    def _as_common_word(self, text: TaggedTokens, i: int) -> Iterator[Reading]:
        token, tag = text.tokens[i], text.tags[i]
        is_certain = tag.chances.get(tag.pos) == 1
        classes = [pos for pos in OPEN_CLASSES if pos in tag.chances]
        if not (is_certain or self._language.is_trained):
            classes = list(OPEN_CLASSES)
        elif not is_certain and "NOUN" not in classes and token.form.istitle():
            classes.append("NOUN")
        if not classes:
            return
        is_known = not token.lemma and self._lookup.inflections.is_known(text.words[i])
        likeliest, is_listed = max(classes, key=lambda pos: tag.chances.get(pos, 0)), False
        for pos in classes:
            entries = self._entries(text, i, pos)
            has_listed = any(it.is_listed and it.cost <= CHEAP for it in entries)
            for entry in entries:
                is_plain = entry.is_listed and entry.route not in _BY_RULE and not entry.cost
                is_listed = is_listed or (pos == likeliest and is_plain)
                cues = self._tagged("entry", tag.chances.get(pos, 0)) | self._case(text, i, pos)
                cues |= self._of_entry(entry, tag, is_known=is_known)
                if has_listed and not entry.is_listed:
                    cues["guessed beside a listed entry"] = 1
                if pos == "VERB" and self._language.is_reflexive(verb := entry.senses[0].lemma):
                    has_pronoun = self._has_reflexive(text.words, i, verb)
                    cues["reflexive" if has_pronoun else "reflexive, with no pronoun"] = 1
                yield Reading((i,), pos, entry.senses, cues)
        if is_listed:
            return
        cues = self._tagged("unknown word", sum(tag.chances.get(it, 0) for it in classes))
        cues |= self._case(text, i, likeliest) | {"unknown word, known form": is_known}
        yield Reading((i,), likeliest, (), cues)

    def _has_reflexive(self, words: Sequence[str], i: int, verb: str) -> bool:
        is_attached = self._lookup.inflections.has_attached_reflexive(words[i], verb)
        return is_attached or self._language.follows_reflexive(words, i)

    def _of_entry(self, entry: Entry, tag: Tag, *, is_known: bool) -> Cues:
        agreement = 1 - tag.inflection if entry.route == "itself" else tag.inflection
        # The tagger learned inflection from lemmatised text, and a variant may be either.
        is_telling = self._language.is_trained and not self._language.is_uninflected
        is_telling &= self._lookup.inflections.has_lemmatiser and entry.route not in VARIANTS
        return {
            entry.route: 1,
            "cost": entry.cost,
            "known form, by a rule": is_known and entry.route in _BY_RULE,
            "guessed entry": not entry.is_listed,
            f"guessed entry in {self._language.code}": not entry.is_listed,
            "inflection": is_telling * math.log(agreement + _INFLECTION_FLOOR),
        }

    def _case(self, text: TaggedTokens, i: int, pos: str) -> Cues:
        form = text.tokens[i].form
        is_capital = bool(i) and form.istitle() and text.tags[i - 1].pos != "PUNCT"
        if self._language.capitalises_nouns:
            return {"wrong case": form.islower() if pos == "NOUN" else is_capital}
        return {"capital": is_capital}

    def _as_name(self, text: TaggedTokens, i: int) -> Iterator[Reading]:
        if "PROPN" not in text.tags[i].chances:
            return
        cues = self._tagged("name", text.tags[i].chances["PROPN"])
        cues["name in lower case"] = text.tokens[i].form.islower()
        is_after_article = bool(i) and text.tags[i - 1].pos == "DET"
        yield Reading(
            (i,), "PROPN", (), cues | {"unlisted name after an article": is_after_article}
        )
        for entry in self._entries(text, i, "NOUN"):
            if senses := self._names_among(entry.senses, text, i):
                own = {
                    "listed name": 1,
                    "cost": entry.cost,
                    "name by a rule": entry.route in _BY_RULE,
                }
                yield Reading((i,), "PROPN", senses, cues | own)

    def _names_among(
        self, senses: Sequence[Sense], text: TaggedTokens, i: int
    ) -> tuple[Sense, ...]:
        """Those of a word's senses that it can have as a name, or as part of one."""
        if text.tokens[i].form.islower() or (i and text.tags[i - 1].pos == "DET"):
            return tuple(senses)  # "El Gobierno" is a government.
        neighbours = text.tags[max(i - 1, 0) : i] + text.tags[i + 1 : i + 2]
        is_in_longer_name = any(tag.pos == "PROPN" for tag in neighbours)
        return tuple(
            sense
            for sense in senses
            if self._headwords.is_name(sense)
            and not (is_in_longer_name and self._headwords.is_person(sense))
        )


def is_before_verb(tags: Sequence[Tag], i: int) -> bool:
    """Adverbs may stand between an auxiliary and its verb."""
    following = (tag.pos for tag in tags[i + 1 :] if tag.pos != "ADV")
    return next(following, None) in ("VERB", "AUX")


def with_given_tag(tag: Tag, pos: str) -> Tag:
    return replace(tag, pos=pos, chances={pos: 1.0})


def _dotted(senses: Sequence[Sense]) -> tuple[Sense, ...]:
    return tuple(sense for sense in senses if "ё" in sense.lemma.lower())
