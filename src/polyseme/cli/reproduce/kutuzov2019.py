"""`polyseme reproduce kutuzov2019`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.base.errors import InputError
from polyseme.base.options import Seed
from polyseme.cli import options
from polyseme.cli.crossval import Language
from polyseme.cli.pretrain import BatchSize, Preset, Words
from polyseme.cli.reading import Encoding
from polyseme.evaluation.crossval.settings import CarryState
from polyseme.formats.columns import ReadOptions

_PAIR = "TOKENS LEMMAS"


def kutuzov2019(
    sample: Annotated[
        str,
        typer.Argument(metavar="SAMPLE", help="A sheet, or a lexical sample of Senseval or RUSSE."),
    ],
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[CORPUS...]", help="Text to train on, in the sample's language."),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder of results.")
    ] = Path("kutuzov2019"),
    lemmatizer: Annotated[
        str | None,
        typer.Option(metavar="L", help="A UDPipe model.  [default: a dictionary of the language]"),
    ] = None,
    elmo: Annotated[
        tuple[str, str] | None, typer.Option(metavar=_PAIR, help="Take these two trained ELMos.")
    ] = None,
    sgns: Annotated[
        tuple[str, str] | None, typer.Option(metavar=_PAIR, help="Take these word vectors.")
    ] = None,
    preset: Preset = "small",
    words: Words = None,
    batch_size: BatchSize = None,
    carry_state: CarryState = False,
    seed: Seed = 0,
    language: Language = None,
    encoding: Encoding = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """To Lemmatize or Not to Lemmatize. Run it again after an interruption, and it resumes."""
    from polyseme.corpora.reading import corpus_path
    from polyseme.evaluation.crossval.sample import read_sample
    from polyseme.experiments.kutuzov2019.models import KutuzovStudy
    from polyseme.experiments.kutuzov2019.reproduction import reproduce
    from polyseme.pretraining.elmo import presets

    training = presets.preset(preset, words=words, batch_size=batch_size, seed=seed)
    if elmo and training != presets.preset("small", seed=seed):
        raise InputError("--preset, --words and --batch-size cannot be used with --elmo.")
    study = KutuzovStudy(
        tuple(corpus or ()), training, lemmatizer, elmo, sgns, carry_state, encoding
    )
    examples = read_sample(corpus_path(sample), ReadOptions(encoding), language)
    typer.echo(reproduce(examples, study, output, threads=threads, device=device), nl=False)
