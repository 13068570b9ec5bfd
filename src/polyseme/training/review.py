"""The review of a user's examples: accuracy, weak senses and likely mislabellings."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from polyseme.classifiers.calibration import Calibration, Scores
from polyseme.inventories import Sense

ENOUGH_EXAMPLES = 5
_WEAK_RECALL = 0.5
_SUSPECT_CONFIDENCE = 0.6


@dataclass(frozen=True)
class Trial:
    """An example, as scored by a classifier that had not seen it."""

    place: str
    text: str
    gold: Sense
    candidates: tuple[Sense, ...]
    scores: Scores
    was_learnable: bool
    is_probe: bool = False

    @property
    def answer(self) -> Sense:
        return self.candidates[int(self.scores.argmax())]


@dataclass(frozen=True)
class WordResult:
    """`accuracy` and `most_frequent` are None if there was nothing to test."""

    word: str
    senses: int
    examples: int
    accuracy: float | None
    most_frequent: float | None


@dataclass(frozen=True)
class WeakSense:
    word: str
    sense: str
    examples: int
    right: int | None


@dataclass(frozen=True)
class Suspect:
    place: str
    text: str
    sense: str
    looks_like: str
    confidence: float


@dataclass(frozen=True)
class OldUses:
    """The older senses' definitions and examples that a new sense `took`, out of `n`."""

    word: str
    n: int
    took: list[str]


@dataclass(frozen=True)
class UnusedRow:
    place: str
    cause: str


@dataclass(frozen=True)
class Review:
    language: str
    accuracy: float | None
    n: int
    words: list[WordResult]
    need_examples: list[WeakSense]
    look_mislabelled: list[Suspect]
    unused: list[UnusedRow]
    old_uses: list[OldUses]


def review(
    language: str,
    senses: Sequence[Sense],
    shown: Sequence[Sense],
    trials: Sequence[Trial],
    calibration: Calibration,
    unused: Sequence[tuple[str, str]],
) -> Review:
    """`senses` are the user's; `shown` has the sense of each example, and `trials` its result."""
    probes, added = defaultdict(list), set(senses)
    for trial in (trial for trial in trials if trial.is_probe):
        probes[trial.gold.lemma].append(trial)
    old_uses = [
        OldUses(word, len(own), [t.text for t in own if t.answer in added and t.answer != t.gold])
        for word, own in probes.items()
    ]
    trials = [trial for trial in trials if not trial.is_probe]
    counts = Counter(shown)
    tried = Counter(trial.gold for trial in trials)
    right = Counter(trial.gold for trial in trials if trial.answer.label == trial.gold.label)
    by_word = defaultdict(list)
    for sense in dict.fromkeys([*senses, *shown]):
        by_word[sense.lemma].append(sense)
    words = []
    for word, own in by_word.items():
        n = sum(tried[sense] for sense in own)
        accuracy = sum(right[sense] for sense in own) / n if n else None
        most_frequent = max(tried[sense] for sense in own) / n if n else None
        words.append(
            WordResult(word, len(own), sum(counts[s] for s in own), accuracy, most_frequent)
        )
    weak = [
        WeakSense(sense.lemma, sense.key, counts[sense], right[sense] if tried[sense] else None)
        for sense in senses
        if (tried[sense] or len(by_word[sense.lemma]) > 1)
        and (counts[sense] < ENOUGH_EXAMPLES or right[sense] < _WEAK_RECALL * tried[sense])
    ]
    suspects = [
        Suspect(trial.place, trial.text, trial.gold.key, trial.answer.key, confidence)
        for trial in trials
        if trial.was_learnable
        and trial.answer.label != trial.gold.label
        and (confidence := float(calibration.probabilities(trial.scores).max()))
        >= _SUSPECT_CONFIDENCE
    ]
    return Review(
        language,
        right.total() / len(trials) if trials else None,
        len(trials),
        words,
        sorted(weak, key=lambda sense: sense.examples),
        sorted(suspects, key=lambda suspect: -suspect.confidence),
        [UnusedRow(*row) for row in unused],
        old_uses,
    )
