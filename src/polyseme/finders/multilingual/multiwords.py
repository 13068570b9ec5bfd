"""Find an inventory's multiwords in a sentence, however their parts are inflected or contracted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from polyseme.base.text import Token
from polyseme.finders.multilingual.entries import Headwords
from polyseme.finders.multilingual.readings import CONTENT_TAGS, Cues, Reading, TaggedTokens
from polyseme.finders.tagger import Tag
from polyseme.languages import language_named

_LONGEST = 40
_NOUNS = ("NOUN", "PROPN")
# Wordnets that were made by translating list phrases such as "de la", which end in mid-air.
_NEVER_LAST = ("DET", "ADP", "CCONJ", "SCONJ", "PUNCT")


@dataclass(frozen=True, slots=True)
class Run:
    """Adjacent tokens that spell `lemma`. It `is_exact` if none of them had to be changed."""

    tokens: tuple[int, ...]
    lemma: str
    is_exact: bool


def runs_from(
    first: int, tokens: Sequence[Token], spellings: Sequence[Sequence[str]], headwords: Headwords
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
            if headwords.begins_a_lemma(prefix + joint)
            for i, spelling in enumerate(spellings[last])
            if headwords.begins_a_lemma(prefix + joint + spelling)
        ]
        if not paths:
            return
        span = tuple(range(first, last + 1))
        yield from (Run(span, lemma, is_exact) for lemma, is_exact in paths if headwords.has(lemma))


def multiword_readings(
    text: TaggedTokens, spellings: Sequence[Sequence[str]], headwords: Headwords
) -> Iterator[Reading]:
    particles = language_named(headwords.language).particles
    for first in range(len(text.tokens) - 1):
        for run in runs_from(first, text.tokens, spellings, headwords):
            is_unspaced = not any(map(str.isspace, run.lemma))
            # In "nach wie vor" the last word is no preposition, whatever its tag.
            is_idiom = len(run.tokens) > 2 and text.words[run.tokens[-1]] in particles
            classes = list(parts_of_speech(run, text.tags))
            for pos in classes or ["ADV"] * (is_idiom and run.is_exact):
                if senses := headwords.senses(run.lemma, pos):
                    cues = {pos: 1.0, "as written": run.is_exact, "without spaces": is_unspaced}
                    yield Reading(run.tokens, pos, senses, cues)


def multiword_cues(whole: Reading, parts: Sequence[Reading]) -> Cues:
    """`parts` are the best readings of its tokens, which it has to beat."""
    content = [part for part in parts if part.pos in CONTENT_TAGS]
    fits = [part.fit for part in content if part.senses]
    return whole.cues | {
        "fit": whole.fit,
        "best fit of a part": max(fits, default=0),
        "worst fit of a part": min(fits, default=0),
        "a part has no sense": len(fits) < len(content),
        "one content word": len(content) < 2,
    }


def parts_of_speech(run: Run, tags: Sequence[Tag]) -> Iterator[str]:
    """Those that the words' own tags allow the whole to have, the likeliest first."""
    own = [tags[i].pos for i in run.tokens]
    if run.is_exact and run.lemma.endswith(".") and own[0] in _NOUNS:
        yield own[0]  # An abbreviation, such as "EE.UU."
    if own[-1] in _NEVER_LAST or not any(pos in CONTENT_TAGS for pos in own):
        return
    if "VERB" in (own[0], own[-1]):
        yield "VERB"
    if own[0] in (*_NOUNS, "ADJ", "NUM", "X") and any(pos in _NOUNS for pos in own):
        yield "PROPN" if all(pos != "NOUN" for pos in own) else "NOUN"
    if own[0] in ("ADJ", "ADV") and own[-1] == "ADJ":
        yield "ADJ"
    if run.is_exact and own[0] not in (*_NOUNS, "VERB", "AUX", "PRON"):
        yield "ADV"
