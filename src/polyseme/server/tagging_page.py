"""What the tagging page needs besides the public routes."""

from collections.abc import Iterator, Mapping
from typing import Any

from polyseme.base.results import Alternative, Document, Prediction
from polyseme.formats.writers.rows import rows_bytes
from polyseme.model import Disambiguator, pipeline_of
from polyseme.server.schemas import SheetRequest

_SAMPLE = (
    "They were fishing from the muddy river bank. Later she went to the bank to ask for a loan."
)
_SAMPLED_WORDS = 8
_COLUMNS = (
    "word", "sense", "text", "start", "end", "form", "pos", "name", "definition", "status",
    "confidence", "basis",
)  # fmt: skip


def about_model(wsd: Disambiguator) -> dict[str, Any]:
    """`words` are those of a model that tags no others. It keeps no sentence to show them in."""
    inventory = pipeline_of(wsd).parts.inventory
    words = [] if inventory.base else list(dict.fromkeys(inventory.listed.values()))
    sample = _SAMPLE if wsd.language in ("en", None) else ""
    return {
        "name": wsd.name.rpartition("@")[0],
        "words": words,
        "sample": ", ".join(words[:_SAMPLED_WORDS]) or sample,
        "has_atoms": pipeline_of(wsd).parts.atoms is not None,
    }


def corrected_sheet(document: Document, request: SheetRequest) -> bytes:
    """A sheet of uses, which `train` reads."""
    rows = _rows(document, request.choices)
    wanted = (row for row in rows if row["status"] != "suggested" or not request.only_checked)
    return rows_bytes(wanted, request.kind, columns=_COLUMNS)


def _rows(document: Document, choices: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    for sentence in document.sentences:
        for target in (target for target in sentence.targets if target.sense):
            choice = choices.get(str(target.start))
            ranked: list[Prediction | Alternative] = [target, *target.alternatives]
            senses = {own.sense: own for own in ranked}
            sense = senses.get(target.sense if choice is None else choice)
            status = "suggested" if choice is None else "confirmed" if sense else "none of these"
            values = (
                target.lemma.replace("_", " "),
                sense and sense.sense,
                sentence.text,
                target.start - sentence.start,
                target.end - sentence.start,
                target.text,
                target.pos,
                sense and (sense.own_name or sense.name),
                sense and sense.definition,
                status,
                round(target.confidence or 0, 3) if choice is None else None,
                target.basis if choice is None else "person",
            )
            yield dict(zip(_COLUMNS, values, strict=True))
