"""Every output format of `polyseme tag`. A new one is a module here, and a line in the table."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, TextIO

from polyseme.base.errors import InputError
from polyseme.base.escaping import inert
from polyseme.base.files import check_writable, suffix_of, write_bytes, write_text
from polyseme.base.results import Tagged

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Writer:
    """`function` takes the tagged sentences, what it `writes_to`, and those `settings` it names.

    A format that `keeps_all` has every sentence, with or without targets, and one that
    `annotates` has every token's lemma and tag. One that `has_colour` sees to a terminal itself.
    """

    function: str
    suffixes: tuple[str, ...]
    writes_to: Literal["text", "bytes", "path"] = "text"
    settings: tuple[str, ...] = ()
    keeps_all: bool = False
    annotates: bool = False
    has_colour: bool = False
    encoding: str = "utf-8"


WRITERS = {
    "table": Writer("table.write", (".txt", ""), has_colour=True),
    "kwic": Writer("kwic.write", (".kwic",), settings=("window",), has_colour=True),
    "jsonl": Writer("json.write_lines", (".jsonl", ".ndjson"), settings=("closing",)),
    "json": Writer("json.write_array", (".json",)),
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    "csv": Writer("concordance.write_csv", (".csv",), encoding="utf-8-sig"),
    "tsv": Writer("concordance.write_tsv", (".tsv",)),
    "xlsx": Writer("concordance.write_xlsx", (".xlsx",), "bytes"),
    "parquet": Writer("parquet.write", (".parquet",), "bytes"),
    "html": Writer("html.write", (".html", ".htm"), settings=("footnote",)),
    "anki": Writer("anki.write", (".anki.txt",)),
    "conllu": Writer(
        "conllu.write",
        (".conllu", ".conllup", ".cupt", ".conllulex"),
        settings=("column",),
        keeps_all=True,
        annotates=True,
    ),
    "vertical": Writer("vertical.write", (".vrt", ".vert"), keeps_all=True, annotates=True),
    "keys": Writer("keys.write", (".key", ".keys")),
    "raganato": Writer("keys.write_corpus", (".data.xml", ".xml"), "path", annotates=True),
}
_OF_SUFFIX = {suffix: name for name, writer in WRITERS.items() for suffix in writer.suffixes}
# No program that opens these could open what we write.
_FOREIGN = [
    ".arrow",
    ".db",
    ".doc",
    ".docx",
    ".feather",
    ".ods",
    ".odt",
    ".pdf",
    ".pkl",
    ".png",
    ".rtf",
    ".sqlite",
    ".svg",
    ".tei",
    ".xls",
    ".yaml",
    ".yml",
    ".zip",
    ".zst",
]


def known_format(name: str) -> str:
    if name not in WRITERS:
        raise InputError(f"Unknown format '{name}'. Choose from: {', '.join(WRITERS)}.")
    return name


def format_for(output: Path | None, named: str | None = None) -> str:
    """The format that was named, or that the suffix says. A mistake is found before any work."""
    suffix = suffix_of(output) if output else ""
    both = "".join(output.suffixes[-2:]).lower() if output else ""
    implied = _OF_SUFFIX.get(both) or _OF_SUFFIX.get(suffix)
    name = known_format(named or implied or "table")
    known = ", ".join(writer.suffixes[0] for writer in WRITERS.values())
    if not named and suffix in _FOREIGN:
        raise InputError(f"{output}: {suffix} is not written. Choose from: {known}.")
    if implied and implied != name and WRITERS[implied].writes_to == "bytes":
        raise InputError(
            f"{output}: --format {name} does not write {suffix}. Leave one of them out."
        )
    if not (named or implied):
        logger.warning("%s names no format, so it gets the table. Others are: %s.", output, known)
    if output:
        check_writable(output)
    elif WRITERS[name].writes_to != "text":
        raise InputError(f"--format {name} needs a file. Add: -o NAME{WRITERS[name].suffixes[0]}")
    return name


def write(tagged: Iterable[Tagged], output: Path | TextIO, name: str, **settings: Any) -> None:
    """A file is written whole or not at all."""
    writer = WRITERS[name]
    module, function = writer.function.split(".")
    run = getattr(import_module(f"{__name__}.{module}"), function)
    own = {key: settings[key] for key in writer.settings if key in settings}
    if not isinstance(output, Path):
        run(tagged, output if writer.has_colour else inert(output), **own)
    elif writer.writes_to == "path":
        run(tagged, output, **own)
    else:
        is_text = writer.writes_to == "text"
        with write_text(output, writer.encoding) if is_text else write_bytes(output) as stream:
            run(tagged, stream, **own)
