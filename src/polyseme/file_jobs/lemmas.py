"""`polyseme.lemmatize`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from polyseme.base.escaping import printable
from polyseme.base.files import write_text
from polyseme.base.outputs import PathName, check_outputs
from polyseme.base.progress import counted, stage
from polyseme.corpora.given import paths_of
from polyseme.corpora.reading import files_read, input_files, paragraphs_in
from polyseme.languages.paragraphs import lemmatized


@dataclass(frozen=True)
class Lemmas:
    """A list of lemmas for each sentence. The files are read while it is iterated or saved."""

    _files: list[Path]
    _lemmatizer: str | None
    _words_only: bool
    _encoding: str | None

    def __iter__(self) -> Iterator[list[str]]:
        paragraphs = paragraphs_in(self._files, self._encoding)
        return lemmatized(paragraphs, self._lemmatizer, words_only=self._words_only)

    def lines(self) -> Iterator[str]:
        return (printable(" ".join(lemmas)) + "\n" for lemmas in self)

    def save(self, path: PathName) -> None:
        check_outputs([path], [*files_read(self._files), self._lemmatizer])
        with write_text(Path(path)) as stream, stage("Lemmatising") as advance:
            stream.writelines(counted(self.lines(), advance))


def lemmatize(
    paths: PathName | Iterable[PathName],
    *,
    lemmatizer: PathName | None = None,
    words_only: bool = False,
    encoding: str | None = None,
) -> Lemmas:
    """The sentences of files and folders as lemmas, as `polyseme lemmatize` gives them."""
    named = str(lemmatizer) if lemmatizer else None
    return Lemmas(input_files(paths_of(paths)), named, words_only, encoding)
