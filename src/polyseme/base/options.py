"""Settings that are at once arguments in Python and options of the command line."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from math import inf
from numbers import Real
from typing import Annotated, Any, Self

from polyseme.base.errors import InputError


@dataclass(frozen=True)
class Option:
    """Annotates a field of a dataclass. The flag is the field's name, with any `alias` beside it.

    With `parse`, the value may be given as text.
    """

    metavar: str | None
    help: str
    least: float | None = None
    most: float | None = None
    alias: str | None = None
    parse: Callable[[str], Any] | None = None


Seed = Annotated[int, Option("N", "The same seed gives the same result.", 0, 2**32 - 1)]


def names_in(text: str) -> tuple[str, ...]:
    """The items of a comma-separated list."""
    return tuple(name.strip() for name in text.split(",") if name.strip())


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def option_of(annotation: Any) -> Option | None:
    notes = getattr(annotation, "__metadata__", ())
    return next((note for note in notes if isinstance(note, Option)), None)


@dataclass(frozen=True)
class Options:
    """Base of every group of options. It parses and checks values, from Python or the CLI."""

    def __post_init__(self) -> None:
        for field in fields(self):
            option, value = option_of(field.type), getattr(self, field.name)
            if option is None or value is None:
                continue
            if option.parse and isinstance(value, str):
                object.__setattr__(self, field.name, option.parse(value))
            elif isinstance(value, list):
                object.__setattr__(self, field.name, tuple(value))
            elif option.least is not None:
                _check_range(flag(field.name), value, option.least, option.most)

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Build the group from a function's keyword arguments, ignoring those of other groups."""
        values: dict[str, Any] = {}
        for field in fields(cls):
            if isinstance(field.type, type) and issubclass(field.type, Options):
                values[field.name] = field.type.of(keywords)
            elif option_of(field.type) and field.name in keywords:
                value = keywords[field.name]
                values[field.name] = os.fspath(value) if isinstance(value, os.PathLike) else value
        return cls(**values)

    def chosen(self) -> dict[str, str]:
        """The options that differ from their defaults, as they would be typed."""
        chosen: dict[str, str] = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Options):
                chosen |= value.chosen()
            elif option_of(field.type) is None or value == field.default:
                continue
            elif isinstance(value, bool):
                chosen[flag(field.name if value else f"no_{field.name}")] = ""
            else:
                parts = value if isinstance(value, tuple) else [value]
                chosen[flag(field.name)] = ",".join(map(str, parts))
        return chosen


def _check_range(name: str, value: object, least: float, most: float | None) -> None:
    if not (isinstance(value, Real) and least <= float(value) <= (inf if most is None else most)):
        allowed = f"at least {least}" if most is None else f"between {least} and {most}"
        raise InputError(f"{name} must be {allowed}, not {value!r}.")
