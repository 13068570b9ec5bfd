"""The XML of UFSAC (Vial, Lecouteux and Schwab 2018), with its WordNet 3.0 keys."""

import io
from collections.abc import Iterator
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.text import Sentence, spaced_tokens
from polyseme.formats.keys import keyed_target
from polyseme.formats.xml_events import forget, xml_events


def read_ufsac(stream: io.BufferedReader) -> Iterator[Sentence]:
    """A sentence's own key, which names the synset that a gloss defines, is not a target."""
    document, start = -1, 0
    for event, element in xml_events(stream):
        if event == "start" and element.tag == "document":
            document, start = document + 1, 0
        elif event == "start" and element.tag == "word" and element.getparent().tag != "sentence":
            raise InputError(f"{stream.name}, line {element.sourceline}: a word is in no sentence.")
        elif event == "end" and element.tag == "sentence":
            yield (sentence := _sentence(element, stream.name, document, start))
            start += len(sentence.text) + 1
        if event == "end" and element.tag in ("sentence", "paragraph", "document"):
            forget(element)


def _sentence(element: Any, name: str, document: int, start: int) -> Sentence:
    forms: list[str] = []
    targets = []
    for word in element.iterchildren("word"):
        place = f"{name}, line {word.sourceline}"
        if (form := word.get("surface_form")) is None:
            raise InputError(f"{place}: a <word> needs a surface_form.")
        if keys := tuple(filter(None, word.get("wn30_key", "").split(";"))):
            targets.append(keyed_target(len(forms), keys, word.get("id"), place))
            form = form.replace("_", " ")
        forms.append(form)
    tokens = spaced_tokens(forms, start)
    return Sentence(" ".join(forms), tokens, tuple(targets), start, f"{name}#{document}")
