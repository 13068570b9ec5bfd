"""`polyseme languages`."""

import json
from dataclasses import asdict
from typing import Annotated, Any

import typer

from polyseme.cli.tables import percent, print_table

_KEY = """
Languages other than English need --model multi. The percentages are from raw text.
right: words that get the sense that people gave them, in each SemEval test set.
entries: a treebank's listed nouns, verbs and adjectives that reach their entry.
agreement: words that get the sense that en-small gives their English translation. It is
  model-labelled, and lower than accuracy, as translations are free. Use it to compare languages.
coverage: the share of the words in running English text whose concept has a word in this language.
guesses: senses that no source lists, which are offered as well and marked as guessed."""


def languages(
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with the sources.")] = False,
) -> None:
    """List the languages that have a wordnet, with its size and what was measured."""
    from polyseme.inventories.shipped import shipped_languages

    rows = sorted(map(_row, shipped_languages()), key=lambda row: row["name"])
    if as_json:
        typer.echo(json.dumps(rows, indent=2))
        return
    shares, counts = ("entries", "agreement", "coverage"), ("words", "synsets", "guesses")
    cells = [
        (
            *(row["code"], row["name"], row["note"]),
            ", ".join(map(percent, row["recall"].values())),
            *("" if row[name] is None else percent(row[name]) for name in shares),
            *(f"{row[name]:,}" for name in counts),
        )
        for row in rows
    ]
    print_table(("code", "language", "note", "right", *shares, *counts), [cells], text_columns=3)
    typer.echo(_KEY)


def _row(code: str) -> dict[str, Any]:
    from polyseme.inventories.shipped import accuracy_in, caveat, shipped_languages
    from polyseme.languages import language_named

    accuracy = accuracy_in(code)
    if code == "en":
        test_sets, note = "Senseval and SemEval", "see its models"
    else:
        test_sets = ", ".join(accuracy.recall)
        note = "weak" if accuracy.is_weak else "not measured" if caveat(code) else ""
    about = {"name": language_named(code).name, "measured": test_sets or None, "note": note}
    return about | asdict(accuracy) | asdict(shipped_languages()[code])
