"""`induce`: the senses that a word has in a corpus, whatever the dictionary says."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from polyseme.base.outputs import PathName
from polyseme.base.plurals import counted
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.corpora.given import Data
from polyseme.formats.columns import ReadOptions
from polyseme.model import Words, pipeline_of
from polyseme.questions.collocates import collocates
from polyseme.questions.examples import good_examples
from polyseme.questions.profiles import (
    SenseProfile,
    WordProfile,
    cautions,
    shares_of,
)
from polyseme.questions.reports.blocks import Cell, HeadingBlock, ReportBlock, TableBlock
from polyseme.questions.reports.drawing import Figure
from polyseme.questions.reports.words import WordsReport
from polyseme.questions.settings import Clustering
from polyseme.questions.sizes import FEWEST_LINES, distinct, lines_of
from polyseme.questions.statistics.clustering import (
    MOST_CLUSTERED,
    Labels,
    centres,
    cluster,
    landmarks_of,
    sample_of,
)
from polyseme.questions.statistics.maps import MOST_MAPPED
from polyseme.questions.study import Model, Study
from polyseme.questions.survey import Survey, survey
from polyseme.uses.stored import bare_target
from polyseme.uses.use import Use

# Below this mean fit, a cluster is taken for a sense that the inventory lacks.
_LEAST_FIT = 0.5
_FEWEST_FOR_NEW, _DOUBTFUL_LINES, _RANKED = 3, 2, 30
_HARMLESS_ROLES = {"id", "pos"}


def induce(
    data: Data,
    words: Words = None,
    *,
    clusters: int | None = None,
    min_uses: int = 10,
    by: str | None = None,
    groups: Words = None,
    metadata: Data | None = None,
    date_order: str | None = None,
    document: str | None = None,
    seed: int = 0,
    multiwords: str = "keep",
    top: int = 10,
    examples: int = 3,
    title: str | None = None,
    labels: Mapping[str, str] | str | None = None,
    show: Words = None,
    min_confidence: float = 0,
    min_fit: float = 0,
    coarse: str | None = None,
    model: Model = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
) -> "InducedSenses":
    """Senses found with no dictionary. The options are those of `polyseme induce`."""
    arguments = locals()
    clustering, study = Clustering.of(arguments), Study.of(arguments, needs_senses=False)
    return induce_senses(survey(study, study.sources(data), points=True), clustering)


@dataclass(frozen=True, repr=False)
class InducedSenses(WordsReport):
    """Its table has a row for each use, and is a sheet that `train` takes as it is."""

    title = "Senses induced"
    columns = ("word", "sense", "text", "start", "end")

    is_ranked: bool
    _uses: Sequence[Use] = field(compare=False)

    def word_fields(self, word: WordProfile) -> dict[str, Any]:
        names = ("sense", "count", "nearest", "fit", "is_new", "shares", "collocates")
        senses = [sense.fields(*names, "typical", "doubtful") for sense in word.senses]
        return {"uses": word.uses, "outside": word.outside, "senses": senses}

    def summary(self, word: WordProfile) -> str:
        return counted(word.uses, "use") + f" in {counted(len(word.senses), 'cluster')}" * bool(
            word.uses
        )

    def figures(self) -> list[Figure]:
        return list(filter(None, map(self.map_of, self.words[: self.top])))

    def overview(self) -> Iterator[ReportBlock]:
        if not self.is_ranked:
            yield from super().overview()
            return
        listed = [word for word in self.words if _is_listed(word)][:_RANKED]
        yield HeadingBlock("Listed words", "by how much of their use no listed sense fits")
        rows: list[list[Cell]] = [
            [
                self.link(w),
                w.outside,
                f"{w.outside:.0%}",
                f"{w.uses:,}",
                ", ".join(_strangest(w).collocates[:5]),
            ]
            for w in listed
            if w.outside is not None
        ]
        yield TableBlock(
            ["word", "", "outside", "uses", "near its strangest cluster"], rows, (0, 1, 4), 2
        )
        if unlisted := [word for word in self.words if not _is_listed(word)][:_RANKED]:
            names = ", ".join(f"{word.word} ({word.uses:,})" for word in unlisted)
            yield HeadingBlock("Not listed at all", names)

    def _labelled(self) -> Iterator[tuple[Use, SenseProfile | None]]:
        senses = {
            id(use): word.senses[label]
            for word in self.words
            for use, label in zip(word.lines, word.labels, strict=True)
        }
        if self.is_ranked:
            return ((use, senses[id(use)]) for word in self.words for use in word.lines)
        return ((use, senses.get(id(use))) for use in self._uses)

    def rows(self) -> Iterator[dict[str, Any]]:
        for use, sense in self._labelled():
            nearest = sense and sense.nearest
            yield {
                "word": use.lemma or use.word,
                "sense": sense and sense.sense,
                "text": use.text,
                "start": use.start if sense else None,
                "end": use.end if sense else None,
                "form": use.form if sense else "",
                "nearest": nearest and nearest.name,
                "nearest_definition": nearest and nearest.definition,
                "is_new": sense and sense.is_new,
                "source": use.source,
                **{_carried(name): value for name, value in use.metadata.items()},
            }

    def records(self) -> Iterator[dict[str, Any]]:
        """As `tag` writes them, with the cluster for the sense."""
        for use, sense in self._labelled():
            targets = []
            if sense:
                span = use.offset + use.start, use.offset + use.end
                target = bare_target(use.form, span, use.lemma, use.pos)
                target = replace(target, sense=sense.sense, name=sense.name, basis="model")
                target = replace(target, definition=sense.gloss, fit=use.fit, query=use.word)
                targets.append(target.to_dict() | sense.fields("nearest", "is_new"))
            line = {"source": use.source, "text": use.text, "start": use.offset}
            yield line | {"targets": targets, "metadata": dict(use.metadata)}


def _carried(name: str) -> str:
    """A column that `train` would mistake for one of ours gets a prefix."""
    has_role = ReadOptions().roles([name]).keys() - _HARMLESS_ROLES
    is_ours = name in ("form", "nearest", "nearest_definition", "is_new")
    return f"input {name}" if has_role or is_ours else name


def _is_listed(word: WordProfile) -> bool:
    return 2 * sum(use.fit != 0 for use in word.lines) > len(word.lines)


def _strangest(word: WordProfile) -> SenseProfile:
    return max(word.senses, key=lambda sense: sense.count * (1 - (sense.fit or 0)))


def induce_senses(survey: Survey, clustering: Clustering) -> InducedSenses:
    chosen = survey.frequent(clustering.min_uses)
    words = []
    with (
        stage("Clustering", len(chosen)) as advance,
        threadpool_limits(pipeline_of(survey.wsd).loading.threads),
    ):
        for word in chosen:
            words.append(induced(word, survey, clustering))
            advance(1)
    if survey.is_ranked:
        words.sort(key=lambda word: (not _is_listed(word), -(word.outside or 0), -word.uses))
    notes = survey.notes + survey.ranking_notes(clustering.min_uses)
    shared = (words, survey.groups, notes, survey.provenance, survey.study.style)
    return InducedSenses(*shared, survey.is_ranked, survey.rows)


def induced(word: str, survey: Survey, clustering: Clustering) -> WordProfile:
    uses = survey.uses(word)
    originals = distinct(uses)
    notes = cautions(uses, originals, survey.groups)
    if not uses:
        return WordProfile(word, 0, notes=tuple(notes))
    points = survey.points(word)
    firsts, copy_of = lines_of(uses)
    labels = np.zeros(len(uses), np.intp)
    if len(firsts) >= FEWEST_LINES or clustering.clusters:
        # They are concepts of English, and split the senses of Russian words too finely.
        landmarks = (
            None if pipeline_of(survey.wsd).parts.is_multilingual else landmarks_of(survey.wsd)
        )
        found = cluster(
            points[firsts],
            n_clusters=clustering.clusters,
            landmarks=landmarks,
            topics=survey.topics_of([uses[i] for i in firsts]),
            seed=survey.grouping.seed,
        )
        labels = found[copy_of]
    else:
        notes.append("So few lines cannot show its senses, and are left as one cluster.")
    if len(uses) < survey.total(word):
        notes.append(f"The figures are of a sample of {counted(len(uses), 'use')}.")
    elif len(firsts) > MOST_CLUSTERED:
        notes.append(
            f"The clusters were found in a sample of {MOST_CLUSTERED:,} lines, "
            "and each other line went to the nearest."
        )
    shares = shares_of(uses, labels, int(labels.max()) + 1, originals, survey.groups, survey.sizes)
    members = [firsts[labels[firsts] == label] for label in range(len(shares))]
    near = [collocates([uses[i] for i in own], survey.frequencies) for own in members]
    middles = centres(points[firsts], labels[firsts])
    senses = []
    for label, own in enumerate(members):
        name, count = f"{word}#{label + 1}", int((labels == label).sum())
        typical, doubtful = _telling_lines(
            uses, points, own, middles, label, survey.study.style.examples
        )
        sense = SenseProfile(name, name, None, count, shares[label], near[label], typical, doubtful)
        senses.append(_beside_the_inventory(sense, [uses[i] for i in own]))
    fit = _mean_fit([uses[i] for i in firsts]) if len(firsts) >= FEWEST_LINES else None
    on_map = firsts[sample_of(len(firsts), MOST_MAPPED, survey.grouping.seed)]
    return WordProfile(
        word,
        survey.total(word),
        tuple(senses),
        tuple(notes),
        outside=None if fit is None else 1 - fit,
        lines=uses,
        labels=labels.tolist(),
        mapped=(on_map, points[on_map]) if len(on_map) >= FEWEST_LINES else None,
    )


def _telling_lines(
    uses: Sequence[Use], points: Matrix, own: Labels, middles: Matrix, label: int, n: int
) -> tuple[tuple[Use, ...], tuple[Use, ...]]:
    """Those nearest the centre, and those that another cluster has most claim to."""
    # Unlike `@`, this makes no copy of the points at full precision.
    likeness = np.einsum("nd,kd->nk", points[own], middles)
    margins = likeness[:, label] - np.delete(likeness, label, 1).max(1, initial=0)
    typical = good_examples(
        [uses[i] for i in own[np.argsort(-likeness[:, label], kind="stable")]], n
    )
    unsure = (uses[i] for i in own[np.argsort(margins, kind="stable")[:_DOUBTFUL_LINES]])
    return typical, tuple(use for use in unsure if use not in typical)


def _mean_fit(uses: Sequence[Use]) -> float | None:
    fits = [use.fit for use in uses if use.fit is not None]
    return float(np.mean(fits)) if 2 * len(fits) > len(uses) else None


def _beside_the_inventory(sense: SenseProfile, uses: Sequence[Use]) -> SenseProfile:
    votes = Counter(use.listed for use in uses if use.listed)
    nearest, fit, is_new = max(votes, key=votes.__getitem__, default=None), _mean_fit(uses), None
    if fit is not None and (len(uses) >= _FEWEST_FOR_NEW or nearest is None):
        is_new = fit < _LEAST_FIT
    return replace(sense, nearest=None if is_new else nearest, fit=fit, is_new=is_new)
