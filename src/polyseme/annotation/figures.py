"""A word's publishable figures. They are the same whoever asks, and in every merged copy."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from polyseme.annotation.agreement import AnnotatorPair, pairs
from polyseme.annotation.labels import Label, label_name
from polyseme.annotation.senses import name_key
from polyseme.annotation.word import ProjectWord
from polyseme.base.plurals import counted
from polyseme.questions.statistics.estimates import Estimate, corrected_shares, proportion

_FEWEST_CHECKED = 10


@dataclass(frozen=True)
class ProjectShare:
    """`uncorrected` takes the suggestion for the label of each line that has none."""

    label: Label
    name: str
    definition: str
    confirmed: int
    uncorrected: float
    corrected: Estimate | None


@dataclass(frozen=True)
class Figures:
    """Of the `sample`'s lines, `judged` count towards both accuracies. The untaught model gave
    `tagged` of those a sense of the word. If every line has a label, it `is_exact`. `method` is
    for a paper.
    """

    sample: int
    judged: int
    accuracy: Estimate | None
    tagged: int
    untaught: Estimate | None
    shares: list[ProjectShare]
    is_exact: bool
    pairs: list[AnnotatorPair]
    disputed: int
    cautions: list[str]
    method: str


def figures(word: ProjectWord) -> Figures:
    checked, suggested = _checked(word), word.suggested(None)
    is_exact = len(word.labels.agreed) == len(word.lines) > 0
    cautions = list(_cautions(word, checked, is_exact))
    if len(checked) < min(_FEWEST_CHECKED, len(word.sample.frame)):
        checked = {}
    judged = [line for line, label in checked.items() if label not in ("unsure", "not-word")]
    listed = word.senses.by_label()
    keys = {sense.key for sense in word.senses.every.values() if sense.key}
    # Inside a multiword, `tag` answers with a sense of the whole, which matches no label.
    tagged = {
        line: listed.get(name_key(key))
        for line in judged
        if (key := word.lines.tagged[word.lines.rows[line]]) in keys and key
    }

    def accuracy(answers: dict[int, int | None]) -> Estimate | None:
        if not any(answers.values()):
            return None
        return proportion(sum(own == checked[line] for line, own in answers.items()), len(answers))

    return Figures(
        sample=len(word.sample.lines),
        judged=len(judged),
        accuracy=accuracy({line: suggested[line] for line in judged}),
        tagged=len(tagged),
        untaught=accuracy({line: tagged.get(line) for line in judged}),
        shares=_shares(word, checked, is_exact),
        is_exact=is_exact,
        pairs=list(pairs(word.labels)),
        disputed=len(word.labels.disputed),
        cautions=cautions,
        method=" ".join(_method(word, checked, is_exact)),
    )


def _checked(word: ProjectWord) -> dict[int, Label]:
    """The sample's blind labels, up to the first gap: lines that are passed over are hard ones."""
    checked = {}
    for line in word.sample.lines:
        if (label := word.labels.blind_label(line)) is None:
            break
        checked[line] = label
    return checked


def _shares(word: ProjectWord, checked: Mapping[int, Label], is_exact: bool) -> list[ProjectShare]:
    agreed, senses = word.labels.agreed, word.senses
    confirmed = Counter(agreed.values())
    verdicts: list[Label] = ["none", "unsure"]
    given = {*confirmed, *checked.values()}
    categories = [
        *sorted(senses.current, key=senses.uids.__getitem__),
        *(v for v in verdicts if v in given),
    ]
    taken = Counter({**word.suggested(None), **agreed}.values())
    total = max(len(word.lines) - taken["not-word"], 1)
    if is_exact:
        corrected = {label: Estimate(*[confirmed[label] / total] * 3) for label in categories}
    else:
        corrected = _corrected(word, categories, checked) if checked else {}
    shares = [
        ProjectShare(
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
        shares, key=lambda s: (-(s.corrected.value if s.corrected else 0), -s.uncorrected, s.name)
    )


def _corrected(
    word: ProjectWord, categories: list[Label], checked: Mapping[int, Label]
) -> dict[Label, Estimate]:
    labels, frame = {**checked, **word.labels.agreed}, word.sample.frame
    strata: dict[int, Label | None] = {
        line: word.senses.heirs.get(then or 0) for line, then in frame.items()
    }
    estimates = corrected_shares(
        categories,
        Counter(label for line, label in labels.items() if line not in frame),
        [(strata[line], labels[line]) for line in checked],
        Counter(then for line, then in strata.items() if line not in checked),
    )
    if not any(line in labels and line not in checked for line in frame):
        return estimates
    return _bounded(estimates, Counter(labels.values()), len(frame.keys() - labels.keys()))


def _bounded(
    estimates: Mapping[Label, Estimate], known: Counter[Label], unlabelled: int
) -> dict[Label, Estimate]:
    """Holds the sample's estimates to what the labels that were given since the draw allow.

    People chose those lines, so they cannot join the sample. Nor can they be added to an estimate
    for the rest, as the sample stands for them too. They count exactly, and the `unlabelled` lines
    share out what the sample expects beyond them.
    """
    total = sum(known[label] for label in estimates) + unlabelled
    lacking = {label: max(e.value * total - known[label], 0) for label, e in estimates.items()}
    per_line = unlabelled / (sum(lacking.values()) or 1)
    bounded = {}
    for label, estimate in estimates.items():
        least, most = known[label] / total, (known[label] + unlabelled) / total
        value = (known[label] + lacking[label] * per_line) / total
        low, high = max(estimate.low, least), min(estimate.high, most)
        if low >= high:
            # The labels have proved the sample's interval wrong.
            low, high = least, most
        bounded[label] = Estimate(value, min(low, value), max(high, value))
    return bounded


def _cautions(word: ProjectWord, checked: Mapping[int, Label], is_exact: bool) -> Iterator[str]:
    sample, labels = word.sample, word.labels
    if joint := set().union(*labels.joint.values()):
        yield (
            f"Agreement leaves out {counted(len(joint), 'line')} that a sheet gave under several "
            "names, as a sheet lacks the disagreements. Merge the projects to count them all."
        )
    if not sample.lines:
        return
    if len(checked) < len(sample.lines):
        yield (
            f"Line {len(checked) + 1} of the sample's {len(sample.lines):,} "
            f"{_gap(word, sample.lines[len(checked)])}, and only the lines before it count."
        )
    if len(checked) < min(_FEWEST_CHECKED, len(sample.frame)):
        what = "The accuracy needs" if is_exact else "Figures need"
        yield f"{what} at least {_FEWEST_CHECKED} checked lines."
    if outside := len(word.lines.rows.keys() - sample.frame.keys() - labels.agreed.keys()):
        yield (
            f"The corrected shares leave out {counted(outside, 'line')} with no agreed label that "
            "the sample could not have held. Settle any disputes, or draw a new sample."
        )


def _gap(word: ProjectWord, line: int) -> str:
    if line not in word.labels.touched:
        return "has no label"
    if any(line in lines for lines in word.labels.blind.values()) and line in word.labels.disputed:
        return "is disputed"
    return "has no blind label (a colleague can give one, or you can draw anew)"


def _method(word: ProjectWord, checked: Mapping[int, Label], is_exact: bool) -> Iterator[str]:
    frame, agreed = word.sample.frame, word.labels.agreed
    lines = f"{counted(len(word.lines), 'line')} of “{word.text}”"
    if checked:
        outside = word.lines.rows.keys() - frame.keys() - agreed.keys()
        disputed = sum(line in word.labels.disputed for line in outside)
        others = {"had disputed labels": disputed, "could not be drawn": len(outside) - disputed}
        rest = "".join(f"{n:,} {what}, " for what, n in others.items() if n)
        yield (
            f"Of {lines}, {len(agreed.keys() - frame.keys()):,} had been labelled, {rest}and "
            f"{len(checked):,} of the {len(frame):,} unlabelled ones were drawn at random and "
            "labelled without sight of the model's suggestion. The model was "
            f"{word.suggester.model}, taught with {counted(len(word.lessons(None)), 'line')} from "
            "outside that sample. Its accuracy has Wilson's interval, and leaves out lines marked "
            "“unsure” or “not this word”."
        )
    if is_exact:
        sighted = sum(word.labels.blind_label(line) != label for line, label in agreed.items())
        yield (
            f"Shares are counted from the labels of all {lines}, of which {sighted:,} may have "
            "been given in sight of the model's suggestion."
        )
    elif checked:
        yield (
            "Shares are post-stratified by the sense that was suggested when the sample was drawn, "
            "with posterior predictive intervals under Jeffreys' prior."
        )
        if later := len((agreed.keys() & frame.keys()) - checked.keys()):
            yield f"They are bounded by the labels of {counted(later, 'further line')}."
