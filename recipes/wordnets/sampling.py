"""Label a sample of the held-out translations, for `judges` and `measure`."""

from collections.abc import Collection, Sequence
from itertools import chain
from pathlib import Path

from polyseme.base.progress import stage
from polyseme.inventories.shipped import shipped_languages, wordnet_of
from polyseme.languages.affixes import affixes_of
from polyseme.model import Disambiguator
from recipes.wordnets.bitext import translations_of
from recipes.wordnets.counting import aligned_held_out
from recipes.wordnets.held_out import HeldOut, write_held_out
from recipes.wordnets.teacher import Teacher
from recipes.wordnets.translations import Pair, read_pairs

# Sentences of news, and everyday ones.
_SAMPLE, _FOR_THE_ALIGNER = (80, 160), (1200, 2500)


def build_held_out(folders: Sequence[Path], output: Path, codes: Collection[str] = ()) -> None:
    """With the shipped wordnets and affixes. By default, of every language that has both."""
    pairs = {
        code: own
        for code, own in sorted(read_pairs(folders).items())
        if code in shipped_languages() and code in (codes or [code])
    }
    samples = {code: _spread(_unseen(own), _SAMPLE) for code, own in pairs.items()}
    teacher = Teacher(Disambiguator.load("en-small"), chain.from_iterable(samples.values()))
    sentences: list[HeldOut] = []
    with stage("Aligning", len(pairs)) as advance:
        for code, own in pairs.items():
            others = _spread([it for it in own if not it.is_held_out], _FOR_THE_ALIGNER)
            wordnet = wordnet_of(code)
            translations = list(translations_of([*samples[code], *others], wordnet, teacher))
            sentences += aligned_held_out(translations, wordnet, affixes_of(code))
            advance(1)
    write_held_out(sentences, output)


def _unseen(pairs: Sequence[Pair]) -> list[Pair]:
    """Sentences are held out by their English, but a foreign one may have a second translation."""
    seen = {it.foreign for it in pairs if not it.is_held_out}
    unseen = [it for it in pairs if it.is_held_out and it.foreign not in seen]
    return list({it.foreign: it for it in unseen}.values())


def _spread(pairs: Sequence[Pair], sizes: tuple[int, int]) -> list[Pair]:
    """So many of each kind, evenly spaced."""
    chosen = []
    for is_news, size in zip((True, False), sizes, strict=True):
        own = [it for it in pairs if it.is_news == is_news]
        n = min(size, len(own))
        chosen += [own[i * len(own) // n] for i in range(n)]
    return chosen
