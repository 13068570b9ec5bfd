"""Write the package's wordnets and affixes, with their index and their licences."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from polyseme.base.progress import stage
from polyseme.inventories.linked_tables import Heading, LinkedTables, Row
from polyseme.inventories.shipped import INDEX, WIDESPREAD, Coverage, table_path
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.affixes import Affixes, affix_path
from polyseme.model import Disambiguator
from recipes.wordnets.affix_learning import without_open_endings
from recipes.wordnets.bitext import translations_of
from recipes.wordnets.choices import Option
from recipes.wordnets.counting import Findings, study
from recipes.wordnets.held_out import held_out_sample, remembering, with_points, write_held_out
from recipes.wordnets.merging import Merger
from recipes.wordnets.priors import fit_priors, sense_choices
from recipes.wordnets.sources import Source, read_sources
from recipes.wordnets.teacher import Teacher
from recipes.wordnets.translations import TRANSLATIONS_LICENCE, Pair, read_pairs

# A word that no wordnet has is guessed among the concepts that this many languages have words for.
_WIDESPREAD_LANGUAGES = 14


def build_wordnets(folders: Sequence[Path], output: Path, affixes: Path, held_out: Path) -> None:
    with stage("Reading the sources"):
        sources, pairs = read_sources(folders), read_pairs(folders)
        merger = Merger(sources)
    teacher = Teacher(
        Disambiguator.load("en-small"), (pair for own in pairs.values() for pair in own)
    )
    codes, multi = sorted(merger.sources), remembering(Disambiguator.load("multi"))
    for folder in (output, affixes):
        folder.mkdir(parents=True, exist_ok=True)
    candidates, sentences = {}, []
    choices: list[list[Option]] = []
    with stage("Aligning", len(codes)) as advance:
        for code in codes:
            findings = _findings(code, pairs.get(code, []), merger, teacher)
            _write_affixes(code, findings, affixes)
            candidates[code] = merger.candidates(code, findings)
            sentences += (sample := list(held_out_sample(findings.held_out, code)))
            choices += sense_choices(candidates[code], with_points(sample, multi))
            advance(1)
    write_held_out(sentences, held_out)
    weights, coverages = fit_priors(choices), []
    with stage("Merging", len(codes)) as advance:
        for code in codes:
            rows = candidates.pop(code).rows(weights)
            coverages.append(_write_table(code, rows, merger, output))
            advance(1)
    _write_index(coverages, weights, merger, output)
    (output / "LICENSES.txt").write_text(_licences(sources, sorted(pairs)), "utf-8")


def _write_affixes(code: str, findings: Findings, folder: Path) -> None:
    if (affixes := findings.affixes) != Affixes():
        affixes = without_open_endings(affixes) if language_named(code).linking_letters else affixes
        affix_path(code, folder).write_bytes(affixes.to_bytes())


def _write_table(code: str, rows: list[Row], merger: Merger, output: Path) -> Coverage:
    names = tuple(source.name for source in merger.sources[code])
    heading = Heading(f"{language_named(code).name} wordnet", code, sources=names)
    tables = LinkedTables.of(heading, rows)
    table_path(code, output).write_bytes(tables.to_bytes(6))
    return _coverage(tables, _uses())


def _write_index(
    coverages: list[Coverage], weights: dict[str, float], merger: Merger, output: Path
) -> None:
    every = (_wordnet_coverage(), *coverages)
    lines = (json.dumps(asdict(coverage), ensure_ascii=False) for coverage in every)
    (output / INDEX).write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
    (output / "priors.json").write_text(json.dumps(weights, indent=1) + "\n")
    np.save(output / WIDESPREAD, np.packbits(merger.languages_of >= _WIDESPREAD_LANGUAGES))


def _findings(code: str, pairs: list[Pair], merger: Merger, teacher: Teacher) -> Findings:
    if not pairs:
        return Findings()
    wordnet = merger.listed_wordnet(code)
    return study(list(translations_of(pairs, wordnet, teacher)), wordnet)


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
