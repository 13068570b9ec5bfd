"""One label for each word of a CoNLL-U sentence: a whole column, or one attribute of a column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from polyseme.base.errors import InputError

NO_LABEL = "_"
STANDARD = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
_LABELS = ("upos", "xpos", "feats", "deprel", "misc")
_WITH_ATTRIBUTES = ("feats", "misc")


@dataclass(frozen=True)
class ConlluColumn:
    name: str
    attribute: str | None

    @classmethod
    def named(cls, name: str) -> "ConlluColumn":
        """The column of this name, such as `upos` or `misc:Supersense`."""
        column, colon, attribute = name.partition(":")
        fits = column.lower() in _WITH_ATTRIBUTES and re.fullmatch(r"[^\s|=]+", attribute)
        if column.lower() not in _LABELS or (colon and not fits):
            raise InputError(
                f"Unknown column '{name}'. Choose {', '.join(_LABELS)}, or one attribute, as in "
                "feats:Case or misc:Supersense."
            )
        return cls(column.lower(), attribute or None)

    def _position(self, columns: Sequence[str]) -> int:
        if self.name not in columns:
            raise InputError(f"This CoNLL-U Plus file has no {self.name.upper()} column.")
        return columns.index(self.name)

    def read(self, line: str, columns: Sequence[str] = STANDARD) -> str:
        field = line.split("\t")[self._position(columns)].strip()
        if self.attribute is None:
            return field or NO_LABEL
        pairs = (attribute.partition("=") for attribute in field.split("|"))
        return next((value for key, _, value in pairs if key == self.attribute and value), NO_LABEL)

    def written(self, line: str, label: str, columns: Sequence[str] = STANDARD) -> str:
        """The line with this label in place of the one that it had."""
        fields, position = line.split("\t"), self._position(columns)
        if self.attribute is not None:
            present = (own for own in fields[position].strip().split("|") if own != NO_LABEL)
            ours = "" if label == NO_LABEL else f"{self.attribute}={label}"
            kept = [ours if own.partition("=")[0] == self.attribute else own for own in present]
            if ours not in kept:
                kept.append(ours)
                # Universal Dependencies wants features in alphabetical order.
                if self.name == "feats":
                    kept.sort(key=str.lower)
            label = "|".join(filter(None, kept))
        fields[position] = label or NO_LABEL
        return "\t".join(fields)
