"""A model, sources and words in; uses out."""

from collections.abc import Iterable, Iterator

from polyseme.base.text import Sentence
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.uses.indexed import IndexReader
from polyseme.uses.reader import OnSentence, Reader, Request
from polyseme.uses.sheets import SheetReader
from polyseme.uses.sources import Source
from polyseme.uses.stored import StoredReader
from polyseme.uses.use import Use
from polyseme.word_search.selection import Selection

# The first that is suitable reads a source. The last takes any, and tags its text.
_READERS = (IndexReader, SheetReader, StoredReader, Reader)


def find(
    pipeline: Pipeline,
    sources: Iterable[Source],
    selection: Selection,
    *,
    points: bool = False,
    context: bool = False,
    labels: bool = True,
    as_lemmas: bool = False,
    on_sentence: OnSentence | None = None,
) -> Iterator[Use]:
    """The uses of the selected words, or of all, lazily and in the order of the sources.

    Each has its sense, and if asked its point and the `context` round its sentence. Without
    `points`, stored tags are taken as they are, and so are a sheet's own `labels`. `as_lemmas` is
    as in `tag_uses`, for a sheet's rows. `on_sentence` is shown every sentence of running text.
    """
    request = Request(pipeline, selection, points, context, labels, as_lemmas)
    for source in sources:
        yield from reader_of(source, request).uses(on_sentence)


def reader_of(source: Source, request: Request) -> Reader:
    """For whoever must know what kind of source it is, as well as its uses."""
    readers = (kind(source, request) for kind in _READERS)
    return next(reader for reader in readers if reader.is_suitable())


def sentences_of(source: Source, request: Request) -> Iterator[Sentence]:
    """For a concordance, which has a line for every occurrence: a sheet's rows are only texts."""
    if source.is_index:
        return IndexReader(source, request).sentences()
    stored = StoredReader(source, request)
    return stored.selected() if stored.is_suitable() else Reader(source, request).sentences()
