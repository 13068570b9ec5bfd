"""Wordnets in WN-LMF, the XML of the Global WordNet Association, in any of its versions."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from polyseme.base.errors import InputError
from polyseme.base.files import open_bytes
from polyseme.base.text import universal_tag
from polyseme.formats.listing import Concept, Listing, Word, by_language
from polyseme.formats.sheet import MarkedText, SenseRecord
from polyseme.formats.xml_events import forget, xml_events

_LETTERS = {"n": "n", "v": "v", "a": "a", "s": "a", "r": "r"}
_NEAR = {"hypernym", "instance_hypernym", "similar", "eq_synonym"}
_ESCAPES = {
    "ap": "'", "apos": "'", "sl": "/", "sol": "/", "lb": "(", "lpar": "(", "rb": ")", "rpar": ")",
    "cm": ",", "comma": ",", "ex": "!", "excl": "!", "cl": ":", "colon": ":", "pl": "+",
    "plus": "+",
}  # fmt: skip
_ESCAPE = re.compile(f"-({'|'.join(_ESCAPES)})-")


@dataclass
class _Lexicon:
    """`additions` are the senses that an extension gives to another lexicon's entry, by its id."""

    listing: Listing
    id: str
    base: str = ""
    entries: dict[str, tuple[str, str]] = field(default_factory=dict)
    additions: list[tuple[str, Word]] = field(default_factory=list)


def read_lmf_listings(path: Path) -> list[Listing]:
    """A listing for each language: lexicons of one language are joined, and others kept apart."""
    lexicons: list[_Lexicon] = []
    with open_bytes(path) as stream:
        events = xml_events(stream)
        if (root := next(events)[1].tag) != "LexicalResource":
            raise InputError(f"{path}: not WN-LMF, as its root is <{root}>, not <LexicalResource>.")
        for event, element in events:
            if event == "start" and element.tag in ("Lexicon", "LexiconExtension"):
                lexicons.append(_begin(element, path))
            elif event == "end" and lexicons and _read(element, lexicons[-1], path):
                forget(element)
    entries = {key: entry for lexicon in lexicons for key, entry in lexicon.entries.items()}
    present = {lexicon.id for lexicon in lexicons}
    for lexicon in lexicons:
        own = lexicon.listing
        own.is_extension = bool(lexicon.base) and lexicon.base not in present
        for entry, word in lexicon.additions:
            lemma, letter = entries.get(entry) or _named_by(entry, lexicon.base, path, word.line)
            own.words.append(replace(word, lemma=lemma, letter=letter))
    listings = by_language(lexicon.listing for lexicon in lexicons).values()
    if not any(listing.words for listing in listings):
        raise InputError(f"{path}: it lists no words, as no <LexicalEntry> has a <Sense>.")
    return [listing for listing in listings if listing.words]


def _required(element: Any, attribute: str, path: Path) -> str:
    if not (value := " ".join(element.get(attribute, "").split())):
        raise InputError(
            f"{path}, line {element.sourceline}: not valid WN-LMF, "
            f"as this <{element.tag}> has no {attribute}."
        )
    return value


def _begin(element: Any, path: Path) -> _Lexicon:
    name = _required(element, "id", path)
    language = element.get("language", "").strip().lower().partition("-")[0] or None
    return _Lexicon(Listing(name, language, element.get("version", "")), name)


def _read(element: Any, lexicon: _Lexicon, path: Path) -> bool:
    """Whether the element was one of a lexicon's own children."""
    match element.tag:
        case "Extends":
            lexicon.base = element.get("ref") or _required(element, "id", path)
        case "LexicalEntry":
            if (lemma := element.find("Lemma")) is None:
                raise InputError(f"{path}, line {element.sourceline}: this entry has no <Lemma>.")
            letter = _LETTERS.get(_required(lemma, "partOfSpeech", path), "")
            entry = lexicon.entries[element.get("id")] = (
                _required(lemma, "writtenForm", path),
                letter,
            )
            lexicon.listing.words += _words(element, *entry, path)
        case "ExternalLexicalEntry":
            name = _required(element, "id", path)
            lexicon.additions += [(name, word) for word in _words(element, "", "", path)]
        case "Synset":
            concept = _concept(element, path)
            lexicon.listing.concepts[concept.id] = concept
        case _:
            return False
    return True


def _texts(element: Any, tag: str) -> tuple[str, ...]:
    texts = (" ".join("".join(child.itertext()).split()) for child in element.iterchildren(tag))
    return tuple(filter(None, texts))


def _words(entry: Any, lemma: str, letter: str, path: Path) -> list[Word]:
    forms = tuple(_required(form, "writtenForm", path) for form in entry.iterchildren("Form"))
    return [
        Word(
            lemma,
            letter,
            _required(sense, "synset", path),
            _required(sense, "id", path),
            _texts(sense, "Example"),
            forms,
            sense.sourceline,
        )
        for sense in entry.iterchildren("Sense")
    ]


def _concept(synset: Any, path: Path) -> Concept:
    relations = [(r.get("relType"), r.get("target")) for r in synset.iterchildren("SynsetRelation")]
    subjects = (value for name, value in synset.items() if name.endswith("}subject"))
    ili = synset.get("ili", "")
    return Concept(
        _required(synset, "id", path),
        # "in" asks for a new id, and so names none.
        ili if re.fullmatch(r"i\d+", ili) else None,
        synset.get("lexfile") or next(subjects, None),
        next(iter(_texts(synset, "Definition") or _texts(synset, "ILIDefinition")), None),
        _texts(synset, "Example"),
        tuple(target for kind, target in relations if target and kind in _NEAR),
        any(kind == "instance_hypernym" for kind, _ in relations),
    )


def _named_by(entry: str, base: str, path: Path, line: int) -> tuple[str, str]:
    """The lemma and letter of an entry of an absent lexicon, from an id such as oewn-cloud-n."""
    parts = re.fullmatch(rf"{re.escape(base)}-(.+)-([nvasr])(?:-?\d)?", entry)
    if parts is None:
        raise InputError(
            f"{path}, line {line}: the id {entry} does not tell which word of '{base}' gets this "
            f"sense. Put that lexicon in the same file, or name the entry as in {base}-cloud-n."
        )
    return unescaped(parts[1]).replace("_", " "), _LETTERS[parts[2]]


def unescaped(part: str) -> str:
    """A word as it was before it became part of an XML id."""
    return _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], part)


def read_wn_lmf(path: Path, language: str | None = None) -> tuple[list[SenseRecord], str | None]:
    """As a glossary to train on: every sense of one language, labelled by its id; and which."""
    listings = read_lmf_listings(path)
    chosen = [own for own in listings if len(listings) == 1 or own.language == language]
    if not chosen:
        languages = " and ".join(str(listing.language) for listing in listings)
        raise InputError(f"{path}: it has lexicons in {languages}. Choose one with --language.")
    (listing,) = chosen
    members = defaultdict(list)
    for word in listing.words:
        members[word.concept].append(word.lemma)
    records = []
    for word in listing.words:
        concept = listing.concepts.get(word.concept, Concept(word.concept))
        records.append(
            SenseRecord(
                f"{path}, sense {word.key}",
                word.lemma,
                word.key,
                universal_tag(word.letter) if word.letter else None,
                concept.definition,
                tuple(map(MarkedText, word.examples + concept.examples)),
                concept.id,
                tuple(member for member in members[concept.id] if member != word.lemma),
                word.forms,
            )
        )
    return records, listing.language
