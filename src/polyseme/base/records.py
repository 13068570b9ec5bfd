"""Build frozen records quickly, where a text needs several for each word."""

from collections.abc import Callable
from dataclasses import MISSING, fields
from typing import Any, ParamSpec, TypeVar, cast

P = ParamSpec("P")
T = TypeVar("T")


def quick(record: Callable[P, T]) -> Callable[P, T]:
    """A constructor for a frozen dataclass with slots, several times as fast as its own.

    The usual one calls `object.__setattr__` for each field. This one fills a mutable copy of the
    class, and then switches the instance's class to the frozen one. Like the usual one, it is
    compiled from the names of the fields.
    """
    frozen: Any = record
    names = [own.name for own in fields(frozen)]
    lines = [
        f"def build({', '.join(names)}):",
        "_it = _Twin()",
        *(f"_it.{name} = {name}" for name in names),
        "_it.__class__ = _Frozen",
        "return _it",
    ]
    scope = {"_Twin": type(frozen.__name__, (), {"__slots__": names}), "_Frozen": frozen}
    exec("\n    ".join(lines), scope)
    build = scope["build"]
    build.__defaults__ = tuple(own.default for own in fields(frozen) if own.default is not MISSING)
    return cast(Callable[P, T], build)
