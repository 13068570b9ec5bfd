"""Read what `tag` wrote as JSON or Parquet, and take its senses as they are."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

from polyseme.base.results import PREDICTION_FIELDS, Alternative, Prediction
from polyseme.base.text import UNTAGGED, Sentence
from polyseme.formats.jsonl import SELECTION_FIELD
from polyseme.formats.tables import TableRow
from polyseme.uses.reader import Answers, Reader
from polyseme.uses.sources import cell_named, not_tagged, stored_sentence
from polyseme.word_search.queries import Query
from polyseme.word_search.search import Hit
from polyseme.word_search.selection import Selection

logger = logging.getLogger(__name__)

_OF_THE_SENSE = ("sense", "synset", "name", "own_name", "supersense", "definition", "ili", "oewn")


class StoredReader(Reader):
    names_its_words = True

    def is_suitable(self) -> bool:
        """Points, coarse senses and folded multiwords are not stored, and need the model."""
        request, selection = self.request, self.request.selection
        needs_model = request.points or selection.answering.coarse or selection.multiwords == "fold"
        return self.source.is_tagged and not needs_model

    def sentences(self) -> Iterator[Sentence]:
        search, language = self.request.search, self.request.pipeline.language
        asked: set[str] = set()
        for row in self.source.rows():
            sentence = replace(stored_sentence(row), language=language)
            if option := cell_named(row, SELECTION_FIELD):
                self.is_whole_text = False
                self.notes.append(
                    f"{self.source.content} has only the lines that `tag {option}` chose. "
                    "Its counts and shares are of those, and not of the corpus."
                )
            asked.update(_values(row, "query"))
            spelled = " ".join([sentence.text, *_values(row, "lemma")])
            if search is None or search.may_be_in(spelled, language):
                answers = Answers(_predictions(row, self.request.selection))
                sentence = replace(sentence, origin=answers)
            yield sentence
        if asked and search and (others := search.not_among(asked, language)):
            logger.warning(
                "%s was tagged with --words, and may lack lines and senses of %s. Give the texts.",
                self.source.content,
                ", ".join(others),
            )

    def hits(self, sentence: Sentence, predictions: Sequence[Prediction]) -> list[Hit]:
        if self.request.search:
            return super().hits(sentence, predictions)
        return [Hit(Query(p.query or p.lemma, p.lemma), p.spans[0], p) for p in predictions]

    def selected(self) -> Iterator[Sentence]:
        """As `tag` would have given them, with a target for each use and for nothing else."""
        for sentence in self.sentences():
            if isinstance(sentence.origin, Answers):
                targets = {
                    target.spans: replace(target, query=hit.query.typed)
                    for hit in reversed(self.hits(sentence, sentence.origin.predictions))
                    for target in [hit.prediction or _unanswered(sentence, hit)]
                }
                yield replace(sentence, origin=Answers([targets[s] for s in sorted(targets)]))


def _unanswered(sentence: Sentence, hit: Hit) -> Prediction:
    return bare_target(sentence.slice(*hit.span), hit.span, hit.query.word, None)


def bare_target(form: str, span: tuple[int, int], lemma: str, pos: str | None) -> Prediction:
    """A target with no sense."""
    nothing: dict[str, Any] = dict.fromkeys(
        ("sense", "synset", "name", "supersense", "definition", "confidence", "id")
    )
    return Prediction(
        *(*span, form, lemma, pos or UNTAGGED),
        synonyms=(),
        alternatives=(),
        basis="unknown-word",
        spans=(span,),
        **nothing,
    )


def _values(row: TableRow, name: str) -> list[str]:
    """One field of each target, which is far quicker than rebuilding them."""
    try:
        return [str(t[name]) for t in cell_named(row, "targets") if t.get(name) is not None]
    except (AttributeError, TypeError):
        raise not_tagged(row) from None


def _predictions(row: TableRow, selection: Selection) -> list[Prediction]:
    try:
        return [_prediction(target, selection) for target in cell_named(row, "targets")]
    except (AttributeError, KeyError, TypeError, ValueError):
        raise not_tagged(row) from None


def _prediction(target: dict[str, Any], selection: Selection) -> Prediction:
    """One that is not sure enough loses its sense, unless a language model settled it."""
    known = {name: target[name] for name in PREDICTION_FIELDS if name in target}
    known["spans"] = tuple((int(start), int(end)) for start, end in target["spans"])
    known["synonyms"] = tuple(target["synonyms"])
    known["alternatives"] = tuple(
        Alternative(**other | {"synonyms": tuple(other.get("synonyms") or ())})
        for other in target["alternatives"]
    )
    if selection.scheme:
        known["query"] = known.get("query") or (known["lemma"] if selection.words else None)
        return selection.categorised(Prediction(**known))
    answering = selection.answering
    bars = {"confidence": answering.min_confidence, "fit": answering.min_fit}
    is_unsure = any(target.get(n) is not None and target[n] < bar for n, bar in bars.items())
    if is_unsure and target["sense"] and not target.get("decided_by"):
        # As when the model withholds an answer, the best sense is the first alternative.
        best = Alternative(
            **{f.name: known[f.name] for f in fields(Alternative) if f.name in known}
        )
        known |= dict.fromkeys(_OF_THE_SENSE) | {"synonyms": (), "group": None, "guessed": False}
        known["alternatives"] = (best, *known["alternatives"])
    return Prediction(**known)
