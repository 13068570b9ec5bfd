"""Write the package's wordnets and affixes, with their index and their licences."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.progress import stage
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row
from polyseme.inventories.shipped import INDEX, WIDESPREAD, Coverage, table_path
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.affixes import Affixes, affix_path
from polyseme.model import Disambiguator
from recipes.wordnets.bitext import translations_of
from recipes.wordnets.counting import study
from recipes.wordnets.findings import Findings
from recipes.wordnets.merging import Merger
from recipes.wordnets.priors import PriorModel, fit_priors, observed
from recipes.wordnets.sources import Source, read_sources
from recipes.wordnets.teacher import Teacher
from recipes.wordnets.translations import TRANSLATIONS_LICENCE, Pair, read_pairs
from recipes.wordnets.wikdict import read_translated_senses

# A word that no wordnet has is guessed among the concepts that this many languages have words for.
_WIDESPREAD_LANGUAGES = 14


def build_wordnets(
    folders: Sequence[Path],
    output: Path,
    affixes: Path,
    *,
    counted: Collection[str] = (),
    work: Path | None = None,
    learns_priors: bool = False,
) -> None:
    """`counted` are the languages whose translations are used. By default all are."""
    with stage("Reading the sources"):
        pairs = read_pairs(folders)
        merger = Merger(read_sources(folders), read_translated_senses(folders))
    codes = sorted(merger.sources)
    translated = [code for code in codes if code in pairs and code in (counted or pairs)]
    for folder in (output, affixes, work or output):
        folder.mkdir(parents=True, exist_ok=True)
    findings = dict(_findings(translated, pairs, merger, work))
    candidates = {}
    with stage("Gathering the evidence", len(translated)) as advance:
        for code in translated:
            _write_affixes(code, findings[code], affixes)
            candidates[code] = merger.candidates(code, findings[code])
            advance(1)
    if learns_priors:
        names = list(candidates[translated[0]].evidence)
        fit_priors(
            names, [observed(candidates[c], findings[c].held_out) for c in translated]
        ).write()
    model, coverages = PriorModel.read(), []
    with stage("Merging", len(codes)) as advance:
        for code in codes:
            own = candidates.pop(code, None) or merger.candidates(code, Findings())
            coverages.append(_write_table(code, own.rows(model.chances(own)), merger, output))
            advance(1)
    _write_index(coverages, merger, output)
    sources = [source for code in codes for source in merger.sources[code]]
    (output / "LICENSES.txt").write_text(_licences(sources, translated), "utf-8")


def _findings(
    codes: Sequence[str], pairs: dict[str, list[Pair]], merger: Merger, work: Path | None
) -> Iterator[tuple[str, Findings]]:
    @cache
    def teacher() -> Teacher:
        return Teacher(Disambiguator.load("en-small"), chain.from_iterable(pairs.values()))

    with stage("Aligning", len(codes)) as advance:
        for code in codes:
            wordnet = merger.listed_wordnet(code)
            kept = work / f"{code}-{_digest(pairs[code], wordnet)}.json" if work else None
            if kept and kept.exists():
                findings = Findings.read(kept)
            else:
                findings = study(list(translations_of(pairs[code], wordnet, teacher())), wordnet)
                if kept:
                    findings.write(kept)
            yield code, findings
            advance(1)


def _digest(pairs: Sequence[Pair], wordnet: LinkedWordnet) -> str:
    """Of what findings are made from, so that changed sources are counted anew."""
    made_from = pairs, wordnet.tables.senses, wordnet.tables.labels.tolist()
    return hashlib.sha256(json.dumps(made_from).encode()).hexdigest()[:12]


def _write_affixes(code: str, findings: Findings, folder: Path) -> None:
    if findings.affixes == Affixes():
        affix_path(code, folder).unlink(missing_ok=True)
    else:
        affix_path(code, folder).write_bytes(findings.affixes.to_bytes())


def _write_table(code: str, rows: list[Row], merger: Merger, output: Path) -> Coverage:
    names = tuple(source.name for source in merger.sources[code])
    heading = Heading(f"{language_named(code).name} wordnet", code, sources=names)
    tables = LinkedTables.of(heading, rows)
    table_path(code, output).write_bytes(tables.to_bytes(6))
    return _coverage(tables, _uses())


def _write_index(coverages: list[Coverage], merger: Merger, output: Path) -> None:
    every = (_wordnet_coverage(), *coverages)
    lines = (json.dumps(asdict(coverage), ensure_ascii=False) for coverage in every)
    (output / INDEX).write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
    np.save(output / WIDESPREAD, np.packbits(merger.languages_of >= _WIDESPREAD_LANGUAGES))


@cache
def _uses() -> NDArray[np.float64]:
    """Each synset's share of the uses that WordNet's makers counted."""
    fields = (line.split() for line in shipped_wordnet().tables.senses)
    labels, counts = np.array([(int(label), int(count)) for _, label, _, count in fields]).T
    return np.asarray(np.bincount(labels, counts) / counts.sum(), np.float64)


def _wordnet_coverage() -> Coverage:
    wordnet = shipped_wordnet()
    keys = wordnet.tables.senses
    sizes = len({key.partition("%")[0] for key in keys}), len(keys), wordnet.n_labels
    return Coverage(wordnet.language, *sizes, 1, 0, [f"{wordnet.name} {wordnet.version}"])


def _coverage(tables: LinkedTables, uses: NDArray[np.float64]) -> Coverage:
    listed = np.flatnonzero(tables.sources)
    synsets = np.unique(tables.labels[listed])
    return Coverage(
        tables.heading.language,
        len({tables.senses[position].partition("\t")[0] for position in listed}),
        len(listed),
        len(synsets),
        round(uses[synsets].sum().item(), 3),
        len(tables.senses) - len(listed),
        list(tables.heading.sources),
    )


def _licences(sources: Sequence[Source], translated: Sequence[str]) -> str:
    """Each licence, under the names of what it covers."""
    covered: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for source in sources:
        covered[source.licence][source.name].add(source.language)
    covered[TRANSLATIONS_LICENCE]["Translated sentences"].update(translated)
    parts = []
    for terms, names in covered.items():
        title = "\n".join(f"{name}: {', '.join(sorted(codes))}" for name, codes in names.items())
        parts.append(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{terms}\n")
    return "\n".join(parts)
