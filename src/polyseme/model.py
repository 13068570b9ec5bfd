"""The object that `polyseme.load` gives."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.numpy

from polyseme.base.errors import InputError
from polyseme.base.explanations import Explanation
from polyseme.base.products import Matrix
from polyseme.base.results import (
    PREDICTION_FIELDS,
    Document,
    ListedSense,
    Prediction,
    Tagged,
    TaggedSentence,
    data_frame,
)
from polyseme.base.text import UNTAGGED, Sentence, Target, universal_tag
from polyseme.disambiguator.lexicons import with_defaults
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import Answering, Loading, ModelName
from polyseme.disambiguator.texts import Text, checked, given
from polyseme.encoders import Vectors
from polyseme.finders import Mention
from polyseme.languages import language_named
from polyseme.languages.sentences import sentence_around
from polyseme.saved import storage
from polyseme.saved.parts import Parts
from polyseme.second_opinion import revised
from polyseme.second_opinion.settings import ASK_BELOW, ASK_PARALLEL, ASK_TIMEOUT, AskOptions
from polyseme.word_search.queries import listed_senses
from polyseme.word_search.selection import Selection

if TYPE_CHECKING:
    from polyseme.base.outputs import PathName
    from polyseme.corpora.given import Data
    from polyseme.disambiguator.explanation import Explainer
    from polyseme.file_jobs.job import Paths
    from polyseme.training.review import Review

Words = str | Iterable[str] | None


class Disambiguator:
    """Tags text with senses. Threads may share one, and it can be sent to another process.

    A model that was just trained on examples has their `review`.
    """

    review: "Review | None" = None

    def __init__(self, parts: Parts, name: str, loading: Loading) -> None:
        self._pipeline = Pipeline(parts, name, loading)

    @classmethod
    def load(
        cls,
        model: ModelName = None,
        *,
        language: str | None = None,
        inventory: str | os.PathLike[str] | None = None,
        guess: bool = True,
        threads: int | None = None,
        device: str = "cpu",
    ) -> "Disambiguator":
        return open_model(Loading(threads, device, model, language, inventory, guess))

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        storage.save(self._pipeline.parts, Path(folder), overwrite=overwrite)

    def __reduce__(self) -> tuple[Any, ...]:
        """Any model but a built-in one travels whole, as its folder may be gone or never made."""
        if is_shipped(self):
            return open_model, (self._pipeline.loading,)
        return _received, (
            *storage.serialised(self._pipeline.parts),
            self._pipeline.parts.card,
            self.name,
            self._pipeline.loading,
        )

    @property
    def name(self) -> str:
        """The model's name and a digest of its contents, as in en-small@1a2b3c4d."""
        return self._pipeline.name

    @property
    def language(self) -> str | None:
        """A code such as `en`; None if it is detected for each document."""
        return self._pipeline.language

    def __repr__(self) -> str:
        return f"<Disambiguator {self.name}>"

    def __call__(
        self,
        text: Text,
        *,
        words: Words = None,
        min_confidence: float = 0,
        min_fit: float = 0,
        coarse: str | None = None,
        language: str | None = None,
        ask: str | None = None,
        ask_url: str | None = None,
        ask_below: float = ASK_BELOW,
        ask_limit: int | None = None,
        ask_dry_run: bool = False,
        ask_parallel: int = ASK_PARALLEL,
        ask_timeout: float = ASK_TIMEOUT,
    ) -> Document:
        """Of a string, a list of tokens, or a list of such lists. The options are `stream`'s."""
        (document,) = self._documents([text], locals())
        return document

    def stream(
        self,
        texts: Iterable[Text],
        *,
        words: Words = None,
        min_confidence: float = 0,
        min_fit: float = 0,
        coarse: str | None = None,
        language: str | None = None,
        ask: str | None = None,
        ask_url: str | None = None,
        ask_below: float = ASK_BELOW,
        ask_limit: int | None = None,
        ask_dry_run: bool = False,
        ask_parallel: int = ASK_PARALLEL,
        ask_timeout: float = ASK_TIMEOUT,
    ) -> Iterator[Document]:
        """A document for each text, in order. Texts are read some 12,000 words ahead.

        `language` saves a model that reads many from detecting it.
        """
        return self._documents(texts, locals())

    def _documents(self, texts: Iterable[Text], keywords: Mapping[str, Any]) -> Iterator[Document]:
        if isinstance(texts, str):
            raise InputError("stream() takes many texts. For one, call the model: wsd(text).")
        if hasattr(texts, "columns"):
            raise InputError('Give one column of the table, as in frame["text"].')
        selection = Selection.of(keywords["words"], Answering.of(keywords))
        language, coarse = keywords["language"], keywords["coarse"]
        code = language_named(language).code if language else self.language
        if self.language not in (None, code):
            raise InputError(f"This model was loaded to read '{self.language}', and not '{code}'.")
        revise = partial(
            revised,
            options=AskOptions.of(keywords),
            lexicons=self._pipeline.lexicons,
            coarse=coarse,
        )
        documents = selection.tag_documents(
            self._pipeline, map(given, texts), lambda text: text.sentences(code), revise
        )
        return (_document(text.text, tagged) for text, tagged in documents)

    def stream_files(
        self,
        paths: "Paths",
        *,
        words: Words = None,
        min_confidence: float = 0,
        min_fit: float = 0,
        coarse: str | None = None,
        sense: Words = None,
        scheme: "Data | None" = None,
        multiwords: str = "keep",
        sort: Words = None,
        sample: int | None = None,
        seed: int = 0,
        text_column: str | None = None,
        encoding: str | None = None,
        input_format: str | None = None,
        ask: str | None = None,
        ask_url: str | None = None,
        ask_below: float = ASK_BELOW,
        ask_limit: int | None = None,
        ask_dry_run: bool = False,
        ask_parallel: int = ASK_PARALLEL,
        ask_timeout: float = ASK_TIMEOUT,
        senses: Words = None,
    ) -> Iterator[TaggedSentence]:
        """The sentences that `tag_files` would write."""
        # The readers would add to the start of every program that tags only strings.
        from polyseme.file_jobs.job import FileJob
        from polyseme.file_jobs.running import stream_job

        return stream_job(FileJob.of(paths, locals()), self._pipeline)

    def tag_files(
        self,
        paths: "Paths",
        output: "PathName | None",
        *,
        format: str | None = None,
        window: int | None = None,
        text: str | None = None,
        words: Words = None,
        min_confidence: float = 0,
        min_fit: float = 0,
        coarse: str | None = None,
        sense: Words = None,
        scheme: "Data | None" = None,
        multiwords: str = "keep",
        sort: Words = None,
        sample: int | None = None,
        seed: int = 0,
        text_column: str | None = None,
        encoding: str | None = None,
        input_format: str | None = None,
        ask: str | None = None,
        ask_url: str | None = None,
        ask_below: float = ASK_BELOW,
        ask_limit: int | None = None,
        ask_dry_run: bool = False,
        ask_parallel: int = ASK_PARALLEL,
        ask_timeout: float = ASK_TIMEOUT,
        senses: Words = None,
    ) -> None:
        """As `polyseme tag PATHS -o OUTPUT`. `senses` is another spelling of `sense`.

        A final slash makes the output a folder, and None is standard output.
        """
        from polyseme.file_jobs.job import FileJob
        from polyseme.file_jobs.running import run_job

        run_job(FileJob.of(paths, locals()), self._pipeline)

    def to_frame(
        self,
        texts: Iterable[Text],
        *,
        words: Words = None,
        min_confidence: float = 0,
        min_fit: float = 0,
        coarse: str | None = None,
        language: str | None = None,
        ask: str | None = None,
        ask_url: str | None = None,
        ask_below: float = ASK_BELOW,
        ask_limit: int | None = None,
        ask_dry_run: bool = False,
        ask_parallel: int = ASK_PARALLEL,
        ask_timeout: float = ASK_TIMEOUT,
    ) -> Any:
        """A pandas DataFrame with a row for each target. `row` is its text's index."""
        documents = self._documents(texts, locals())
        index = texts.index if hasattr(texts, "iloc") else count()  # type: ignore[attr-defined]
        rows = (
            {"row": row, **target.to_dict()}
            for document, row in zip(documents, index, strict=False)
            for target in document.targets
        )
        return data_frame(rows, ["row", *PREDICTION_FIELDS])

    def senses(
        self, word: str, pos: str | None = None, *, language: str | None = None
    ) -> list[ListedSense]:
        """The senses of a lemma, in the inventory's order."""
        inventory = self._pipeline.lexicons.of(language).inventory
        found = listed_senses(checked(word), pos and universal_tag(pos), inventory)
        return [
            ListedSense(
                s.key, s.lemma, s.pos, inventory.examples(s), **asdict(inventory.describe(s))
            )
            for s in found
        ]

    def embed(self, text: str, start: int, end: int) -> Vectors:
        """The point of `text[start:end]`: a vector of length 1."""
        point: Vectors = self.embed_many([(text, start, end)])[0]
        return point

    def embed_many(self, uses: Iterable[tuple[str, int, int]]) -> Matrix:
        """A row for each (text, start, end), or for each row of a concordance or its DataFrame."""
        if hasattr(uses, "columns"):
            from polyseme.uses.sources import marked_spans

            uses = marked_spans(uses)
        located = (self._around(*use) for use in uses)
        return self._pipeline.points(
            replace(s, targets=(Target(at, "", UNTAGGED),)) for s, at in located
        )

    def disambiguate(
        self, text: str, start: int, end: int, lemma: str | None = None, pos: str | None = None
    ) -> Prediction:
        """The sense of `text[start:end]`. Its lemma and UPOS tag are worked out unless given."""
        return self._one_target(text, start, end, lemma, pos)[-1]

    def explain(
        self,
        text: str,
        start: int,
        end: int,
        lemma: str | None = None,
        pos: str | None = None,
        *,
        atoms: bool = True,
    ) -> Explanation:
        """As `disambiguate`, with what spoke for the best sense and what for the next."""
        return self._explainer.explain(*self._one_target(text, start, end, lemma, pos), atoms=atoms)

    @cached_property
    def _explainer(self) -> "Explainer":
        # SciPy takes longer to import than a sentence takes to tag.
        from polyseme.disambiguator.explanation import Explainer

        return Explainer(self._pipeline)

    def _around(self, text: str, start: int, end: int) -> tuple[Sentence, tuple[int, ...]]:
        return sentence_around(
            checked(text), start, end, self.language, self._pipeline.parts.context
        )

    def _one_target(
        self, text: str, start: int, end: int, lemma: str | None, pos: str | None
    ) -> tuple[Sentence, Vectors, Mention, Prediction]:
        pipeline = self._pipeline
        sentence, tokens = self._around(text, start, end)
        (sentence,) = pipeline.check_language([sentence])
        vectors = pipeline.encoded(sentence)
        mention = pipeline.look_up(sentence, vectors, tokens, lemma, pos and universal_tag(pos))
        _, (prediction,) = next(pipeline.decide([sentence], [vectors], [[mention]]))
        return sentence, vectors, mention, prediction


def open_model(loading: Loading, *, reads_variable: bool = True) -> Disambiguator:
    loading = with_defaults(loading, reads_variable=reads_variable)
    model = loading.model
    folder = storage.locate(model)
    is_by_name = isinstance(model, str) and not Path(model).exists()
    parts, digest = storage.load(folder)
    name = model if is_by_name else folder.resolve().name
    return Disambiguator(parts, f"{name}@{digest}", loading)


def model_of(model: Disambiguator | ModelName, loading: Loading) -> Disambiguator:
    """For the functions that take a model, or else its name and the options of `load`."""
    if not isinstance(model, Disambiguator):
        return open_model(replace(loading, model=model))
    if chosen := list(loading.chosen()):
        name = chosen[0].removeprefix("--").removeprefix("no-")
        raise InputError(f"The model is loaded already. Give {name}= to polyseme.load().")
    return model


def pipeline_of(wsd: Disambiguator) -> Pipeline:
    """The model's workings, for the rest of the package. They are not public."""
    return wsd._pipeline


def is_shipped(wsd: Disambiguator) -> bool:
    """Whether it is a built-in model, which its name alone opens again."""
    return pipeline_of(wsd).loading.model in (None, *storage.built_in_names())


def _document(text: str, tagged: list[Tagged]) -> Document:
    sentences = [TaggedSentence(s.source, s.text, s.start, targets) for s, targets in tagged]
    return Document(text, sentences, [target for _, targets in tagged for target in targets])


def _received(
    manifest: dict[str, Any], content: bytes, card: str, name: str, loading: Loading
) -> Disambiguator:
    parts, _ = storage.deserialised(manifest, safetensors.numpy.load(content), card)
    return Disambiguator(parts, name, loading)
