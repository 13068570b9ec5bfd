"""What an index keeps of a sentence, and how it is made a sentence again."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from polyseme.base.results import Basis
from polyseme.base.text import Sentence, Target, Token
from polyseme.disambiguator.predictions import Ranking
from polyseme.finders import Mention
from polyseme.formats.conllu import ConlluBlock
from polyseme.inventories import Inventory, Sense
from polyseme.languages import language_named

Spans = tuple[tuple[int, int], ...]

# A basis is stored as its place here.
BASES: tuple[Basis, ...] = ("model", "only-sense", "first-sense", "unknown-word")

_ENCODER = json.JSONEncoder(separators=(",", ":"))


def as_json(value: Any) -> bytes:
    return _ENCODER.encode(value).encode()


def compressed(value: Any) -> bytes:
    return zlib.compress(as_json(value))


def decompressed(content: bytes) -> Any:
    return json.loads(zlib.decompress(content))


def entry_of(language: str | None, mention: Mention) -> bytes:
    """What the mentions of one word share. A sense names its lemma only if that is another."""
    lemma = mention.target.lemma
    keys = [s.key if s.lemma == lemma else [s.key, s.lemma] for s in mention.candidates]
    return as_json([language, lemma, mention.target.pos, keys])


def mention_of(entry: Sequence[Any], inventory: Inventory) -> Mention | None:
    """With no tokens. None if the inventory lacks one of its senses."""
    _, lemma, pos, keys = entry
    senses = []
    for key, own in ([key, lemma] if isinstance(key, str) else key for key in keys):
        if (sense := _sense(inventory, own, pos, key)) is None:
            return None
        senses.append(sense)
    return Mention(Target((), lemma, pos), tuple(senses))


def _sense(inventory: Inventory, lemma: str, pos: str, key: str) -> Sense | None:
    """Two entries of a dictionary may use one key, so the part of speech is tried first."""
    listed = (sense for sense in inventory.senses(lemma, pos) if sense.key == key)
    return next(listed, None) or inventory.sense_of_key(lemma, key)


def chances_of(mention: Mention, ranking: Ranking) -> list[float]:
    _, ranked, fit = ranking
    chances = {id(sense): chance for sense, chance in ranked}
    return [nan if fit is None else fit, *(chances[id(sense)] for sense in mention.candidates)]


def given_of(sentence: Sentence) -> bytes:
    """For a sentence that came in tokens, which its text alone would not give again."""
    tokens = [(t.form, t.start, t.end, t.lemma, t.pos, t.relation) for t in sentence.tokens]
    targets = sentence.targets and [(t.tokens, t.lemma, t.pos, t.id) for t in sentence.targets]
    block = sentence.origin if isinstance(sentence.origin, ConlluBlock) else None
    parse = block and (block.lines, block.word_lines, block.columns)
    return compressed([sentence.id, list(zip(*tokens, strict=True)), targets, parse])


class StoredTarget(NamedTuple):
    mention: Mention
    spans: Spans
    ranking: Ranking


@dataclass(slots=True)
class StoredSentence:
    """A row of the table `sentences`. Its `sentence` has no tokens."""

    id: int
    sentence: Sentence
    targets: bytes
    chances: bytes
    given: bytes

    def tokenised(self) -> Sentence:
        """As its file's reader gave it."""
        sentence = self.sentence
        if not self.given:
            tokenize = language_named(sentence.language or "und").tokenize
            return replace(sentence, tokens=tokenize(sentence.text, sentence.start), targets=None)
        id_, columns, targets, parse = decompressed(self.given)
        tokens = tuple(map(Token, *columns))
        if targets is not None:
            targets = tuple(Target(tuple(at), *rest) for at, *rest in targets)
        block = parse and ConlluBlock(parse[0], parse[1], tokens, tuple(parse[2]))
        return replace(sentence, tokens=tokens, targets=targets, id=id_, origin=block)

    def target(self, row: Sequence[Any], mention: Mention, at: int) -> StoredTarget:
        """Of one of the rows of `targets`, whose fit is number `at` of the `chances`."""
        senses = mention.candidates
        fit, *chances = np.frombuffer(self.chances, "<f4", 1 + len(senses), 4 * at).tolist()
        ranked = sorted(zip(senses, chances, strict=True), key=lambda pair: -pair[1])
        if row[2] is not None:
            mention = replace(mention, target=replace(mention.target, id=row[2]))
        ranking = BASES[row[1]], ranked, None if isnan(fit) else fit
        return StoredTarget(mention, self.spans(row), ranking)

    def spans(self, row: Sequence[Any]) -> Spans:
        start = self.sentence.start
        if len(row) == 5:
            return ((start + row[3], start + row[4]),)
        return tuple((start + row[i], start + row[i + 1]) for i in range(3, len(row), 2))
