"""The XML of Raganato, Camacho-Collados and Navigli (2017), with its key file."""

import io
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

from lxml import etree

from polyseme.base.errors import InputError
from polyseme.base.files import find_maybe_compressed, without_compression, write_text
from polyseme.base.text import MOST_TOKENS, UNTAGGED, UPOS_TAGS, Sentence, Target, Token
from polyseme.formats.keys import Keys, key_line
from polyseme.formats.xml_events import forget, xml_events

logger = logging.getLogger(__name__)

DATA_SUFFIX = ".data.xml"
KEY_SUFFIX = ".gold.key.txt"
_TO_UPOS = {".": "PUNCT", "PRT": "PART", "CONJ": "CCONJ"}
_FROM_UPOS = {upos: tag for tag, upos in _TO_UPOS.items()}
_COARSER = {"PROPN": "NOUN", "AUX": "VERB", "SCONJ": "ADP", "INTJ": "X", "SYM": "X"}
_PARENTS = {
    "corpus": None,
    "text": "corpus",
    "sentence": "text",
    "wf": "sentence",
    "instance": "sentence",
}


def corpus_name(path: Path) -> str:
    return without_compression(path).name.removesuffix(DATA_SUFFIX).removesuffix(".xml")


def key_path(path: Path) -> Path:
    return path.with_name(corpus_name(path) + KEY_SUFFIX)


def find_key_file(path: Path) -> Path:
    """NAME.gold.key.txt beside NAME.data.xml, compressed or not."""
    expected = key_path(path)
    found = find_maybe_compressed(expected)
    if found is None:
        raise InputError(f"{path}: its gold senses should be in {expected}, which does not exist.")
    return found


def read_raganato(stream: io.BufferedReader, gold: Keys | None = None) -> Iterator[Sentence]:
    """Stream the sentences. A document's text is its tokens, joined by spaces.

    With `gold`, every key must have an instance. In English every instance must have a key too,
    but SemEval's sets in other languages have keys for only some, and the rest are not targets.
    """
    seen: set[str] = set()
    start = 0
    source = name = str(stream.name)
    language, metadata = None, {}
    for element in _elements(stream):
        if element.tag == "text":
            start, source = 0, f"{name}#{element.get('id', element.sourceline)}"
            metadata = dict(element.attrib)
            tag = element.get("lang") or element.getparent().get("lang", "")
            language = tag.lower().replace("_", "-").partition("-")[0] or None
            continue
        sentence = _sentence(element, name, start, gold, seen, language in (None, "en"))
        start += len(sentence.text) + 1
        own = {"sent_id": sentence.id} if sentence.id else {}
        yield replace(sentence, source=source, language=language, metadata=metadata | own)
    if gold and (strays := [instance for instance in gold if instance not in seen]):
        raise InputError(
            f"{name}: the key file has {len(strays):,} ids that are not in this corpus, such as "
            f"'{strays[0]}'. The two files must belong together."
        )
    if gold is not None and len(seen) > len(gold):
        n_keyless = len(seen) - len(gold)
        logger.info(
            "%s: %d of %d instances have no key, and are left out.", name, n_keyless, len(seen)
        )


def _elements(stream: io.BufferedReader) -> Iterator[Any]:
    """Each <text> as it opens and each <sentence> as it closes."""
    for event, element in xml_events(stream):
        if event == "start":
            if _PARENTS.get(element.tag, "") != getattr(element.getparent(), "tag", None):
                raise InputError(
                    f"{stream.name}, line {element.sourceline}: unexpected <{element.tag}>. "
                    "Raganato XML nests <corpus>, <text>, <sentence>, then <wf> and <instance>."
                )
            if element.tag == "text":
                yield element
        elif element.tag in ("sentence", "text"):
            _refuse_loose_text(element, stream.name)
            if element.tag == "sentence":
                yield element
            for earlier in element.itersiblings(preceding=True):
                _refuse_text(earlier.tail, earlier, stream.name)
            forget(element)


def _refuse_loose_text(element: Any, name: str) -> None:
    _refuse_text(element.text, element, name)
    for child in element:
        _refuse_text(child.tail, child, name)


def _refuse_text(text: str | None, near: Any, name: str) -> None:
    if text and not text.isspace():
        raise InputError(
            f"{name}, line {near.sourceline}: the text {text.strip()[:40]!r} is outside any token. "
            "Put each word in a <wf> or an <instance>."
        )


def _sentence(
    element: Any, name: str, start: int, gold: Keys | None, seen: set[str], needs_keys: bool
) -> Sentence:
    tokens: list[Token] = []
    targets: list[Target] = []
    position = start
    for word in element.iterchildren("wf", "instance"):
        form = " ".join(("".join(word.itertext()) if len(word) else word.text or "").split())
        lemma, tag = word.get("lemma"), word.get("pos")
        pos = _TO_UPOS.get(tag, tag)
        if word.tag == "instance":
            instance = word.get("id")
            problem = None
            if not (instance and lemma and pos):
                problem = "an <instance> needs an id, a lemma and a pos"
            elif pos not in UPOS_TAGS:
                problem = f"'{tag}' is not a universal part of speech, such as NOUN or VERB"
            elif instance in seen:
                problem = f"the id '{instance}' is used twice"
            elif gold is not None and needs_keys and instance not in gold:
                problem = f"the key file has no line for '{instance}'"
            if problem:
                raise InputError(f"{name}, line {word.sourceline}: {problem}.")
            seen.add(instance)
            if gold is None or instance in gold:
                labels = gold[instance] if gold else ()
                targets.append(Target((len(tokens),), lemma, pos, instance, labels))
        tokens.append(Token(form, position, position + len(form), lemma, pos))
        position += len(form) + 1
    if len(tokens) > MOST_TOKENS:
        raise InputError(
            f"{name}, line {element.sourceline}: over {MOST_TOKENS:,} tokens in one sentence."
        )
    text = " ".join(token.form for token in tokens)
    return Sentence(text, tuple(tokens), tuple(targets), start, id=element.get("id"))


def with_ids(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Number whatever has no id of its own, as d000.s000.t000."""
    for number, (_, document) in enumerate(groupby(sentences, lambda sentence: sentence.source)):
        for index, sentence in enumerate(document):
            place = f"d{number:03d}.s{index:03d}"
            targets = tuple(
                target if target.id else replace(target, id=f"{place}.t{position:03d}")
                for position, target in enumerate(sentence.targets or ())
            )
            yield replace(sentence, id=sentence.id or place, targets=targets)


def write_raganato(sentences: Iterable[Sentence], path: Path) -> None:
    """Write NAME.data.xml and, beside it, NAME.gold.key.txt. A multiword becomes one token."""
    with write_text(path) as xml, write_text(key_path(path)) as keys:
        numbered = with_ids(sentences)
        first = list(islice(numbered, 1))
        language = next((sentence.language for sentence in first), None) or "en"
        xml.write(f'<?xml version="1.0" encoding="UTF-8" ?>\n<corpus lang="{escape(language)}">\n')
        documents = groupby(chain(first, numbered), lambda s: (s.source, s.language or language))
        for number, ((_, own), document) in enumerate(documents):
            other = "" if own == language else f' lang="{escape(own)}"'
            xml.write(f'<text id="d{number:03d}"{other}>\n')
            for sentence in document:
                xml.write(_sentence_xml(sentence))
                keys.writelines(
                    key_line(str(t.id), t.gold) for t in sentence.targets or () if t.gold
                )
            xml.write("</text>\n")
        xml.write("</corpus>\n")


def _sentence_xml(sentence: Sentence) -> str:
    targets = {target.tokens[0]: target for target in sentence.targets or ()}
    element = etree.Element("sentence", id=str(sentence.id))
    position = 0
    while position < len(sentence.tokens):
        token = last = sentence.tokens[position]
        tag, instance, lemma, pos = "wf", None, token.lemma, token.pos
        if target := targets.get(position):
            tag, instance, lemma, pos = "instance", target.id, target.lemma, target.pos
            while position + 1 in target.tokens:
                position += 1
                last = sentence.tokens[position]
        form = " ".join(sentence.slice(token.start, last.end).split())
        # Other projects' readers expect both on every word, and only the twelve tags of ALL.
        pos = _FROM_UPOS.get(pos, pos) if pos else UNTAGGED
        attributes = {"id": instance, "lemma": lemma or form.lower(), "pos": pos}
        if tag == "wf":
            attributes["pos"] = _COARSER.get(pos, pos)
        try:
            etree.SubElement(element, tag, {k: v for k, v in attributes.items() if v}).text = form
        except ValueError as error:
            raise InputError(f"{sentence.source}: XML cannot hold the token {form!r}.") from error
        position += 1
    etree.indent(element, "")
    return str(etree.tostring(element, encoding="unicode")) + "\n"
