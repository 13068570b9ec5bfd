"""`nlp.add_pipe("polyseme")`.

spaCy imports this module whenever it looks for a component, so the model is imported late.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.tokens import Token as SpacyToken

from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Token

if TYPE_CHECKING:
    from polyseme.disambiguator.pipeline import Pipeline

MULTIWORDS = "multiwords"
_EXTENSIONS = ("sense", "synset", "sense_confidence")

for _name in _EXTENSIONS:
    if not SpacyToken.has_extension(_name):
        SpacyToken.set_extension(_name, default=None)


@Language.factory(
    "polyseme",
    default_config={"model": None, "threads": None, "device": "cpu"},
    assigns=[*(f"token._.{name}" for name in _EXTENSIONS), "doc.spans"],
)
def make_component(
    nlp: Language, name: str, model: str | None, threads: int | None, device: str
) -> "SenseTagger":
    return SenseTagger(model, threads, device)


class SenseTagger:
    """The model is loaded at first use, so that `from_disk` can still say where it is."""

    def __init__(self, model: str | Path | None, threads: int | None, device: str) -> None:
        self._model, self._threads, self._device = model, threads, device

    def __reduce__(self) -> tuple[Any, ...]:
        return SenseTagger, (self._model, self._threads, self._device)

    @cached_property
    def _pipeline(self) -> "Pipeline":
        from polyseme.disambiguator.model import open_pipeline

        return open_pipeline(self._model, self._threads, self._device)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Batches are sized in tokens, so `batch_size` has no effect."""
        for doc, tagged in self._pipeline.tag_documents(docs, self._sentences):
            _annotate(doc, [prediction for _, own in tagged for prediction in own])
            yield doc

    def _sentences(self, doc: Doc) -> Iterable[Sentence]:
        from polyseme.languages.tokenised import in_sentences, sentence_of

        tokens, text = _tokens(doc), doc.text
        if doc.has_annotation("SENT_START"):
            return [sentence_of(text, tokens[span.start : span.end]) for span in doc.sents]
        return in_sentences(text, tokens, self._pipeline.parts.language)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """A built-in model is kept by name; any other is copied, so that the pipeline is whole."""
        from polyseme.disambiguator import storage

        folder = storage.locate(self._model)
        if folder.parent != storage.BUILT_IN:
            storage.save(storage.load(folder)[0], Path(path), overwrite=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "SenseTagger":
        if Path(path).is_dir():
            self._model = Path(path).resolve()
            self.__dict__.pop("_pipeline", None)
        return self


def _tokens(doc: Doc) -> list[Token]:
    return [Token(t.text, t.idx, t.idx + len(t), t.lemma_ or None, t.pos_ or None) for t in doc]


def _annotate(doc: Doc, predictions: list[Prediction]) -> None:
    """Values are plain strings and numbers, which every one of spaCy's serialisers can hold."""
    from polyseme.languages.tokenised import covered

    tokens = _tokens(doc)
    multiwords = []
    for token in doc:
        if token._.sense is not None:
            token._.sense = token._.synset = token._.sense_confidence = None
    for found in (prediction for prediction in predictions if prediction.sense):
        parts = covered(tokens, found)
        for token in (doc[i] for part in parts for i in part if not doc[i].is_space):
            token._.sense, token._.synset = found.sense, found.synset
            token._.sense_confidence = found.confidence
        if sum(map(len, parts)) > 1:
            labels = (str(found.sense), found.synset or "")
            multiwords += [
                Span(
                    doc, part.start, part.stop, labels[0], kb_id=labels[1], span_id=str(parts[0][0])
                )
                for part in parts
            ]
    doc.spans[MULTIWORDS] = multiwords
