"""Read translated text and treebanks. A file's name tells its language."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import regex

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes, without_compression
from polyseme.base.text import UNSPACED, Sentence, Token
from polyseme.corpora.reading import corpus_files, read_treebank
from polyseme.finders.multilingual.unspaced import cut_into_words
from polyseme.formats.conllu import ConlluBlock
from polyseme.formats.decoding import numbered_lines
from polyseme.inventories.linked import LinkedWordnet
from polyseme.inventories.shipped import shipped_languages
from polyseme.languages import Language, language_named

_RANGE = re.compile(r"(\d+)-(\d+)\t([^\t]+)")
_JOINT = regex.compile(r"[\p{L}\p{M}]{2}")
_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
# Held out: the end of the text files, which is whole articles, and some everyday sentences.
_HELD_OUT_SHARE, _HELD_OUT_ONE_IN = 0.1, 40


class SentencePair(NamedTuple):
    """The `foreign` side is a sentence if it is from a treebank. Text is split only when needed."""

    english: str
    foreign: str | Sentence
    is_held_out: bool = False
    is_everyday: bool = False

    def original(self) -> Sentence:
        return Sentence(self.english, language_named("en").tokenize(self.english))

    def translation(self, wordnet: LinkedWordnet) -> Sentence:
        if isinstance(self.foreign, Sentence):
            return self.foreign
        language = language_named(wordnet.language)
        tokens = cut_into_words(language.tokenize(self.foreign), wordnet)
        return Sentence(self.foreign, _as_shown(tokens, language))


def language_of(path: Path) -> str:
    """From es_gsd-ud-dev.conllu, eng-spa.tsv or newstest2019-ref.spa.txt."""
    name = without_compression(path)
    if name.suffix == ".conllu":
        return language_named(name.stem.split("_")[0]).code
    return language_named(name.stem.split("-" if name.suffix == ".tsv" else ".")[-1]).code


def _as_shown(tokens: Iterable[Token], language: Language) -> tuple[Token, ...]:
    """In the script that tagging shows to the encoder."""
    standard = language.standard
    return tuple(
        replace(it, form=standard(it.form), lemma=it.lemma and standard(it.lemma)) for it in tokens
    )


def _whole(parts: Sequence[Token], form: str) -> Token:
    """It is tagged as its content word, if it has one, or else as its first part."""
    head = next((part for part in parts if part.pos in _CONTENT_TAGS), parts[0])
    return replace(head, form=form, start=parts[0].start, end=parts[-1].end)


def _with_contractions(sentence: Sentence) -> Iterator[Token]:
    """A treebank splits "del" into "de" and "el", but raw text has one token."""
    assert isinstance(sentence.origin, ConlluBlock)
    tokens: list[Token | None] = list(sentence.tokens)
    for match in filter(None, map(_RANGE.match, sentence.origin.lines)):
        first, last = int(match[1]) - 1, int(match[2])
        whole = _whole(sentence.tokens[first:last], match[3])
        tokens[first:last] = [whole, *[None] * (last - first - 1)]
    return filter(None, tokens)


def _with_clitics(tokens: Iterable[Token]) -> Iterator[Token]:
    """Some treebanks show that two words are written as one only by the lack of a space."""
    runs: list[list[Token]] = []
    for token in tokens:
        last = runs[-1][-1] if runs else None
        if last and last.end == token.start and _JOINT.fullmatch(last.form[-1] + token.form[0]):
            runs[-1].append(token)
        else:
            runs.append([token])
    return (_whole(run, "".join(part.form for part in run)) for run in runs)


def treebank_sentences(path: Path) -> Iterator[Sentence]:
    """With the tokens that tagging would make of their text."""
    language = language_named(language_of(path))
    for sentence in read_treebank(path):
        tokens = _with_contractions(sentence)
        if not UNSPACED.search(sentence.text):
            tokens = _with_clitics(tokens)
        yield replace(sentence, tokens=_as_shown(tokens, language), origin=None)


def read_translations(paths: Sequence[Path]) -> dict[str, list[SentencePair]]:
    """By the code of the foreign language.

    Text files match line by line, and treebanks by their sentences' ids. A file such as
    eng-spa.tsv has an everyday English sentence and its translation on each line.
    """
    pairs: dict[str, list[SentencePair]] = defaultdict(list)
    keyed: dict[str, dict[str, str | Sentence]] = defaultdict(dict)
    for file in (file for path in paths for file in corpus_files(path)):
        suffix, code = without_compression(file).suffix, language_of(file)
        if code != "en" and code not in shipped_languages():
            raise InputError(f"{file}: no wordnet is shipped for '{code}'.")
        if suffix == ".tsv":
            if code == "en" or not file.name.startswith("eng-"):
                raise InputError(f"{file}: English must come first, as in eng-spa.tsv.")
            pairs[code] += _everyday_pairs(file)
        elif suffix == ".conllu":
            keyed[code] |= {str(sentence.id): sentence for sentence in treebank_sentences(file)}
        else:
            keyed[code] |= {str(number): line for number, line in _lines(file)}
    english = {key: text_of(it) for key, it in keyed.pop("en", {}).items()}
    numbers = [key for key in english if key.isdigit()]
    held_out = set(numbers[int(len(numbers) * (1 - _HELD_OUT_SHARE)) :])
    for code, own in keyed.items():
        if strays := own.keys() - english.keys():
            raise InputError(
                f"{len(strays):,} sentence(s) in '{code}' have no English original, such as "
                f"{min(strays)}. Give the English file too."
            )
        pairs[code] += (SentencePair(english[key], it, key in held_out) for key, it in own.items())
    return pairs


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream, None):
            if text := line.strip():
                yield number, text


def text_of(sentence: str | Sentence) -> str:
    return sentence if isinstance(sentence, str) else sentence.text


def _everyday_pairs(path: Path) -> Iterator[SentencePair]:
    """An English sentence is held out in every language or in none."""
    for number, line in _lines(path):
        english, *others = line.split("\t")
        if not others:
            raise InputError(f"{path}, line {number}: no tab parts it from a translation.")
        is_held_out = zlib.crc32(english.encode()) % _HELD_OUT_ONE_IN == 0
        yield SentencePair(english, others[0], is_held_out, is_everyday=True)
