"""Tag only some words, and answer only when sure enough."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, filterfalse
from typing import Any, TypeVar

from polyseme.base.errors import InputError
from polyseme.base.options import names_in
from polyseme.base.results import Prediction, Revision, Tagged
from polyseme.base.text import Sentence
from polyseme.base.words import word_key
from polyseme.corpora.given import Data
from polyseme.disambiguator.pipeline import Pipeline
from polyseme.disambiguator.settings import EVERY_ANSWER, Answering
from polyseme.inventories import Inventory
from polyseme.languages.sentences import split_sentences
from polyseme.languages.word_matcher import has_wildcard
from polyseme.word_search.queries import listed_senses, names_whole, query_of
from polyseme.word_search.scheme import Scheme
from polyseme.word_search.search import Search

logger = logging.getLogger(__name__)

D = TypeVar("D")
Lists = str | Iterable[str] | None
Splitter = Callable[[Iterable[str], str, str | None], Iterator[Sentence]]

_END_OF_DOCUMENT = Sentence("", (), ())


@dataclass(frozen=True)
class Selection:
    """With `senses`, only the targets that have one of them are kept.

    If it `annotates`, every token gets a lemma and a tag. A `scheme` turns senses into categories.
    `multiwords` says what becomes of a word that is part of one, if not kept: fold or omit.
    """

    words: tuple[str, ...] | None = None
    answering: Answering = EVERY_ANSWER
    senses: tuple[str, ...] | None = None
    annotates: bool = False
    scheme: Scheme | None = None
    multiwords: str | None = None

    @classmethod
    def of(
        cls,
        words: Lists,
        answering: Answering,
        senses: Lists = None,
        *,
        scheme: Data | None = None,
        multiwords: str = "keep",
    ) -> "Selection":
        """From lists that are separated by commas."""
        named = _items(words)
        if named is not None and not (named and all(map(word_key, named))):
            raise InputError("--words is empty. List lemmas, as in --words bank,plant")
        if (wanted := _items(senses)) == ():
            raise InputError("--sense is empty. Name one, as in --sense bank.n.01")
        if multiwords not in ("keep", "fold", "omit"):
            raise InputError(f"--multiwords takes keep, fold or omit, not {multiwords!r}.")
        if multiwords == "fold" and not named:
            raise InputError("--multiwords fold needs --words, to know what to fold them into.")
        if scheme is not None and answering.coarse:
            raise InputError("--scheme and --coarse both gather senses. Give one.")
        # A folder's journal takes an unset option for that of an earlier release.
        how = None if multiwords == "keep" else multiwords
        categories = None if scheme is None else Scheme(scheme)
        return cls(named, answering, wanted, scheme=categories, multiwords=how)

    @classmethod
    def of_keywords(cls, keywords: Mapping[str, Any]) -> "Selection":
        """From those of a public function. Some call `sense` by its older name, `senses`."""
        given = keywords.get
        return cls.of(
            given("words"),
            Answering.of(keywords),
            given("senses") if given("sense") is None else given("sense"),
            scheme=given("scheme"),
            multiwords=given("multiwords", "keep"),
        )

    @cached_property
    def _checked(self) -> set[str]:
        return set()

    def check(self, inventory: Inventory) -> None:
        """It speaks once, however many files are tagged."""
        if inventory.language in self._checked:
            return
        self._checked.add(inventory.language)
        if self.scheme:
            self.scheme.check(inventory, self.words or ())
        for typed in filterfalse(has_wildcard, self.words or ()):
            query = query_of(typed, inventory, inventory.language)
            senses = listed_senses(query.word, None, inventory)
            if not any(query.allows(sense.pos) or not sense.pos for sense in senses):
                logger.warning("The model has no senses for '%s'.", typed)
            elif query.is_inflected:
                logger.info("'%s' is taken for '%s', in all its forms.", typed, query.word)

    def search(self, pipeline: Pipeline) -> Search | None:
        folds = self.multiwords == "fold"
        return Search(self.words, pipeline.lexicons, folds) if self.words else None

    def splitter(self, pipeline: Pipeline) -> Splitter:
        """For a reader, so that it tokenises no text that cannot hold one of the words."""
        search = self.search(pipeline)
        return partial(split_sentences, sieve=search.may_be_in if search else None)

    def tag(
        self,
        pipeline: Pipeline,
        sentences: Iterable[Sentence],
        *,
        keeps_all: bool = False,
        keeps_vectors: bool = False,
    ) -> Iterator[Tagged]:
        """Every command's sentences are tagged here.

        Those without the words are never encoded, and are left out unless it `keeps_all`.
        """
        if pipeline.language:
            self.check(pipeline.lexicons.of().inventory)
        sentences = pipeline.check_language(sentences)
        if self.words and not keeps_all:
            sentences = (sentence for sentence in sentences if sentence.tokens)
        tagged = pipeline.tag(
            sentences,
            self.search(pipeline),
            self.answering,
            annotates=self.annotates,
            keeps_vectors=keeps_vectors,
        )
        if self.scheme:
            tagged = ((sentence, list(map(self.categorised, own))) for sentence, own in tagged)
        return self.filtered(tagged, keeps_all=keeps_all)

    def by_sense(self) -> "Selection":
        """With no scheme, and then no least confidence: a category may be surer than its senses."""
        return replace(self, scheme=None, answering=EVERY_ANSWER) if self.scheme else self

    def categorised(self, p: Prediction) -> Prediction:
        return self.scheme.categorised(p, self.answering) if self.scheme else p

    def tag_documents(
        self,
        pipeline: Pipeline,
        documents: Iterable[D],
        sentences_of: Callable[[D], Iterable[Sentence]],
        revise: Revision = iter,
    ) -> Iterator[tuple[D, list[Tagged]]]:
        """Batches run across documents, which are read two batches ahead and no further."""
        waiting: deque[D] = deque()

        def sentences() -> Iterator[Sentence]:
            for document in documents:
                waiting.append(document)
                yield from (sentence for sentence in sentences_of(document) if sentence.tokens)
                yield _END_OF_DOCUMENT

        tagged: list[Tagged] = []
        for sentence, predictions in revise(self.tag(pipeline, sentences(), keeps_all=True)):
            if sentence.tokens:
                tagged.append((sentence, predictions))
            else:
                yield waiting.popleft(), tagged
                tagged = []

    def keeps(self, p: Prediction | None) -> bool:
        """Whether it has one of the `senses`, if any are named, and is no multiword to omit."""
        if p and self.multiwords == "omit" and p.basis != "unknown-word":
            asked = (names_whole(word, p.lemma) for word in self.words or [p.query or ""])
            if len(word_key(p.lemma)) > 1 and not any(asked):
                return False
        return not self.senses or (p is not None and any(_has(p, sense) for sense in self.senses))

    def filtered(self, tagged: Iterable[Tagged], *, keeps_all: bool = False) -> Iterator[Tagged]:
        for sentence, predictions in tagged:
            if self.senses or self.multiwords == "omit":
                kept = list(map(self.keeps, predictions))
                sentence = replace(sentence, targets=tuple(compress(sentence.targets or (), kept)))
                predictions = list(compress(predictions, kept))
            if predictions or keeps_all or not (self.words or self.senses):
                yield sentence, predictions


def _items(lists: Lists) -> tuple[str, ...] | None:
    if lists is None:
        return None
    return tuple(dict.fromkeys(names_in(lists if isinstance(lists, str) else ",".join(lists))))


def _has(p: Prediction, sense: str) -> bool:
    names = (p.sense, p.name, p.own_name, p.synset, p.supersense, p.ili, p.oewn, p.group)
    return sense.casefold() in (name.casefold() for name in names if name)


EVERYTHING = Selection()
