"""`polyseme languages`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from polyseme.cli.tables import percent, print_table

# Where the manual gives an F1, and on what. Other languages have no open test set.
_MEASURED = {
    "en": "Senseval and SemEval",
    "de": "SemEval-2013",
    "es": "SemEval-2013, 2015",
    "fr": "SemEval-2013",
}
_KEY = """
Languages other than English need --model multi.
coverage: the share of the words in running English text whose concept has a word in this language.
guesses: senses that no source lists, which are offered as well and marked as guessed."""


def languages(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the sources.")] = False,
) -> None:
    """List the languages that have a wordnet, with its size and whether accuracy was measured."""
    from polyseme.inventories.shipped import shipped_languages
    from polyseme.languages import language_named

    rows: list[dict[str, Any]] = [
        {"name": language_named(code).name, "measured": _MEASURED.get(code)} | asdict(coverage)
        for code, coverage in shipped_languages().items()
    ]
    rows.sort(key=lambda row: row["name"])
    if as_json:
        typer.echo(json.dumps(rows, indent=2))
        return
    counts = ("words", "synsets", "guesses")
    cells = [
        (
            *(row["code"], row["name"], row["measured"] or "no"),
            *(f"{row[name]:,}" for name in counts),
            f"{percent(row['coverage'])}%",
        )
        for row in rows
    ]
    print_table(("code", "language", "measured", *counts, "coverage"), [cells], text_columns=3)
    typer.echo(_KEY)
