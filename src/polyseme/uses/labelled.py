"""Read a user's sheets, and find the word in each example."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.base.text import UNSPACED, UNTAGGED, Sentence, Target
from polyseme.base.words import units
from polyseme.corpora.given import GivenRows
from polyseme.corpora.reading import format_of
from polyseme.formats.columns import ReadOptions
from polyseme.formats.recognition import Format, read_table
from polyseme.formats.sheet import SENSE_COLUMNS, MarkedText, SenseRecord, sense_record
from polyseme.formats.tables import Row
from polyseme.formats.wn_lmf import read_wn_lmf
from polyseme.languages import language_named
from polyseme.languages.detection import detect_language
from polyseme.languages.sentences import sentence_around
from polyseme.languages.word_matcher import WordMatcher

logger = logging.getLogger(__name__)

_LANGUAGE_SAMPLE = 500


@dataclass
class Sheets:
    """The usable rows of some files. `unused` has the place and the cause for each other row.

    If it `is_strict`, such a row is an error.
    """

    records: list[SenseRecord] = field(default_factory=list)
    unused: list[tuple[str, str]] = field(default_factory=list)
    language: str | None = None
    is_strict: bool = False

    def reject(self, place: str, cause: object, *, quietly: bool = False) -> None:
        if self.is_strict:
            raise InputError(f"{place} is not used: {cause}. Mend it, or pass skip_bad_rows=True.")
        if not quietly:
            logger.warning("%s is not used: %s.", place, cause)
        self.unused.append((place, str(cause)))

    def add(self, rows: Iterable[Row]) -> None:
        """A concordance may be labelled only in part, so rows with no sense get one line in all."""
        unlabelled = []
        for row in rows:
            try:
                self.records.append(sense_record(row))
            except InputError as error:
                if is_unlabelled := not row["sense"].strip():
                    unlabelled.append(row.place)
                self.reject(row.place, error, quietly=is_unlabelled)
        if unlabelled:
            more = f", and nor have {len(unlabelled) - 1:,} more rows" * (len(unlabelled) > 1)
            logger.warning("%s is not used: it has no sense%s.", unlabelled[0], more)


def read_sheets(
    sources: Sequence[Path | GivenRows],
    options: ReadOptions,
    language: str | None = None,
    *,
    is_strict: bool = False,
) -> Sheets:
    sheets = Sheets(is_strict=is_strict)
    for source in sources:
        before = len(sheets.records)
        if isinstance(source, GivenRows):
            sheets.add(source.rows(options, SENSE_COLUMNS))
        elif format_of(source, options) is Format.WN_LMF:
            records, sheets.language = read_wn_lmf(source, language)
            sheets.records += records
        else:
            with open_bytes(source) as stream:
                sheets.add(read_table(stream, options, SENSE_COLUMNS))
        if len(sheets.records) == before:
            raise InputError(f"{source}: no row has a word, a sense, and a sentence or definition.")
    return sheets


def language_of(sheets: Sheets, named: str | None) -> str:
    if language := named or sheets.language:
        return language_named(language).code
    records = sheets.records[:: len(sheets.records) // _LANGUAGE_SAMPLE + 1]
    texts = (" ".join(u.text for u in r.usages) or f"{r.word} {r.definition}" for r in records)
    language = detect_language(" ".join(texts))
    logger.info("The language is taken to be '%s'. If that is wrong, use --language.", language)
    return language


def usages(sheets: Sheets, language: str) -> Iterator[tuple[SenseRecord, Sentence]]:
    """Each usage as a sentence with one target, whose gold label is the record's sense."""
    for record in sheets.records:
        matcher = WordMatcher([record.word], language, dict.fromkeys(record.forms, record.word))
        for usage in record.usages:
            try:
                yield (
                    record,
                    in_sentence(record, usage.text, _locate(record, usage, matcher), language),
                )
            except InputError as error:
                # A synset's example shows only one of its words.
                if record.synset is None:
                    sheets.reject(record.place, str(error).rstrip("."))


def in_sentence(record: SenseRecord, text: str, span: tuple[int, int], language: str) -> Sentence:
    sentence, tokens = sentence_around(text, *span, language)
    target = Target(tokens, record.word, record.pos or UNTAGGED, record.place, (record.sense,))
    return replace(sentence, targets=(target,), source=record.place)


def _locate(record: SenseRecord, usage: MarkedText, matcher: WordMatcher) -> tuple[int, int]:
    found = [(match.start, match.end) for match in matcher.find(usage.text)]
    marked = [span for span in found if any(_overlap(span, mark) for mark in usage.spans)]
    if usage.spans and not marked and (usage.given_by != "marks" or not found):
        start, end = span = whole_words(usage.text, usage.spans[0])
        form = usage.text[start:end]
        # An irregular form is taken on trust; offsets that miss a word that is there are not.
        if not form.strip() or (found and usage.given_by == "offsets"):
            raise InputError(f"its offsets point at {form!r}, and not at {record.word!r}")
        return span
    if not found:
        raise InputError(
            f"{record.word!r} was not found in {usage.text.strip()[:60]!r}. "
            "Put [brackets] round the form that it has there"
        )
    if len(marked or found) > 1 and record.synset is None:
        logger.warning(
            "%s: %r occurs more than once, and the first is taken. To choose, mark just one: [%s].",
            record.place,
            record.word,
            record.word,
        )
    return (marked or found)[0]


def _overlap(first: tuple[int, int], second: tuple[int, int]) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def whole_words(text: str, span: tuple[int, int]) -> tuple[int, int]:
    """Files disagree on whether an end offset is inclusive, so a span grows to whole words."""
    if UNSPACED.search(text, *span):
        return span
    touched = [(start, end) for _, start, end in units(text) if _overlap((start, end), span)]
    return (touched[0][0], touched[-1][1]) if touched else span
