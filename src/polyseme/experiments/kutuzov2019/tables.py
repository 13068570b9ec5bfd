"""The results as Markdown, under the paper's table numbers and beside its figures."""

from collections.abc import Iterator, Sequence
from typing import Any

from polyseme.base.metrics import compare_means
from polyseme.experiments.kutuzov2019 import paper
from polyseme.experiments.kutuzov2019.paper import INPUTS, LEMMAS, TOKENS, Findings
from polyseme.experiments.markdown import plain, table

Results = dict[str, Any]

_SCORE_HEADINGS = ("Model", "Tokens", "Lemmas", "Paper: tokens", "Paper: lemmas")
_TEST_HEADINGS = ("Difference", "Paired p", "Welch's p")
_WORD_HEADINGS = ("Word", "Tokens", "Lemmas", "STD", "Paper: tokens, lemmas, STD")
_OVER_CONTROLS = (
    (paper.ELMO, paper.UNTRAINED),
    (paper.ELMO_MEAN, paper.UNTRAINED_MEAN),
    (paper.ELMO, paper.NOISE),
    (paper.SGNS, paper.NOISE),
)


def word_f1s(results: Results, kind: str, row: str) -> list[float]:
    return [score["macro_f1"] for score in results[kind]["scores"][row]["words"]]


def markdown(results: Results) -> str:
    found = paper.FINDINGS.get(results["language"], Findings())
    scored = results[TOKENS]["scores"]
    elmo = [results[kind]["scores"][paper.ELMO]["words"] for kind in INPUTS]
    sections = {
        "Table 1. ELMo's training corpus": table(
            ("", "Tokens", "Lemmas", "Paper: tokens", "Paper: lemmas"), _corpus(results, found)
        ),
        "Table 3. The lexical sample": table(("", "Here", "Paper"), _sample(results, found)),
        "Table 4. Macro-F1": table(
            _SCORE_HEADINGS, _scores(results, found, (*paper.BASELINES, *paper.MODELS))
        ),
        "Checks and controls": table(
            _SCORE_HEADINGS, _scores(results, found, (*paper.CHECKS, *paper.CONTROLS))
        ),
        "Lemmas less tokens": table(
            ("Model", *_TEST_HEADINGS),
            (
                [row, *_test(word_f1s(results, LEMMAS, row), word_f1s(results, TOKENS, row))]
                for row in (*paper.MODELS, *paper.CHECKS, paper.UNTRAINED)
                if row in scored
            ),
        ),
        "Models less controls": table(
            ("Model", *_TEST_HEADINGS),
            (
                [
                    f"{row} less {control[0].lower()}{control[1:]}, {kind}",
                    *_test(word_f1s(results, kind, row), word_f1s(results, kind, control)),
                ]
                for row, control in _OVER_CONTROLS
                for kind in INPUTS
                if row in scored
            ),
        ),
        "Table 5. Words that differ by over one STD (in brackets: only in the paper)": (
            table(_WORD_HEADINGS, _words(*elmo, found=found, only_differing=True))
        ),
        "Table 6. Words that are left out of the means": table(
            _WORD_HEADINGS, _words(*(results[kind]["excluded"] for kind in INPUTS), found=found)
        ),
    }
    return "\n".join(
        [
            "# Kutuzov and Kuzmenko (2019), reproduced\n",
            f"{plain(results['signature'])}\n",
            "After ± comes half the width of a 95% interval over words.\n",
            *(f"## {title}\n\n{body}\n" for title, body in sections.items()),
        ]
    )


def _corpus(results: Results, found: Findings) -> Iterator[list[str]]:
    """Only a model that polyseme trained says what it was trained on."""
    records = [results[kind]["training"] or {} for kind in INPUTS]

    def counts(key: str) -> list[str]:
        return [f"{record[key]:,}" if key in record else "" for record in records]

    theirs = [f"{size:,}" for size in found.corpus_words or ()] or ["", ""]
    last = [record.get("perplexities", [])[-1:] for record in records]
    rows = (
        ["Words", *counts("corpus_words"), *theirs],
        ["Distinct words", *counts("corpus_types"), "", ""],
        ["Words trained on", *counts("words_read"), "", ""],
        ["Held-out perplexity", *(f"{own[0][1]:.0f}" if own else "" for own in last), "", ""],
    )
    return (row for row in rows if any(row[1:]))


def _sample(results: Results, found: Findings) -> Iterator[list[str]]:
    theirs = dict(zip(paper.PROPERTIES, found.sample, strict=False))
    for name, value in results["sample"].items():
        yield [name, f"{round(value, 1):g}", str(theirs.get(name, ""))]


def _scores(results: Results, found: Findings, rows: Sequence[str]) -> Iterator[list[str]]:
    for row in rows:
        ours = [results[kind]["scores"].get(row) for kind in INPUTS]
        cells = [
            f"{own['macro_f1']:.3f} ± {own['macro_f1_interval'][1] - own['macro_f1']:.3f}"
            if own
            else "not run"
            for own in ours
        ]
        yield [row, *cells, *([f"{f1:.3f}" for f1 in found.macro_f1.get(row, ())] or ["", ""])]


def _test(first: Sequence[float], second: Sequence[float]) -> list[str]:
    result = compare_means(first, second)
    half = result.interval[1] - result.difference if result.interval else 0
    p_values = (f"{p:.2g}" for p in (result.p_value, result.welch_p_value))
    return [f"{result.difference:+.3f} ± {half:.3f}", *p_values]


def _words(
    tokens: Sequence[Results],
    lemmas: Sequence[Results],
    *,
    found: Findings,
    only_differing: bool = False,
) -> Iterator[list[str]]:
    """As in the paper, the standard deviation is the larger of the two."""
    for first, second in zip(tokens, lemmas, strict=True):
        ours = first["macro_f1"], second["macro_f1"], max(first["std"], second["std"])
        theirs = found.words.get(first["word"], ())
        differs = abs(ours[0] - ours[1]) > ours[2]
        if differs or theirs or not only_differing:
            name = first["word"] if differs or not only_differing else f"({first['word']})"
            yield [name, *(f"{x:.3f}" for x in ours), ", ".join(f"{x:.3f}" for x in theirs)]
