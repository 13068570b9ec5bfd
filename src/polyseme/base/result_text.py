"""Results as JSON text, quickly.

Nearly all of the text describes senses, which recur, so each is spelled out once. The result is
that of `json_text(sentence.to_dict())`, to the letter.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Any

from polyseme.base.escaping import json_text
from polyseme.base.results import Prediction, TaggedSentence

_REMEMBERED = 1 << 14


def _string(text: str | None) -> str:
    if text is None:
        return "null"
    return encode_basestring(text) if text.isascii() and "\x7f" not in text else json_text(text)


def _number(value: float | None) -> str:
    return "null" if value is None else str(value)


@lru_cache(_REMEMBERED)
def _alternative(synonyms: tuple[str, ...], *fields: str | None) -> tuple[str, str]:
    """An alternative's JSON, in two parts: before its confidence, and after it."""
    sense, synset, name, definition, supersense, own_name = map(_string, fields)
    return (
        f'{{"sense": {sense}, "synset": {synset}, "name": {name}, "definition": {definition}, '
        '"confidence": ',
        f', "synonyms": [{", ".join(map(_string, synonyms))}], "supersense": {supersense}, '
        f'"own_name": {own_name}}}',
    )


@lru_cache(_REMEMBERED // 2)
def _answer(synonyms: tuple[str, ...], *fields: str | None) -> tuple[str, str, str]:
    lemma, pos, sense, synset, name, supersense, definition, ili, oewn, own = map(_string, fields)
    return (
        f'"lemma": {lemma}, "pos": {pos}, "sense": {sense}, "synset": {synset}, "name": {name}, '
        f'"supersense": {supersense}, "synonyms": [{", ".join(map(_string, synonyms))}], '
        f'"definition": {definition}',
        f'"ili": {ili}, "oewn": {oewn}',
        f'"own_name": {own}',
    )


@lru_cache(_REMEMBERED // 16)
def _circumstances(
    group: str | None, query: str | None, guessed: bool, decided_by: str | None
) -> tuple[str, str]:
    return (
        f'"group": {_string(group)}, "query": {_string(query)}, '
        f'"guessed": {"true" if guessed else "false"}',
        f'"decided_by": {_string(decided_by)}',
    )


def _target(p: Prediction) -> str:
    answer, ids, own_name = _answer(
        p.synonyms, p.lemma, p.pos, p.sense, p.synset, p.name, p.supersense, p.definition,
        p.ili, p.oewn, p.own_name,
    )  # fmt: skip
    alternatives = []
    for a in p.alternatives:
        before, after = _alternative(
            a.synonyms, a.sense, a.synset, a.name, a.definition, a.supersense, a.own_name
        )
        alternatives.append(f"{before}{a.confidence}{after}")
    before_name, after_name = _circumstances(p.group, p.query, p.guessed, p.decided_by)
    spans = ", ".join([f"[{start}, {end}]" for start, end in p.spans])
    return (
        f'{{"start": {p.start}, "end": {p.end}, "text": {_string(p.text)}, {answer}, '
        f'"confidence": {_number(p.confidence)}, "alternatives": [{", ".join(alternatives)}], '
        f'"basis": "{p.basis}", "spans": [{spans}], "id": {_string(p.id)}, {ids}, '
        f'"fit": {_number(p.fit)}, {before_name}, {own_name}, {after_name}}}'
    )


def sentence_text(sentence: TaggedSentence, more: Mapping[str, Any]) -> str:
    """The sentence as a line of JSON, with the extra fields in `more`."""
    frame = json_text(replace(sentence, targets=[]).to_dict() | dict(more))
    before, key, after = frame.partition(', "targets": [')
    return "".join([before, key, ", ".join(map(_target, sentence.targets)), after])
