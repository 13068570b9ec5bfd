"""Read translated text and treebanks. A file's name tells its language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes, without_compression
from polyseme.base.text import Sentence, Token, plain_forms
from polyseme.corpora.reading import corpus_files, read_treebank
from polyseme.finders.tagger import token_class
from polyseme.formats.conllu import ConlluBlock
from polyseme.formats.decoding import numbered_lines
from polyseme.languages import language_named
from polyseme.training.multilingual.lessons import UNKNOWN_CLASS, Lesson

_RANGE = re.compile(r"(\d+)-(\d+)\t([^\t]+)")

Translations = dict[str, dict[str, Sentence]]
"""For each language, sentences by a key that their translations share."""


def language_of(path: Path) -> str:
    """From es_gsd-ud-dev.conllu, or from newstest2019-ref.spa.txt."""
    name = without_compression(path)
    is_treebank = name.suffix == ".conllu"
    return language_named(name.stem.split("_")[0] if is_treebank else name.stem.split(".")[-1]).code


def as_written(sentence: Sentence) -> Sentence:
    """A treebank splits "del" into "de" and "el", but raw text has one token, tagged as "de"."""
    assert isinstance(sentence.origin, ConlluBlock)
    tokens: list[Token | None] = list(sentence.tokens)
    for match in filter(None, map(_RANGE.match, sentence.origin.lines)):
        first, last = int(match[1]) - 1, int(match[2])
        whole = replace(sentence.tokens[first], form=match[3])
        tokens[first:last] = [whole, *[None] * (last - first - 1)]
    return replace(sentence, tokens=tuple(filter(None, tokens)), origin=None)


def treebank_sentences(path: Path) -> Iterator[Sentence]:
    return map(as_written, read_treebank(path))


def tagged_lesson(sentence: Sentence) -> Lesson:
    classes = [token_class(token) if token.pos else UNKNOWN_CLASS for token in sentence.tokens]
    return Lesson(plain_forms(sentence.forms), classes)


def _lines(path: Path) -> Iterator[tuple[str, Sentence]]:
    language = language_named(language_of(path))
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, None):
            if tokens := language.tokenize(line):
                yield str(number), Sentence(line, tokens)


def read_translations(paths: Sequence[Path]) -> Translations:
    """Text files match line by line, and treebanks by their sentences' ids."""
    found: Translations = defaultdict(dict)
    for file in (file for path in paths for file in corpus_files(path)):
        if without_compression(file).suffix == ".conllu":
            found[language_of(file)] |= {str(s.id): s for s in treebank_sentences(file)}
        else:
            found[language_of(file)] |= dict(_lines(file))
    for code, sentences in found.items():
        if strays := sentences.keys() - found.get("en", {}).keys():
            raise InputError(
                f"{len(strays):,} sentence(s) in '{code}' have no English original, such as "
                f"{min(strays)}. Give the English file too."
            )
    return found
