"""`polyseme crossval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from polyseme.base.errors import InputError
from polyseme.base.escaping import json_text, printable
from polyseme.cli import options
from polyseme.cli.tables import print_table
from polyseme.cli.terminal import reporting
from polyseme.cli.train import parse_layers
from polyseme.training.recipe import LOGISTIC

if TYPE_CHECKING:
    from polyseme.evaluation.crossval.sample import Window

Language = Annotated[
    str | None, typer.Option(metavar="CODE", help="The sample's language.  [default: detected]")
]
CarryState = Annotated[
    bool,
    typer.Option("--carry-state", help="Carry ELMo's state from batch to batch, as bilm-tf does."),
]


def _window(text: str) -> "Window":
    if text.isdecimal() and len(text) < 10:
        return int(text)
    if text in ("sentence", "all"):
        return "all" if text == "all" else "sentence"
    raise InputError(f"--window takes a number of words, `sentence` or `all`, not '{text}'.")


def _row(name: str, score: dict[str, Any]) -> list[str]:
    figures = (
        f"{score[key]:.3f}" if key in score else "" for key in ("macro_f1", "std", "accuracy")
    )
    return [name, f"{score['n']:,}", str(score.get("senses", "")), *figures]


def _print(report: dict[str, Any]) -> None:
    rows = [_row(score["word"], score) for score in report["words"]]
    headings = ("word", "n", "senses", "macro-F1", "std", "accuracy")
    print_table(headings, [rows, [_row("mean", report)]])
    typer.echo()
    if interval := report["macro_f1_interval"]:
        typer.echo("95% interval of macro-F1, over words: {:.3f} to {:.3f}".format(*interval))
    if "against" in report:
        line = f"Difference from {report['against']['macro_f1']:.3f}: "
        line += f"{report['macro_f1_difference']:+.3f}"
        if interval := report["macro_f1_difference_interval"]:
            line += " (95% interval {:+.3f} to {:+.3f}); ".format(*interval)
            line += f"paired p = {report['p_value']:.2g}, Welch's p = {report['welch_p_value']:.2g}"
        typer.echo(line)
    typer.echo(printable(report["signature"]))


def crossval(
    corpus: Annotated[
        str,
        typer.Argument(metavar="CORPUS", help="A sheet, or a lexical sample of Senseval or RUSSE."),
    ],
    encoder: Annotated[
        str | None,
        typer.Option(
            metavar="E", help="A Hugging Face id, an ELMo or word vectors.  [default: by language]"
        ),
    ] = None,
    layers: Annotated[
        str | None,
        typer.Option(metavar="LIST", help="Layers to average.  [default: top four; ELMo's top]"),
    ] = None,
    lemmatizer: Annotated[
        str | None,
        typer.Option(metavar="L", help="Encode lemmas: a language's code or a UDPipe model."),
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="M",
            help="logistic, plain-logistic, mlp, a centroid or PMI method of `polyseme train`, "
            "mfs or random.",
        ),
    ] = LOGISTIC,
    inverse_penalty: Annotated[
        float | None,
        typer.Option(
            "--inverse-penalty", "-C", metavar="X", help="[default: 3; for plain-logistic, 1]"
        ),
    ] = None,
    vector: Annotated[
        str | None,
        typer.Option(
            metavar="V", help="target, the context's mean, or both.  [default: by method]"
        ),
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(
            metavar="W",
            help="Words on each side of the target, sentence or all.  [default: all of short "
            "texts, else sentence]",
        ),
    ] = None,
    carry_state: CarryState = False,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Shuffle the folds.")] = False,
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For every random choice.")
    ] = 0,
    against: Annotated[
        Path | None,
        typer.Option(metavar="OTHER", help="Test the difference from this output of --json."),
    ] = None,
    as_json: options.Json = False,
    language: Language = None,
    word_column: options.WordColumn = None,
    sense_column: options.SenseColumn = None,
    text_column: options.TextColumn = None,
    encoding: options.Encoding = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Cross-validate an encoder and a classifier, word by word."""
    from polyseme.corpora.reading import corpus_path
    from polyseme.evaluation.crossval import validation
    from polyseme.evaluation.crossval.report import read_rival
    from polyseme.evaluation.crossval.sample import read_sample

    with reporting():
        settings = validation.Settings(
            method=method,
            encoder=encoder,
            layers=None if layers is None else parse_layers(layers),
            lemmatizer=lemmatizer,
            vector=vector,
            window=None if window is None else _window(window),
            inverse_penalty=inverse_penalty,
            carry_state=carry_state,
            shuffle=shuffle,
            seed=seed,
        )
        reading = options.reading(
            encoding, word=word_column, sense=sense_column, sentence=text_column
        )
        sample = read_sample(corpus_path(corpus), reading, language)
        rival = read_rival(against, sample) if against else None
        report = validation.crossval(sample, settings, threads=threads, device=device)
        report |= rival.compared_with(report) if rival else {}
        if as_json:
            typer.echo(json_text(report, indent=2))
        else:
            _print(report)
