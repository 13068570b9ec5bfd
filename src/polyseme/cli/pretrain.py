"""`polyseme pretrain`."""

import logging
import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from polyseme.base.options import Seed
from polyseme.cli import options
from polyseme.cli.groups import command
from polyseme.cli.reading import Encoding

logger = logging.getLogger(__name__)

app = typer.Typer(no_args_is_help=True, help="Train an encoder from raw text.")

Files = Annotated[
    list[Path],
    typer.Argument(metavar="FILE...", help="Text, with a paragraph or sentence on a line."),
]
Output = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The model's folder.")]
Lemmatizer = Annotated[
    str | None,
    typer.Option(
        metavar="L",
        help="Train on lemmas: a language's code, a UDPipe model, or `lowercase`. The model "
        "remembers it.",
    ),
]
Prepared = Annotated[
    bool,
    typer.Option(
        "--prepared", help="The text is what `polyseme lemmatize` wrote: only split it at spaces."
    ),
]
Preset = Annotated[str, typer.Option(metavar="NAME", help="small (for CPUs) or paper.")]
Words = Annotated[
    int | None,
    typer.Option(min=0, metavar="N", help="Train ELMo on this many words.  [default: 3 epochs]"),
]
BatchSize = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="For each process.  [default: by preset]")
]


def _saved(output: Path) -> None:
    logger.info("Saved. Try: polyseme crossval SAMPLE --encoder %s", shlex.quote(str(output)))


@app.command()
@command
def elmo(
    files: Files,
    output: Output,
    preset: Preset = "small",
    words: Words = None,
    batch_size: BatchSize = None,
    lemmatizer: Lemmatizer = None,
    prepared: Prepared = False,
    checkpoint_every: Annotated[
        int, typer.Option(min=1, metavar="N", help="Batches between checkpoints.")
    ] = 500,
    seed: Seed = 0,
    encoding: Encoding = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Train ELMo. Run it again after an interruption, and it resumes."""
    from polyseme.pretraining.elmo import presets
    from polyseme.pretraining.text import TrainingText, pretrain_elmo

    pretrain_elmo(
        TrainingText(tuple(files), lemmatizer, prepared, encoding),
        output,
        presets.preset(preset, words=words, batch_size=batch_size, seed=seed),
        checkpoint_every=checkpoint_every,
        threads=threads,
        device=device,
    )
    # Under torchrun, every process gets here.
    if os.environ.get("RANK", "0") == "0":
        _saved(output)


@app.command()
@command
def sgns(
    files: Files,
    output: Output,
    dim: Annotated[int, typer.Option(min=1, max=4096, metavar="N", help="Dimensions.")] = 300,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Passes over the text.")] = 3,
    lemmatizer: Lemmatizer = None,
    prepared: Prepared = False,
    seed: Seed = 0,
    encoding: Encoding = None,
    threads: options.Threads = None,
) -> None:
    """Train word2vec's skip-gram vectors."""
    from polyseme.pretraining.sgns import pretrain_sgns
    from polyseme.pretraining.text import TrainingText

    text = TrainingText(tuple(files), lemmatizer, prepared, encoding)
    pretrain_sgns(text, output, dim=dim, epochs=epochs, seed=seed, threads=threads)
    _saved(output)
