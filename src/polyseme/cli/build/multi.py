"""`polyseme build multi`."""

from pathlib import Path
from typing import Annotated

import typer

from polyseme.cli.build.space import Folder
from polyseme.disambiguator.settings import Running

_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def multi(
    corpus: Annotated[str, typer.Argument(metavar="CORPUS", help="English, with gold senses.")],
    output: Folder,
    translations: Annotated[
        list[Path],
        typer.Option(metavar="PATH", help="NAME.LANG.txt, LANG_NAME.conllu or a folder."),
    ],
    running: Running,
    treebank: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More parts of speech.")
    ] = None,
    teacher: Annotated[str, typer.Option(metavar="MODEL", help="It gives points.")] = "en-small",
    encoder: Annotated[str, typer.Option(metavar="E", help="Of BERT's family.")] = _ENCODER,
    sentences: Annotated[int, typer.Option(metavar="N", min=1, help="Of the corpus.")] = 9000,
    translated_sentences: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of each language.")
    ] = 1400,
    treebank_sentences: Annotated[
        int, typer.Option(metavar="N", min=1, help="Of each treebank.")
    ] = 500,
) -> None:
    """A multilingual model, taught by an English one. Run it again to resume."""
    from polyseme.base.errors import missing_extra
    from polyseme.disambiguator import storage
    from polyseme.training.multilingual.course import Course

    try:
        from polyseme.training.multilingual.fitting import train_multilingual
    except ImportError:
        raise missing_extra("torch", "Tuning an encoder") from None
    storage.check_destination(output, overwrite=False)
    course = Course(
        corpus, translations, treebank or (), sentences, translated_sentences, treebank_sentences
    )
    storage.save(train_multilingual(course, teacher, encoder, running), output)
