"""Finders for models that have a user's senses."""

from collections.abc import Collection
from dataclasses import replace

from polyseme.base.products import Matrix
from polyseme.base.text import UNTAGGED, Sentence, Target
from polyseme.base.words import WordKey, word_key
from polyseme.finders import Annotator, Finder, Mention
from polyseme.inventories import Inventory
from polyseme.languages.tokens import cut_tokens, tokens_within
from polyseme.languages.word_matcher import WordMatcher


class GlossaryFinder:
    """The glossary's words and no others. It needs no vectors."""

    def __init__(self, glossary: Inventory) -> None:
        self._glossary = glossary
        self._matcher = WordMatcher((), glossary.language, glossary.listed)

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        return any(word_key(match.word) in words for match in self._matcher.find(sentence.text))

    def prepare(self, sentence: Sentence) -> Sentence:
        spans = [
            (match.word, sentence.start + match.start, sentence.start + match.end)
            for match in self._matcher.find(sentence.text)
            if self._has_its_capitals(sentence.text[match.start : match.end], match.word)
        ]
        tokens = cut_tokens(sentence.tokens, [edge for _, *edges in spans for edge in edges])
        targets = tuple(
            Target(inside, word, tokens[inside[0]].pos or UNTAGGED)
            for word, start, end in spans
            if (inside := tokens_within(tokens, start, end))
        )
        return replace(sentence, tokens=tokens, targets=targets)

    def _has_its_capitals(self, written: str, word: str) -> bool:
        if word not in self._glossary.cased:
            return True
        # Its lists of words would add to the start of every other model.
        from polyseme.finders.capitals import is_another_word

        return not is_another_word(written, word, self._glossary.language)

    def mention(self, target: Target) -> Mention:
        return Mention(target, self._glossary.senses(target.lemma, target.pos))

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        return [self.mention(target) for target in self.prepare(sentence).targets or ()]

    def word_at(self, sentence: Sentence, tokens: tuple[int, ...]) -> tuple[str, bool]:
        """The glossary's word that these tokens are, or else their text; and which it is."""
        text = sentence.slice(sentence.tokens[tokens[0]].start, sentence.tokens[tokens[-1]].end)
        whole = [m.word for m in self._matcher.find(text) if (m.start, m.end) == (0, len(text))]
        return (whole[0], True) if whole else (text, False)

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        lemma = lemma or self.word_at(sentence, tokens)[0]
        return self.mention(Target(tokens, lemma, pos or UNTAGGED))


class ExtendedFinder:
    """The base's words, with the glossary's senses competing wherever its words occur."""

    def __init__(self, glossary: Inventory, all_words: Finder) -> None:
        self._own = GlossaryFinder(glossary)
        self._all_words = all_words
        self._base = glossary.base

    def may_hold(self, sentence: Sentence, words: Collection[WordKey]) -> bool:
        return self._own.may_hold(sentence, words) or self._all_words.may_hold(sentence, words)

    def prepare(self, sentence: Sentence) -> Sentence:
        whole = self._all_words.prepare(sentence)
        cut = self._own.prepare(whole)
        if not cut.targets:
            return whole
        # A script is for the tokens as they were, and may not want the glossary's words' vectors.
        if whole.script and cut.tokens == whole.tokens:
            return replace(whole, script=replace(whole.script, wanted=None))
        return replace(cut, targets=None, script=None)

    def annotate(self, sentence: Sentence, vectors: Matrix) -> Sentence:
        finder = self._all_words
        return finder.annotate(sentence, vectors) if isinstance(finder, Annotator) else sentence

    def find(self, sentence: Sentence, vectors: Matrix) -> list[Mention]:
        mentions = self._all_words.find(sentence, vectors)
        for own in self._own.prepare(sentence).targets or ():
            rivals = [m for m in mentions if set(m.target.tokens) & set(own.tokens)]
            is_in_multiword = any(set(m.target.tokens) - set(own.tokens) for m in rivals)
            is_function_word = not rivals and self._base and self._base.every_sense(own.lemma)
            if not (is_in_multiword or is_function_word):
                pos = rivals[0].target.pos if len(rivals) == 1 else UNTAGGED
                mentions = [m for m in mentions if m not in rivals]
                mentions.append(self._with_own_senses(replace(own, pos=pos)))
        return sorted(mentions, key=lambda mention: mention.target.tokens)

    def _with_own_senses(self, target: Target) -> Mention:
        """If the tag fits no sense, the word is new to the base, and the tagger is not trusted."""
        tags = (target.pos, "NOUN", "VERB", "ADJ", "ADV")
        mentions = [self._own.mention(replace(target, pos=pos)) for pos in tags]
        return next((mention for mention in mentions if mention.candidates), mentions[0])

    def look_up(
        self,
        sentence: Sentence,
        vectors: Matrix,
        tokens: tuple[int, ...],
        lemma: str | None,
        pos: str | None,
    ) -> Mention:
        word, is_own = self._own.word_at(sentence, tokens)
        lemma = lemma or (word if is_own else None)
        mention = self._all_words.look_up(sentence, vectors, tokens, lemma, pos)
        if lemma is None:
            return mention
        target = replace(mention.target, lemma=lemma)
        return self._own.mention(target) if pos else self._with_own_senses(target)
