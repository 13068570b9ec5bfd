"""CoNLL-U, with senses in MISC, or token labels in their own column."""

from collections.abc import Iterable
from typing import TextIO

from polyseme.base.results import Tagged
from polyseme.formats.conllu import conllu_text
from polyseme.formats.conllu_columns import Column


def write(tagged: Iterable[Tagged], stream: TextIO, column: str | None = None) -> None:
    own = Column.named(column) if column else None
    stream.writelines(conllu_text(*pair, number, own) for number, pair in enumerate(tagged, 1))
