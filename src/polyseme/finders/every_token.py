"""The finder of a model that labels every token."""

from collections.abc import Collection
from dataclasses import replace

from polyseme.base.products import Matrix
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Mention
from polyseme.inventories import Inventory


def _target(sentence: Sentence, tokens: tuple[int, ...]) -> Target:
    words = [sentence.tokens[i] for i in tokens]
    lemma = "_".join(word.lemma or word.form for word in words)
    return Target(tokens, lemma, words[-1].pos or UNTAGGED)


class TokenFinder:
    def __init__(self, tag_set: Inventory) -> None:
        self._tag_set = tag_set

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        return any(word_key(token.lemma or token.form) in words for token in sentence.tokens)

    def prepare(self, sentence: Sentence) -> Sentence:
        return sentence

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        tokens = range(len(sentence.tokens))
        return [self.look_up(sentence, vectors, (i,), None, None) for i in tokens]

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        found = _target(sentence, tokens)
        target = replace(found, lemma=lemma or found.lemma, pos=pos or found.pos)
        return Mention(target, self._tag_set.senses(target.lemma, target.pos))
