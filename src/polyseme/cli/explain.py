"""`polyseme explain`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text, printable
from polyseme.base.explanations import Explanation
from polyseme.base.words import word_key
from polyseme.cli import options
from polyseme.cli.tables import print_table
from polyseme.disambiguator.settings import Loading

_SHOWN_CUES = 5


def explain(
    sentence: Annotated[
        str | None, typer.Argument(metavar="[TEXT]", help="Mark a word to explain it: the [bank].")
    ] = None,
    text: options.Text = None,
    word: Annotated[
        str | None, typer.Option("--word", "-w", metavar="WORD", help="Explain only this word.")
    ] = None,
    atoms: Annotated[int, typer.Option(min=0, metavar="N", help="How many atoms to show.")] = 8,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with every atom.")] = False,
    *,
    loading: Loading,
) -> None:
    """Show what spoke for a word's best sense, and what for the next."""
    from polyseme.formats.sheet import unmarked
    from polyseme.model import open_model

    if (sentence is None) == (text is None):
        raise InputError('Give one text, as in: polyseme explain "She sat on the [bank]."')
    usage = unmarked(sentence or text or "")
    wsd = open_model(loading)
    spans = usage.spans or [
        (target.start, target.end)
        for target in wsd(usage.text).targets
        if (
            word_key(word) in map(word_key, (target.text, target.lemma))
            if word
            else target.alternatives
        )
    ]
    if word and not spans:
        raise InputError(f"'{word}' is not among the words of this text that get a sense.")
    explanations = [wsd.explain(usage.text, *span, atoms=bool(atoms)) for span in spans]
    if as_json:
        typer.echo(json_text([explanation.to_dict() for explanation in explanations], 2))
        return
    if not explanations:
        sys.stderr.write("No word in this text has more than one sense.\n")
    for number, explanation in enumerate(explanations):
        typer.echo("\n" if number else "", nl=False)
        _print(explanation, atoms)


def _row(name: str, meaning: str, *shares: Sequence[float]) -> tuple[str, ...]:
    first, second = (sum(share[i] for share in shares) for i in (0, 1))
    return name, meaning, f"{first:.3f}", f"{second:.3f}", f"{first - second:+.3f}"


def _print(explanation: Explanation, limit: int) -> None:
    target = explanation.target
    typer.echo(printable(f"{target.text} ({target.lemma}, {target.pos})"))
    if not explanation.senses:
        only = f"its only sense is {target.own_name or target.name or target.sense}"
        typer.echo(
            printable(f"  Nothing to decide: {only if target.sense else 'it has no senses'}.")
        )
        return
    chances = (target.confidence or 0, target.alternatives[0].confidence)
    for letter, sense, chance in zip("AB", explanation.senses, chances, strict=True):
        line = (
            f"  {letter}  {min(chance, 0.99):3.0%}  {sense.own_name or sense.name or sense.sense}"
        )
        typer.echo(printable(f"{line}: {sense.definition}" if sense.definition else line))
        cues = [cue.text for cue in explanation.cues if (cue.weight > 0) == (letter == "A")]
        notes = [f"Words that speak for it: {', '.join(cues[:_SHOWN_CUES])}"] if cues else []
        notes += [
            f"Example: {own.text}" for own in explanation.examples if own.sense == sense.sense
        ]
        for note in notes:
            typer.echo(printable(f"          {note}"))
    if explanation.atoms:
        _print_atoms(explanation, limit)


def _print_atoms(explanation: Explanation, limit: int) -> None:
    atoms = explanation.atoms
    rows = [_row(str(a.atom), ", ".join(a.stands_for), a.contributions) for a in atoms[:limit]]
    if rest := atoms[limit:]:
        rows.append(_row("", f"{len(rest)} other atoms", *(atom.contributions for atom in rest)))
    if any(remainders := [sense.remainder for sense in explanation.senses]):
        rows.append(_row("", "what no atom covers", remainders))
    if any(priors := [sense.prior for sense in explanation.senses]):
        rows.append(_row("", "the sense's prior", priors))
    total = _row("score", "", [sense.score for sense in explanation.senses])
    typer.echo("\nAtoms are directions of meaning that many senses share.")
    print_table(("atom", "stands for", "A", "B", "A - B"), [rows, [total]], 2)
