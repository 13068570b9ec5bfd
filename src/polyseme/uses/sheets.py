"""Read a sheet of uses: a headword and a line in each row, and perhaps a sense."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from polyseme.base.errors import InputError
from polyseme.base.words import WordKey, folded, word_key
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.formats.metadata import key_named, of_file
from polyseme.formats.sheet import MarkedText, pos_in, usages_in
from polyseme.formats.tables import Row, cell_text
from polyseme.inventories import Inventory
from polyseme.languages.detection import detect_language
from polyseme.uses.labelled import whole_words
from polyseme.uses.use import Listed, Use
from polyseme.word_search.queries import Query, Spellings

logger = logging.getLogger(__name__)

_LOCATING = ("lemma", "word", "sentence", "left", "right", "start", "end", "span")
_DOCUMENT_COLUMNS = ("document", "doc", "document_id", "doc_id", "newdoc", "source", "file")
_DETECTED_FROM = 100


def headword(row: Row) -> str:
    """In a concordance, the word that was asked for."""
    asked = row.values[row.header.index("query")] if {"query", "basis"} <= {*row.header} else None
    return " ".join(str(asked or row["lemma"] or row["word"]).split())


def same_word(word: str) -> WordKey:
    """Alike for headwords that were only typed differently: "bank", "BANK" and "bank."."""
    return word_key(word.rstrip(".,;:"))


def sheet_uses(rows: Sequence[Row], pipeline: Pipeline) -> Iterator[tuple[Row, Use]]:
    """One for each row. If its word cannot be placed, it is reported, and its span is empty."""
    words = _usual_spellings(rows)
    languages = _languages(rows, words, pipeline)
    troubles: dict[str, list[str]] = defaultdict(list)

    @cache
    def spellings_of(word: str) -> Spellings:
        return Spellings([word], pipeline.lexicons.of(languages[word]).inventory, languages[word])

    for row, word in zip(rows, words, strict=True):
        text, span = row["sentence"], (0, 0)
        query = Query(word, word)
        try:
            usage, doubt = _usage(row)
            if usage is None or not word_key(word):
                raise InputError("it has no text" if word_key(word) else "it has no word")
            ((query,),) = spellings_of(word).queries.values()
            span, other = _placed(usage, query.word, spellings_of(word))
            text = usage.text
            if doubt := doubt or other:
                troubles[doubt].append(f"{row.place}: {doubt}")
        except InputError as error:
            troubles["unused"].append(f"{row.place} is not used: {error}")
        inventory = pipeline.lexicons.of(languages[word]).inventory
        metadata = metadata_of(row)
        column = next(filter(None, (key_named(metadata, n) for n in _DOCUMENT_COLUMNS)), "")
        yield (
            row,
            Use(
                word,
                text,
                *span,
                source=f"{row.file}:{row.number}",
                lemma=query.word,
                pos=query.pos or (pos_in(row["pos"]) if row["pos"] else None),
                listed=_listed(query.word, " ".join(row["sense"].split()), inventory),
                language=languages[word],
                document=(metadata[column] or row.place, metadata.get("newdoc")),
                metadata=metadata,
            ),
        )
    for first, *others in troubles.values():
        logger.warning("%s.%s", first, f" So it is with {len(others):,} more." * bool(others))


def _usual_spellings(rows: Sequence[Row]) -> list[str]:
    """Each row's headword, as most of that word's rows type it."""
    typed = list(map(headword, rows))
    commonest: dict[WordKey, str] = {}
    usual = {w: commonest.setdefault(same_word(w), w) for w, _ in Counter(typed).most_common()}
    return [usual[word] for word in typed]


def _languages(rows: Sequence[Row], words: Sequence[str], pipeline: Pipeline) -> dict[str, str]:
    """One line is too short to tell its language by, so each word's lines are taken together."""
    texts: dict[str, list[str]] = defaultdict(list)
    for row, word in zip(rows, words, strict=True):
        if len(own := texts[word]) < _DETECTED_FROM:
            own.append(row["sentence"] or row["left"] + row["right"])
    return {
        word: pipeline.language or detect_language(" ".join(own)) for word, own in texts.items()
    }


def metadata_of(row: Row) -> dict[str, str]:
    locating = {row.header[row.roles[role]] for role in _LOCATING if role in row.roles}
    cells = zip(row.header, map(cell_text, row.values), strict=True)
    return of_file(row.file) | {name: cell for name, cell in cells if name and name not in locating}


def _listed(word: str, label: str, inventory: Inventory) -> Listed | None:
    sense = inventory.named(word, label) if label and not label.isdigit() else None
    if sense is None:
        return Listed(label, label) if label else None
    about = inventory.describe(sense)
    return Listed(sense.key, about.own_name or about.name or sense.key, about.definition)


def _usage(row: Row) -> tuple[MarkedText | None, str]:
    try:
        return next(usages_in(row), None), ""
    except InputError:
        return MarkedText(
            row["sentence"]
        ), "its offsets are not in its text, so the word is looked for"


def _placed(usage: MarkedText, word: str, spellings: Spellings) -> tuple[tuple[int, int], str]:
    """The word's span, and any reason to doubt it."""
    found = [(match.start, match.end) for match in spellings.matcher.find(usage.text)]
    marked = [(a, b) for a, b in found if any(a < end and start < b for start, end in usage.spans)]
    if marked:
        return marked[0], ""
    if usage.spans and not (found and usage.given_by == "marks"):
        start, end = whole_words(usage.text, usage.spans[0])
        form = folded(usage.text[start:end])
        is_akin = usage.given_by == "column" or form[:1] == folded(word)[:1]
        if word_key(form) and (is_akin or not found):
            return (start, end), ""
        if found:
            nearest = min(found, key=lambda span: abs(span[0] - start))
            return nearest, "its offsets miss the word, so the nearest occurrence is taken"
    if not found:
        raise InputError(f"{word!r} was not found in {usage.text.strip()[:60]!r}")
    several = "the word occurs more than once and is not [marked], so the first is taken"
    return found[0], several * (len(found) > 1)
