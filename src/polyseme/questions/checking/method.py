"""What a paper's methods can say of a count."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from polyseme.base.plurals import counted
from polyseme.questions.checking.choices import NONE, UNSURE
from polyseme.questions.checking.sheet import CheckedSample
from polyseme.questions.statistics.estimates import chance_agreement
from polyseme.questions.survey import Survey
from polyseme.questions.wording import percent, some_of
from polyseme.uses.use import Use

_MOST_WITH_FORMS = 3
_MULTIWORDS = {
    "fold": "Inside a multiword, the word was given one of its own senses.",
    "omit": "Uses inside multiwords were left out.",
}


def method_sentence(survey: Survey, checked: CheckedSample | None) -> str:
    return " ".join([*_tagging(survey), *_checking(survey, checked), _intervals(survey, checked)])


def _quoted(names: Iterable[str]) -> str:
    return some_of([f"“{name}”" for name in names], 10)


def _cited(file: str) -> str:
    """Rows that were given in Python have no name."""
    return "" if file.startswith("<") else f" ({file})"


def _tagging(survey: Survey) -> Iterator[str]:
    selection, provenance = survey.selection, survey.provenance
    n_uses = sum(map(len, survey.words.values()))
    uses = f"{counted(n_uses, 'use')} of {_quoted(survey.words)} in {provenance.corpus}"
    given = "was given a sense" if n_uses == 1 else "were given senses"
    yield f"The {uses} {given} by {provenance.tagger}."
    forms = Counter(" ".join(use.form.lower().split()) for use in chain(*survey.words.values()))
    if len(forms) > 1 and len(survey.words) <= _MOST_WITH_FORMS:
        yield f"Their forms are {some_of([f'{f} ({n:,})' for f, n in forms.most_common()], 8)}."
    if n_others := sum(bool(use.span) for use in survey.rows) - forms.total():
        yield f"This leaves out {counted(n_others, 'use')} outside the groups."
    if by := workbench_senses(chain(*survey.words.values())):
        yield (
            f"By the column 'status', a person labelled {by['person']:,} of them, and the model "
            f"suggested {by['model']:,}."
        )
    for model, n in survey.decided.items():
        yield f"The language model {model} decided {n:,} of them."
    if selection.scheme:
        yield (
            f"The senses were gathered into the categories {_quoted(selection.scheme.categories)}"
            f"{_cited(selection.scheme.name)}, and each use was put in the category with the most "
            "probability."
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
    uses = [use for own in survey.words.values() for use in own if id(use) in checked.labels]
    pairs = [(use.listed or NONE, checked.labels[id(use)]) for use in uses]
    judged = [(tagged, label) for tagged, label in pairs if label != UNSURE]
    within = _by_group(uses, survey.groups) if checked.stamp.by else ""
    yield (
        f"A sample of {counted(len(pairs), 'line')} was drawn at random{within}, and labelled "
        f"without sight of those senses{_cited(checked.name)}."
    )
    if unsure := len(pairs) - len(judged):
        yield f"The {unsure:,} marked “unsure” count as unchecked."
    if judged:
        n_same = sum(tagged == label for tagged, label in judged)
        agreement = percent(n_same / len(judged))
        if (by_chance := chance_agreement(judged)) < 1:
            agreement += f"; Cohen's κ = {(n_same / len(judged) - by_chance) / (1 - by_chance):.2f}"
        yield f"The labels agreed with the tags on {n_same:,} of {len(judged):,} ({agreement})."
    yield "Each group's shares were corrected by post-stratification on the tagged sense."


def _by_group(uses: Iterable[Use], groups: Sequence[str]) -> str:
    sizes = Counter(use.group for use in uses)
    return f" within groups ({some_of([f'{group}: {sizes[group]:,}' for group in groups], 8)})"


def _intervals(survey: Survey, checked: CheckedSample | None) -> str:
    groups = (group for group in survey.groups if survey.sizes.n_documents(group))
    units = " or ".join(sorted({survey.sizes.unit(group) for group in groups})) or "documents"
    check = ", and for the size of the checked sample" if checked else ""
    return f"The 95% intervals allow for the sampling of {units} (Korn and Graubard){check}."
