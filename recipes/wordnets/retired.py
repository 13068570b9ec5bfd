"""Keep the senses that a release listed and today's wordnets do not, for users' older models."""

from pathlib import Path

import numpy as np

from polyseme.inventories.linked_tables import Heading, LinkedTables
from polyseme.inventories.shipped import retired_path, shipped_languages, table_path, wordnet_of


def build_retired(earlier: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for code in shipped_languages():
        if not table_path(code, earlier).exists():
            continue
        old, new = LinkedTables.from_bytes(table_path(code, earlier).read_bytes()), wordnet_of(code)
        kept = _listed(new.tables)
        rows = [old.row(at) for pair, at in _listed(old).items() if pair not in kept]
        # A Chinese word may still be found, through its other script.
        rows = [it for it in rows if all(s.label != it.label for s in new.every_sense(it.lemma))]
        if rows:
            tables = LinkedTables.of(Heading(new.name, code, is_extension=True), rows)
            retired_path(code, output).write_bytes(tables.to_bytes(9))


def _listed(tables: LinkedTables) -> dict[tuple[str, int], int]:
    """The position of each pair of a spelling and a label."""
    labels = tables.labels.tolist()
    return {
        (tables.senses[at].partition("\t")[0], labels[at]): at
        for at in np.flatnonzero(tables.sources).tolist()
    }
