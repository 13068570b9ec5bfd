"""Show a user what training found out about their examples."""

from collections.abc import Sequence
from typing import TypeVar

import typer

from polyseme.base.escaping import printable
from polyseme.cli.tables import percent, print_table
from polyseme.training.review import ENOUGH_EXAMPLES, Review

T = TypeVar("T")

_MOST_WORDS, _MOST_REMARKS = 100, 20


def _rate(fraction: float | None) -> str:
    return "-" if fraction is None else percent(fraction)


def _first(items: Sequence[T], limit: int) -> tuple[Sequence[T], str]:
    rest = len(items) - limit
    return items[:limit], f"  ...and {rest:,} more; --json lists them all.\n" if rest > 0 else ""


def print_review(review: Review) -> None:
    words, more = _first(review.words, _MOST_WORDS)
    rows = [
        (w.word, str(w.senses), str(w.examples), _rate(w.accuracy), _rate(w.most_frequent))
        for w in words
    ]
    n_senses, n_examples = (
        sum(getattr(w, n) for w in review.words) for n in ("senses", "examples")
    )
    total = ("all", str(n_senses), str(n_examples), _rate(review.accuracy), "")
    headings = ("word", "senses", "examples", "cross-validated accuracy", "commonest sense")
    print_table(headings, [rows, [total]])
    text = more
    if review.old_uses:
        words_kept, more = _first(review.old_uses, _MOST_REMARKS)
        text += "\nOf the definitions and examples of the older senses, these stay theirs:\n"
        for it in words_kept:
            text += f"  {it.word}: {it.n - len(it.took)} of {it.n}\n"
            text += "".join(f"      lost: {lost[:200]}\n" for lost in it.took[:3])
        if any(it.took for it in review.old_uses):
            more += "  To keep them, add rows that are labelled with those senses, as cloud.n.02.\n"
        text += more
    if review.need_examples:
        senses, more = _first(review.need_examples, _MOST_REMARKS)
        text += f"\nThese senses need more examples (at least {ENOUGH_EXAMPLES}, and varied):\n"
        for sense in senses:
            right = "" if sense.right is None else f", {sense.right} recognised"
            text += f"  {sense.word}, {sense.sense}: {sense.examples} example(s){right}\n"
        text += more
    if review.look_mislabelled:
        suspects, more = _first(review.look_mislabelled, _MOST_REMARKS)
        text += "\nThese rows look mislabelled:\n"
        for row in suspects:
            text += f"  {row.place}: '{row.sense}', but looks like '{row.looks_like}'"
            text += (
                f" ({min(row.confidence, 0.99):.0%})\n      {' '.join(row.text.split())[:200]}\n"
            )
        text += more
    if review.unused:
        text += f"\n{len(review.unused):,} row(s) could not be used; the warnings say why.\n"
    typer.echo(printable(text), nl=False)
