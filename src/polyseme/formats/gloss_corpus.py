"""The Princeton WordNet Gloss Corpus, in its own merged XML."""

import codecs
import io
from collections.abc import Iterator
from typing import Any

from polyseme.base.text import Sentence, Target, spaced_tokens
from polyseme.formats.keys import keyed_target
from polyseme.formats.xml_events import forget, xml_events

_NOT_A_SENSE = "purposefully_ignored%"


def read_gloss_corpus(stream: io.BufferedReader) -> Iterator[Sentence]:
    """A sentence for each synset: its definition, then its examples.

    A collocation becomes one token. One that is split, or shares a word with another, is tagged
    on its first free word.
    """
    # Its files of nouns have bytes that are not UTF-8, which the publisher mended only later.
    tolerant: Any = codecs.EncodedFile(stream, "utf-8", errors="replace")
    for event, element in xml_events(tolerant, stream.name):
        if event == "end" and element.tag == "synset":
            yield _sentence(element, str(stream.name))
            forget(element)


def _keys(tagged: Any) -> tuple[str, ...]:
    keys = (tag.get("sk", "") for tag in tagged.iterchildren("id"))
    return tuple(dict.fromkeys(key for key in keys if not key.startswith(_NOT_A_SENSE)))


def _sentence(synset: Any, name: str) -> Sentence:
    words = list(synset.iter("wf", "cf"))
    # Each span is keyed by its first word, and gives its length and its senses.
    spans = {i: (1, keys) for i, word in enumerate(words) if (keys := _keys(word))}
    collocations = [
        ([i for i, w in enumerate(words) if glob.get("coll") in w.get("coll", "").split(",")], keys)
        for glob in synset.iter("glob")
        if (keys := _keys(glob))
    ]
    taken = set(spans)
    for members, keys in sorted(collocations, key=lambda pair: not _is_unbroken(pair[0])):
        if free := [i for i in members if i not in taken]:
            claimed = members if free == members and _is_unbroken(members) else free[:1]
            spans[claimed[0]] = (len(claimed), keys)
            taken.update(claimed)
    forms: list[str] = []
    targets: list[Target] = []
    position = 0
    while position < len(words):
        length, keys = spans.get(position, (1, ()))
        if keys:
            instance = f"{synset.get('id')}.t{len(targets):03d}"
            place = f"{name}, line {words[position].sourceline}"
            targets.append(keyed_target(len(forms), keys, instance, place))
        forms.append(_written(words[position : position + length]))
        position += length
    source = f"{name}#{synset.get('id')}"
    return Sentence(" ".join(forms), spaced_tokens(forms), tuple(targets), 0, source)


def _is_unbroken(positions: list[int]) -> bool:
    return bool(positions) and positions[-1] - positions[0] == len(positions) - 1


def _written(words: list[Any]) -> str:
    forms = ["".join(word.itertext()).strip() for word in words]
    joined = (form + word.get("sep", " ") for form, word in zip(forms[:-1], words, strict=False))
    return "".join(joined) + forms[-1]
