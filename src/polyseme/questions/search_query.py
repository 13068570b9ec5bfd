"""From what a user types to the meaning that is searched for, and the words that may have it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from polyseme.base.errors import InputError
from polyseme.base.products import Matrix, unit_rows
from polyseme.base.results import Alternative, Prediction
from polyseme.classifiers.linear import LinearClassifier
from polyseme.disambiguator.texts import checked
from polyseme.formats.sheet import unmarked
from polyseme.inventories import Inventory, Sense
from polyseme.languages.word_matcher import has_wildcard
from polyseme.model import Disambiguator, pipeline_of
from polyseme.questions.statistics.likeness import Meaning
from polyseme.word_search.queries import headword_matcher, listed_senses, query_of

Texts = str | Iterable[str] | None
Example = tuple[str, int, int]

_LEMMA_OF_SENSE = re.compile(r"(.+?)(?:%|#|\.[nvasr]\.\d+$)")


def texts_of(texts: Texts) -> list[str]:
    return [] if texts is None else [texts] if isinstance(texts, str) else list(map(checked, texts))


def with_senses(
    meaning: Meaning, wsd: Disambiguator, words: Iterable[str], language: str | None
) -> Meaning:
    """With the prototypes of the words that were found, which tell their uses apart better."""
    pipeline = pipeline_of(wsd)
    if not (meaning.is_of_one_word and pipeline.parts.space):
        return meaning
    lexicon = pipeline.lexicons.of(language)
    inventory = lexicon.inventory
    lemmas = sorted({query_of(word, inventory, inventory.language).word for word in words})
    senses = [sense for lemma in lemmas for sense in listed_senses(lemma, None, inventory)]
    if len(senses) < 2:
        return meaning
    return replace(meaning, senses=_directions(lexicon.prototypes(senses)))


def _directions(prototypes: LinearClassifier) -> Matrix:
    return unit_rows(np.asarray(prototypes.weights, np.float32))


@dataclass(frozen=True)
class MeaningQuery:
    """`words` are those that were named. The examples' own are worked out later."""

    like: Sequence[str]
    unlike: Sequence[str] = ()
    senses: Sequence[str] = ()
    definition: str | None = None
    words: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.definition is not None and not self.definition.strip():
            raise InputError("--definition is empty. Say in a few words what is meant.")
        if not (self.like or self.senses or self.definition):
            raise InputError(
                'Say what to look for, as in --like "We sat on the [bank]." '
                "Or give a --sense or a --definition."
            )

    def lemmas(self, wsd: Disambiguator) -> tuple[str, ...]:
        """The words whose uses are searched, unless any word will do."""
        if self.words:
            return tuple(self.words)
        lemmas = [sense.lemma for sense in self.listed(wsd)]
        for text, start, end in self._examples(wsd, self.like):
            target = wsd.disambiguate(text, start, end)
            lemmas.append(target.lemma if target.basis != "unknown-word" else text[start:end])
        if not lemmas:
            raise InputError("Name the word that is defined with --words, or add --any-word.")
        return tuple(dict.fromkeys(lemma.replace("_", " ").lower() for lemma in lemmas))

    def meaning(self, wsd: Disambiguator, *, any_word: bool = False) -> Meaning:
        examples = [*self._examples(wsd, self.like), *self._defined(wsd)]
        points = [wsd.embed_many(examples)] if examples else []
        like, unlike = (
            np.concatenate([*points, *self._prototypes(wsd)]),
            self._examples(wsd, self.unlike),
        )
        is_of_one_word = bool(self.like) and not any_word
        return Meaning(like, wsd.embed_many(unlike) if unlike else like[:0], is_of_one_word)

    def _plain_words(self, inventory: Inventory) -> list[str]:
        named = (word for word in self.words if not has_wildcard(word))
        return [query_of(word, inventory, inventory.language).word for word in named]

    def _examples(self, wsd: Disambiguator, typed: Sequence[str]) -> list[Example]:
        return [self._example(wsd, text) for text in typed]

    def _example(self, wsd: Disambiguator, typed: str) -> Example:
        """Two marks are the parts of one word, as in "[gave] it [up]". The first stands for it."""
        marked = unmarked(typed)
        text, spans = marked.text, list(marked.spans)
        if not spans and self.words:
            inventory = pipeline_of(wsd).lexicons.of().inventory
            for word in self._plain_words(inventory):
                found = headword_matcher(word, inventory, inventory.language).find(text)
                spans += [(match.start, match.end) for match in found]
        elif not spans and len(text.split()) == 1:
            spans = [(0, len(text))]
        if len(spans) > 1 and not self._is_one_word(wsd, text, spans):
            raise InputError(f"{typed[:80]!r}: put [brackets] round just one word.")
        if not (spans and any(map(str.isalnum, text[slice(*spans[0])]))):
            raise InputError(
                f'{typed[:80]!r}: put brackets round the word, as in "We sat on the [bank]."'
            )
        return text, *spans[0]

    def _is_one_word(self, wsd: Disambiguator, text: str, spans: list[tuple[int, int]]) -> bool:
        return list(wsd.disambiguate(text, *spans[0]).spans) == spans

    def _defined(self, wsd: Disambiguator) -> list[Example]:
        """A headword takes its point from the definition after it, as in a dictionary."""
        if not self.definition:
            return []
        definition = " ".join(self.definition.split())
        words = self._plain_words(pipeline_of(wsd).lexicons.of().inventory) if self.words else []
        entries = [(f"{word} - {definition}", 0, len(word)) for word in words]
        return entries or [(definition, 0, len(definition))]

    def listed(self, wsd: Disambiguator) -> list[Sense]:
        """The senses that were named."""
        if not self.senses:
            return []
        inventory = pipeline_of(wsd).lexicons.of().inventory
        return [self._sense(name, inventory) for name in self.senses]

    def _sense(self, name: str, inventory: Inventory) -> Sense:
        lemmas = self._plain_words(inventory)
        if spelled := _LEMMA_OF_SENSE.match(name):
            lemmas.append(spelled[1].replace("_", " "))
        if not lemmas:
            raise InputError(f"--sense {name}: name its word too, with --words.")
        for sense in (sense for lemma in lemmas for sense in listed_senses(lemma, None, inventory)):
            about = inventory.describe(sense)
            names = sense.key, about.own_name, about.name, about.synset, about.ili, about.oewn
            if name.casefold() in (own.casefold() for own in names if own):
                return sense
        raise InputError(
            f"--sense {name}: '{lemmas[0]}' has no such sense. "
            f"`polyseme senses {lemmas[0]}` lists those that it has."
        )

    def presence(self, wsd: Disambiguator, targets: Iterable[Prediction]) -> float | None:
        """If only senses are sought, the greatest chance that the model gave to one of them."""
        if self.like or self.definition:
            return None
        inventory = pipeline_of(wsd).lexicons.of().inventory
        wanted = {inventory.describe(sense).synset or sense.key for sense in self.listed(wsd)}
        answers: list[Prediction | Alternative] = []
        for target in targets:
            answers += [target, *target.alternatives]
        return max(
            (a.confidence or 0 for a in answers if (a.synset or a.sense) in wanted), default=0
        )

    def _prototypes(self, wsd: Disambiguator) -> list[Matrix]:
        if not (senses := self.listed(wsd)):
            return []
        pipeline = pipeline_of(wsd)
        if pipeline.parts.projection is None:
            raise InputError(f"--sense needs a model of prototypes, and {wsd.name} is not one.")
        return [_directions(pipeline.lexicons.of().prototypes(senses))]
