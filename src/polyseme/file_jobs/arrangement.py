"""A concordance's lines: chosen by word and sense, sampled and sorted."""

import logging
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from polyseme.base.results import Prediction, Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import folded, units
from polyseme.file_jobs.settings import Arrangement
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

ConcordanceLine = tuple[Sentence, Prediction]

_SORTED_BY = 100


def with_senses(
    selection: Selection, tagged: Iterable[Tagged], *, keeps_all: bool = False
) -> Iterator[Tagged]:
    """Those with the senses that are wanted. It ends with a warning if there were none."""
    has_any = False
    for sentence, targets in selection.filtered(tagged, keeps_all=keeps_all):
        has_any = has_any or bool(targets)
        yield sentence, targets
    if selection.senses and not has_any:
        senses = ", ".join(selection.senses)
        logger.warning("No line has the sense %s. `polyseme senses WORD` lists a word's.", senses)


def arranged(tagged: Iterable[Tagged], arrangement: Arrangement) -> Iterator[Tagged]:
    """If it is sampled or sorted, each target has a line of its own."""
    if arrangement.sample is None and arrangement.sort is None:
        yield from tagged
        return
    lines: Iterable[ConcordanceLine] = ((s, target) for s, targets in tagged for target in targets)
    if arrangement.sample is not None:
        lines = _sample(lines, arrangement.sample, arrangement.seed)
    if arrangement.sort:
        keys = [_SORT_KEYS[name] for name in arrangement.sort]
        lines = sorted(lines, key=lambda line: [key(*line) for key in keys])
    for sentence, target in lines:
        own = (
            t for t in sentence.targets or () if sentence.tokens[t.tokens[0]].start == target.start
        )
        yield replace(sentence, targets=tuple(own)), [target]


def _sample(lines: Iterable[ConcordanceLine], size: int, seed: int) -> list[ConcordanceLine]:
    """In the order of the text, and in bounded memory."""
    rng, n = random.Random(seed), 0
    kept: list[tuple[int, ConcordanceLine]] = []
    for n, line in enumerate(lines, 1):
        if n <= size:
            kept.append((n, line))
        elif (slot := rng.randrange(n)) < size:
            kept[slot] = n, line
    if n > size:
        logger.info("This is a sample of %s of %s lines, by seed %d.", f"{size:,}", f"{n:,}", seed)
    return [line for _, line in sorted(kept, key=lambda pair: pair[0])]


def _words(text: str) -> list[str]:
    return [folded(unit) for unit, _, _ in units(text) if unit[0].isalnum()]


_SORT_KEYS: dict[str, Callable[[Sentence, Prediction], Any]] = {
    "left": lambda s, t: _words(s.slice(max(t.start - _SORTED_BY, s.start), t.start))[::-1],
    "right": lambda s, t: _words(s.slice(t.spans[-1][1], t.spans[-1][1] + _SORTED_BY)),
    "word": lambda s, t: (t.query or t.lemma, folded(t.text)),
    "sense": lambda s, t: (t.sense is None, t.own_name or t.name or t.sense or ""),
    "confidence": lambda s, t: t.confidence or 0,
}
