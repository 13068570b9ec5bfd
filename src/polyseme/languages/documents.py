"""Detect the language of documents that came in sentences, such as treebanks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from polyseme.base.parallel import batched
from polyseme.base.text import Sentence
from polyseme.languages.detection import DETECTED_FROM, detect_language


def documents(sentences: Iterable[Sentence]) -> Iterator[Iterator[Sentence]]:
    """A document ends with its source, or at an empty sentence, but not at an untokenised one."""
    return (own for _, own in groupby(sentences, lambda it: (it.source, bool(it.text))))


def with_languages(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Those that have no language get that of their document's beginning."""
    for document in documents(sentences):
        first = next(document)
        whole = chain([first], document)
        if first.language or not first.text:
            yield from whole
            continue
        head = next(batched(whole, DETECTED_FROM, lambda sentence: len(sentence.text)))
        language = detect_language(" ".join(sentence.text for sentence in head))
        yield from (replace(sentence, language=language) for sentence in chain(head, whole))
