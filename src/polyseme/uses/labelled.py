"""Read sheets of senses and their examples, for training and for scoring."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.corpora.given import GivenRows
from polyseme.corpora.reading import format_of
from polyseme.formats.columns import ReadOptions
from polyseme.formats.recognition import Format, read_table
from polyseme.formats.sheet import SENSE_COLUMNS, MarkedText, SenseRecord, sense_record
from polyseme.formats.tables import TableRow
from polyseme.formats.wn_lmf import read_wn_lmf
from polyseme.inventories import Inventory
from polyseme.inventories.shipped import wordless
from polyseme.inventories.wordnet import shipped_wordnet
from polyseme.languages import language_named
from polyseme.languages.detection import detect_language
from polyseme.uses.locate import Location, locate, report, shared_lemmas, usual_spellings
from polyseme.uses.use import Use
from polyseme.word_search.queries import headword_matcher, without_tag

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

    def labelling_models(self) -> Counter[str]:
        """How many of the rows each language model labelled."""
        return Counter(record.decided_by for record in self.records if record.decided_by)

    def reject(self, place: str, cause: object, *, quietly: bool = False) -> None:
        if self.is_strict:
            raise InputError(f"{place} is not used: {cause}. Mend it, or pass skip_bad_rows=True.")
        if not quietly:
            logger.warning("%s is not used: %s.", place, cause)
        self.unused.append((place, str(cause)))

    def add(self, rows: Iterable[TableRow]) -> None:
        """A concordance may be labelled only in part, so rows with no sense get one line in all."""
        unlabelled, guessed = [], []
        for row in rows:
            try:
                self.records.append(sense_record(row))
                if "status" in row.header and row.values[row.header.index("status")] == "suggested":
                    guessed.append(row.place)
            except InputError as error:
                if is_unlabelled := not row["sense"].strip():
                    unlabelled.append(row.place)
                self.reject(row.place, error, quietly=is_unlabelled)
        if unlabelled:
            more = f", and nor have {len(unlabelled) - 1:,} more rows" * (len(unlabelled) > 1)
            logger.warning("%s is not used: it has no sense%s.", unlabelled[0], more)
        if guessed:
            logger.warning(
                "%d row(s), such as %s, have the status 'suggested': their senses are a model's "
                "own guesses, and count as right. Delete any that you have not checked.",
                len(guessed),
                guessed[0],
            )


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
    labelled_by = sheets.labelling_models()
    for model, n in labelled_by.items():
        logger.warning("%d rows are model-labelled, by %s, and may be wrong.", n, model)
    if labelled_by and (others := [it.place for it in sheets.records if not it.decided_by]):
        logger.warning(
            "%d row(s), such as %s, have no decided_by. If their questions failed or were not "
            "asked, they hold polyseme's own guesses: ask again, check them or delete them.",
            len(others),
            others[0],
        )
    return sheets


def language_of(sheets: Sheets, named: str | None) -> str:
    if language := named or sheets.language:
        return language_named(language).code
    records = sheets.records[:: len(sheets.records) // _LANGUAGE_SAMPLE + 1]
    texts = (" ".join(u.text for u in r.usages) or f"{r.word} {r.definition}" for r in records)
    language = detect_language(" ".join(texts))
    logger.info("The language is taken to be '%s'. If that is wrong, use --language.", language)
    return language


def labelled_uses(sheets: Sheets, language: str) -> list[Use]:
    """The examples whose word can be placed, in order, each with its label and its `sentence`.

    The others are rejected. In the sheets' records, each headword becomes its lemma.
    """
    inventory = shipped_wordnet() if language == "en" else wordless(language)
    words = _headwords(sheets.records, language)
    untagged = cache(lambda word: without_tag(word, inventory))
    for i, (word, record) in enumerate(zip(words, sheets.records, strict=True)):
        if record.synset is None:
            lemma, pos = untagged(word)
            sheets.records[i] = replace(record, word=lemma, pos=pos or record.pos)
    locations = _locations(words, sheets.records, inventory, language)
    uses, doubts = [], []
    for word, record, own in zip(words, sheets.records, locations, strict=True):
        for usage, location in zip(record.usages, own, strict=True):
            use = Use(
                *(word, usage.text, location.span, record.place),
                language=language,
                lemma=record.word,
                pos=record.pos,
                doubt=location.doubt,
                label=record.sense,
            )
            try:
                uses += [replace(use, sentence=use.in_sentence())] if use.span else []
            except InputError as error:
                location = Location(None, str(error).rstrip("."))
            # A synset's example shows only one of its words, so the others are not missed.
            if record.synset is None:
                doubts.append((record.place, location))
    for place, location in doubts:
        if location.span is None:
            sheets.reject(place, location.doubt, quietly=True)
    report(doubts)
    return uses


def _headwords(records: Sequence[SenseRecord], language: str) -> list[str]:
    """A sheet may type one word in several ways. In a wordnet, each spelling is meant."""
    lemmas = shared_lemmas((record.word for record in records if record.is_form), language)
    words = [lemmas[record.word] if record.is_form else record.word for record in records]
    usual = usual_spellings(words)
    return [w if r.synset else usual[w] for w, r in zip(words, records, strict=True)]


def _locations(
    words: Sequence[str], records: Sequence[SenseRecord], inventory: Inventory, language: str
) -> list[list[Location]]:
    """For each record, those of its examples."""
    texts: dict[tuple[str, str, tuple[str, ...]], list[MarkedText]] = defaultdict(list)
    keys = [(word, r.word, r.forms) for word, r in zip(words, records, strict=True)]
    for key, record in zip(keys, records, strict=True):
        texts[key] += record.usages
    found = {
        (word, lemma, forms): iter(
            locate(lemma, own, headword_matcher(word, inventory, language, forms))
        )
        for (word, lemma, forms), own in texts.items()
        if own
    }
    return [[next(found[key]) for _ in r.usages] for key, r in zip(keys, records, strict=True)]
