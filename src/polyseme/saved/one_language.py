"""A multilingual model narrowed to one language, so that a user's senses can be added to it."""

from dataclasses import replace

from polyseme.base.errors import InputError
from polyseme.classifiers.linear import LinearClassifier
from polyseme.classifiers.space import foreign_classifier, shared_space
from polyseme.inventories import Inventory
from polyseme.saved.parts import Parts


def in_language(parts: Parts, language: str) -> Parts:
    """A multilingual model with one language's wordnet as its inventory. Others are unchanged."""
    if not parts.is_multilingual or language == parts.inventory.language:
        return parts
    if parts.inventory.listed:
        raise InputError(
            f"The base has senses added in '{parts.inventory.language}', and these are in "
            f"'{language}'. Add each language's senses to multi itself."
        )
    classifier = foreign_classifier(parts.classifier)
    return narrowed(replace(parts, inventory=shipped_in(language), classifier=classifier))


def shipped_in(language: str) -> Inventory:
    from polyseme.inventories.shipped import shipped_languages, with_retired_senses

    if language not in shipped_languages():
        raise InputError(
            f"There is no wordnet for '{language}' to add senses to. To train on the sheet's "
            "senses alone, give --encoder multi in place of --base."
        )
    return with_retired_senses(language)


def _is_foreign(inventory: Inventory) -> bool:
    root = inventory.base or inventory
    return root.wordnet is not None and root.language != root.wordnet.language


def narrowed(parts: Parts) -> Parts:
    """Restrict a model to its wordnet's language, if that is not English."""
    if not (_is_foreign(parts.inventory) and parts.finder_factory):
        return parts
    from polyseme.finders.multilingual.factory import MultilingualFinderFactory

    return replace(
        parts,
        finder_factory=MultilingualFinderFactory(parts.finder_factory.tagger),
        is_multilingual=False,
    )


def shipped_classifier(space: str, inventory: Inventory) -> LinearClassifier:
    """The shared prototypes, to which a saved model's own rows are added."""
    classifier = shared_space(space).classifier
    return foreign_classifier(classifier) if _is_foreign(inventory) else classifier
