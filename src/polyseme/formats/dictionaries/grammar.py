"""How dictionaries name parts of speech, point to a lemma, and decorate a headword."""

import re
from collections.abc import Iterator
from functools import lru_cache

from polyseme.base.text import UPOS_TAGS

_NAMES = {
    "NOUN": "n nn nm nf s ſ sm sf sb subst substantive substantiv sustantivo substantivo "
    "sostantivo nom nombre сущ существительное",
    "PROPN": "name pn prop propernoun proper",
    "VERB": "v vb vt vi vr vtr verbe verbo глаг глагол",
    "ADJ": "a adjective adjektiv adjectif adjetivo aggettivo agg прил прилагательное",
    "ADV": "r adverb adverbe adverbio advérbio avverbio avv нареч наречие",
    "ADP": "prep präp preposition postp postposition",
    "CCONJ": "conj konj conjunction",
    "DET": "art article determiner",
    "INTJ": "int interj interjection",
    "NUM": "numeral number",
    "PART": "prt particle",
    "PRON": "pronoun",
}
_TAG_OF_NAME = {tag.lower(): tag for tag in UPOS_TAGS if tag != "X"} | {
    name: tag for tag, names in _NAMES.items() for name in names.split()
}
_LETTERS = re.compile(r"[^\W\d_]+")

_GRAMMATICAL = (
    "plural|singular|past|present|preterite?|imperfect|future|perfect|participle|gerund|tense|"
    "simple|comparative|superlative|degree|first|second|third|person|indicative|subjunctive|"
    "imperative|conditional|nominative|genitive|dative|accusative|masculine|feminine|neuter|"
    "inflection|inflected|alternative|variant|archaic|obsolete|spelling|form|and|the"
)
# "Form of government" and "the future of work" are definitions, so one of these must be there too.
_TELLING = re.compile(
    r"(?i)plural|participle|gerund|tense|preterit|comparative|superlative|indicative|subjunctive|"
    r"imperative|tive\b|inflect|spelling|variant|(archaic|obsolete) form|^(simple )?past of"
)
_POINTER = re.compile(
    rf"(?i)((?:(?:{_GRAMMATICAL})[ ,/-]+)+of) [\"“']?([^.:;,(\"”]+?)[\"”']?\s*(?:[.:;(].*)?"
)
_ARTICLES = "the|der|die|das|le|la|les|el|los|las|il|lo|het|de"
_BESIDE_A_HEADWORD = re.compile(
    rf"^(?:(?:to|\(to\)|{_ARTICLES}) |l['’])|(?:, (?:{_ARTICLES}|-\w*))+$"
)
_WITH_A_REMARK = re.compile(r"(.+) \(([^()]+)\)")


@lru_cache(1 << 10)
def part_of_speech(label: str) -> str | None:
    """The universal tag for a label such as "n.", "v.tr." or "transitive verb"; None if unknown.

    A label that names two, as "n., v." does, also gives None: the sense is then of any.
    """
    tags = [
        next((_TAG_OF_NAME[w] for w in _words(part) if w in _TAG_OF_NAME), None)
        for part in re.split(r"[,;/&]| and | or ", label)
    ]
    known = set(filter(None, tags))
    return known.pop() if len(known) == 1 else None


def _words(label: str) -> list[str]:
    """A full name outweighs an abbreviation: "a verb" is no adjective."""
    words = _LETTERS.findall(label.lower())
    return sorted(words, key=lambda word: len(word) < 4)


def lemma_pointed_to(definition: str) -> str | None:
    """The lemma in an English definition such as "Plural of mouse."."""
    found = _POINTER.fullmatch(definition) if " of " in definition[:100] else None
    return found[2] if found and _TELLING.search(found[1]) else None


def bare_spellings(headword: str) -> Iterator[str]:
    """What a text has of "to borrow", "Katze, die", "colour, color" or "pull request (PR)"."""
    if found := _WITH_A_REMARK.fullmatch(headword):
        headword, remark = found.groups()
        if any(" " not in part and part[1:] != part[1:].lower() for part in found.groups()):
            yield remark
    for part in headword.split(" / "):
        variants = _BESIDE_A_HEADWORD.sub("", part).split(", ")
        # Unlike the halves of "yes, sir", two spellings begin alike.
        are_variants = len({variant[:2] for variant in variants}) == 1
        yield from filter(None, variants if are_variants else [part])
