"""A command for each recipe. The card beside each shipped file has its arguments."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.cli.build import Corpus, Folder
from polyseme.cli.groups import command
from polyseme.disambiguator.settings import Loading, Running

HeldOutFile = Annotated[Path, typer.Option(metavar="FILE", help="What `held-out` wrote.")]

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    help="Rebuild what the package ships.",
)


@app.command()
@command
def space(
    teacher: Annotated[str, typer.Argument(metavar="TEACHER", help="A prototypes model.")],
    corpora: Annotated[list[str], typer.Argument(metavar="CORPUS...", help="Those it learned.")],
    output: Folder,
    student: Annotated[str, typer.Option(metavar="MODEL", help="It gives the points.")],
    running: Running,
    inventory: Annotated[str, typer.Option(metavar="I", help="WordNet's folder.")] = "wordnet",
) -> None:
    """The shared sense space: a teacher's prototypes, and one for every other synset."""
    from recipes.space import build_space

    build_space(teacher, student, corpora, inventory, output, running)


@app.command()
@command
def wordnet(
    ili: Annotated[Path, typer.Argument(metavar="ILI", help="CILI's ili-map-pwn30.tab.")],
    oewn: Annotated[Path, typer.Argument(metavar="OEWN", help="JSONL with each id and ili.")],
    output: Folder,
) -> None:
    """WordNet 3.0's tables, with definitions, examples, and the ids of other wordnets."""
    from recipes.space import build_wordnet

    build_wordnet(ili, oewn, output)


@app.command()
@command
def metric(corpus: Corpus, output: Folder, loading: Loading) -> None:
    """How the uses of one sense vary in the space, for learning from few examples."""
    from polyseme.model import open_model
    from recipes.metric import build_metric

    build_metric(open_model(loading), corpus, output)


@app.command()
@command
def finder(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="With WordNet's senses.")],
    streusle: Annotated[Path, typer.Argument(metavar="STREUSLE", help="Its train part, as .vis.")],
    parseme: Annotated[list[Path], typer.Argument(metavar="PARSEME...", help=".cupt files.")],
    output: Folder,
    running: Running,
    names: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="CENSUS TEXT", help="Count names anew, in these lists and this text."),
    ] = None,
) -> None:
    """The weights by which English multiwords, names and parts of speech are judged."""
    from polyseme.model import open_model
    from recipes.finder.building import build_finder

    model = open_model(Loading(running.threads, running.device))
    build_finder(model, corpus, streusle, parseme, names, output)


@app.command()
@command
def wordnets(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Wordnets and translations.")
    ],
    output: Folder,
    affixes: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="For the learned affixes.  [default: DIR]")
    ] = None,
    counted: Annotated[
        str, typer.Option(metavar="CODES", help="Use only these languages' translations.")
    ] = "",
    work: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Keeps the counts, for the next run.")
    ] = None,
    learn_priors: Annotated[
        bool, typer.Option("--learn-priors", help="Learn the priors' weights anew, in place.")
    ] = False,
) -> None:
    """The wordnets of other languages, merged from the open sources, and their affixes."""
    from recipes.wordnets.building import build_wordnets

    codes = counted.replace(",", " ").split()
    build_wordnets(
        folders,
        output,
        affixes or output,
        counted=codes,
        work=work,
        learns_priors=learn_priors,
    )


@app.command()
@command
def retired(
    earlier: Annotated[Path, typer.Argument(metavar="FOLDER", help="A release's wordnets.")],
    output: Folder,
) -> None:
    """The senses that an earlier release listed, and that the shipped wordnets no longer do."""
    from recipes.wordnets.retired import build_retired

    build_retired(earlier, output)


@app.command("held-out")
@command
def sample(
    folders: Annotated[list[Path], typer.Argument(metavar="FOLDER...", help="Translations.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")],
    languages: Annotated[str, typer.Option(metavar="CODES", help="Only these.")] = "",
) -> None:
    """Held-out translations with the senses of their English words, for judges and measure."""
    from recipes.wordnets.sampling import build_held_out

    build_held_out(folders, output, languages.replace(",", " ").split())


@app.command()
@command
def judges(
    treebanks: Annotated[list[Path], typer.Argument(metavar="TREEBANK...", help="CoNLL-U files.")],
    held_out: HeldOutFile,
) -> None:
    """The weights of readings, guesses and confidence in other languages, written in place."""
    from recipes.wordnets.judges import build_judges

    build_judges(held_out, treebanks)


@app.command()
@command
def measure(
    labelled: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Treebanks, SemEval.")],
    output: Folder,
    held_out: HeldOutFile,
) -> None:
    """The figures that `polyseme languages` shows."""
    from recipes.wordnets.measuring import measure_languages

    measure_languages(held_out, labelled, output)


@app.command()
@command
def modern(
    oewn: Annotated[Path, typer.Argument(metavar="OEWN", help="Open English WordNet's WN-LMF.")],
    output: Folder,
    running: Running,
) -> None:
    """The inventory modern: what Open English WordNet and the supplement add to WordNet 3.0."""
    from polyseme.model import open_model
    from recipes.wordnets.modern import build_modern

    build_modern(oewn, open_model(Loading(running.threads, running.device)), output)


@app.command()
@command
def definitions(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="en-small or multi.")],
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The folder of dictionaries.")],
    output: Folder,
    work: Annotated[Path, typer.Option(metavar="FOLDER", help="Keeps the vectors, some 3 GB.")],
    running: Running,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave a dictionary out, as a trial.")
    ] = None,
) -> None:
    """The weights by which a model chooses among a dictionary's definitions."""
    from recipes.definitions.building import build_definitions

    build_definitions(model, data, work, output, without or (), running.threads)
