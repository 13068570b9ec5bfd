"""Read a sheet of uses: a headword and a line in each row, and perhaps a sense."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from polyseme.base.errors import InputError
from polyseme.base.words import word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.formats.metadata import key_named
from polyseme.formats.sheet import MarkedText, headword, holds_forms, pos_in, usages_in
from polyseme.formats.tables import TableRow
from polyseme.inventories import Inventory
from polyseme.languages.detection import detect_language
from polyseme.languages.word_matcher import has_wildcard
from polyseme.uses.locate import Location, locate, report, shared_lemmas, usual_spellings
from polyseme.uses.reader import OnSentence, Reader
from polyseme.uses.sources import metadata_of, peeking
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Listed, Use
from polyseme.word_search.queries import headword_matcher, query_of

_DOCUMENT_COLUMNS = (
    "document", "doc", "document_id", "doc_id", "docname", "newdoc", "reference", "source", "file",
)  # fmt: skip
_MARKING = {"left", "start", "span"}
_DETECTED_FROM = 100


class SheetReader(Reader):
    """Gives a use for each row of the words that are wanted, even if it cannot be placed."""

    names_its_words = True
    is_running_text = False

    @cached_property
    def n_uses(self) -> int:
        with peeking():
            return sum(1 for _ in self._wanted_rows())

    def is_suitable(self) -> bool:
        """A table of texts may have a column called keyword or term by chance."""
        first = self.source.first_row
        if first is None or not self.source.has_headwords:
            return False
        return bool(_MARKING & first.roles.keys()) or not self.request.search or self.n_uses > 0

    def metadata(self) -> Iterator[Mapping[str, str]]:
        return map(metadata_of, self.source.rows())

    def uses(self, on_sentence: OnSentence | None = None) -> Iterator[Use]:
        request, rows = self.request, list(self._wanted_rows())
        uses = [
            replace(use, word=self._asked_as(row) or use.word, group=self.source.corpus)
            for row, use in zip(rows, sheet_uses(request.pipeline, rows), strict=True)
        ]
        del rows
        if request.points or not (request.labels and any(use.label for use in uses)):
            answering, points = request.selection.answering, request.points
            yield from tag_uses(
                request.pipeline, uses, answering, points=points, as_lemmas=request.as_lemmas
            )
            return
        self.has_own_labels = True
        self.notes.append(f"The senses are those of the column '{self.source.sense_column}'.")
        if empty := sum(not use.label for use in uses):
            rows_left = f"{empty:,} row{'s' * (empty > 1)}"
            self.notes.append(f"{self.source.content}: left out, with no sense: {rows_left}.")
        yield from (use for use in uses if use.label)

    def _wanted_rows(self) -> Iterator[TableRow]:
        return (row for row in self.source.rows() if not self.request.search or self._asked_as(row))

    def _asked_as(self, row: TableRow) -> str | None:
        """Which of the user's words the row is of."""
        search, word = self.request.search, _asked_word(row)
        if search is None:
            return None
        if word in search.words:
            return word
        spellings, pos = search.spellings(self.request.pipeline.language), pos_in(row["pos"])
        within = (
            q for m in spellings.matcher.find(word) for q in spellings.queries[word_key(m.word)]
        )
        typed = next((query.typed for query in within if query.allows(pos or query.pos)), None)
        return word if typed and has_wildcard(typed) else typed


def sheet_uses(pipeline: Pipeline, rows: Sequence[TableRow]) -> list[Use]:
    """One for each row, not yet tagged. Doubts are reported."""
    words = _headwords(rows, pipeline.language)
    positions = defaultdict(list)
    for position, word in enumerate(words):
        positions[word].append(position)
    uses: dict[int, Use] = {}
    for word, own in positions.items():
        uses |= zip(own, _uses_of(word, [rows[i] for i in own], pipeline), strict=True)
    in_order = [uses[i] for i in range(len(rows))]
    report((r.place, Location(u.span, u.doubt)) for r, u in zip(rows, in_order, strict=True))
    return in_order


def _asked_word(row: TableRow) -> str:
    """In what `tag --words` wrote, the word that was asked for, and not a multiword round it."""
    asked = row.values[row.header.index("query")] if {"query", "basis"} <= {*row.header} else None
    return " ".join(str(asked).split()) if asked and not has_wildcard(str(asked)) else headword(row)


def _headwords(rows: Sequence[TableRow], language: str | None) -> list[str]:
    words = list(map(_asked_word, rows))
    if rows and holds_forms(rows[0]):
        words = list(map(shared_lemmas(words, language or _language_of(rows)).__getitem__, words))
    return list(map(usual_spellings(words).__getitem__, words))


def _language_of(rows: Sequence[TableRow]) -> str:
    """One line is too short to tell its language by, so many are taken together."""
    texts = (row["sentence"] or row["left"] + row["right"] for row in rows[:_DETECTED_FROM])
    return detect_language(" ".join(texts))


def _uses_of(word: str, rows: Sequence[TableRow], pipeline: Pipeline) -> Iterator[Use]:
    language = pipeline.language or _language_of(rows)
    inventory = pipeline.lexicons.of(language).inventory
    query = query_of(word, inventory, language)
    read = [_text_of(row) if word_key(word) else Location(None, "it has no word") for row in rows]
    texts = [one for one in read if isinstance(one, MarkedText)]
    located = iter(locate(query.word, texts, headword_matcher(word, inventory, language)))
    for row, one in zip(rows, read, strict=True):
        text, location = (
            (one.text, next(located)) if isinstance(one, MarkedText) else (row["sentence"], one)
        )
        metadata, label = metadata_of(row), " ".join(row["sense"].split())
        column = next(filter(None, (key_named(metadata, n) for n in _DOCUMENT_COLUMNS)), "")
        yield Use(
            *(word, text, location.span, f"{row.file}:{row.number}"),
            metadata=metadata,
            document=(metadata[column] or row.place, metadata.get("newdoc")),
            language=language,
            lemma=query.word,
            pos=query.pos or pos_in(row["pos"]),
            doubt=location.doubt,
            label=label,
            listed=_listed(query.word, label, inventory),
        )


def _text_of(row: TableRow) -> MarkedText | Location:
    """Its text, or else why it has no use."""
    try:
        return next(usages_in(row), None) or Location(None, "it has no sentence")
    except InputError as error:
        return Location(None, str(error))


def _listed(word: str, label: str, inventory: Inventory) -> Listed | None:
    sense = inventory.sense_of_key(word, label) if label and not label.isdigit() else None
    if sense is None:
        return Listed(label, label) if label else None
    return Listed.of(sense, inventory)
