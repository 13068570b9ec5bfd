"""A list of the text's senses that Anki imports: a note for each, with a sentence that shows it."""

import hashlib
import re
from collections.abc import Iterable
from typing import TextIO

from polyseme.base.escaping import html_text
from polyseme.base.results import (
    Prediction,
    Tagged,
    doubts,
    is_doubtful,
    is_function_word,
    meaning,
    runners_up,
)
from polyseme.base.text import Sentence

# A note whose GUID Anki has seen is updated, so a second text adds only its new senses.
_HEADERS = """#separator:tab
#html:true
#notetype:Basic
#columns:Front\tBack\tTags\tGUID
#tags column:3
#guid column:4
"""
_LONGEST_CONTEXT = 200
_SPACES = re.compile(r"\s+")
# Anki would act on [sound:...], [latex] and {{c1::...}}, and its MathJax on \( and \[.
_BRACKETS = str.maketrans({"[": "&#91;", "{": "&#123;", "\\": "\\<span></span>"})


def write(tagged: Iterable[Tagged], stream: TextIO) -> None:
    """In the text's order, with function words last, each with its surest use."""
    notes: dict[str, tuple[float, bool, str]] = {}
    for sentence, targets in tagged:
        for target in (target for target in targets if target.sense):
            # A sense's number moves when one is inserted before it, and its note must stay.
            identity = ascii((target.lemma, target.definition or target.sense))
            guid = hashlib.sha256(identity.encode()).hexdigest()[:16]
            sureness = (target.confidence or 0) * (1 if target.fit is None else target.fit)
            if guid not in notes or sureness > notes[guid][0]:
                fields = (_front(sentence, target), _back(target), _tags(target), guid)
                notes[guid] = sureness, is_function_word(target), "\t".join(fields) + "\n"
    stream.write(_HEADERS)
    stream.writelines(line for *_, line in sorted(notes.values(), key=lambda note: note[1]))


def _field(text: str) -> str:
    return html_text(_SPACES.sub(" ", text)).translate(_BRACKETS)


def _front(sentence: Sentence, target: Prediction) -> str:
    text_end = sentence.start + len(sentence.text)
    position = max(target.start - _LONGEST_CONTEXT, sentence.start)
    last = min(target.spans[-1][1] + _LONGEST_CONTEXT, text_end)
    parts = ["…"] * (position > sentence.start)
    for start, end in target.spans:
        parts += [_field(sentence.slice(position, start))]
        parts += [f"<b>{_field(sentence.slice(start, end))}</b>"]
        position = end
    parts += [_field(sentence.slice(position, last)), "…" * (last < text_end)]
    headword = _field(target.lemma.replace("_", " "))
    return f"<div dir=auto><b>{headword}</b></div><div dir=auto>{''.join(parts).strip()}</div>"


def _back(target: Prediction) -> str:
    """The dictionary's reading is in the name. A doubtful card shows what else may be meant."""
    notes = [target.own_name or target.name or target.sense or ""]
    if is_doubtful(target):
        notes += doubts(target) + runners_up(target)
    small = "".join(f"<div dir=auto><small>{_field(note)}</small></div>" for note in notes)
    return f"<div dir=auto>{_field(meaning(target))}</div>{small}"


def _tags(target: Prediction) -> str:
    pos = "".join(filter(str.isalpha, target.pos)).lower()
    return " ".join([f"polyseme::{pos}", *["polyseme::unsure"] * is_doubtful(target)])
