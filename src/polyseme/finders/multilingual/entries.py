"""What the finder asks of a wordnet or a dictionary."""

from typing import Protocol

from polyseme.inventories import Sense


class Headwords(Protocol):
    """Words are looked up whatever their case. A letter is n, v, a or r."""

    language: str

    def senses(self, lemma: str, pos: str) -> tuple[Sense, ...]: ...

    def has(self, lemma: str, /) -> bool: ...

    def begins_a_lemma(self, prefix: str, /) -> bool: ...

    def irregular_lemmas(self, form: str, letter: str, /) -> list[str]: ...

    def is_name(self, sense: Sense) -> bool: ...

    def is_person(self, sense: Sense) -> bool: ...
