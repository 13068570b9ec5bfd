"""Other spellings of a word: British, informal, or written solid where the dictionary has two."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from polyseme.base.text import plain_form

_BRITISH = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=...[iy])s(?=(?:e[drs]?|ers|ing|ations?|ational|able)$)", "z"),
        (r"(?<=...)our", "or"),
        (r"(?<=..[bt])re(?=s?$)", "er"),
        (r"(?<=.)[ao]e(?=[^aeiou]...)", "e"),
        (r"(?<=...[ae])ll(?=(?:ed|ing|[eo]rs?|ist|ous)$)", "l"),
        (r"(?<=...)ence(?=s?$)", "ense"),
        (r"(?<=...)ogue(?=s?$)", "og"),
    ]
]
_AMERICAN_OF = {
    "aeroplane": "airplane", "aluminium": "aluminum", "axe": "ax", "cheque": "check",
    "cosy": "cozy", "disc": "disk", "draught": "draft", "grey": "gray", "jewellery": "jewelry",
    "kerb": "curb", "liquorice": "licorice", "mould": "mold", "moustache": "mustache",
    "plough": "plow", "practise": "practice", "programme": "program", "pyjama": "pajama",
    "sceptic": "skeptic", "storey": "story", "sulphate": "sulfate", "sulphide": "sulfide",
    "sulphur": "sulfur", "sulphuric": "sulfuric", "tyre": "tire",
}  # fmt: skip
_MAY_BE_BRITISH = re.compile("[iy]s[eia]|our|[bt]re|[ao]e|ll[eio]|ence|ogue")
_DROPPED_G = re.compile(r"[a-z]{2,}in'?")
_SHORTEST_PART = 3
_FUNCTION_WORDS = ("a", "as", "at", "in", "no", "of")
# The lemma of the verb in each contraction.
CONTRACTED_VERBS = {
    "'s": "be", "'re": "be", "'m": "be", "ai": "be", "'ve": "have", "'d": "have", "tis": "be",
    "wanna": "want", "gonna": "go", "gotta": "get", "gotcha": "get", "gimme": "give",
    "lemme": "let", "dunno": "know", "tryna": "try", "betcha": "bet",
}  # fmt: skip


@lru_cache(1 << 15)
def lookup_form(form: str) -> str:
    """A token as WordNet would spell it: lower case, no accents, underscores for spaces."""
    word = plain_form(form).lower()
    if not word.isascii():
        word = "".join(
            c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c)
        )
    return "_".join(word.split())


def american_spellings(word: str) -> Iterator[str]:
    """What the word would be if it is British. Most are no words, so the dictionary must choose."""
    if (singular := word.removesuffix("s")) in _AMERICAN_OF:
        yield _AMERICAN_OF[singular] + word[len(singular) :]
    if not _MAY_BE_BRITISH.search(word):
        return
    american = word
    for british, replacement in _BRITISH:
        if british.search(word):
            yield british.sub(replacement, word)
            american = british.sub(replacement, american)
    if american != word:
        yield american


def respellings(word: str) -> Iterator[str]:
    """American and standard spellings, to try if the dictionary has no form of the word."""
    yield from american_spellings(word)
    if _DROPPED_G.fullmatch(word):
        yield word.rstrip("'") + "g"


def halves(word: str) -> Iterator[tuple[str, str]]:
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    return ((word[:cut], word[cut:]) for cut in cuts)


def run_together(word: str) -> Iterator[str]:
    """As in "alot" and "ofcourse", whose first halves are function words."""
    return (f"{own}_{word[len(own) :]}" for own in _FUNCTION_WORDS if word.startswith(own))
