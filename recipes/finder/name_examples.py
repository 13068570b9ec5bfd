"""Sentences in which a name is spelled like a word of the dictionary, as few are in SemCor."""

import random
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from polyseme.base.text import Sentence, Target, Token, spaced_tokens
from polyseme.inventories import Sense
from polyseme.inventories.vocabulary import Vocabulary

_FRAMES = Path(__file__).with_name("frames.toml")
_SLOT = re.compile(r"\{(\w+)\}")
_PERSON = "person"
_NAME_SLOTS = ("given", "surname", "nickname")
_SUPERSENSES = {
    "topic": ("noun.cognition", "noun.state", "noun.act", "noun.attribute", "noun.phenomenon"),
    "thing": ("noun.artifact", "noun.event", "noun.substance", "noun.animal", "noun.food"),
    "nickname": ("noun.food", "noun.plant", "noun.object", "noun.artifact", "noun.attribute"),
}
# How much more often a common name is drawn than a rare one.
_COMMON_TIMES = 6


class NameExamples:
    """Only the slots are targets. A name is labelled `person`, as in SemCor."""

    def __init__(self, wordnet: Vocabulary, name_use: Mapping[str, str], seed: int) -> None:
        self._wordnet, self._random = wordnet, random.Random(seed)
        written = tomllib.loads(_FRAMES.read_text("utf-8"))
        self._frames: list[str] = written["frames"]
        self._fillers = {slot: own.split(", ") for slot, own in written["fillers"].items()}
        self._supersenses: dict[str, tuple[str, ...]] = dict(_SUPERSENSES)
        for slot, (supersense, words) in written["senses"].items():
            self._fillers[slot], self._supersenses[slot] = words.split(", "), (supersense,)
        for digit, slot in enumerate(("given", "surname")):
            times = {"0": 0, "1": 1, "2": _COMMON_TIMES}
            self._fillers[slot] = [
                word for word, use in sorted(name_use.items()) for _ in range(times[use[digit]])
            ]
        nouns = self._common_nouns()
        for slot, supersenses in _SUPERSENSES.items():
            self._fillers[slot] = [
                sense.lemma
                for sense, supersense in nouns
                # A topic may be rare. The others are everyday words.
                if supersense in supersenses and (sense.count or slot == "topic")
            ]

    def _common_nouns(self) -> list[tuple[Sense, str | None]]:
        """The first sense of each noun that is one word in lower case."""
        lemmas = sorted(filter(str.isalpha, set(self._wordnet.lemmas_from(""))))
        firsts = (own for lemma in lemmas for own in self._wordnet.senses(lemma, "NOUN")[:1])
        return [
            (sense, self._wordnet.describe(sense).supersense)
            for sense in firsts
            if sense.lemma in self._wordnet.words(sense.label)
        ]

    def framed(self, times: int) -> Iterator[Sentence]:
        """Each frame so many times."""
        return (self._filled(frame) for frame in self._frames for _ in range(times))

    def _filled(self, frame: str) -> Sentence:
        text, *pieces = _SLOT.split(frame)
        tokens: list[Token] = []
        targets = []
        for written, following in zip(pieces[::2], pieces[1::2], strict=True):
            slot = written.lower()
            word = self._random.choice(self._fillers[slot])
            word = word[0].upper() + word[1:] if written.istitle() else word
            if slot in _NAME_SLOTS or slot in self._supersenses:
                targets.append(self._target(len(tokens), slot, word.lower()))
                tokens.append(Token(word, len(text), len(text) + len(word)))
            text += word + following
        return Sentence(text, tuple(tokens), tuple(targets))

    def _target(self, position: int, slot: str, lemma: str) -> Target:
        if slot in _NAME_SLOTS:
            return Target((position,), _PERSON, "NOUN")
        keys = (
            sense.key
            for sense in self._wordnet.senses(lemma, "NOUN")
            if self._wordnet.describe(sense).supersense in self._supersenses[slot]
        )
        return Target((position,), lemma, "NOUN", gold=tuple(keys))

    def renamed(self, corpus: Iterable[Sentence]) -> Iterator[Sentence]:
        """The sentences that name people, each of whom gets another last word."""
        for sentence in corpus:
            forms = sentence.forms
            people = [
                target
                for target in sentence.targets or ()
                if target.lemma == _PERSON and forms[target.tokens[-1]].istitle()
            ]
            for target in people:
                *others, _ = forms[target.tokens[-1]].split()
                is_whole = not others and len(target.tokens) == 1
                slot = self._random.choice(("given", "surname")) if is_whole else "surname"
                name = self._random.choice(self._fillers[slot]).title()
                forms[target.tokens[-1]] = " ".join([*others, name])
            if people:
                tokens = spaced_tokens(forms, sentence.start)
                yield replace(sentence, text=" ".join(forms), tokens=tokens, targets=tuple(people))
