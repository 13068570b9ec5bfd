"""Read a whole corpus for a question, and hold each word's uses."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.languages.sentences import split_sentences
from polyseme.model import Disambiguator, pipeline_of
from polyseme.questions.gathering import Found, Gatherer
from polyseme.questions.grouping import Column, in_natural_order, short_names
from polyseme.questions.profiles import counted
from polyseme.questions.settings import Asking
from polyseme.questions.sizes import Sizes
from polyseme.uses.sheets import metadata_of
from polyseme.uses.sources import Source, peeking
from polyseme.uses.use import Use
from polyseme.word_search.selection import Selection

# Of each word in each group, when the whole vocabulary is ranked.
KEPT_FOR_RANKING = 100
_MOST_GROUPS = 1000


@dataclass
class Survey:
    """`rows` has every use in the order of the input, unless only a sample `is_ranked`."""

    wsd: Disambiguator
    groups: list[str]
    sizes: Sizes
    notes: list[str]
    is_ranked: bool
    rows: list[Use] = field(default_factory=list)
    words: dict[str, list[Found]] = field(default_factory=dict)
    totals: Counter[tuple[str, str]] = field(default_factory=Counter)

    def uses(self, word: str) -> list[Use]:
        return [use for use, _ in self.words[word]]

    def points(self, word: str) -> Matrix:
        """At half precision, as there may be very many."""
        return np.array([point for _, point in self.words[word]], np.float16)

    def total(self, word: str) -> int:
        return sum(self.totals[word, group] for group in self.groups)

    def frequent(self, least: int) -> list[str]:
        """If the user named no words, those that every group has often enough."""
        return [
            word
            for word in self.words
            if not self.is_ranked or all(self.totals[word, g] >= least for g in self.groups)
        ]

    def ranking_notes(self, least: int) -> list[str]:
        if not self.is_ranked:
            return []
        where = " in each group" * (len(self.groups) > 1)
        if not self.frequent(least):
            return [f"No word has {least} uses{where}. Lower --min-uses, or name some --words."]
        return [
            f"The words with {least} uses or more{where} are ranked, names apart, "
            f"each by a sample of up to {KEPT_FOR_RANKING} uses{where}."
        ]


def survey(
    sources: Sequence[Source],
    wsd: Disambiguator,
    selection: Selection,
    asking: Asking,
    *,
    points: bool,
) -> Survey:
    by = Column(asking.by) if asking.by else None
    document = Column(asking.document, "--document") if asking.document else None
    as_lemmas = points and pipeline_of(wsd).parts.is_multilingual
    gatherer = Gatherer(
        wsd, selection, by=by, document=document, points=points, as_lemmas=as_lemmas
    )
    in_sheets = [gatherer.is_sheet(source) for source in sources]
    has_words = all(
        is_sheet or (source.is_tagged and not (points or selection.answering.coarse))
        for source, is_sheet in zip(sources, in_sheets, strict=True)
    )
    is_ranked = not (selection.words or has_words)
    if is_ranked and all(source.is_table and not source.first_row for source in sources):
        raise InputError(f"{sources[0].content}: it has no rows.")
    if is_ranked and not points:
        raise InputError("Name the words to count, as in --words bank,cell.")
    for column in filter(None, (by, document)):
        with peeking():
            _look_for(column, sources, in_sheets, wsd.language)
    if wsd.language and not any(in_sheets):
        selection.check(pipeline_of(wsd).lexicons.of().inventory)
    totals: Counter[tuple[str, str]] = Counter()
    found = _gathered(sources, gatherer, totals, asking.seed if is_ranked else None)
    if as_lemmas and not all(in_sheets):
        with stage("Reading the lines again"):
            again = gatherer.encoded([use for use, _ in found])
            found = [(use, point) for (use, _), (_, point) in zip(found, again, strict=True)]
    names = _group_names(gatherer.sizes.groups, sources, by, asking)
    gatherer.sizes.rename(names)
    result = Survey(wsd, list(names.values()), gatherer.sizes, list(gatherer.notes), is_ranked)
    result.totals.update({(w, names[g]): n for (w, g), n in totals.items() if g in names})
    result.words = {word: [] for word in selection.words or ()}
    for use, point in found:
        if use.group in names and use.group != names[use.group]:
            use = replace(use, group=names[use.group])
        elif use.group not in names:
            use = replace(use, start=0, end=0)
        result.rows.append(use)
        if use.form:
            result.words.setdefault(use.word, []).append((use, point))
    if by and (ungrouped := sum(n for (_, group), n in totals.items() if not group)):
        result.notes.append(
            f"Left out, with no value for '{by.typed}': {counted(ungrouped, 'use')}."
        )
    return result


def _look_for(
    column: Column, sources: Sequence[Source], in_sheets: Sequence[bool], language: str | None
) -> None:
    """Before the dear work. If the name is there, the first sentence nearly always has it."""
    untokenised = partial(split_sentences, sieve=lambda text, language: False)
    for source, is_sheet in zip(sources, in_sheets, strict=True):
        described: Iterable[Mapping[str, str]]
        if is_sheet:
            described = (metadata_of(row) for row in source.rows())
        else:
            described = (s.metadata for s in source.sentences(language or "en", untokenised))
        for metadata in described:
            column.value(metadata)
            if column.is_found:
                return
    column.require()


def _gathered(
    sources: Sequence[Source],
    gatherer: Gatherer,
    totals: Counter[tuple[str, str]],
    seed: int | None,
) -> list[Found]:
    """With a seed, only a sample of each word's uses in each group."""
    everything: list[Found] = []
    samples: dict[tuple[str, str], list[Found]] = defaultdict(list)
    rng = random.Random(seed)
    # A lone text does not say how far it has been read, but a sheet's rows can be counted.
    is_lone_sheet = len(sources) == 1 and gatherer.is_sheet(sources[0])
    total = gatherer.n_wanted_rows(sources[0]) if is_lone_sheet else len(sources)
    with stage("Reading", total if total > 1 else None) as advance:
        for source in sources:
            for use, point in gatherer.found(source):
                advance(int(is_lone_sheet))
                key = use.word, use.group
                totals[key] += bool(use.form)
                if seed is None:
                    everything.append((use, point))
                elif totals[key] <= KEPT_FOR_RANKING:
                    samples[key].append((use, point))
                elif (slot := rng.randrange(totals[key])) < KEPT_FOR_RANKING:
                    samples[key][slot] = use, point
            advance(int(not is_lone_sheet))
    return everything or [found for sample in samples.values() for found in sample]


def _group_names(
    seen: list[str], sources: Sequence[Source], by: Column | None, asking: Asking
) -> dict[str, str]:
    """For each group that is kept, in order, what it is called."""
    if by is None:
        return {source.corpus: source.corpus for source in sources}
    values = in_natural_order([value for value in seen if value])
    if len(values) > _MOST_GROUPS and not asking.groups:
        raise InputError(
            f"--by {by.typed} makes {len(values):,} groups, and {_MOST_GROUPS:,} is the limit. "
            "Choose a coarser column, or some of its values with --groups."
        )
    is_path = by.name.casefold() in ("file", "folder") and not by.period
    names = short_names(values) if is_path and values else {value: value for value in values}
    value_of = {name: value for value, name in names.items()} | {value: value for value in values}
    if missing := [name for name in asking.groups or () if name not in value_of]:
        there = ", ".join(islice(names.values(), 20)) or "none"
        raise InputError(f"--groups: no '{by.typed}' is '{missing[0]}'. There are: {there}.")
    return {value_of[name]: name for name in asking.groups} if asking.groups else names
