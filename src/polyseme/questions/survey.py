"""Read a whole corpus for a question, and hold each word's uses."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from polyseme.base.errors import InputError
from polyseme.base.plurals import counted
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.definitions.passages import Passage
from polyseme.definitions.topics import TopicEncoder
from polyseme.languages.word_matcher import has_wildcard
from polyseme.model import Disambiguator, is_shipped, pipeline_of
from polyseme.questions.corpus import GroupedCorpus
from polyseme.questions.grouping import Column, in_natural_order, short_names
from polyseme.questions.provenance import Provenance, corpus_name, tagger_name
from polyseme.questions.settings import Grouping
from polyseme.questions.sizes import Sizes
from polyseme.questions.study import Study
from polyseme.second_opinion import asking
from polyseme.uses.census import Frequencies
from polyseme.uses.find import reader_of
from polyseme.uses.reader import Request
from polyseme.uses.sources import Source, metadata_of
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Use
from polyseme.word_search.selection import Selection

# Of each word in each group, when the whole vocabulary is ranked.
KEPT_FOR_RANKING = 100
_MOST_GROUPS = 1000


@dataclass
class Survey:
    """`rows` has every use in the order of the input, unless only a sample `is_ranked`."""

    study: Study
    provenance: Provenance
    groups: list[str]
    sizes: Sizes
    frequencies: Frequencies
    notes: list[str]
    is_ranked: bool
    rows: list[Use] = field(default_factory=list)
    words: dict[str, list[Use]] = field(default_factory=dict)
    totals: Counter[tuple[str, str]] = field(default_factory=Counter)
    decided: Counter[str] = field(default_factory=Counter)

    @property
    def wsd(self) -> Disambiguator:
        return self.study.wsd

    @property
    def selection(self) -> Selection:
        return self.study.selection

    @property
    def grouping(self) -> Grouping:
        return self.study.grouping

    def uses(self, word: str) -> list[Use]:
        return self.words[word]

    def points(self, word: str) -> Matrix:
        """At half precision, as there may be very many."""
        return np.array([use.point for use in self.words[word]], np.float16)

    def topics_of(self, uses: Sequence[Use]) -> Callable[[NDArray[np.intp]], Matrix] | None:
        """What gives the topics of some of these, which help `multi` to tell homonyms apart."""
        if not (is_shipped(self.wsd) and pipeline_of(self.wsd).parts.is_multilingual):
            return None
        return lambda places: self._topic_encoder(
            Passage.around(uses[i].text, uses[i].start, uses[i].end) for i in places
        )

    @cached_property
    def _topic_encoder(self) -> TopicEncoder:
        return TopicEncoder("multi", pipeline_of(self.wsd).loading.threads)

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


def survey(study: Study, sources: list[Source], *, points: bool) -> Survey:
    pipeline, selection, grouping = pipeline_of(study.wsd), study.selection, study.grouping
    by = Column(grouping.by, "--by", grouping.date_order) if grouping.by else None
    as_lemmas = points and pipeline.parts.is_multilingual
    request = Request(pipeline, selection.by_sense(), points=points, as_lemmas=as_lemmas)
    readers = [
        reader_of(source, replace(request, labels=not _is_by_sense(source, by)))
        for source in sources
    ]
    is_ranked = not (selection.words or all(reader.names_its_words for reader in readers))
    if is_ranked and all(source.is_table and not source.first_row for source in sources):
        raise InputError(f"{sources[0].content}: it has no rows.")
    if is_ranked and not points:
        raise InputError("Name the words to count, as in --words bank,cell.")
    if selection.scheme and pipeline.language and not any(r.names_its_words for r in readers):
        selection.scheme.check(pipeline.lexicons.of().inventory, selection.words or ())
    if selection.multiwords and not all(reader.is_running_text for reader in readers):
        raise InputError("--multiwords needs texts or tag's JSONL, as a sheet marks only the word.")
    corpus = GroupedCorpus(readers, by, grouping)
    totals: Counter[tuple[str, str]] = Counter()
    with asking(study.ask, pipeline.lexicons, selection.answering.coarse) as opinion:
        found = corpus.uses(selection, opinion.revise if opinion else None)
        uses = _kept(found, totals, grouping.seed if is_ranked else None)
    if as_lemmas and any(reader.is_running_text for reader in readers):
        with stage("Reading the lines again"):
            again = tag_uses(pipeline, uses, as_lemmas=True)
            uses = [
                replace(u, span=a.span, point=a.point) for u, a in zip(uses, again, strict=True)
            ]
    inventory = pipeline.lexicons.of(uses[0].language).inventory if uses and not points else None
    if selection.scheme and inventory:
        selection.scheme.check(inventory, {word for word, _ in totals})
    sizes, model = corpus.sizes, study.wsd.name
    names = _group_names(sizes.groups, sources, by, grouping)
    sizes.rename(names)
    described = tagger_name(readers, model, inventory), corpus_name(corpus.files, sizes)
    provenance = Provenance(model, *described, grouping.seed, study.inputs(sources))
    groups, notes = list(names.values()), corpus.notes()
    if by and (ungrouped := sum(n for (_, group), n in totals.items() if not group)):
        notes.append(f"Left out, with no value for '{by.typed}': {counted(ungrouped, 'use')}.")
    result = Survey(study, provenance, groups, sizes, corpus.frequencies, notes, is_ranked)
    result.totals.update({(w, names[g]): n for (w, g), n in totals.items() if g in names})
    result.decided = corpus.decided
    _fill(result, uses, names)
    return result


def _fill(result: Survey, uses: Iterable[Use], names: Mapping[str, str]) -> None:
    """The words that were typed come first, and then a wildcard's, the commonest first."""
    found: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        if use.span and use.group in names:
            if use.group != names[use.group]:
                use = replace(use, group=names[use.group])
            found[use.word].append(use)
        result.rows.append(use)
    typed = result.selection.words or ()
    others = [word for word in found if word not in typed]
    if typed:
        others.sort(key=lambda word: -len(found[word]))
    named = [word for word in typed if not (has_wildcard(word) and others)]
    result.words = {word: found[word] for word in (*named, *others)}


def _is_by_sense(source: Source, by: Column | None) -> bool:
    """A sheet's column cannot give both the groups and the senses that are counted in them."""
    row, column = source.first_row, source.sense_column
    return bool(by and row and column and by.key(metadata_of(row)) == column)


def _kept(uses: Iterable[Use], totals: Counter[tuple[str, str]], seed: int | None) -> list[Use]:
    """With a seed, only a sample of each word's uses in each group. `totals` counts them all."""
    everything: list[Use] = []
    samples: dict[tuple[str, str], list[Use]] = defaultdict(list)
    rng = random.Random(seed)
    for use in uses:
        key = use.word, use.group
        totals[key] += use.span is not None
        if seed is None:
            everything.append(use)
        elif totals[key] <= KEPT_FOR_RANKING:
            samples[key].append(use)
        elif (slot := rng.randrange(totals[key])) < KEPT_FOR_RANKING:
            samples[key][slot] = use
    return everything or [use for sample in samples.values() for use in sample]


def _group_names(
    seen: list[str], sources: Sequence[Source], by: Column | None, grouping: Grouping
) -> dict[str, str]:
    """For each group that is kept, in order, what it is called."""
    if by is None:
        return {source.corpus: source.corpus for source in sources}
    values = in_natural_order([value for value in seen if value])
    if len(values) > _MOST_GROUPS and not grouping.groups:
        raise InputError(
            f"--by {by.typed} makes {len(values):,} groups, and {_MOST_GROUPS:,} is the limit. "
            "Choose a coarser column, or some of its values with --groups."
        )
    is_path = by.is_whole_path
    names = short_names(values) if is_path and values else {value: value for value in values}
    value_of = {name: value for value, name in names.items()} | {value: value for value in values}
    # A period's dash is hard to type.
    with_hyphen = {name.replace("–", "-"): name for name in value_of if "–" in name}
    chosen = [n if n in value_of else with_hyphen.get(n, n) for n in grouping.groups or ()]
    if missing := [name for name in chosen if name not in value_of]:
        there = ", ".join(islice(names.values(), 20)) or "none"
        raise InputError(f"--groups: no '{by.typed}' is '{missing[0]}'. There are: {there}.")
    return {value_of[name]: name for name in chosen} if chosen else names
