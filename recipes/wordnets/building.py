"""Write the package's wordnets, with their index and their licences."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from simplemma.strategies.dictionaries import DefaultDictionaryFactory

from polyseme.base.files import open_bytes
from polyseme.base.progress import stage
from polyseme.formats.decoding import decode_blocks
from polyseme.inventories.linked_tables import Heading, LinkedTables
from polyseme.inventories.shipped import INDEX, WIDESPREAD, Coverage, table_path
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.readings import dictionary_code
from recipes.wordnets.merging import Merger
from recipes.wordnets.sources import Source, read_sources

# A word that no wordnet has is guessed among the concepts that this many languages have words for.
_WIDESPREAD_LANGUAGES = 14


def build_wordnets(folders: Sequence[Path], output: Path) -> None:
    with stage("Reading the sources"):
        sources = read_sources(folders)
        merger = Merger(sources)
    output.mkdir(parents=True, exist_ok=True)
    uses, coverages = _uses(), [_wordnet_coverage()]
    with stage("Merging", len(merger.sources)) as advance:
        for code in sorted(merger.sources):
            names = tuple(source.name for source in merger.sources[code])
            heading = Heading(f"{language_named(code).name} wordnet", code, sources=names)
            tables = LinkedTables.of(heading, merger.merged(code, _vocabulary(code)))
            table_path(code, output).write_bytes(tables.to_bytes(6))
            coverages.append(_coverage(tables, uses))
            advance(1)
    lines = (json.dumps(asdict(coverage), ensure_ascii=False) for coverage in coverages)
    (output / INDEX).write_text("[\n" + ",\n".join(lines) + "\n]\n", "utf-8")
    np.save(output / WIDESPREAD, np.packbits(merger.languages_of >= _WIDESPREAD_LANGUAGES))
    (output / "LICENSES.txt").write_text(_licences(sources), "utf-8")


def _vocabulary(language: str) -> set[str]:
    code = dictionary_code(language)
    return set(DefaultDictionaryFactory(0).get_dictionary(code).values()) if code else set()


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


def _licences(sources: Sequence[Source]) -> str:
    """Each publisher's licence file as it came, under the names of what it covers."""
    covered: dict[Path, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for source in sources:
        covered[source.licence][source.name].append(source.language)
    parts = []
    for path, names in covered.items():
        title = "\n".join(f"{name}: {', '.join(sorted(codes))}" for name, codes in names.items())
        with open_bytes(path) as stream:
            terms = "".join(decode_blocks(stream)).replace("\r", "").strip()
        parts.append(f"{'=' * 80}\n{title}\n{'=' * 80}\n\n{terms}\n")
    return "\n".join(parts)
