"""The object that `polyseme.load` gives."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from polyseme.base.errors import InputError
from polyseme.base.results import Document, Explanation, Prediction, TaggedSentence
from polyseme.base.text import Sentence, universal_tag
from polyseme.disambiguator import storage
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.encoders import Vectors
from polyseme.encoders.pooling import token_vectors
from polyseme.finders import Mention
from polyseme.languages.sentences import sentence_around, split_sentences

if TYPE_CHECKING:
    from polyseme.disambiguator.explanation import Explainer


def open_pipeline(
    model: str | os.PathLike[str] | None, threads: int | None, device: str
) -> Pipeline:
    """Its name ends in a digest of the model, so that a score's signature pins the weights."""
    folder = storage.locate(model)
    name = folder.resolve().name if not isinstance(model, str) or Path(model).exists() else model
    parts, digest = storage.load(folder)
    return Pipeline(parts, f"{name}@{digest}", threads, device)


class Disambiguator:
    """Tags text with senses. Several threads may call one of these at once."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline

    @cached_property
    def _explainer(self) -> "Explainer":
        from polyseme.disambiguator.explanation import Explainer

        return Explainer(self._pipeline)

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        threads: int | None = None,
        device: str = "cpu",
    ) -> "Disambiguator":
        return cls(open_pipeline(model, threads, device))

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        storage.save(self._pipeline.parts, Path(folder), overwrite=overwrite)

    @property
    def name(self) -> str:
        """The model's name and a digest of its contents, as in en-small@1a2b3c4d."""
        return self._pipeline.name

    def __repr__(self) -> str:
        return f"<Disambiguator {self.name}>"

    def __call__(self, text: str) -> Document:
        return next(self.stream([text]))

    def stream(self, texts: Iterable[str]) -> Iterator[Document]:
        """A document for each text, in order. Texts are read some 12,000 words ahead."""
        if isinstance(texts, str):
            raise InputError("stream() takes many texts. For one, call the model: wsd(text).")
        return self._documents(texts)

    def _documents(self, texts: Iterable[str]) -> Iterator[Document]:
        def sentences(text: str) -> Iterator[Sentence]:
            return split_sentences([_checked(text)], language=self._pipeline.parts.language)

        for text, tagged in self._pipeline.tag_documents(texts, sentences):
            found = [TaggedSentence(s.source, s.text, s.start, targets) for s, targets in tagged]
            yield Document(text, found, [target for _, targets in tagged for target in targets])

    def disambiguate(
        self, text: str, start: int, end: int, lemma: str | None = None, pos: str | None = None
    ) -> Prediction:
        """The sense of `text[start:end]`. Its lemma and UPOS tag are worked out unless given."""
        return self._one_target(text, start, end, lemma, pos)[2]

    def explain(
        self, text: str, start: int, end: int, lemma: str | None = None, pos: str | None = None
    ) -> Explanation:
        """As `disambiguate`, with what each atom added to the scores of the two best senses."""
        return self._explainer.explain(*self._one_target(text, start, end, lemma, pos))

    def _one_target(
        self, text: str, start: int, end: int, lemma: str | None, pos: str | None
    ) -> tuple[Vectors, Mention, Prediction]:
        pipeline = self._pipeline
        language, context = pipeline.parts.language, pipeline.parts.context
        sentence, tokens = sentence_around(_checked(text), start, end, language, context)
        (vectors,) = token_vectors(pipeline.encoder, [sentence])
        mention = pipeline.look_up(sentence, vectors, tokens, lemma, pos and universal_tag(pos))
        _, (prediction,) = next(pipeline.decide([sentence], [vectors], [[mention]]))
        return vectors, mention, prediction


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"Expected text as a str, not {type(text).__name__}.")
    return text
