"""Russian lemmas: a dictionary's parses, chosen among by the word before."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_REMEMBERED = 1 << 19
# How much likelier a parse is if it fits the word before it.
_FIT = 10.0
_MODIFIERS = ("ADJF", "PRTF")
_SECOND_CASES = {"gen2": "gent", "acc2": "accs", "loc2": "loct"}
_PREPOSITIONS_OF_CASE = {
    "gent": "без вместо вокруг возле для до из около от после против с со среди у",
    "datv": "к ко по",
    "accs": "в во за на о об под про сквозь через",
    "ablt": "за между над перед под с со",
    "loct": "в во на о об при",
}
_GOVERNED = {
    (preposition, case)
    for case, prepositions in _PREPOSITIONS_OF_CASE.items()
    for preposition in prepositions.split()
}


class _Parse(NamedTuple):
    lemma: str
    score: float
    pos: str
    case: str
    number: str
    gender: str


class RussianLemmatizer:
    """Many forms have two lemmas: "крупа" is groats, but "у крупа" is by a horse's croup."""

    def __init__(self) -> None:
        from pymorphy3 import MorphAnalyzer

        self._analyser = MorphAnalyzer()
        self._parses = lru_cache(_REMEMBERED)(self._analyse)

    def __call__(self, words: Sequence[str]) -> list[str]:
        lowered = [word.lower() for word in words]
        return [self._lemma(*pair) for pair in zip(["", *lowered], lowered, strict=False)]

    def _analyse(self, word: str) -> tuple[_Parse, ...]:
        if not word.replace("-", "").isalpha():
            return ()
        parses = []
        for parse in self._analyser.parse(word):
            tag = parse.tag
            pos, case, number, gender = (
                str(feature or "") for feature in (tag.POS, tag.case, tag.number, tag.gender)
            )
            lemma = parse.normal_form.replace("ё", "е")
            parses.append(
                _Parse(lemma, parse.score, pos, _SECOND_CASES.get(case, case), number, gender)
            )
        return tuple(parses)

    def _lemma(self, before: str, word: str) -> str:
        parses = self._parses(word)
        if len({parse.lemma for parse in parses}) < 2:
            return parses[0].lemma if parses else word
        modifiers = [parse for parse in self._parses(before) if parse.pos in _MODIFIERS]
        weights: dict[str, float] = {}
        for parse in parses:
            fits = (before, parse.case) in _GOVERNED or any(_agree(m, parse) for m in modifiers)
            weights[parse.lemma] = weights.get(parse.lemma, 0) + parse.score * (_FIT if fits else 1)
        return max(weights, key=weights.__getitem__)


def _agree(modifier: _Parse, noun: _Parse) -> bool:
    return (
        noun.pos == "NOUN"
        and (modifier.case, modifier.number) == (noun.case, noun.number)
        and (noun.number == "plur" or modifier.gender == noun.gender)
    )
