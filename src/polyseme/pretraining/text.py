"""Train an encoder from a user's text."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.files import STDIN, open_bytes
from polyseme.corpora.reading import paragraphs_in
from polyseme.formats.running_text import read_paragraphs
from polyseme.pretraining.elmo.presets import Training


@dataclass(frozen=True)
class TrainingText:
    """Files that can be read again and again, as sentences.

    `prepared` files have a sentence on each line, already cut up and lemmatised. Their
    `lemmatizer` is only recorded, so that the model can treat other text alike.
    """

    paths: tuple[Path, ...]
    lemmatizer: str | None = None
    prepared: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        for path in self.paths:
            if path == STDIN or (path.exists() and not path.is_file() and not path.is_dir()):
                raise InputError("Training reads its text again, so it needs files and not a pipe.")
            with open_bytes(path):
                pass

    def __iter__(self) -> Iterator[list[str]]:
        if self.prepared:
            return map(str.split, read_paragraphs(self.paths, self.encoding))
        from polyseme.languages.paragraphs import lemmatized, sentence_forms, with_language

        paragraphs = paragraphs_in(self.paths, self.encoding)
        if self.lemmatizer:
            return lemmatized(paragraphs, self.lemmatizer)
        language, paragraphs = with_language(paragraphs)
        return sentence_forms(paragraphs, language)

    def description(self) -> dict[str, Any]:
        lemmatizer = self.lemmatizer
        if lemmatizer and not lemmatizer.isalpha():
            lemmatizer = str(Path(lemmatizer).expanduser().resolve())
        files = [[path.name, path.stat().st_size] for path in self.paths]
        return {"files": files, "prepared": self.prepared, "lemmatizer": lemmatizer}


def pretrain_elmo(
    text: TrainingText,
    folder: Path,
    settings: Training,
    *,
    checkpoint_every: int = 500,
    threads: int | None = None,
    device: str = "cpu",
) -> None:
    if not (find_spec("torch") and find_spec("h5py")):
        raise missing_extra("torch", "Training ELMo")
    from polyseme.pretraining.elmo.folder import pretrain

    pretrain(
        text,
        folder,
        settings,
        text.description(),
        checkpoint_every=checkpoint_every,
        threads=threads,
        device=device,
    )
