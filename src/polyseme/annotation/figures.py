"""A word's publishable figures. They rest on the agreed labels, whoever asks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, takewhile

from polyseme.annotation.actions import counted
from polyseme.annotation.labels import Label, label_name
from polyseme.annotation.senses import name_key
from polyseme.annotation.statistics import kappa
from polyseme.annotation.word import Word
from polyseme.questions.statistics.estimates import Estimate, corrected_shares, proportion

_FEWEST_CHECKED = 10


@dataclass(frozen=True)
class Share:
    """`uncorrected` takes the suggestion for the label of each line that has none."""

    label: Label
    name: str
    definition: str
    confirmed: int
    uncorrected: float
    corrected: Estimate | None


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    lines: int
    observed: float
    kappa: Estimate | None


@dataclass(frozen=True)
class Figures:
    """Of the `sample`'s lines, `judged` count towards the accuracy, and `tagged` towards that of
    the untaught model. `method` is for a paper.
    """

    sample: int
    judged: int
    accuracy: Estimate | None
    tagged: int
    untaught: Estimate | None
    shares: list[Share]
    pairs: list[Pair]
    disputed: int
    cautions: list[str]
    method: str


def figures(word: Word) -> Figures:
    agreed, suggested = word.labels.agreed, word.suggested(None)
    # Lines that are passed over tend to be the hard ones, so nothing after a gap may count.
    checked = list(takewhile(agreed.__contains__, word.sample.lines))
    cautions = list(_cautions(word, checked))
    if len(checked) < min(_FEWEST_CHECKED, len(word.sample.frame)):
        checked = []
    judged = [line for line in checked if agreed[line] not in ("unsure", "not-word")]
    listed = word.senses.by_label()
    keys = {sense.key for sense in word.senses.every.values() if sense.key}
    # Inside a multiword, `tag` answers with a sense of the whole, which is neither right nor wrong.
    tagged = {line: key for line in judged if (key := word.lines[line].tagged) in keys and key}

    def accuracy(answers: dict[int, int | None]) -> Estimate | None:
        if not any(answers.values()):
            return None
        return proportion(sum(own == agreed[line] for line, own in answers.items()), len(answers))

    return Figures(
        sample=len(word.sample.lines),
        judged=len(judged),
        accuracy=accuracy({line: suggested[line] for line in judged}),
        tagged=len(tagged),
        untaught=accuracy({line: listed.get(name_key(key)) for line, key in tagged.items()}),
        shares=_shares(word, checked),
        pairs=list(_pairs(word)),
        disputed=len(word.labels.disputed),
        cautions=cautions,
        method=_method(word, checked) if checked else "",
    )


def _known(word: Word) -> list[Label]:
    """The labels of the lines that the sample does not stand for."""
    return [label for line, label in word.labels.agreed.items() if line not in word.sample.frame]


def _shares(word: Word, checked: Sequence[int]) -> list[Share]:
    agreed, senses, sampled = word.labels.agreed, word.senses, set(checked)
    frame: dict[int, Label | None] = {
        line: senses.heirs.get(then or 0) for line, then in word.sample.frame.items()
    }
    confirmed = Counter(agreed.values())
    verdicts: list[Label] = ["none", "unsure"]
    categories = [*senses.current, *filter(confirmed.get, verdicts)]
    corrected = {}
    if checked:
        pairs = [(frame[line], agreed[line]) for line in checked]
        unchecked = Counter(then for line, then in frame.items() if line not in sampled)
        corrected = corrected_shares(categories, Counter(_known(word)), pairs, unchecked)
    taken = Counter({**word.suggested(None), **agreed}.values())
    total = max(len(word.lines) - taken["not-word"], 1)
    shares = [
        Share(
            label,
            label_name(label, senses),
            senses[label].definition if isinstance(label, int) else "",
            confirmed[label],
            taken[label] / total,
            corrected.get(label),
        )
        for label in categories
    ]
    return sorted(
        shares, key=lambda s: (-(s.corrected.value if s.corrected else 0), -s.uncorrected)
    )


def _pairs(word: Word) -> Iterator[Pair]:
    """Of the labels that people gave before any settling."""
    for (first, own), (second, other) in combinations(word.labels.by.items(), 2):
        if both := [(label, other[line]) for line, label in own.items() if line in other]:
            observed = sum(a == b for a, b in both) / len(both)
            yield Pair(first, second, len(both), observed, kappa(both))


def _cautions(word: Word, checked: Sequence[int]) -> Iterator[str]:
    sample = word.sample
    if not sample.lines:
        return
    if len(checked) < len(sample.lines):
        gap = (
            "is disputed" if sample.lines[len(checked)] in word.labels.disputed else "has no label"
        )
        yield (
            f"Line {len(checked) + 1} of the sample's {len(sample.lines):,} {gap}, "
            "and only the lines before it count."
        )
    if len(checked) < min(_FEWEST_CHECKED, len(sample.frame)):
        yield f"Figures need at least {_FEWEST_CHECKED} checked lines."
    if outside := len(word.lines) - len(sample.frame) - len(_known(word)):
        yield (
            f"The corrected shares leave out {counted(outside, 'line')} with no agreed label that "
            "the sample could not have held. Settle any disputes, or draw a new sample."
        )


def _method(word: Word, checked: Sequence[int]) -> str:
    frame = word.sample.frame
    return (
        f"Of {counted(len(word.lines), 'line')} of “{word.text}”, {len(_known(word)):,} had been "
        f"labelled, and {len(checked):,} of the {len(frame):,} unlabelled ones were drawn at "
        "random and labelled without sight of the model's suggestion. The model was "
        f"{word.suggester.model}, taught with {counted(len(word.lessons(None)), 'line')} from "
        "outside that sample. Its accuracy has Wilson's interval, and leaves out lines marked "
        "“unsure” or “not this word”. Shares are post-stratified by the sense that was suggested "
        "when the sample was drawn, with posterior predictive intervals under Jeffreys' prior."
    )
