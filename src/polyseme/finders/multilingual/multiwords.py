"""Find a wordnet's multiwords in a sentence, however their parts are inflected or contracted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from polyseme.base.text import Token
from polyseme.finders.multilingual.entries import Headwords
from polyseme.finders.tagger import Tag

_LONGEST = 8
_NOUNS = ("NOUN", "PROPN")
_OPEN = (*_NOUNS, "VERB", "ADJ", "ADV")
# Wordnets that were made by translating list phrases such as "de la", which end in mid-air.
_NEVER_LAST = ("DET", "ADP", "CCONJ", "SCONJ", "PUNCT")


@dataclass(frozen=True, slots=True)
class Run:
    """Adjacent tokens that spell `lemma`. It `is_exact` if none of them had to be changed."""

    tokens: tuple[int, ...]
    lemma: str
    is_exact: bool


def runs_from(
    first: int, tokens: Sequence[Token], spellings: Sequence[Sequence[str]], wordnet: Headwords
) -> Iterator[Run]:
    """Walks the sorted lemmas as a tree of prefixes. A token's first spelling is its own."""
    paths = [(spelling, i == 0) for i, spelling in enumerate(spellings[first])]
    for last in range(first + 1, min(first + _LONGEST, len(tokens))):
        if spellings[last][0] == "-":
            continue
        if spellings[last - 1][0] == "-":
            joints: tuple[str, ...] = ("-", " ", "")
        else:
            joints = ("", " ") if tokens[last - 1].end == tokens[last].start else (" ",)
        paths = [
            (prefix + joint + spelling, is_exact and i == 0)
            for prefix, is_exact in paths
            for joint in joints
            if wordnet.begins_a_lemma(prefix + joint)
            for i, spelling in enumerate(spellings[last])
            if wordnet.begins_a_lemma(prefix + joint + spelling)
        ]
        if not paths:
            return
        span = tuple(range(first, last + 1))
        yield from (Run(span, lemma, is_exact) for lemma, is_exact in paths if wordnet.has(lemma))


def parts_of_speech(run: Run, tags: Sequence[Tag]) -> Iterator[str]:
    """Those that the words' own tags allow the whole to have, the likeliest first."""
    own = [tags[i].pos for i in run.tokens]
    if run.is_exact and run.lemma.endswith(".") and own[0] in _NOUNS:
        yield own[0]  # An abbreviation, such as "EE.UU."
    if own[-1] in _NEVER_LAST or not any(pos in _OPEN for pos in own):
        return
    if "VERB" in (own[0], own[-1]):
        yield "VERB"
    if own[0] in (*_NOUNS, "ADJ", "NUM", "X") and any(pos in _NOUNS for pos in own):
        yield "PROPN" if all(pos != "NOUN" for pos in own) else "NOUN"
    if own[0] in ("ADJ", "ADV") and own[-1] == "ADJ":
        yield "ADJ"
    if run.is_exact and own[0] not in (*_NOUNS, "VERB", "AUX", "PRON"):
        yield "ADV"
