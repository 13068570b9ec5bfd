"""Key files: on each line an instance's id, then its one or more sense keys."""

from collections.abc import Iterable
from pathlib import Path
from sys import intern

from polyseme.base.errors import InputError
from polyseme.base.files import display_name, open_bytes
from polyseme.base.text import Target, universal_tag
from polyseme.formats.decoding import numbered_lines

Keys = dict[str, tuple[str, ...]]


def read_keys(path: Path) -> Keys:
    """As in the official scorer, an id's answers are a set, gathered from all its lines."""
    keys: Keys = {}
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream):
            fields = line.split()
            if not fields:
                continue
            if len(fields) == 1 or line.lstrip().startswith("<"):
                raise InputError(
                    f"{display_name(path)}, line {number}: expected an id and at least one sense "
                    f"key, separated by spaces, but found {line[:60]!r}."
                )
            instance = fields[0]
            keys[instance] = tuple(
                dict.fromkeys([*keys.get(instance, ()), *map(intern, fields[1:])])
            )
    return keys


def keyed_target(position: int, keys: tuple[str, ...], instance: str | None, place: str) -> Target:
    """A target whose lemma and part of speech are those of its first key."""
    lemma, _, sense = keys[0].rpartition("%")
    if not lemma or not "1" <= sense[:1] <= "5":
        raise InputError(f"{place}: {keys[0]!r} is not a sense key.")
    # The digit numbers WordNet's synset types.
    return Target((position,), lemma, universal_tag("nvars"[int(sense[0]) - 1]), instance, keys)


def key_line(instance: str, senses: Iterable[str]) -> str:
    return " ".join([instance, *senses]) + "\n"
