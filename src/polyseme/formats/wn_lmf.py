"""Wordnets in WN-LMF, read through the `wn` library."""

import re
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lxml import etree

from polyseme.base.errors import InputError, missing_extra
from polyseme.base.files import open_bytes
from polyseme.base.text import universal_tag
from polyseme.formats.sheet import SenseRecord, Usage
from polyseme.formats.xml_events import xml_events


def read_wn_lmf(path: Path) -> tuple[list[SenseRecord], str | None]:
    """Every sense, labelled by its id; and the wordnet's language."""
    try:
        from wn import Error, lmf
    except ImportError:
        raise missing_extra("wn", f"Reading the wordnet {path}") from None
    with tempfile.TemporaryDirectory() as folder:
        unpacked = Path(folder, "wordnet.xml")
        _write_plain_copy(path, unpacked)
        try:
            lexicons: list[Any] = lmf.load(unpacked, progress_handler=None)["lexicons"]
            senses = [record for lexicon in lexicons for record in _records(lexicon, path)]
        except (Error, LookupError, ValueError, AssertionError) as error:
            raise InputError(f"{path}: not valid WN-LMF ({error!r}).") from error
    return senses, lexicons[0]["language"].partition("-")[0] if lexicons else None


def _write_plain_copy(path: Path, copy: Path) -> None:
    """The library would expand entities, and takes only one spelling of the first two lines."""
    with open_bytes(path) as stream:
        # The last event is the end of the root.
        _, root = deque(xml_events(stream), maxlen=1)[0]
    version = re.search(r"1\.\d", root.getroottree().docinfo.system_url or "")
    schema = f"http://globalwordnet.github.io/schemas/WN-LMF-{version[0] if version else 1.1}.dtd"
    prolog = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE LexicalResource SYSTEM "{schema}">\n'
    )
    copy.write_bytes(prolog.encode() + etree.tostring(root, encoding="utf-8"))


def _records(lexicon: dict[str, Any], path: Path) -> Iterator[SenseRecord]:
    entries = [entry for entry in lexicon.get("entries", []) if "lemma" in entry]
    synsets = {synset["id"]: synset for synset in lexicon.get("synsets", [])}
    members = defaultdict(list)
    for entry in entries:
        for sense in entry.get("senses", []):
            members[sense["synset"]].append(entry["lemma"]["writtenForm"])
    for entry in entries:
        word, letter = entry["lemma"]["writtenForm"], entry["lemma"]["partOfSpeech"]
        for sense in entry.get("senses", []):
            synset = synsets.get(sense["synset"], {})
            examples = [*sense.get("examples", []), *synset.get("examples", [])]
            yield SenseRecord(
                f"{path}, sense {sense['id']}",
                word,
                sense["id"],
                universal_tag(letter) if letter in set("nvars") else None,
                next((definition["text"] for definition in synset.get("definitions", [])), None),
                tuple(Usage(example["text"]) for example in examples),
                sense["synset"],
                tuple(member for member in members[sense["synset"]] if member != word),
                tuple(form["writtenForm"] for form in entry.get("forms", [])),
            )
