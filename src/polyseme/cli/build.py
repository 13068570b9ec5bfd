"""`polyseme build`."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

import polyseme
from polyseme.base.errors import ResourceError
from polyseme.cli.groups import command
from polyseme.disambiguator.settings import Loading, Running

app = typer.Typer(no_args_is_help=True, help="Finish a trained model, or train a multilingual one.")

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_RECIPES = ("space", "wordnet", "metric", "finder", "wordnets", "modern")

Folder = Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="Write here.")]
Corpus = Annotated[str, typer.Argument(metavar="CORPUS", help="The model's first corpus.")]
Stride = Annotated[int, typer.Option(min=1, metavar="N", help="Read one sentence in N.")]


@app.command()
@command
def fit(corpus: Corpus, output: Folder, loading: Loading, stride: Stride = 1) -> None:
    """Teach a prototypes model to tell when no listed sense fits. It replaces a model in DIR."""
    from polyseme.model import open_model
    from polyseme.saved import storage
    from polyseme.training.fitness import with_fitness

    storage.check_destination(output, overwrite=True)
    storage.save(with_fitness(open_model(loading), corpus, stride), output, overwrite=True)


@app.command()
@command
def ranges(corpus: Corpus, output: Folder, loading: Loading, stride: Stride = 1) -> None:
    """Speed up an encoder that was tuned whole, with fixed scales. It replaces a model in DIR."""
    from polyseme.model import open_model
    from polyseme.saved import storage
    from polyseme.training.fitness import held_out
    from polyseme.training.prototypes.ranges import with_ranges

    storage.check_destination(output, overwrite=True)
    wsd = open_model(loading)
    storage.save(with_ranges(wsd, held_out(wsd, corpus)[::stride]), output, overwrite=True)


@app.command()
@command
def multi(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="English, with gold senses.")],
    output: Folder,
    translations: Annotated[
        list[Path],
        typer.Option(
            metavar="PATH", help="NAME.LANG.txt, eng-LANG.tsv, LANG_NAME.conllu, a folder."
        ),
    ],
    running: Running,
    treebank: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="More parts of speech.")
    ] = None,
    teacher: Annotated[str, typer.Option(metavar="MODEL", help="It gives points.")] = "en-small",
    encoder: Annotated[str, typer.Option(metavar="E", help="Of BERT's family.")] = _ENCODER,
    sentences: Annotated[int, typer.Option(metavar="N", min=1, help="Of the corpus.")] = 9000,
    translated_sentences: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of each common language; others get a fifth.")
    ] = 1400,
    everyday_sentences: Annotated[
        int, typer.Option(metavar="N", min=1, help="Likewise, of the TSV files.")
    ] = 5000,
    synsets: Annotated[
        int, typer.Option(metavar="N", min=0, help="Learn so many from their glosses.")
    ] = 0,
    treebank_sentences: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of each treebank.")
    ] = 500,
) -> None:
    """A multilingual model, taught by an English one. Run it again to resume.

    Left out, for measuring: a treebank's first third, a text file's last tenth, and one in forty
    lines of a TSV file.
    """
    from polyseme.base.errors import missing_extra
    from polyseme.saved import storage
    from polyseme.training.multilingual.course import Course

    try:
        from polyseme.training.multilingual.fitting import train_multilingual
    except ImportError:
        raise missing_extra("torch", "Tuning an encoder") from None
    storage.check_destination(output, overwrite=False)
    course = Course(
        corpus,
        translations,
        treebank or (),
        sentences,
        translated_sentences,
        treebank_sentences,
        everyday_sentences,
        synsets,
    )
    storage.save(train_multilingual(course, teacher, encoder, running), output)


def _recipe(context: typer.Context) -> None:
    """Run the recipe of this name, which is in a clone and not in the installed package."""
    for clone in (Path(polyseme.__file__).parents[2], Path.cwd(), *map(Path, sys.path)):
        if (clone / "recipes/commands.py").is_file() and (clone / "src/polyseme").is_dir():
            sys.path.append(str(clone))
            import_module("recipes.commands").app([context.info_name, *context.args])
    raise ResourceError(
        f"`polyseme build {context.info_name}` rebuilds a file of the package itself. "
        "Run it in a clone of polyseme."
    )


for _name in _RECIPES:
    _any_arguments = {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(_name, context_settings=_any_arguments, add_help_option=False, hidden=True)(_recipe)
