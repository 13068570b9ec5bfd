"""Which corpus and which model a result comes from."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from math import isclose
from pathlib import PurePath

from polyseme import __version__
from polyseme.base.outputs import PathName
from polyseme.base.plurals import counted
from polyseme.inventories import Inventory
from polyseme.questions.sizes import Sizes
from polyseme.questions.wording import some_of
from polyseme.uses.reader import Reader, Request
from polyseme.uses.sources import peeking
from polyseme.uses.stored import StoredReader
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Use
from polyseme.word_search.selection import EVERYTHING

_LINES_TAGGED_AGAIN = 8


@dataclass(frozen=True)
class Provenance:
    """`model` was loaded, and `tagger` says whose senses were counted, which may be another's."""

    model: str
    tagger: str
    corpus: str
    seed: int
    inputs: Sequence[PathName]


def corpus_name(files: Collection[str], sizes: Sizes) -> str:
    """By its documents' files, so that stored tags are named as the texts are."""
    levels = zip(*(PurePath(file).parts for file in files), strict=False)
    shared = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    name = str(PurePath(*shared)) if shared else some_of(sorted(files)) or "no text"
    size = counted(sizes.n_all_documents, "document")
    if sizes.is_whole_text:
        return f"{name} ({size}, {counted(sum(map(sizes.words, sizes.groups)), 'word')})"
    return f"{name} (chosen lines of {size})" if sizes.is_running_text else name


def tagger_name(readers: Sequence[Reader], model: str, inventory: Inventory | None) -> str:
    stored = next((reader for reader in readers if isinstance(reader, StoredReader)), None)
    if stored and not _is_by_this_model(stored):
        return f"the model that wrote {stored.source.content} (name it with --model)"
    labelled = (reader.source for reader in readers if reader.has_own_labels)
    taggers = [f"the column '{source.sense_column}' of {source.content}" for source in labelled]
    if len(taggers) < len(readers):
        senses = " ".join(filter(None, (inventory.name, inventory.version))) if inventory else ""
        taggers.append(f"the model {model} (polyseme {__version__}{'; ' * bool(senses)}{senses})")
    return some_of(taggers)


def _is_by_this_model(reader: StoredReader) -> bool:
    """Stored tags do not name their model, but no other would give them the same figures."""
    pipeline = reader.request.pipeline
    every = StoredReader(reader.source, Request(pipeline, EVERYTHING)).uses()
    with peeking():
        stored = list(islice(filter(_figure, every), _LINES_TAGGED_AGAIN))
    again = tag_uses(pipeline, stored, points=False)
    pairs = zip(map(_figure, stored), map(_figure, again), strict=True)
    # A line that was read with its neighbours, or cut into other tokens, may differ.
    return 2 * sum(isclose(old, new, abs_tol=1e-4) for old, new in pairs) >= len(stored)


def _figure(use: Use) -> float:
    """Its fit or its confidence. 0 if that is so near 1 that any model might give it."""
    p = use.prediction
    figure = (p.fit or p.confidence or 0) if p and p.alternatives and len(p.spans) == 1 else 0
    return figure if figure < 0.999 else 0
