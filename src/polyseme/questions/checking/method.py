"""What a paper's methods can say of a count."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from polyseme.base.plurals import counted
from polyseme.questions.checking.choices import NONE, UNSURE
from polyseme.questions.checking.sheet import CheckedSample
from polyseme.questions.survey import Survey
from polyseme.questions.wording import percent, some_of
from polyseme.uses.use import Use

_MULTIWORDS = {
    "fold": "Inside a multiword, the word was given one of its own senses.",
    "omit": "Uses inside multiwords were left out.",
}


def method_sentence(survey: Survey, checked: CheckedSample | None) -> str:
    return " ".join([*_tagging(survey), *_checking(survey, checked), _intervals(survey, checked)])


def _tagging(survey: Survey) -> Iterator[str]:
    selection, provenance = survey.selection, survey.provenance
    uses = counted(sum(map(len, survey.words.values())), "use")
    words = some_of([f"“{word}”" for word in survey.words], 10)
    yield f"The {uses} of {words} in {provenance.corpus} were given senses by {provenance.tagger}."
    if by := workbench_senses(chain(*survey.words.values())):
        yield (
            f"By the column 'status', a person labelled {by['person']:,} of them, and the model "
            f"suggested {by['model']:,}."
        )
    for model, n in survey.decided.items():
        yield f"The language model {model} decided {n:,} of them."
    if selection.scheme:
        yield (
            f"The senses were gathered into the categories of {selection.scheme.name}, and each "
            "use was put in the category with the most probability."
        )
    if selection.multiwords:
        yield _MULTIWORDS[selection.multiwords]
    if chosen := selection.answering.chosen():
        yield f"The options were {' '.join(f'{flag} {value}' for flag, value in chosen.items())}."


def workbench_senses(uses: Iterable[Use]) -> Counter[str]:
    """Whose the senses of a workbench's export are. One typed over a suggestion is a person's."""
    by: Counter[str] = Counter()
    for use in uses:
        cells = use.metadata
        # A row that was tagged anew has the model's confidence, and its label is not counted.
        if use.label and use.confidence is None and "status" in cells and "suggestion" in cells:
            is_suggested = cells["status"] == "suggested" and cells["suggestion"] == use.label
            by["model" if is_suggested else "person"] += 1
    return by


def _checking(survey: Survey, checked: CheckedSample | None) -> Iterator[str]:
    if checked is None:
        by = workbench_senses(chain(*survey.words.values()))
        n_uses = sum(map(len, survey.words.values()))
        if not by or by["person"] < n_uses:
            what = "suggestions" if by and by.total() == n_uses else "senses"
            yield f"The {what} were not checked, so the figures include any errors in them."
        return
    uses = (use for own in survey.words.values() for use in own if id(use) in checked.labels)
    pairs = [(use.listed or NONE, checked.labels[id(use)]) for use in uses]
    judged = [tagged == label for tagged, label in pairs if label != UNSURE]
    within = f" within the groups of {checked.stamp.by}" if checked.stamp.by else ""
    agreement = f"{sum(judged):,} of {len(judged):,} ({percent(sum(judged) / max(len(judged), 1))})"
    unsure = len(pairs) - len(judged)
    yield (
        f"A sample of {counted(len(pairs), 'line')} was drawn at random{within} and labelled in "
        f"{checked.name}, which did not show those senses. The two agreed on {agreement}"
        + (f", apart from {unsure:,} marked “unsure”, which count as unchecked." if unsure else ".")
    )
    yield "Each group's shares were corrected by post-stratification on the tagged sense."


def _intervals(survey: Survey, checked: CheckedSample | None) -> str:
    groups = (group for group in survey.groups if survey.sizes.n_documents(group))
    units = " or ".join(sorted({survey.sizes.unit(group) for group in groups})) or "documents"
    check = ", and for the size of the checked sample" if checked else ""
    return f"The 95% intervals allow for the sampling of {units} (Korn and Graubard){check}."
