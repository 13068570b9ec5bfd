"""Tags that stand on lines of their own, round the tokens or the paragraphs of a corpus."""

import html
import re
from dataclasses import dataclass

from polyseme.base.errors import InputError
from polyseme.formats.metadata import Part

DEEPEST = 256
DOCUMENTS = ("doc", "text", "document", "article")
SENTENCES = ("s", "sentence")

_NAME = r"[^\W\d][\w.:-]*+"
# WikiExtractor does not escape the quotes in a title.
_VALUE = rf""""((?:[^"]|"(?!/?>|\s*+/?>$|\s++{_NAME}\s*+=))*+)"|'([^']*+)'|([^\s"'<>]*[^\s"'<>/])"""
_ATTRIBUTE = re.compile(rf"\s++({_NAME})\s*+=\s*+(?:{_VALUE})")
_TAG = re.compile(
    rf"<(?P<end>/?)(?P<name>{_NAME})(?P<rest>(?:{_ATTRIBUTE.pattern})*+)\s*+(?P<empty>/?)>"
)
# As cwb-decode writes them: <text_genre news>
_VALUED_TAG = re.compile(r"<([^\W_]++)_(\w++) ([^<>\t]*+)>")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")


def unescaped(text: str) -> str:
    """A bare ampersand is only itself, as most corpora escape nothing."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


@dataclass(frozen=True)
class StructureTag:
    """A structural tag, such as <s> or <doc>. `name` is in lower case."""

    name: str
    opens: bool
    closes: bool
    attributes: dict[str, str]


def tag_on(line: str) -> StructureTag | None:
    """The tag on this line, if the line holds nothing else."""
    if not (line := line.strip()).startswith("<"):
        return None
    if found := _TAG.fullmatch(line):
        pairs = _ATTRIBUTE.findall(line, *found.span("rest")[:1])
        attributes = {name: unescaped("".join(values)) for name, *values in pairs}
        closes = bool(found["end"] or found["empty"])
        return StructureTag(found["name"].lower(), not found["end"], closes, attributes)
    if found := _VALUED_TAG.fullmatch(line):
        return StructureTag(
            f"{found[1]}_{found[2]}".lower(), True, False, {found[2]: unescaped(found[3])}
        )
    return None


def is_remark(line: str) -> bool:
    """A comment or a declaration."""
    return (line := line.strip()).startswith(("<!", "<?")) and line.endswith(">")


class Structures:
    """The open structures. As in the Corpus Workbench, none nests in one of its own name."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._open: dict[str, dict[str, str]] = {}
        self._document: str | None = None
        self._n_documents = 0
        self._source = file

    @property
    def in_sentence(self) -> bool:
        return any(name in self._open for name in SENTENCES)

    def meet(self, tag: StructureTag, line: int) -> None:
        if tag.opens and tag.closes:
            return
        self._open.pop(tag.name, None)
        if tag.name == self._document:
            self._document, self._source = None, f"{self._file}:{line + 1}"
            for name in (*SENTENCES, "p"):
                self._open.pop(name, None)
        if tag.opens:
            self._open[tag.name] = tag.attributes
            if tag.name in DOCUMENTS and (
                self._document is None or (tag.attributes and not self._open[self._document])
            ):
                self._n_documents += 1
                self._document = tag.name
                self._source = f"{self._file}#{tag.attributes.get('id') or self._n_documents}"
        if len(self._open) > DEEPEST:
            raise InputError(f"{self._file}, line {line}: over {DEEPEST} structures are open.")

    def part(self) -> Part:
        """A document's attributes have their own names; a clash is settled as in `p.id`."""
        metadata: dict[str, str] = {}
        for name in sorted(self._open, key=lambda name: name != self._document):
            for key, value in self._open[name].items():
                if key == "id" and name in SENTENCES:
                    key = "sent_id"
                elif key in metadata or (key == "id" and name not in (self._document, "text_id")):
                    key = f"{name}.{key}"
                metadata[key] = value
        return Part(self._source, metadata)
