"""Put words that the towers never saw to the test, whole and with senses hidden."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from polyseme.base.products import Matrix
from polyseme.definitions.cues import EncodedUse, RivalSenses, Towers
from recipes.definitions.viewing import ProfiledUse, ProfiledWord

_MOST_USES = 10
_MOST_EXAMPLES = 3


@dataclass(frozen=True)
class CueTable:
    """The cues of the senses that were offered for one use. `right` is a row, or None if hidden."""

    word: ProfiledWord
    cues: Matrix
    right: int | None


class TrialMaker:
    def __init__(self, word: ProfiledWord, towers: Towers, chance: random.Random) -> None:
        self._word, self._towers, self._chance = word, towers, chance
        self._uses = chance.sample(word.uses, min(len(word.uses), _MOST_USES))
        self._every = list(range(len(word.senses)))

    def choices(self) -> Iterator[CueTable]:
        """Each use with definitions alone and, where it can be, with examples too."""
        for use in self._uses:
            yield self.table(use, self._every, {})
            if len(spare := self.spare_examples(use)) > 1 and use.sense in spare:
                yield self.table(use, sorted(spare), self._some_of(spare))

    def fits(self) -> Iterator[CueTable]:
        """A pair for each use: equally many senses, with the right one and without it."""
        for use in self._uses:
            spare = self.spare_examples(use)
            with_examples = len(spare) > 1 and use.sense in spare and self._chance.random() < 0.5
            senses, examples = (spare, self._some_of(spare)) if with_examples else (self._every, {})
            wrong = [sense for sense in senses if sense != use.sense]
            self._chance.shuffle(wrong)
            # A glossary offers one sense.
            wrong = wrong[:1] if self._chance.random() < 0.3 else wrong
            yield self.table(use, sorted([use.sense, *wrong[1:]]), examples)
            yield self.table(use, sorted(wrong), examples)

    def spare_examples(self, use: ProfiledUse) -> dict[int, list[ProfiledUse]]:
        """The word's other uses, by sense. Only senses that have some are offered together with
        examples, or having one would give the right sense away.
        """
        spare: dict[int, list[ProfiledUse]] = {}
        for other in self._word.uses:
            if other.stems != use.stems:
                spare.setdefault(other.sense, []).append(other)
        return spare

    def _some_of(self, spare: dict[int, list[ProfiledUse]]) -> dict[int, list[ProfiledUse]]:
        """Every sense gets equally many, or else each gets none or one."""
        chance = self._chance
        most = min(_MOST_EXAMPLES, *map(len, spare.values()))
        size = chance.randint(1, most) if chance.random() < 0.7 else None
        return {s: chance.sample(own, size or chance.randint(0, 1)) for s, own in spare.items()}

    def table(
        self, use: ProfiledUse, offered: Sequence[int], examples: dict[int, list[ProfiledUse]]
    ) -> CueTable:
        word, towers = self._word, self._towers
        senses = [
            word.senses[place]._replace(examples=[it.profile for it in examples.get(place, ())])
            for place in offered
        ]
        rivals = RivalSenses(senses, range(len(senses)), word.synsets, towers)
        (views,) = towers.views_of_uses([use.profile])
        cues = rivals.cues(EncodedUse(views, use.profile.context, use.stems))
        return CueTable(word, cues, offered.index(use.sense) if use.sense in offered else None)
