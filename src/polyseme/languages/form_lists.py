"""simplemma's lists of forms, kept in the cache so that they open at once and take no memory.

simplemma itself decodes a whole list at each start, which takes seconds for German or Polish.
"""

import json
import mmap
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from operator import itemgetter
from pathlib import Path

import simplemma
from simplemma.strategies import DefaultStrategy, DictionaryLookupStrategy
from simplemma.strategies.dictionaries import dictionary_factory, frontcode

from polyseme.base.cached_folders import open_cached
from polyseme.base.errors import ModelError
from polyseme.base.progress import stage

_FORMAT = 1
_LINES, _INDEX = "forms.tsv", "index.json"
_LINES_IN_A_BLOCK = 128


class FormList(Mapping[str, str]):
    """Each form's lemma, from sorted lines. Only the first form of each block is held.

    As in simplemma's own file, the bytes are reversed in a language that inflects by prefixes.
    """

    def __init__(self, folder: Path) -> None:
        try:
            index = json.loads((folder / _INDEX).read_bytes())
            self._step, self._length, self._firsts, self._starts = index
            with (folder / _LINES).open("rb") as file:
                self._lines = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except (OSError, ValueError, TypeError) as error:
            raise ModelError(f"{folder} is damaged ({error}). Delete it.") from error

    def __getitem__(self, form: str) -> str:
        key = form.encode(errors="replace")[:: self._step]
        block = max(bisect_right(self._firsts, key.hex()) - 1, 0)
        wanted = b"\n" + key + b"\t"
        if (at := self._lines.find(wanted, self._starts[block], self._starts[block + 1])) < 0:
            raise KeyError(form)
        start = at + len(wanted)
        return self._lines[start : self._lines.find(b"\n", start)][:: self._step].decode()

    def __iter__(self) -> Iterator[str]:
        lines = self._lines[1:-1].split(b"\n")
        return (line.partition(b"\t")[0][:: self._step].decode() for line in lines)

    def __len__(self) -> int:
        return int(self._length)


def write_form_list(pairs: Iterator[tuple[bytes, bytes]], is_reversed: bool, folder: Path) -> None:
    """Of forms and lemmas that come sorted. Swahili has millions, so they are never all held."""
    length, firsts, starts = 0, [], [0]
    with (folder / _LINES).open("wb") as file:
        while block := list(islice(pairs, _LINES_IN_A_BLOCK)):
            length += len(block)
            firsts.append(block[0][0].hex())
            starts.append(starts[-1] + file.write(b"\n".join([b"", *map(b"\t".join, block)])))
        file.write(b"\n")
    index = [-1 if is_reversed else 1, length, firsts, starts]
    (folder / _INDEX).write_text(json.dumps(index), "ascii")


@cache
def _form_list(code: str) -> FormList:
    def build(folder: Path) -> None:
        # simplemma has no public way to stream a list, so pyproject.toml limits its version.
        content = dictionary_factory._read_decompressed(code)
        is_reversed, _, start = frontcode._read_header(content)
        records = frontcode._iter_records(content, start)
        with stage(f"Preparing the forms of '{code}', once"):
            write_form_list(map(itemgetter(1, 2), records), is_reversed, folder)

    version = simplemma.__version__.replace(".", "-")
    return open_cached(f"forms/{code}-{version}-{_FORMAT}", build, FormList)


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
