"""What a wordnet's file says, whichever its format: words, and the concepts that they name."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Word:
    """One sense of a lemma. `letter` is n, v, a or r, or empty for any other part of speech.

    `concept` is an id in the listing, or else one of WordNet 3.0 or of Open English WordNet.
    """

    lemma: str
    letter: str
    concept: str
    key: str = ""
    examples: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    line: int = 0


@dataclass(frozen=True, slots=True)
class Concept:
    """A synset. `contrasts` are sentences in which one of its words means something else."""

    id: str
    ili: str | None = None
    supersense: str | None = None
    definition: str | None = None
    examples: tuple[str, ...] = ()
    neighbours: tuple[str, ...] = ()
    is_individual: bool = False
    contrasts: tuple[str, ...] = ()


@dataclass
class Listing:
    """All that a file has in one language, which is None if the file does not say.

    An extension adds to the language's usual wordnet, and any other listing replaces it.
    """

    name: str
    language: str | None
    version: str = ""
    is_extension: bool = False
    words: list[Word] = field(default_factory=list)
    concepts: dict[str, Concept] = field(default_factory=dict)


def by_language(listings: Iterable[Listing]) -> dict[str | None, Listing]:
    """Merge the listings of each language into the first of them."""
    joined: dict[str | None, Listing] = {}
    for listing in listings:
        if (first := joined.setdefault(listing.language, listing)) is not listing:
            first.words += listing.words
            first.concepts |= listing.concepts
            first.is_extension |= listing.is_extension
    return joined
