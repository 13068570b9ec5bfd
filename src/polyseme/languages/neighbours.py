"""Give each sentence of a document the words around it, for a model that reads them too."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from polyseme.base.text import Context, Sentence, plain_forms


def _follows(second: Sentence, first: Sentence) -> bool:
    """Separate examples all start at 0, so they are never taken for running text."""
    is_before = bool(first.tokens) and first.tokens[-1].end <= second.start
    return is_before and first.source == second.source


def between(
    previous: Sentence | None, sentence: Sentence, following: Sentence | None, n_words: int
) -> Sentence:
    """With up to `n_words` of each neighbour, if it is of the same document."""
    before = plain_forms(previous.forms) if previous and _follows(sentence, previous) else []
    after = plain_forms(following.forms) if following and _follows(following, sentence) else []
    return replace(sentence, context=Context(tuple(before[-n_words:]), tuple(after[:n_words])))


def with_neighbours(sentences: Iterable[Sentence], n_words: int) -> Iterator[Sentence]:
    """Reads one sentence ahead. A sentence that has its context already keeps it."""
    if not n_words:
        yield from sentences
        return
    previous = current = None
    for following in chain(sentences, [None]):
        if current:
            yield current if current.context else between(previous, current, following, n_words)
        previous, current = current, following
