"""What a model tags one language with: an inventory, its scorer and its finder."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from polyseme.base.errors import InputError, ModelError
from polyseme.base.text import Sentence
from polyseme.classifiers.calibration import Scores
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.corpora.examples import example_vectors
from polyseme.disambiguator.settings import INVENTORY_VARIABLE, MODERN, WORDNET, Loading
from polyseme.encoders import Encoder, Vectors
from polyseme.encoders.pooling import span_vector
from polyseme.finders import Finder, FinderFactory, Mention
from polyseme.finders.every_token import TokenFinder
from polyseme.finders.own_words import ExtendedFinder, GlossaryFinder
from polyseme.finders.scorer import Scorer
from polyseme.inventories import Inventory, Sense
from polyseme.languages import language_named
from polyseme.saved.parts import Parts
from polyseme.saved.storage import built_in_names

if TYPE_CHECKING:
    from polyseme.definitions.scorer import DefinitionScorer
    from polyseme.inventories.dictionary import Dictionary
    from polyseme.inventories.linked import LinkedWordnet

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lexicon:
    """One language's inventory, with what finds its words and scores its senses.

    A dictionary's senses are scored by their `definitions`, and have no rows in the `scorer`.
    """

    inventory: Inventory
    scorer: Scorer
    finder_factory: FinderFactory | None
    guess: Callable[[list[Mention], Vectors], list[Mention]] | None = None
    definitions: "DefinitionScorer | None" = None

    def scores(self, uses: Sequence[tuple[Sentence, Mention, Vectors]]) -> list[Scores]:
        """The scores of each mention's candidates. The vectors are those of its whole sentence."""
        if self.definitions:
            return [judgement.scores for judgement in self.definitions.judge(uses)]
        spans = [span_vector(vectors, mention.target.tokens) for _, mention, vectors in uses]
        return self.scorer.scores(spans, [mention.candidates for _, mention, _ in uses])

    def prototypes(self, senses: Sequence[Sense]) -> LinearClassifier:
        """A classifier with one prototype for each of these senses."""
        if self.definitions is None:
            return self.scorer.classifier.rows(np.array([sense.label for sense in senses], np.intp))
        rows = LinearClassifier.of(self.definitions.prototypes(senses))
        sharpness = np.float32(shared_space().classifier.sharpness)
        return replace(rows, scales=rows.scales * sharpness, biases=np.zeros_like(rows.scales))

    def with_guesses(self, mentions: list[Mention], vectors: Vectors) -> list[Mention]:
        """Add guessed senses to the mentions, if guessing is on. `vectors` are their sentence's."""
        return self.guess(mentions, vectors) if self.guess else mentions

    @cached_property
    def finder(self) -> Finder:
        inventory = self.inventory
        if inventory.column:
            return TokenFinder(inventory)
        if inventory.listed and not inventory.base:
            return GlossaryFinder(inventory)
        all_words = self.required_finder_factory().finder(inventory.base or inventory, self.scorer)
        return ExtendedFinder(inventory, all_words) if inventory.listed else all_words

    def required_finder_factory(self) -> FinderFactory:
        if self.finder_factory is None:
            raise ModelError(
                "This model has no part-of-speech tagger, as it was trained with no treebank. "
                "Give it Raganato XML, or train it again with --treebank."
            )
        return self.finder_factory


class Lexicons:
    """A model's `Lexicon` for each language. `language` is None if it is detected by document.

    A wordnet is read when its language is first met. Modules for wordnets are imported only then,
    so that English starts without them.
    """

    def __init__(
        self, parts: Parts, name: str, encoder: Encoder, scorer: Scorer, loading: Loading
    ) -> None:
        self._parts, self._name, self._encoder, self._scorer = parts, name, encoder, scorer
        self._loading = loading
        self._lexicons: dict[str, Lexicon] = {}
        self._own = Lexicon(parts.inventory, scorer, parts.finder_factory)
        named = language_named(loading.language).code if loading.language else None
        self._replaces = False
        given = None if loading.inventory == WORDNET else loading.inventory
        self._given = self._opened(given, named) if given else {}
        self.language = self._fixed_language(named)
        if self.language:
            self.of()

    def of(self, language: str | None = None) -> Lexicon:
        code = self.language or language or self._parts.inventory.language
        if code not in self._lexicons:
            self._lexicons[code] = self._lexicon(language_named(code).code)
        return self._lexicons[code]

    def _opened(
        self, inventory: str | os.PathLike[str], language: str | None
    ) -> dict[str, Callable[[], Lexicon]]:
        """For each language of the user's inventory, a function that builds its lexicon."""
        from polyseme.wordnets.compiling import wordnets_named

        parts = self._parts
        if not (parts.space and parts.projection) or parts.inventory.listed:
            raise InputError(
                f"--inventory needs a built-in model, and {self._name} has senses of its own. "
                "Leave out one of --inventory and --model."
            )
        if dictionary := dictionary_of(self._loading):
            self._replaces = True
            return {dictionary.language: partial(self._defined, dictionary)}
        project = parts.projection.transform
        wordnets = wordnets_named(
            inventory,
            language or parts.language,
            self._name,
            lambda sentences: project(example_vectors(self._encoder, sentences)),
            parts.classifier,
        )
        self._replaces = any(not wordnet.extended for wordnet in wordnets.values())
        return {code: partial(self._linked, it) for code, it in wordnets.items()}

    def _fixed_language(self, named: str | None) -> str | None:
        own, given = self._parts.language, list(self._given)
        only = given[0] if len(given) == 1 and (own or self._replaces) else None
        language = named or only or own
        if language and given and language not in given and (own or self._replaces):
            raise InputError(
                f"{self._loading.inventory} has words of {', '.join(given)}, "
                f"and none of '{language}'. Name one of those with --language."
            )
        if own and language != own:
            advice = " For other languages, use --model multi." * bool(self._parts.space)
            if language not in given:
                raise InputError(f"This model reads '{own}', and not '{language}'.{advice}")
            logger.warning(
                "%s reads '%s', and will be poor at '%s'.%s", self._name, own, language, advice
            )
        return language

    def _lexicon(self, code: str) -> Lexicon:
        own = self._parts.inventory
        if code in self._given:
            return self._given[code]()
        if not self._replaces and (code == own.language or own.wordnet is None):
            return self._guessing_as_base(self._own)
        from polyseme.inventories.shipped import shipped_languages, wordless

        if not self._replaces and code in shipped_languages():
            return self._shipped(code)
        name = language_named(code).name
        holder = f"{self._loading.inventory} has" if self._replaces else "There is"
        lack = f"{holder} no wordnet for '{code}'" + f" ({name})" * (name != code)
        advice = "Give a wordnet with --inventory, or see: polyseme languages"
        if not self.language:
            advice = f"If the text is in another language, name it with --language. {advice}"
        # One odd row among thousands should not end a run that is under way.
        if self._loading.needs_senses and not self._lexicons:
            raise InputError(f"{lack}. {advice}")
        logger.warning("%s, so text in it gets no senses. %s", lack, advice)
        return self._linked(wordless(code))

    def _guessing_as_base(self, own: Lexicon) -> Lexicon:
        """Senses that were added to another language's wordnet leave its other words alone."""
        base = own.inventory.base
        if not (base and base.wordnet) or base.language == base.wordnet.language:
            return own
        from polyseme.inventories.linked import LinkedWordnet
        from polyseme.wordnets.guessing import Guesser

        assert isinstance(base, LinkedWordnet)
        return replace(own, guess=Guesser(base, own.scorer, guesses=self._loading.guess))

    def _shipped(self, code: str) -> Lexicon:
        from polyseme.inventories.shipped import caveat, wordnet_of
        from polyseme.wordnets.guessing import Guesser

        if self._loading.needs_senses and (weakness := caveat(code)):
            logger.warning("%s See: polyseme languages", weakness)
        wordnet = wordnet_of(code)
        # The guesser adds a compound's head itself, among its other guesses.
        lexicon = self._linked(wordnet, by_head=False)
        return replace(lexicon, guess=Guesser(wordnet, lexicon.scorer, guesses=self._loading.guess))

    def _linked(self, wordnet: "LinkedWordnet", *, by_head: bool = True) -> Lexicon:
        from polyseme.finders.multilingual.factory import MultilingualFinderFactory

        classifier, factory = shared_space().classifier, self._parts.finder_factory
        if wordnet.language != wordnet.wordnet.language:
            classifier, by_head = foreign_classifier(classifier), by_head and self._loading.guess
            factory = factory and MultilingualFinderFactory(factory.tagger, by_head)
        scorer = replace(self._scorer, classifier=wordnet.amending(classifier))
        return Lexicon(wordnet, scorer, factory)

    def _defined(self, dictionary: "Dictionary") -> Lexicon:
        from polyseme.definitions.scorer import DefinitionScorer
        from polyseme.finders.dictionary import DictionaryFinderFactory

        parts, loading = self._parts, self._loading
        definitions = DefinitionScorer(dictionary, loading.model, self._encoder, loading.threads)
        scorer = replace(self._scorer, classifier=parts.classifier.rows(np.zeros(0, np.intp)))
        factory = parts.finder_factory
        factory = factory and DictionaryFinderFactory(
            factory.tagger, definitions.fit, loading.guess
        )
        return Lexicon(dictionary, scorer, factory, definitions=definitions)


def dictionary_of(loading: Loading) -> "Dictionary | None":
    """The dictionary that `--inventory` names; None if it names a wordnet, or nothing."""
    if not loading.inventory or loading.inventory in (WORDNET, MODERN):
        return None
    from polyseme.inventories.dictionary_cache import is_dictionary, open_dictionary

    name = loading.inventory
    return open_dictionary(name, loading.language) if is_dictionary(name) else None


def layers_beside(loading: Loading) -> tuple[int, ...]:
    """The extra encoder layers that a dictionary's scorer needs, so that text is encoded once."""
    if dictionary_of(loading) is None:
        return ()
    from polyseme.definitions.weights import LAYER_BESIDE

    return tuple(layer for model, layer in LAYER_BESIDE.items() if model == loading.model)


def with_defaults(loading: Loading, *, reads_variable: bool = True) -> Loading:
    """English gets the user's default inventory, and a dictionary its language's best model."""
    preferred = os.environ.get(INVENTORY_VARIABLE, "").strip()
    if reads_variable and preferred and not loading.inventory:
        if preferred not in (WORDNET, MODERN):
            raise InputError(f"{INVENTORY_VARIABLE} is {MODERN} or {WORDNET}, not '{preferred}'.")
        is_english = language_named(loading.language or "en").code == "en"
        if is_english and loading.model in (None, *built_in_names()):
            return replace(loading, inventory=preferred)
    if loading.model is not None or (dictionary := dictionary_of(loading)) is None:
        return loading
    from polyseme.definitions.scorer import default_model

    return replace(loading, model=default_model(dictionary.language))
