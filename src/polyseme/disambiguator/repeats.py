"""Give a noun that comes twice in a sentence two senses, if it has two.

Attention makes the two uses' vectors alike, so each is encoded again with only its own part of the
sentence. That loses context, so the new sense is taken only if it is confident, and unrelated to
the first.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from polyseme.base.text import Sentence, plain_forms
from polyseme.disambiguator.lexicons import Lexicon
from polyseme.encoders import Encoder, Vectors
from polyseme.finders import Mention

# Words on each side.
_REACH = 6
_SURE = 0.5
# A use is read again only if an unlike sense has this chance, in it or in its neighbour.
_LEAST_DOUBT = 0.004
# The cosine under which two prototypes are unlike.
_ALIKE = 0.55
# Abstract senses shade into each other, and half a sentence tells them apart worse than the whole.
_CONCRETE = {
    f"noun.{kind}"
    for kind in ("animal", "artifact", "body", "food", "object", "person", "plant", "substance")
}


@dataclass(frozen=True, slots=True)
class _Use:
    mention: Mention
    vectors: Vectors
    at: int
    sentence: Sentence
    part: list[int]


def _repeated(
    sentence: Sentence, vectors: Vectors, mentions: list[Mention]
) -> Iterator[list[_Use]]:
    by_lemma = defaultdict(list)
    for mention in mentions:
        target = mention.target
        if target.pos == "NOUN" and len(target.tokens) == 1 and len(mention.candidates) > 1:
            by_lemma[target.lemma].append(mention)
    for own in by_lemma.values():
        # A word that comes three times or more is the sentence's topic, and keeps one sense.
        if len(own) == 2 and own[0].candidates == own[1].candidates:
            shown = [i for i, form in enumerate(_shown(sentence)) if form]
            first, second = (bisect_left(shown, mention.target.tokens[0]) for mention in own)
            cut = (first + second + 1) // 2
            before = shown[max(first - _REACH, 0) : min(first + _REACH + 1, cut)]
            after = shown[max(second - _REACH, cut) : second + _REACH + 1]
            yield [
                _Use(own[0], vectors, shown[first], sentence, before),
                _Use(own[1], vectors, shown[second], sentence, after),
            ]


def _shown(sentence: Sentence) -> Sequence[str]:
    """The form that the encoder reads for each token. For a markup tag it is empty."""
    return sentence.script.forms if sentence.script else plain_forms(sentence.forms)


def _chances(lexicon: Lexicon, vectors: list[Vectors], uses: list[_Use]) -> list[list[float]]:
    return lexicon.scorer.chances(vectors, [use.mention.candidates for use in uses])


def _unlike(lexicon: Lexicon, mention: Mention, best: int) -> list[int]:
    """The candidates that have nothing to do with the best."""
    senses, describe = mention.candidates, lexicon.inventory.describe
    rows = lexicon.scorer.classifier.weights[[sense.label for sense in senses]].astype(np.float32)
    lengths = np.linalg.norm(rows, axis=1)
    are_far = (rows * rows[best]).sum(axis=1) < _ALIKE * lengths * lengths[best]
    own = describe(senses[best]).supersense
    kinds = {i: describe(senses[i]).supersense for i in np.flatnonzero(are_far).tolist()}
    return [i for i, kind in kinds.items() if kind != own and _CONCRETE & {kind, own}]


def tell_apart(
    rows: Sequence[tuple[Sentence, Vectors, list[Mention]]], lexicon: Lexicon, encoder: Encoder
) -> None:
    """Replace a use's vector, in place, if it has an unrelated sense when it is read apart."""
    uses = [use for row in rows for pair in _repeated(*row) for use in pair]
    chances = _chances(lexicon, [use.vectors[use.at] for use in uses], uses)
    doubted: list[_Use] = []
    rivals: list[list[int]] = []
    for i in range(0, len(uses), 2):
        best, other = (own.index(max(own)) for own in chances[i : i + 2])
        unlike = _unlike(lexicon, uses[i].mention, best)
        doubt = max((own[j] for own in chances[i : i + 2] for j in unlike), default=0)
        if other not in unlike and doubt >= _LEAST_DOUBT:
            doubted += uses[i : i + 2]
            rivals += [unlike, unlike]
    if not doubted:
        return
    parts = [list(map(_shown(use.sentence).__getitem__, use.part)) for use in doubted]
    alone = [
        own[use.part.index(use.at)] for use, own in zip(doubted, encoder.encode(parts), strict=True)
    ]
    judged = zip(doubted, alone, rivals, _chances(lexicon, alone, doubted), strict=True)
    for use, vector, unlike, own in judged:
        if own.index(max(own)) in unlike and sum(own[j] for j in unlike) > _SURE:
            use.vectors[use.at] = vector
