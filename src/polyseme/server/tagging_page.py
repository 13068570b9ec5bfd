"""What the tagging page needs besides the public routes."""

import re
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.results import Document
from polyseme.disambiguator.language_check import english_test
from polyseme.disambiguator.modern import ModernWatch
from polyseme.formats.writers.rows import rows_bytes
from polyseme.inventories.shipped import shipped_languages
from polyseme.languages import language_named
from polyseme.languages.detection import DETECTED_FROM, detect_language
from polyseme.languages.foreign import foreign_language
from polyseme.model import Disambiguator, pipeline_of
from polyseme.server.schemas import SensesRequest, SheetRequest, ShownSense

_SAMPLE = (
    "They were fishing from the muddy river bank. Later she went to the bank to ask for a loan."
)
_SAMPLED_WORDS = 8
_COLUMNS = (
    "word", "sense", "text", "start", "end", "form", "pos", "name", "definition", "status",
    "confidence", "basis",
)  # fmt: skip
_CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "ADV")
_MOST_PARTS = 6
# Each row repeats its sentence, so a small request could ask for a vast sheet.
_LARGEST_SHEET = 200_000_000


def about_model(wsd: Disambiguator) -> dict[str, Any]:
    """`words` are those of a model that tags no others. It keeps no sentence to show them in."""
    pipeline = pipeline_of(wsd)
    inventory = pipeline.parts.inventory
    words = [] if inventory.base else list(dict.fromkeys(inventory.listed.values()))
    lexicon = pipeline.lexicons.of() if wsd.language else None
    dictionary = lexicon.inventory.name if lexicon and lexicon.definitions else None
    sample = _SAMPLE if wsd.language in ("en", None) and not dictionary else ""
    return {
        "name": wsd.name.rpartition("@")[0],
        "dictionary": dictionary,
        "words": words,
        "sample": ", ".join(words[:_SAMPLED_WORDS]) or sample,
        "has_atoms": pipeline.parts.atoms is not None and not dictionary,
    }


def with_notes(wsd: Disambiguator, document: Document) -> dict[str, Any]:
    """The document, its language, and any warning or hint that `tag` would print."""
    language, warning = _language_of(wsd, document.text[:DETECTED_FROM])
    watch = ModernWatch(pipeline_of(wsd))
    if language == "en" and not warning:
        for sentence in document.sentences:
            watch.look_at(sentence.text, sentence.start, sentence.targets)
    return document.to_dict() | {"language": language, "warning": warning, "hint": watch.note}


def _language_of(wsd: Disambiguator, text: str) -> tuple[str, str]:
    """The one that a text is read in, and a warning if its senses will be wrong or missing."""
    pipeline, code, warning = pipeline_of(wsd), wsd.language or detect_language(text), ""
    wordnet = pipeline.parts.inventory.wordnet
    if wsd.language == "en" and wordnet:
        forms = [token.form for token in language_named("en").tokenize(text, 0)]
        if other := foreign_language(forms, english_test(wordnet)):
            warning = (
                f"This looks like {language_named(other).name}, and is read as English, so its "
                f"senses will be wrong. Start polyseme with --model multi --language {other}."
            )
    elif not (wsd.language or pipeline.loading.inventory or code in ("en", *shipped_languages())):
        warning = (
            f"This looks like {language_named(code).name}, which has no wordnet here. "
            "Start polyseme with --inventory, or with --language if that is wrong."
        )
    return code, warning


def every_sense(wsd: Disambiguator, request: SensesRequest) -> list[dict[str, Any]]:
    """Of a word in any part of speech, and of each word of what was taken for a multiword."""
    text, whole = request.text, (request.start, request.end)
    parts = list(re.finditer(r"\w+", text[request.start : request.end]))[:_MOST_PARTS]
    spans = [(request.start + part.start(), request.start + part.end()) for part in parts]
    found: dict[tuple[Any, ...], ShownSense] = {}
    for start, end in [whole] if request.lemma else dict.fromkeys([whole, *spans]):
        lemmas = [request.lemma] if request.lemma else _lemmas(wsd, text, start, end)
        for own in (s for lemma in lemmas for s in wsd.senses(lemma, language=request.language)):
            found[start, end, own.lemma, own.pos, own.sense] = ShownSense(
                word=own.lemma.replace("_", " "),
                sense=own.sense,
                pos=own.pos,
                name=own.own_name or own.name or own.sense,
                definition=own.definition or ", ".join(own.synonyms) or None,
                start=start,
                end=end,
            )
    return [sense.model_dump() for sense in found.values()]


def _lemmas(wsd: Disambiguator, text: str, start: int, end: int) -> list[str]:
    """One for each part of speech, as "saw" is a noun and a form of "see"."""
    lemmas = [wsd.disambiguate(text, start, end, pos=pos).lemma for pos in _CONTENT_TAGS]
    return list(dict.fromkeys([*lemmas, text[start:end].lower()]))


def corrected_sheet(request: SheetRequest) -> bytes:
    """A sheet of uses, which `train` reads."""
    if sum(len(own.text) * len(own.words) for own in request.sentences) > _LARGEST_SHEET:
        raise InputError("The sheet would be too large. Download only the words that you checked.")
    return rows_bytes(_rows(request), request.kind, columns=_COLUMNS)


def _rows(request: SheetRequest) -> Iterator[dict[str, Any]]:
    for sentence in request.sentences:
        for word in sentence.words:
            verdict = "confirmed" if word.sense else "none of these"
            row = word.model_dump() | {
                "text": sentence.text,
                "form": sentence.text[word.start : word.end],
                "status": verdict if word.basis == "person" else "suggested",
                "confidence": word.confidence and round(word.confidence, 3),
            }
            yield {column: row[column] for column in _COLUMNS}
