"""Put words that the towers never saw to the test, whole and with senses hidden."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from polyseme.base.products import Matrix
from polyseme.definitions.cues import EncodedUse, RivalSenses, Towers
from recipes.definitions.viewing import ProfiledUse, ProfiledWord

_MOST_USES, _MOST_EXAMPLES = 10, 3
_SHARE_AS_IN_A_GLOSSARY = 0.3

Examples = dict[int, list[ProfiledUse]]
"""Other uses of the word, by their sense."""


@dataclass(frozen=True)
class CueTable:
    """The cues of the senses that were offered for one use. `right` is a row, or None if hidden.

    It `is_whole` unless senses were taken out to train `fit`.
    """

    word: ProfiledWord
    cues: Matrix
    right: int | None
    is_whole: bool


class WordTrial:
    def __init__(self, word: ProfiledWord, towers: Towers, chance: random.Random) -> None:
        self._word, self._towers, self._chance = word, towers, chance
        self.uses = chance.sample(word.uses, min(len(word.uses), _MOST_USES))
        self._without_examples: dict[tuple[int, ...], RivalSenses] = {}

    def tables(self) -> Iterator[CueTable]:
        """Each use with definitions alone and, where it can be, with examples too."""
        for use in self.uses:
            yield from self._tables(use, range(len(self._word.senses)), {})
            if len(spare := self._spare_examples(use)) > 1 and use.sense in spare:
                yield from self._tables(use, sorted(spare), self._some_of(spare))

    def _tables(
        self, use: ProfiledUse, senses: Sequence[int], examples: Examples
    ) -> Iterator[CueTable]:
        """With all the senses, and without the right one. A glossary offers a single sense, and
        that is the right one as often as not.
        """
        wrong = tuple(sense for sense in senses if sense != use.sense)
        offers = [tuple(senses), wrong]
        if len(wrong) == 1:
            offers += [(use.sense,)]
        elif self._chance.random() < _SHARE_AS_IN_A_GLOSSARY:
            offers += [(use.sense,), (self._chance.choice(wrong),)]
        (views,) = self._towers.views_of_uses([use.profile])
        encoded = EncodedUse(views, use.profile.context, use.stems)
        for offered in offers:
            right = offered.index(use.sense) if use.sense in offered else None
            cues = self._rivals(offered, examples).cues(encoded)
            yield CueTable(self._word, cues, right, len(offered) == len(senses))

    def _spare_examples(self, use: ProfiledUse) -> Examples:
        """Only senses that have some are offered together with examples, or having one would give
        the right sense away.
        """
        spare: Examples = {}
        for other in self._word.uses:
            if other.stems != use.stems:
                spare.setdefault(other.sense, []).append(other)
        return spare

    def _some_of(self, spare: Examples) -> Examples:
        """Every sense gets equally many, or else each gets none or one."""
        chance = self._chance
        most = min(_MOST_EXAMPLES, *map(len, spare.values()))
        size = chance.randint(1, most) if chance.random() < 0.7 else None
        return {s: chance.sample(own, size or chance.randint(0, 1)) for s, own in spare.items()}

    def _rivals(self, offered: tuple[int, ...], examples: Examples) -> RivalSenses:
        if not examples and offered in self._without_examples:
            return self._without_examples[offered]
        word = self._word
        senses = [
            word.senses[place]._replace(examples=[it.profile for it in examples.get(place, ())])
            for place in offered
        ]
        rivals = RivalSenses(senses, range(len(senses)), word.synsets, self._towers)
        if not examples:
            self._without_examples[offered] = rivals
        return rivals
