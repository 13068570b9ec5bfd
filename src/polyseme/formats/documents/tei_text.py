"""The reading text of TEI, by the Guidelines: what is text, what is an alternative to other text,
and what parts two words."""

import re
from collections.abc import Iterator

from polyseme.base.errors import InputError
from polyseme.formats.documents.flow import LINE, SPACE, Flow, Omissions, Style
from polyseme.formats.documents.xinclude import XmlEvent, rest_of_element, skip_element

LONGEST_ALTERNATIVE = 1_000_000
_TOO_LONG = f"is over {LONGEST_ALTERNATIVE:,} characters long, the limit"
_READING = f"a reading in <app> or <choice> {_TOO_LONG} for any but <lem> or the editor's"
_ABBREVIATION = f"an <abbr> or its <expan> {_TOO_LONG}"
_BLOCKS = frozenset([
    "ab", "argument", "back", "bibl", "biblStruct", "body", "byline", "castGroup", "castItem",
    "castList", "cell", "closer", "dateline", "div", *(f"div{level}" for level in range(8)),
    "docAuthor", "docDate", "docEdition", "docImprint", "docTitle", "entry", "entryFree",
    "epigraph", "epilogue", "figDesc", "front", "head", "imprimatur", "item", "label", "lg",
    "opener", "p", "post", "postscript", "prologue", "row", "s", "salute", "signed", "sp",
    "speaker", "stage", "surface", "text", "titlePart", "trailer", "u", "zone",
])  # fmt: skip
_LINES = frozenset(["l", "lb", "pb", "cb", "gb", "line", "addrLine"])
# No word runs into or out of these: a dictionary's fields, quotations, and events in speech.
_APART = frozenset([
    "cit", "def", "etym", "form", "gram", "gramGrp", "hom", "orth", "pos", "pron", "re", "sense",
    "usg", "xr", "list", "table", "q", "quote", "said", "role", "roleDesc", "actor", "formula",
    "space", "pause", "vocal", "kinesic", "incident",
])  # fmt: skip
# These may mark a part of a word. Any two others that touch, as a forename and a surname, are
# two words.
_WITHIN_WORDS = frozenset([
    "add", "addSpan", "am", "anchor", "c", "damage", "distinct", "emph", "ex", "foreign", "g",
    "gap", "handShift", "hi", "m", "milestone", "mod", "oRef", "pc", "ptr", "rb", "ref", "restore",
    "retrace", "rhyme", "ruby", "secl", "seg", "subst", "supplied", "unclear", "b", "i", "em",
])  # fmt: skip
_ASIDES = ("note", "figure")
# What is not read, with its name in the report. Analyses and pictures are not worth reporting.
_NOT_TEXT = {
    **dict.fromkeys(["del", "surplus"], "deletions"),
    **dict.fromkeys(["rdg", "listApp"], "variant readings"),
    **dict.fromkeys(["wit", "witDetail", "listWit"], "witnesses"),
    **dict.fromkeys(["desc", "interp", "interpGrp", "spanGrp"], "editors' descriptions"),
    **dict.fromkeys(["metamark", "am"], "scribes' marks"),
    "fw": "running heads",
    "index": "index terms",
    "rt": "ruby",
    **dict.fromkeys(["facsimile", "standOff", "binaryObject", "fs", "fLib", "fvLib"], ""),
}
# A deletion that was cancelled, and the stop of an abbreviation that is not expanded.
_TEXT_AFTER_ALL = (("restore", "del"), ("abbr", "am"))
_UNEDITED = ("sic", "orig", "abbr", "am", "del")
# The medial and the final part of a word that is cut.
_LATER = ("M", "F")
_RAISED = re.compile(r"\bsup(er(script)?)?\b")
_OF_LETTERS = re.compile("char|letter")
# It looks like an underscore but is a letter, so a word that lacks some is one unknown token.
_LOST_LETTER = "\N{MODIFIER LETTER LOW MACRON}"
_OF_HYPHEN = re.compile("hyph|shy", re.IGNORECASE)
# The Text Creation Partnership's mark for a line's end in a word.
_END_OF_LINE = re.compile(r"(?<=[^\W\d]{2})∣(?=[^\W\d])")


def one_reading(events: Iterator[XmlEvent], file: str, omissions: Omissions) -> Iterator[XmlEvent]:
    """With the content of one alternative in the place of each <choice> and <app>."""
    return _expanded(_settled(events, file, omissions), file, omissions)


def _expanded(events: Iterator[XmlEvent], file: str, omissions: Omissions) -> Iterator[XmlEvent]:
    """An <abbr> and the <expan> that touches it are alternatives, even with no <choice>."""
    short: list[XmlEvent] = []
    for event in events:
        if event.step == 1 and event.name == "abbr":
            yield from short
            short = [event, *_held(events, file, _ABBREVIATION), event._replace(step=-1)]
            continue
        if not short:
            yield event
            continue
        following = [event]
        if event.step == 1 and event.name == "expan":
            following += [*_held(events, file, _ABBREVIATION), event._replace(step=-1)]
            if any(own.text.strip() for own in following):
                omissions["abbreviations beside their expansions"] += 1
                short = []
        yield from (*short, *following)
        short = []
    yield from short


def _settled(events: Iterator[XmlEvent], file: str, omissions: Omissions) -> Iterator[XmlEvent]:
    for event in events:
        if event.name not in ("choice", "app"):
            yield event
        elif "from" in event.attributes:
            # This apparatus points at a stretch of the text, which its <lem> only repeats.
            omissions["variant readings"] += skip_element(events)
        else:
            yield from _settled(_chosen(event, events, file, omissions), file, omissions)


def _chosen(
    group: XmlEvent, events: Iterator[XmlEvent], file: str, omissions: Omissions
) -> Iterator[XmlEvent]:
    """The lemma or the editor's form, or else the first alternative that has text."""
    inside = rest_of_element(events)
    spare: list[XmlEvent] = []
    is_chosen, n_alternatives = False, 0
    for event in inside:
        if not event.step or event.name == "rdgGrp":
            continue
        if event.name in ("note", "wit", "witDetail"):
            yield from (event, *_held(inside, file), event._replace(step=-1))
            continue
        n_alternatives += 1
        is_best = event.name == "lem" if group.name == "app" else event.name not in _UNEDITED
        if is_best and not is_chosen:
            is_chosen = True
            is_group = event.name in ("choice", "app")
            yield from [event] * is_group
            yield from rest_of_element(inside)
            yield from [event._replace(step=-1)] * is_group
        elif is_chosen or any(held.text.strip() for held in spare):
            skip_element(inside)
        else:
            spare = _held(inside, file)
    # An apparatus with a `loc` and one reading stands beside the words that it varies.
    if not is_chosen and not (n_alternatives == 1 and "loc" in group.attributes):
        is_chosen = True
        yield from spare
    kind = "variant readings" if group.name == "app" else "alternatives in <choice>"
    omissions[kind] += max(n_alternatives - is_chosen, 0)


def _held(events: Iterator[XmlEvent], file: str, fault: str = _READING) -> list[XmlEvent]:
    held, length = [], 0
    for event in rest_of_element(events):
        held.append(event)
        length += len(event.text) or len(event.name) + sum(map(len, event.attributes.values())) + 2
        if length > LONGEST_ALTERNATIVE:
            raise InputError(f"{file}: {fault}.")
    return held


class TeiText:
    """Puts events into a flow, once `one_reading` has settled their alternatives."""

    def __init__(self, omissions: Omissions) -> None:
        self.flow = Flow(omissions)
        self._open: list[tuple[str, Style]] = [("", Style.PLAIN)]
        self._has_word_ended = self._is_empty = self._is_hyphen_hard = False

    def meet(self, event: XmlEvent, events: Iterator[XmlEvent]) -> None:
        """`events` are those that follow. It consumes any that are not text."""
        parent, style = self._open[-1]
        if not event.step:
            # Where raised letters are no link, they end an abbreviation, as manuscripts have it.
            is_plain = style == Style.RAISED and event.text.isalpha()
            if parent != "subst":
                text = _END_OF_LINE.sub("", event.text) if "∣" in event.text else event.text
                self.flow.text.add(text, Style.PLAIN if is_plain else style)
                self._has_word_ended = False
                self._is_hyphen_hard &= parent == "pc" or text.isspace()
        elif event.step == -1:
            self._open.pop()
            self._cross(event)
        elif event.name in _NOT_TEXT and (parent, event.name) not in _TEXT_AFTER_ALL:
            if skip_element(events) and (kind := _NOT_TEXT[event.name]):
                self.flow.omissions[kind] += 1
        else:
            self._cross(event)
            self._open.append((event.name, style | _style(event) if event.attributes else style))
        self._is_empty = event.step == 1

    def _cross(self, event: XmlEvent) -> None:
        name, attributes, text = event.name, event.attributes, self.flow.text
        is_start, in_word = event.step == 1, self._open[-1][0] == "w"
        if name in _ASIDES:
            (self.flow.open_aside if is_start else self.flow.close_aside)()
        elif name in _BLOCKS:
            self.flow.end_paragraph()
        elif attributes.get("break") == "no" or (
            _begins_a_line(event) and (in_word or text.ends_with("¬"))
        ):
            text.join(drops_hyphen=not self._is_hyphen_hard)
        elif _begins_a_line(event) or attributes.get("break") == "yes":
            text.gap(LINE)
        elif name in ("w", "pc"):
            self._is_hyphen_hard = name == "pc" and attributes.get("force") == "strong"
            joins = ("left" if is_start else "right", "both")
            if attributes.get("join") in joins or (is_start and attributes.get("part") in _LATER):
                text.join(drops_hyphen="part" in attributes)
            elif name == "w" and is_start and not in_word:
                text.gap(SPACE)
        elif not is_start and _stands_for_letters(event, self._is_empty):
            self.flow.omissions["illegible letters and empty glyphs"] += 1
            text.add(_LOST_LETTER)
        elif name in _APART or (name == "gap" and not _stands_for_letters(event)):
            text.part()
        elif name not in _WITHIN_WORDS and not in_word:
            if is_start and self._has_word_ended:
                text.part()
            self._has_word_ended |= not is_start


def _style(event: XmlEvent) -> Style:
    attributes = event.attributes
    look = " ".join(attributes.get(key, "") for key in ("rend", "rendition", "style"))
    style = Style.RAISED if _RAISED.search(look) else Style.PLAIN
    is_link = event.name == "ref" and "#" in attributes.get("target", "")
    return style | Style.LINKED if is_link else style


def _begins_a_line(event: XmlEvent) -> bool:
    if event.name == "milestone":
        return event.attributes.get("unit") in ("line", "column", "page")
    return event.name in _LINES


def _stands_for_letters(event: XmlEvent, is_empty: bool = False) -> bool:
    if event.name == "g":
        return is_empty and not any(map(_OF_HYPHEN.search, event.attributes.values()))
    return event.name == "gap" and any(map(_OF_LETTERS.search, event.attributes.values()))
