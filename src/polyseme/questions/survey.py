"""Read a whole corpus for a question, and hold each word's uses."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.base.text import UNSPACED, Sentence
from polyseme.base.words import WordKey
from polyseme.formats.metadata import document_of
from polyseme.model import Disambiguator, pipeline_of
from polyseme.questions.grouping import Column, in_natural_order, short_names
from polyseme.questions.profiles import counted
from polyseme.questions.settings import Asking
from polyseme.questions.sizes import Sizes
from polyseme.uses.find import reader_of
from polyseme.uses.locate import same_word
from polyseme.uses.reader import Reader, Request
from polyseme.uses.sources import Source, metadata_of, peeking
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Use
from polyseme.word_search.selection import Selection

# Of each word in each group, when the whole vocabulary is ranked.
KEPT_FOR_RANKING = 100
_MOST_GROUPS = 1000
_WORD = re.compile(rf"{UNSPACED.pattern}|\w[^\s/—–]*")


@dataclass
class Survey:
    """`rows` has every use in the order of the input, unless only a sample `is_ranked`."""

    wsd: Disambiguator
    groups: list[str]
    sizes: Sizes
    notes: list[str]
    is_ranked: bool
    rows: list[Use] = field(default_factory=list)
    words: dict[str, list[Use]] = field(default_factory=dict)
    totals: Counter[tuple[str, str]] = field(default_factory=Counter)

    def uses(self, word: str) -> list[Use]:
        return self.words[word]

    def points(self, word: str) -> Matrix:
        """At half precision, as there may be very many."""
        return np.array([use.point for use in self.words[word]], np.float16)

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
    pipeline = pipeline_of(wsd)
    as_lemmas = points and pipeline.parts.is_multilingual
    request = Request(pipeline, selection, points=points, as_lemmas=as_lemmas)
    readers = [
        reader_of(source, replace(request, labels=not _is_by_sense(source, by)))
        for source in sources
    ]
    is_ranked = not (selection.words or all(reader.names_its_words for reader in readers))
    if is_ranked and all(source.is_table and not source.first_row for source in sources):
        raise InputError(f"{sources[0].content}: it has no rows.")
    if is_ranked and not points:
        raise InputError("Name the words to count, as in --words bank,cell.")
    for column in filter(None, (by, document)):
        with peeking():
            _look_for(column, readers)
    sizes = Sizes()
    totals: Counter[tuple[str, str]] = Counter()
    uses = _kept(_grouped(readers, by, document, sizes), totals, asking.seed if is_ranked else None)
    if as_lemmas and any(reader.is_running_text for reader in readers):
        with stage("Reading the lines again"):
            again = tag_uses(pipeline, uses, as_lemmas=True)
            uses = [
                replace(u, span=a.span, point=a.point) for u, a in zip(uses, again, strict=True)
            ]
    names = _group_names(sizes.groups, sources, by, asking)
    sizes.rename(names)
    notes = list(dict.fromkeys(note for reader in readers for note in reader.notes))
    result = Survey(wsd, list(names.values()), sizes, notes, is_ranked)
    result.totals.update({(w, names[g]): n for (w, g), n in totals.items() if g in names})
    result.words = {word: [] for word in selection.words or ()}
    for use in uses:
        is_kept = use.span and use.group in names
        if is_kept and use.group != names[use.group]:
            use = replace(use, group=names[use.group])
        result.rows.append(use)
        if is_kept:
            result.words.setdefault(use.word, []).append(use)
    if by and (ungrouped := sum(n for (_, group), n in totals.items() if not group)):
        result.notes.append(
            f"Left out, with no value for '{by.typed}': {counted(ungrouped, 'use')}."
        )
    return result


def _is_by_sense(source: Source, by: Column | None) -> bool:
    """A sheet's column cannot give both the groups and the senses that are counted in them."""
    row, column = source.first_row, source.sense_column
    return bool(by and row and column and by.key(metadata_of(row)) == column)


def _look_for(column: Column, readers: Sequence[Reader]) -> None:
    """So that a mistyped name is refused before any tagging. The first sentence mostly has it."""
    for metadata in (metadata for reader in readers for metadata in reader.metadata()):
        column.value(metadata)
        if column.is_found:
            return
    column.require()


def _grouped(
    readers: Sequence[Reader], by: Column | None, document: Column | None, sizes: Sizes
) -> Iterator[Use]:
    """Every use, in its group and document. All the text that is read is measured in `sizes`."""
    spellings: dict[WordKey, str] = {}

    def place(corpus: str, metadata: Mapping[str, str], own: Hashable) -> tuple[str, Hashable]:
        named = document.value(metadata) if document else ""
        return by.value(metadata) if by else corpus, named or own

    def measure(corpus: str, s: Sentence) -> None:
        group, own = place(corpus, s.metadata, document_of(s))
        sizes.add(group, own, s.start, s.start + len(s.text), len(_WORD.findall(s.text)))

    # A lone text does not say how far it has been read, but a sheet's rows can be counted.
    n_uses = readers[0].n_uses if len(readers) == 1 else None
    total = n_uses or len(readers)
    with stage("Reading", total if total > 1 else None) as advance:
        for reader in readers:
            for use in reader.uses(partial(measure, reader.source.corpus)):
                word, (group, own) = use.word, place(use.group, use.metadata, use.document)
                if not reader.is_running_text:
                    sizes.add(group, own, 0, 0, 0)
                if not (reader.is_running_text or reader.request.search):
                    word = spellings.setdefault(same_word(word), word)
                yield replace(
                    use, word=word, group=group, document=own, prediction=None, sentence=None
                )
                advance(int(bool(n_uses)))
            sizes.is_whole_text &= reader.is_whole_text
            sizes.is_running_text &= reader.is_running_text
            advance(int(not n_uses))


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
