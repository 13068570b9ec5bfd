"""The lexical samples of Senseval-2 and Senseval-3, as rows of a sheet.

They look like XML, but have no root, stray ampersands and broken entities, so no parser reads them.
"""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from polyseme.base.errors import InputError
from polyseme.base.files import find_maybe_compressed, open_bytes, without_compression
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import decode_blocks, numbered_lines
from polyseme.formats.tables import TableRow, Wanted

_HEADER = ("id", "lemma", "pos", "sense", "left", "word", "right", "sentence")
_ROLES = {role: position for position, role in enumerate(_HEADER)}
_LEXELT = re.compile(r"<lexelt\b[^<>]*\bitem\s*=")
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^<>]*encoding\s*=\s*["'](?!(?i:utf))([\w.-]+)""")
_PART = re.compile(r"<!--.*?(?:-->|\Z)|<(/?(?:lexelt|instance))\b([^<>]*)>", re.DOTALL)
_ANSWER = re.compile(r"<answer\b([^<>]*)>")
_CONTEXT = re.compile(r"<context\b[^<>]*>(.*)</context\s*>", re.DOTALL)
_HEAD = re.compile(r"<head\b[^<>]*>\s*(.*?)\s*</head\s*>", re.DOTALL)
_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>")
# The British National Corpus's tokeniser put a space in "&frac12;".
_ENTITY = re.compile(r"&(#?\w{1,30}) ?;")


@dataclass(frozen=True)
class _Instance:
    line: int
    item: str
    id: str
    body: str


def is_senseval(head: str) -> bool:
    return head.lstrip().startswith("<") and bool(_LEXELT.search(head))


def read_senseval(
    stream: io.BufferedReader, options: ReadOptions, wanted: Wanted
) -> Iterator[TableRow]:
    """A row's number is its line's. Of several answers or heads, the first is taken.

    If senses are wanted and the file has none, they are read from NAME.key beside it.
    """
    declared = _DECLARED_ENCODING.match(stream.peek())
    text = "".join(decode_blocks(stream, options.encoding or (declared and declared[1].decode())))
    instances = list(_instances(re.sub(r"\r\n?", "\n", text), stream.name))
    has_enough = wanted.is_header(_ROLES.keys() - {"sense"}) or _ANSWER.search(text)
    keys = {} if has_enough else _read_key_file(Path(stream.name))
    items = {instance.item: _word_and_letter(instance.item) for instance in instances}
    n_items = Counter(word for word, _ in items.values())
    for instance in instances:
        word, letter = items[instance.item]
        # "bank.n" and "bank.v" must stay two words.
        lemma = word if n_items[word] == 1 else instance.item
        answer = _ANSWER.search(instance.body)
        sense = _attribute(answer[1], "senseid") if answer else keys.get(instance.id, "")
        parts = _around_head(instance, stream.name)
        cells = [instance.id, lemma, letter, sense, *parts, "".join(parts)]
        yield TableRow(stream.name, instance.line, _HEADER, cells, _ROLES)


def _instances(text: str, name: str) -> Iterator[_Instance]:
    item, opened, line, counted = "", None, 1, 0
    for tag in (tag for tag in _PART.finditer(text) if tag[1]):
        if opened and tag[1] != "/instance":
            break
        if opened:
            body = text[opened.end() : tag.start()]
            yield _Instance(line, item, _attribute(opened[2], "id"), body)
            opened = None
            continue
        line, counted = line + text.count("\n", counted, tag.start()), tag.start()
        if tag[1].endswith("lexelt"):
            item = _attribute(tag[2], "item")
        elif tag[1] == "instance" and item:
            opened = tag
        else:
            raise InputError(f"{name}, line {line}: <{tag[1]}> is out of place or has no <lexelt>.")
    if opened:
        raise InputError(f"{name}, line {line}: this <instance> never ends. Is the file cut short?")
    if item:
        raise InputError(f"{name}: the <lexelt> of {item!r} never ends. Is the file cut short?")


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""\b{name}\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s/]+))""", attributes)
    return _characters(found[1] or found[2] or found[3] or "").strip() if found else ""


def _word_and_letter(item: str) -> tuple[str, str]:
    found = re.fullmatch(r"(.+)[.-]([nvar])", item)
    return (found[1], found[2]) if found else (item, "")


def _around_head(instance: _Instance, name: str) -> list[str]:
    context = _CONTEXT.search(instance.body)
    head = _HEAD.search(context[1]) if context else None
    if not (context and head and head[1]):
        raise InputError(f"{name}, line {instance.line}: this <instance> has no <head> word.")
    left, form, right = (
        re.sub(r"\s+", " ", _characters(_MARKUP.sub(" ", part)))
        for part in (context[1][: head.start(1)], head[1], context[1][head.end(1) :])
    )
    return [left.lstrip(), form.strip(), right.rstrip()]


def _characters(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]};"), text)


def _read_key_file(sample: Path) -> dict[str, str]:
    """Each instance's first sense, from lines of `item instance sense [sense ...]`."""
    plain = without_compression(sample)
    names = (plain.with_name(f"{plain.name}.key"), plain.with_suffix(".key"))
    path = next(filter(None, map(find_maybe_compressed, names)), None)
    if path is None:
        raise InputError(f"{sample}: it has no answers, and there is no {names[0].name} beside it.")
    keys: dict[str, str] = {}
    with open_bytes(path) as stream:
        for number, line in numbered_lines(stream):
            if len(fields := line.split()) >= 3:
                keys.setdefault(fields[1], fields[2])
            elif fields:
                raise InputError(
                    f"{path}, line {number}: expected a word, an instance and a sense, but found "
                    f"{line[:60]!r}."
                )
    return keys
