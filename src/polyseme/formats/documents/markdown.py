"""The text of Markdown: CommonMark, with tables, footnotes and front matter."""

import io
import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING, Any

from polyseme.base.errors import InputError
from polyseme.formats.columns import ReadOptions
from polyseme.formats.decoding import head_text, whole_lines
from polyseme.formats.documents.flow import LINE, PARAGRAPH, Omissions
from polyseme.formats.documents.web_pages import page_text
from polyseme.formats.metadata import Part, Piece, of_file

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

LONGEST_BLOCK = 500_000
DEEPEST = 100
_BATCH = 1 << 16
_FRONT_MATTER = re.compile(
    r"(?s)(?:---[ \t]*[\r\n]+(?=[\w-]+:)|\+\+\+[ \t]*[\r\n]+(?=[#[]|[\w-]+[ \t]*=))"
    r"(.*?)[\r\n](?:---|\.\.\.|\+\+\+)[ \t]*(?![^\r\n])"
)
_FIELD = re.compile(r"^([\w-]+)(?::[ \t]+|[ \t]*=[ \t]*)([^|>\s].*)", re.MULTILINE)
_LONG_FIELD = re.compile(r"""^[\w-]+(?::[ \t]+[|>]|[ \t]*=[ \t]*(?:"{3}|'{3}))""", re.MULTILINE)
_QUOTED = re.compile(r"""(["'])(.*?)\1(?:\s+#.*)?""")
_DEFINITION = re.compile(r"[ >]*\[([^\[\]^][^\[\]]{0,998})\]:")
_ITEM = re.compile(r"([-*+#]+|\d+[.)])\s")
_RAW_TEXT_TAG = re.compile(
    r"(?i)<(/?)(title|textarea|style|xmp|iframe|noembed|noframes|script|plaintext)[\s/>]"
)
_MOST_LABELS = 100_000
_AS_TEXT = "To read it as it stands, add: --input-format text"


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    # The parser drops what is nested deeper than it allows, so it allows more than we do.
    parser = MarkdownIt("commonmark", {"maxNesting": DEEPEST + 2})
    parser.enable(["table", "strikethrough"])
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    shown = {
        "footnote_ref": "<a role=doc-noteref>1</a>",
        "footnote_reference_open": "",
        "footnote_reference_close": "",
        "fence": "",
    }
    for kind, markup in shown.items():
        parser.add_render_rule(kind, lambda *_, markup=markup: markup)
    parser.core.ruler.push("unclosed_tags", lambda state: _unclosed_as_text(state.tokens))
    parser.core.ruler.push("surplus_cells", lambda state: _note_surplus(state.tokens, state.src))
    return parser


def _note_surplus(blocks: list["Token"], source: str) -> None:
    """The parser drops a row's cells beyond those of its table's header."""
    from markdown_it.rules_block.table import escapedSplit

    lines, width = source.split(LINE), 0
    for block in blocks:
        width = 0 if block.type == "table_open" else width + (block.type == "th_open")
        if block.type == "tr_open" and block.map and width:
            row = lines[block.map[0]].lstrip(" \t>").removeprefix("|")
            block.meta["surplus"] = sum(bool(cell.strip()) for cell in escapedSplit(row)[width:])


def _unclosed_as_text(blocks: list["Token"]) -> None:
    """A paragraph that only mentions <script> or its like would lose all that follows."""
    for block in blocks:
        closed = set()
        for token in reversed(block.children or []):
            if token.type == "html_inline" and (tag := _RAW_TEXT_TAG.match(token.content)):
                if tag[1]:
                    closed.add(tag[2].lower())
                elif tag[2].lower() not in closed:
                    token.type = "text"


def read_markdown(stream: io.BufferedReader, options: ReadOptions) -> Iterator[Piece]:
    """Blank lines fill the room that markup took, so a plain paragraph keeps its offsets."""
    omissions = Omissions()
    front = _FRONT_MATTER.match(head_text(stream, options.encoding))
    matter = front[1].replace("\r", LINE) if front else ""
    matter, omissions["long fields of the front matter"] = _LONG_FIELD.subn("", matter)
    # What follows a [table] of TOML is about something else, such as a picture.
    fields = _FIELD.findall(matter.partition("\n[")[0])
    part = Part(stream.name, {_key(key): _value(value) for key, value in fields})
    # A link may be defined after it is used, so the text is read twice.
    with tempfile.SpooledTemporaryFile(_BATCH, "w+", encoding="utf-8", newline="") as copy:
        labels = _copy(stream, options.encoding, copy)
        copy.seek(0)
        offset = len(copy.read(front.end())) if front else 0
        n_written, least_gap = 0, 0
        for source, tokens in _blocks(copy, labels, stream.name):
            omissions["blocks of code"] += sum(token.type == "fence" for token in tokens)
            surplus = (token.meta.get("surplus", 0) for token in tokens)
            omissions["cells beyond their table's header"] += sum(surplus)
            markup = _parser().renderer.render(tokens, _parser().options, {})
            text = "".join(page_text([markup], stream.name, omissions))
            if text:
                text = source.rstrip() if text.split() == source.split() else text
                text = LINE * max(offset - n_written, least_gap) + text
                n_written, least_gap = n_written + len(text), len(PARAGRAPH)
                yield part, text
            offset += len(source)
    omissions.report(stream.name)


def _key(name: str) -> str:
    """A field may not pass for the name of the file itself."""
    return f"front.{name}" if name in of_file("") else name


def _value(written: str) -> str:
    quoted = _QUOTED.fullmatch(written := written.strip())
    return quoted[2] if quoted else written.partition(" #")[0].rstrip()


def _copy(stream: io.BufferedReader, encoding: str | None, copy: Any) -> dict[str, Any]:
    """Gives the labels of the links that are defined, as the parser wants them."""
    from markdown_it.common.utils import normalizeReference

    labels: dict[str, Any] = {}
    length = 0
    for line in whole_lines(stream, encoding):
        copy.write(line)
        # Without this, an endless block would fill the disk before it was parsed and refused.
        length = length + len(line) if line.strip() and not _ITEM.match(line) else len(line)
        if length > LONGEST_BLOCK:
            raise _too_long(stream.name)
        if (found := _DEFINITION.match(line)) and len(labels) < _MOST_LABELS:
            labels[normalizeReference(found[1])] = {"href": "", "title": ""}
    return labels


def _too_long(file: str) -> InputError:
    return InputError(
        f"{file}: a block of Markdown is over {LONGEST_BLOCK:,} characters long, the limit. "
        f"{_AS_TEXT}"
    )


def _blocks(
    lines: Iterable[str], labels: dict[str, Any], file: str
) -> Iterator[tuple[str, list["Token"]]]:
    """Each outermost block or item of a list, with its source up to the next."""
    held: list[str] = []
    length, wanted = 0, _BATCH
    for line in chain(lines, [""]):
        held.append(line)
        length += len(line)
        if line and length <= wanted:
            continue
        source = "".join(held)
        tokens = _parser().parse(source, {"references": labels})
        if any(token.level > DEEPEST for token in tokens):
            raise InputError(f"{file}: its Markdown nests over {DEEPEST} deep. {_AS_TEXT}")
        offsets = list(accumulate(map(len, held), initial=0))
        starts = [(0, 0), *_starts(tokens), (len(tokens), len(held))]
        # The last block may go on in the lines that follow, so it is parsed again with them.
        whole = starts[:-1] if line else starts
        for (first, top), (following, bottom) in pairwise(whole):
            yield source[offsets[top] : offsets[bottom]], tokens[first:following]
        held = held[whole[-1][1] :]
        length = sum(map(len, held))
        if length > LONGEST_BLOCK:
            raise _too_long(file)
        wanted = min(max(2 * length, _BATCH), LONGEST_BLOCK)


def _starts(tokens: list["Token"]) -> Iterator[tuple[int, int]]:
    """The position of each block's first token, and its first line."""
    for position, token in enumerate(tokens):
        is_outermost = token.level == (token.type == "list_item_open") and token.nesting >= 0
        if is_outermost and token.map:
            yield position, token.map[0]
