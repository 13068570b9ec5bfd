"""Put each use in its group and its document, and measure all the text on the way."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from polyseme.base.errors import InputError
from polyseme.base.progress import stage
from polyseme.base.results import Revision
from polyseme.base.text import Sentence
from polyseme.base.words import WordKey
from polyseme.formats.metadata import document_of
from polyseme.questions.collocates import parsed_lemmas, relations_of
from polyseme.questions.grouping import Column
from polyseme.questions.metadata_table import MetadataTable
from polyseme.questions.settings import Grouping
from polyseme.questions.sizes import Sizes
from polyseme.questions.wording import some_of
from polyseme.uses.census import Census, Frequencies, stored_census
from polyseme.uses.locate import same_word
from polyseme.uses.reader import Reader
from polyseme.uses.sources import peeking
from polyseme.uses.tagging import in_category, revised_uses
from polyseme.uses.use import Use
from polyseme.word_search.scheme import OTHER
from polyseme.word_search.selection import Selection


class GroupedCorpus:
    """Its `sizes`, `frequencies` and `files` are complete once its `uses` have been read.

    Where the input has only chosen lines, the frequencies are of those. `decided` counts the uses
    that each language model decided.
    """

    def __init__(self, readers: Sequence[Reader], by: Column | None, grouping: Grouping) -> None:
        self._readers, self._by = readers, by
        self._document = Column(grouping.document, "--document") if grouping.document else None
        self._table: MetadataTable | None = None
        self._searches: set[frozenset[str]] = set()
        self._without_row: Counter[str] = Counter()
        self.sizes, self.frequencies = Sizes(), Frequencies()
        self.files: set[str] = set()
        self.decided: Counter[str] = Counter()
        if grouping.metadata is not None:
            with peeking():
                names = list(next(self._every_metadata(), ["file"]))
            self._table = MetadataTable(grouping.metadata, names)
        try:
            with peeking():
                for column in filter(None, (by, self._document)):
                    column.look_for(self._every_metadata())
        except InputError:
            # A table that matches nothing is the cause, if there is one.
            if self._table:
                self._table.require_a_match()
            raise

    def _every_metadata(self) -> Iterator[Mapping[str, str]]:
        return (self._joined(own) for reader in self._readers for own in reader.metadata())

    def _joined(self, metadata: Mapping[str, str]) -> Mapping[str, str]:
        return self._table.joined(metadata) if self._table else metadata

    def _place(
        self, corpus: str, metadata: Mapping[str, str], own: Hashable
    ) -> tuple[str, Hashable]:
        """The group and the document."""
        self.files.add(metadata.get("file", "<rows>"))
        named = self._document.value(metadata) if self._document else ""
        return self._by.value(metadata) if self._by else corpus, named or own

    def _add(self, corpus: str, s: Sentence, end: int, words: int) -> None:
        group, document = self._place(corpus, self._joined(s.metadata), document_of(s))
        self.sizes.add(group, document, s.start, end, words)

    def _measure(self, corpus: str, is_counted: bool, s: Sentence) -> None:
        words = self.frequencies.add(s.text) if is_counted else 0
        self._add(corpus, s, s.start + len(s.text), words)
        if lemmas := parsed_lemmas(s):
            self.frequencies.lemmas.update(lemmas)

    def _census_of_lines(self, reader: Reader) -> Census | None:
        """Of the text that `tag --words` left out, if it can be measured all the same."""
        with peeking():
            census = stored_census(reader.source) if reader.source.has_chosen_lines else None
        search, language = reader.request.search, reader.request.pipeline.language
        if census is None or (search and search.not_among(census.queries, language)):
            return None
        # Files for different words may be of the same text, which would then count twice.
        self._searches.add(frozenset(census.queries))
        return census if len(self._searches) == 1 else None

    def _take_census(self, reader: Reader) -> bool:
        if (census := reader.census() or self._census_of_lines(reader)) is None:
            return False
        for stretch in census.stretches:
            self._add(reader.source.corpus, stretch.sentence, stretch.end, stretch.words)
        self.frequencies.merge(census.frequencies)
        return True

    def _found(self) -> Iterator[Use]:
        """Every use of every source, with its prediction."""
        readers = self._readers
        spellings: dict[WordKey, str] = {}
        # A lone text does not say how far it has been read, but a sheet's rows can be counted.
        n_uses = readers[0].n_uses if len(readers) == 1 else None
        total = n_uses or len(readers)
        with stage("Reading", total if total > 1 else None) as advance:
            for reader in readers:
                has_census = self._take_census(reader)
                for use in reader.uses(
                    partial(self._measure, reader.source.corpus, not has_census)
                ):
                    if not reader.is_running_text:
                        place = self._place(use.group, self._joined(use.metadata), use.document)
                        self.sizes.add(*place, 0, 0, self.frequencies.add(use.text))
                    if not (reader.is_running_text or reader.request.search):
                        use = replace(use, word=spellings.setdefault(same_word(use.word), use.word))
                    yield use
                    advance(int(bool(n_uses)))
                self.sizes.is_whole_text &= reader.is_whole_text or has_census
                self.sizes.is_running_text &= reader.is_running_text
                advance(int(not n_uses))
        # If `tag --words` finds nothing, its file is empty, and that text's size is not known.
        if self._searches and any(r.source.is_table and not r.source.first_row for r in readers):
            self.sizes.is_whole_text = False

    def uses(self, selection: Selection, revise: Revision | None = None) -> Iterator[Use]:
        """In the categories of the selection's scheme, which the readers do not apply."""
        pipeline = self._readers[0].request.pipeline
        found, scheme = self._found(), selection.scheme
        for use in revised_uses(found, revise, selection.answering) if revise else found:
            if scheme and use.listed and use.prediction and not scheme.has_row_for(use.prediction):
                self._without_row[use.listed.name] += 1
            yield self._placed(in_category(use, selection, pipeline))
        if self._table:
            self._table.require_a_match()

    def _placed(self, use: Use) -> Use:
        """Without its prediction and its tokens, as very many are kept."""
        if use.prediction and use.prediction.decided_by:
            self.decided[use.prediction.decided_by] += 1
        metadata = self._joined(use.metadata)
        group, document = self._place(use.group, metadata, use.document)
        return replace(
            use,
            metadata=metadata,
            group=group,
            document=document,
            relations=relations_of(use),
            prediction=None,
            sentence=None,
        )

    def notes(self) -> list[str]:
        own = [note for reader in self._readers for note in reader.notes]
        if senses := [f"{name} ({n:,})" for name, n in self._without_row.most_common()]:
            own.append(
                f"These senses have no row in the scheme, and so count as '{OTHER}': "
                f"{some_of(senses, 6)}."
            )
        return [*dict.fromkeys(own), *(self._table.notes() if self._table else ())]
