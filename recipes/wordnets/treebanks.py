"""A treebank's words at their places in its raw text, with lemmas as a wordnet would cite them."""

from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import conllu

from polyseme.base.files import open_bytes
from polyseme.languages import language_named


class GoldWord(NamedTuple):
    """The parts of a contraction share its span. One that `helps_participle` forms a tense."""

    start: int
    end: int
    lemmas: list[str]
    pos: str
    helps_participle: bool


class GoldSentence(NamedTuple):
    text: str
    words: list[GoldWord]


def language_of(treebank: Path) -> str:
    """From a name such as es_gsd-ud-test.conllu."""
    return language_named(treebank.name.partition("_")[0]).code


def untrained_sentences(treebank: Path, *, from_end: bool = False) -> Iterator[GoldSentence]:
    """Its first third, which `polyseme build multi` leaves out."""
    with open_bytes(treebank) as stream:
        blocks = stream.read().decode().strip().split("\n\n")
    del blocks[len(blocks) // 3 :]
    for block in reversed(blocks) if from_end else blocks:
        (sentence,) = conllu.parse(block)
        text = sentence.metadata["text"]
        yield GoldSentence(text, list(_placed(sentence, text, language_of(treebank))))


def _placed(sentence: Any, text: str, language: str) -> Iterator[GoldWord]:
    start = end = last_part = 0
    participles = {it["id"] for it in sentence if (it["feats"] or {}).get("VerbForm") == "Part"}
    for token in sentence:
        number = token["id"]
        if isinstance(number, tuple) and number[1] == ".":
            continue
        if isinstance(number, tuple) or number > last_part:
            if (start := text.find(token["form"], end)) < 0:
                return
            end = start + len(token["form"])
        if isinstance(number, tuple):
            last_part = number[2]
        else:
            helps = token["deprel"].startswith("aux") and token["head"] in participles
            yield GoldWord(start, end, _citation_forms(token, language), token["upos"], helps)


def _citation_forms(token: Any, language: str) -> list[str]:
    """Treebanks give stems for Turkish verbs, and a list of morphemes for Korean words."""
    lemma = token["lemma"]
    if language == "tr" and token["upos"] == "VERB":
        return [f"{lemma}mak", f"{lemma}mek"]
    if language == "ko":
        morphemes = zip(lemma.split("+"), token["xpos"].split("+"), strict=False)
        stem = "".join(form for form, _ in takewhile(lambda it: it[1][0] not in "JE", morphemes))
        return [f"{stem}다" if token["upos"] in ("VERB", "ADJ") else stem]
    # Finnish and Dutch mark the joints of compounds.
    return [lemma.replace("#", "").replace("_", "")] if language in ("fi", "nl") else [lemma]
