"""simplemma's lists of forms, kept in the cache so that they open at once and take no memory.

simplemma itself decodes a whole list at each start, which takes seconds for German or Polish.
"""

import json
import mmap
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from pathlib import Path

import simplemma
from simplemma.strategies import DefaultDictionaryFactory, DefaultStrategy, DictionaryLookupStrategy

from polyseme.base.cached_folders import open_cached
from polyseme.base.errors import ModelError
from polyseme.base.progress import stage

_LINES, _INDEX = "forms.tsv", "index.json"
_LINES_IN_A_BLOCK = 128


class FormList(Mapping[str, str]):
    """Each form's lemma, from sorted lines. Only the first form of each block is held."""

    def __init__(self, folder: Path) -> None:
        try:
            self._length, self._firsts, self._starts = json.loads((folder / _INDEX).read_bytes())
            with (folder / _LINES).open("rb") as file:
                self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(f"{folder} is damaged ({error}). Delete it.") from error

    def __getitem__(self, form: str) -> str:
        block = max(bisect_right(self._firsts, f"{form}\t") - 1, 0)
        wanted = f"\n{form}\t".encode(errors="replace")
        if (at := self._lines.find(wanted, self._starts[block], self._starts[block + 1])) < 0:
            raise KeyError(form)
        return self._lines[at + len(wanted) : self._lines.find(b"\n", at + len(wanted))].decode()

    def __iter__(self) -> Iterator[str]:
        return (line.partition("\t")[0] for line in self._lines[1:-1].decode().split("\n"))

    def __len__(self) -> int:
        return int(self._length)


def write_form_list(lemmas: Mapping[str, str], folder: Path) -> None:
    lines = sorted([f"{form}\t{lemma}" for form, lemma in lemmas.items()])
    edges = range(0, len(lines), _LINES_IN_A_BLOCK)
    blocks = ["\n".join(["", *lines[at : at + _LINES_IN_A_BLOCK]]).encode() for at in edges]
    (folder / _LINES).write_bytes(b"".join([*blocks, b"\n"]))
    firsts = [lines[at].partition("\t")[0] + "\t" for at in edges]
    starts = list(accumulate(map(len, blocks), initial=0))
    (folder / _INDEX).write_text(json.dumps([len(lines), firsts, starts]), "ascii")


@cache
def _form_list(code: str) -> FormList:
    def build(folder: Path) -> None:
        with stage(f"Preparing the forms of '{code}', once"):
            write_form_list(DefaultDictionaryFactory(0).get_dictionary(code), folder)

    return open_cached(f"forms/{code}-{simplemma.__version__.replace('.', '-')}", build, FormList)


class _FormLists:
    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        return _form_list(lang)


_LOOKUP = DictionaryLookupStrategy(_FormLists())
lemmatize = simplemma.Lemmatizer(
    lemmatization_strategy=DefaultStrategy(dictionary_factory=_FormLists())
).lemmatize


def is_known(word: str, code: str) -> bool:
    """Whether the language's list has this form, with or without a capital."""
    return bool(word) and _LOOKUP.get_lemma(word, code) is not None
