"""One label for each word of a CoNLL-U sentence: a whole column, or one attribute of a column."""

import re
from dataclasses import dataclass

from polyseme.base.errors import InputError

NO_LABEL = "_"
_POSITIONS = {"upos": 3, "xpos": 4, "feats": 5, "deprel": 7, "misc": 9}
_WITH_ATTRIBUTES = ("feats", "misc")


@dataclass(frozen=True)
class Column:
    position: int
    attribute: str | None

    @classmethod
    def named(cls, name: str) -> "Column":
        """`upos`, say, or `misc:Supersense`."""
        column, colon, attribute = name.partition(":")
        fits = column.lower() in _WITH_ATTRIBUTES and re.fullmatch(r"[^\s|=]+", attribute)
        if column.lower() not in _POSITIONS or (colon and not fits):
            raise InputError(
                f"Unknown column '{name}'. Choose {', '.join(_POSITIONS)}, or one attribute, as in "
                "feats:Case or misc:Supersense."
            )
        return cls(_POSITIONS[column.lower()], attribute or None)

    def read(self, line: str) -> str:
        field = line.split("\t")[self.position].strip()
        if self.attribute is None:
            return field or NO_LABEL
        pairs = (attribute.partition("=") for attribute in field.split("|"))
        return next((value for key, _, value in pairs if key == self.attribute and value), NO_LABEL)

    def written(self, line: str, label: str) -> str:
        """The line with this label in place of the one that it had."""
        fields = line.split("\t")
        if self.attribute is not None:
            present = (own for own in fields[self.position].strip().split("|") if own != NO_LABEL)
            ours = "" if label == NO_LABEL else f"{self.attribute}={label}"
            kept = [ours if own.partition("=")[0] == self.attribute else own for own in present]
            if ours not in kept:
                kept.append(ours)
                # Universal Dependencies wants features in alphabetical order.
                if self.position == _POSITIONS["feats"]:
                    kept.sort(key=str.lower)
            label = "|".join(filter(None, kept))
        fields[self.position] = label or NO_LABEL
        return "\t".join(fields)
