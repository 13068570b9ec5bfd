"""Corpora that mark multiwords and no senses: STREUSLE's inline form, and PARSEME's `.cupt`.

Each multiword is a target. One that the corpus is unsure of has no part of speech.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.base.text import UNTAGGED, Sentence, Target, spaced_tokens
from polyseme.formats.decoding import numbered_lines

_PIECE = re.compile(r"([_~]?)([^_~|\s]+)(?:\|([^_~\s]+))?")
_TAG_OF_CATEGORY = {"N": "NOUN", "V": "VERB", "ADJ": "ADJ"}
_CUPT_COLUMNS = 11
# STREUSLE is made of these, its test part included.
_REVIEW = re.compile(r"# source_sent_id = .* reviews-")


def _sentence(forms: list[str], groups: Iterable[tuple[Iterable[int], str]]) -> Sentence:
    targets = tuple(Target(tuple(tokens), "", pos) for tokens, pos in groups)
    return Sentence(" ".join(forms), spaced_tokens(forms), targets)


def _from_inline(line: str) -> Sentence:
    """`a_b` is a multiword and `a~b` a mere collocation. `a_ c _b` has a gap."""
    forms: list[str] = []
    links: dict[int, tuple[str, int]] = {}
    tags, before_gap = {}, 0
    for item in line.split():
        for piece in _PIECE.finditer(item):
            joint, form, label = piece.groups("")
            if joint and forms:
                links[len(forms)] = joint, len(forms) - 1 if piece.start() else before_gap
            tags[len(forms)] = _TAG_OF_CATEGORY.get(re.split("[.-]", label)[0], "ADV")
            forms.append(form)
        if item.endswith(("_", "~")):
            before_gap = len(forms) - 1
    runs: dict[int, list[int]] = {}
    for token, (joint, previous) in links.items():
        if joint == "_":
            runs[token] = [*runs.pop(previous, [previous]), token]
    weak = [((other, i), UNTAGGED) for i, (joint, other) in links.items() if joint == "~"]
    return _sentence(forms, [*((run, tags[last]) for last, run in runs.items()), *weak])


def read_streusle(path: Path) -> Iterator[Sentence]:
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream):
            if line.strip() and "\t" not in line:
                raise InputError(f"{path}, line {number}: expected an id, a tab and a sentence.")
            if line.strip():
                yield _from_inline(line.split("\t")[1])


def read_parseme(path: Path) -> Iterator[Sentence]:
    """It marks verbs alone. Sentences that STREUSLE has too are left out."""
    with open_bytes(path) as stream:
        for is_filled, run in groupby(numbered_lines(stream), lambda own: bool(own[1].strip())):
            lines = list(run)
            if not is_filled or any(_REVIEW.match(line) for _, line in lines):
                continue
            forms: list[str] = []
            groups = defaultdict(list)
            for number, line in lines:
                row = line.split("\t")
                if not line.startswith("#") and len(row) != _CUPT_COLUMNS:
                    raise InputError(f"{path}, line {number}: expected {_CUPT_COLUMNS} columns.")
                if row[0].isdigit():
                    for name in re.findall(r"\d+", row[-1]):
                        groups[name].append(len(forms))
                    forms.append(row[1])
            yield _sentence(forms, ((tokens, "VERB") for tokens in groups.values()))
