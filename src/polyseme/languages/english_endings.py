"""The regular inflections of English, judged by spelling alone."""

import re

_ENDINGS = {
    "n": (
        ("s", ""), ("ses", "s"), ("xes", "x"), ("zes", "z"), ("ches", "ch"), ("shes", "sh"),
        ("oes", "o"), ("ies", "y"), ("men", "man"), ("ves", "f"), ("sful", "ful"),
    ),
    "v": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", "e"), ("er", ""), ("est", "e"), ("est", "")),
    "r": (),
}  # fmt: skip
_ANY_ENDING = {letter: tuple(ending for ending, _ in own) for letter, own in _ENDINGS.items()}
# WordNet lists most doubled consonants as irregular, but not all: "gutted".
DOUBLED = {
    letter: re.compile(rf"(.+[aeiou]([b-df-hj-np-tvz]))\2(?:{endings})")
    for letter, endings in {"n": "(?!)", "v": "ed|ing", "a": "er|est", "r": "(?!)"}.items()
}


def without_endings(word: str, letter: str) -> list[str]:
    if not word.endswith(_ANY_ENDING[letter]):
        return []
    if doubled := DOUBLED[letter].fullmatch(word):
        return [doubled[1] + doubled[2] + "e", doubled[1] + doubled[2], doubled[1]]
    return [
        word.removesuffix(ending) + replacement
        for ending, replacement in _ENDINGS[letter]
        if word.endswith(ending)
        and len(word) > len(ending) + (not replacement)
        and not word.endswith("ss")
    ]


def regular_stems(word: str, letter: str) -> list[str]:
    """What a word could be a regular inflection of, judged by its spelling alone."""
    # "Seed", "bed" and "wing" are no forms of "see", "be" and "we".
    if letter == "v" and re.fullmatch("[^aeiouy]*(ed|ing)|.*eed", word):
        return []
    return [stem for stem in without_endings(word, letter) if not would_double(stem, word)]


def would_double(lemma: str, word: str) -> bool:
    """ "Hoping" is not a form of "hop", which would be "hopping"."""
    shape = "".join("v" if letter in "aeiou" else "c" for letter in lemma)
    is_short = shape.count("v") == 1 and shape.endswith("cvc") and lemma[-1] not in "wxy"
    return is_short and word.removeprefix(lemma) in ("ed", "ing")
