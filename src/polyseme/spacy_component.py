"""`nlp.add_pipe("polyseme")`.

spaCy imports this module whenever it looks for a component, so the model is imported late.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.tokens import Token as SpacyToken

from polyseme.base.results import Prediction
from polyseme.base.text import Sentence, Token
from polyseme.disambiguator.settings import Answering, Loading

if TYPE_CHECKING:
    from polyseme.model import Disambiguator

MULTIWORDS = "multiwords"
_EXTENSIONS = ("sense", "synset", "sense_confidence", "sense_prediction")

for _name in _EXTENSIONS:
    if not SpacyToken.has_extension(_name):
        SpacyToken.set_extension(_name, default=None)


_LOADING = {"model": None, "language": None, "inventory": None, "guess": True}
# Pipelines that people run on text in any language.
_UNTELLING = ("xx", "en")


@Language.factory(
    "polyseme",
    default_config={
        **_LOADING,
        "threads": None,
        "device": "cpu",
        "words": None,
        **asdict(Answering()),
    },
    assigns=[*(f"token._.{name}" for name in _EXTENSIONS), "doc.spans"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    language: str | None,
    inventory: str | None,
    guess: bool,
    threads: int | None,
    device: str,
    words: list[str] | None,
    min_confidence: float,
    min_fit: float,
    coarse: str | None,
) -> "SenseTagger":
    loading = Loading(threads, device, model, language, inventory, guess)
    return SenseTagger(loading, words, Answering(min_confidence, min_fit, coarse))


class SenseTagger:
    """The model is loaded at first use, so that `from_disk` can still say where it is."""

    def __init__(self, loading: Loading, words: list[str] | None, answering: Answering) -> None:
        self._loading, self._words, self._answering = loading, words, answering

    def __reduce__(self) -> tuple[Any, ...]:
        return SenseTagger, (self._loading, self._words, self._answering)

    @cached_property
    def _wsd(self) -> "Disambiguator":
        from polyseme.model import open_model

        return open_model(self._loading)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """Batches are sized in tokens, so `batch_size` has no effect."""
        from polyseme.model import pipeline_of
        from polyseme.word_search.selection import Selection

        selection = Selection.of(self._words, self._answering)
        for doc, tagged in selection.tag_documents(pipeline_of(self._wsd), docs, self._sentences):
            _annotate(doc, [prediction for _, own in tagged for prediction in own])
            yield doc

    def _sentences(self, doc: Doc) -> Iterable[Sentence]:
        from polyseme.languages.tokenised import in_sentences, sentence_of

        tokens, text = _tokens(doc), doc.text
        language = self._wsd.language or (None if doc.lang_ in _UNTELLING else doc.lang_)
        if not doc.has_annotation("SENT_START"):
            return in_sentences(text, tokens, language)
        sentences = (sentence_of(text, tokens[span.start : span.end]) for span in doc.sents)
        return [replace(sentence, language=language) for sentence in sentences]

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """A built-in model is kept by name; any other is copied, so that the pipeline is whole."""
        from polyseme.model import is_shipped

        if not is_shipped(self._wsd):
            self._wsd.save(path, overwrite=True)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "SenseTagger":
        if Path(path).is_dir():
            self._loading = replace(self._loading, model=Path(path).resolve())
            self.__dict__.pop("_wsd", None)
        return self


def _tokens(doc: Doc) -> list[Token]:
    return [Token(t.text, t.idx, t.idx + len(t), t.lemma_ or None, t.pos_ or None) for t in doc]


def _annotate(doc: Doc, predictions: list[Prediction]) -> None:
    """Values are plain data, which every one of spaCy's serialisers can hold."""
    from polyseme.languages.tokenised import covered

    tokens = _tokens(doc)
    multiwords = []
    for token in doc:
        if token._.sense_prediction is not None or token._.sense is not None:
            token._.sense = token._.synset = None
            token._.sense_confidence = token._.sense_prediction = None
    for found in predictions:
        parts, whole = covered(tokens, found), found.to_dict()
        for token in (doc[i] for part in parts for i in part if not doc[i].is_space):
            token._.sense, token._.synset, token._.sense_prediction = (
                found.sense,
                found.synset,
                whole,
            )
            token._.sense_confidence = found.confidence if found.sense else None
        if found.sense and sum(map(len, parts)) > 1:
            labels = (str(found.sense), found.synset or "")
            multiwords += [
                Span(
                    doc, part.start, part.stop, labels[0], kb_id=labels[1], span_id=str(parts[0][0])
                )
                for part in parts
            ]
    doc.spans[MULTIWORDS] = multiwords
