"""Senses that are written in TOML, to add to a wordnet. `modern.toml` is one such file."""

import tomllib
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.formats.decoding import decode_blocks
from polyseme.formats.listing import Concept, Listing, Word

_LETTERS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_TEXTS, _LISTS = ("class", "definition"), ("words", "examples", "contrasts")


def read_supplement(path: Path, language: str) -> Listing:
    """A table with no definition names a synset that exists, by an id that ends in its letter."""
    with open_bytes(path) as stream:
        text = "".join(decode_blocks(stream))
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}.") from None
    except RecursionError:
        raise InputError(f"{path}: its lists or tables are nested too deeply.") from None
    listing = Listing(path.name, language, is_extension=True)
    lines = {line.strip(): number for number, line in enumerate(text.split("\n"), 1)}
    for name, table in tables.items():
        line = lines.get(f"[{name}]", 1)
        try:
            letter = _checked_letter(name, table)
        except InputError as error:
            raise InputError(f"{path}, line {line}: [{name}] {error}.") from None
        examples, contrasts = (tuple(table.get(field, ())) for field in _LISTS[1:])
        listing.words += [
            Word(" ".join(word.split()), letter, name, line=line) for word in table["words"]
        ]
        listing.concepts[name] = Concept(
            name,
            supersense=table["class"] if "." in table.get("class", "") else None,
            definition=" ".join(table.get("definition", "").split()) or None,
            examples=examples,
            contrasts=contrasts,
        )
    if not listing.words:
        raise InputError(f"{path}: it lists no senses. Each is a table, as in [my-sense-n].")
    return listing


def _checked_letter(name: str, table: Any) -> str:
    if not isinstance(table, dict):
        raise InputError("stands outside any sense's table")
    for field, value in table.items():
        if field not in _TEXTS + _LISTS:
            raise InputError(f"has '{field}', which is none of {', '.join(_TEXTS + _LISTS)}")
        texts = value if field in _LISTS else [value]
        if not isinstance(texts, list) or not all(isinstance(t, str) and t.strip() for t in texts):
            form = '["one", "another"]' if field in _LISTS else '"some text"'
            raise InputError(f"must give its {field} as {form}")
    if not table.get("words"):
        raise InputError("has no words")
    if "definition" not in table and "class" not in table and name[-2:-1] == "-":
        letter = name[-1].replace("s", "a")
    else:
        letter = _LETTERS.get(table.get("class", "").partition(".")[0].lower(), "")
    if letter not in _LETTERS.values():
        raise InputError('needs a class, such as "noun.artifact", or just noun, verb, adj or adv')
    return letter
