"""SemCor's own tag files: SGML with unquoted attributes and bare ampersands, a token to a line."""

import io
import re
from collections.abc import Iterator

from polyseme.base.errors import InputError
from polyseme.base.text import Sentence, Target, spaced_tokens
from polyseme.formats.decoding import numbered_lines
from polyseme.formats.keys import keyed_target

_TOKEN = re.compile(r"<(wf|punc)\b([^>]*)>(.*)</\1>")
_STRUCTURE = re.compile(r"</?(contextfile|context|p|s)\b[^>]*>|")
_ATTRIBUTE = re.compile(r'(\w+)=("[^"]*"|\S+)')


def read_tag_file(stream: io.BufferedReader) -> Iterator[Sentence]:
    """A multiword with a sense is one token; any other is split at its underscores.

    A sense whose number is 0 is gone from WordNet 3.0, so its word has no label.
    """
    forms: list[str] = []
    targets: list[Target] = []
    start = 0
    for number, line in numbered_lines(stream):
        place, line = f"{stream.name}, line {number}", line.strip()
        if token := _TOKEN.fullmatch(line):
            if keys := _keys(token[2]):
                targets.append(keyed_target(len(forms), keys, None, place))
                forms.append(token[3].replace("_", " "))
            else:
                forms += filter(None, token[3].split("_"))
        elif line == "</s>":
            text = " ".join(forms)
            yield Sentence(text, spaced_tokens(forms, start), tuple(targets), start, stream.name)
            forms, targets, start = [], [], start + len(text) + 1
        elif not _STRUCTURE.fullmatch(line):
            raise InputError(f"{place}: expected one tag of SemCor's, but found {line[:60]!r}.")
    if forms:
        raise InputError(f"{stream.name}: it ends inside a sentence, so it was cut short.")


def _keys(attributes: str) -> tuple[str, ...]:
    values = {name: value.strip('"') for name, value in _ATTRIBUTE.findall(attributes)}
    senses = zip(
        values.get("lexsn", "").split(";"), values.get("wnsn", "0").split(";"), strict=False
    )
    return tuple(f"{values.get('lemma')}%{sense}" for sense, number in senses if number != "0")
