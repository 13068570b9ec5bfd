"""What stands in running text and is no language: addresses, paths, code and markup.

Each pattern looks only a bounded way ahead, so no text can make the tokeniser slow.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import regex

_TAG = "|".join(
    [
        r"<(?P<element>script|style|code)\b[^<>]{0,200}>(?s:.{0,2000}?)</(?P=element)>",
        r"<!--(?s:.{0,500}?)-->|<[!?][A-Za-z][^<>]{0,300}>",
        # With no attribute, words in angle brackets are more likely to be an aside.
        r"</?[A-Za-z][\w:.-]{0,40}+(?:\s[^<>=]{1,80}+=[^<>]{0,1000}+|\s?/)?>",
        r"\[/[a-z]{1,10}\]|\[(?:[biu]|(?:url|img|quote|code|size|color)(?:=[^\]\s]{1,300})?)\]",
    ]
)
_NAME = r"\w[\w~$%@+-]{0,80}+"
_DOTTED = rf"\.?{_NAME}(?:\.{_NAME}){{0,8}}"
_REST_OF_ADDRESS = r"[^\s<>\"]*[^\s<>\".,;:!?')\]\u2019\u201d]"
# None is a common word, since people leave out the space after a full stop.
_DOMAINS = "com|org|net|edu|gov|mil|int|info|biz|io|ai|eu|uk|de|fr|ru|ca|au|ch|nl|cn|jp|dev|app"
_EXTENSIONS = (
    "txt|docx?|xlsx?|pptx?|pdf|rtf|od[tsp]|[ct]sv|jsonl?|xml|html?|css|md|tex|log|ini|cfg|conf"
    "|ya?ml|toml|py|js|ts|cpp|java|rb|rs|php|sh|bat|exe|dll|sql|db|dat|bin|tmp|bak|zip|gz|tar|xz"
    "|png|jpe?g|gif|svg|tiff?|bmp|mp[34]|wav|avi|mov"
)
_ADDRESS = "|".join(
    [
        rf"(?i:[a-z]{{2,10}}://|www\.|mailto:){_REST_OF_ADDRESS}",
        r"\w[\w.+-]{0,63}@\w[\w-]{0,62}(?:\.[\w-]+)+",
        rf"(?:\w[\w-]{{0,62}}+\.){{1,6}}(?:[a-z]{{2,6}}(?=/\w)|(?:{_DOMAINS})\b)"
        rf"(?:[/:]{_REST_OF_ADDRESS})?",
        r"(?<!\w)@[A-Za-z]\w{1,40}",
    ]
)
_PATH = "|".join(
    [
        # A folder's name may have spaces if the path goes on after it.
        rf"(?:[A-Za-z]:|\\|%\w{{1,30}}%)\\"
        rf"(?:{_DOTTED}(?: [\w()-]{{1,30}}+){{0,3}}\\){{0,30}}(?:{_DOTTED})?",
        rf"(?:{_DOTTED}\\){{1,30}}{_DOTTED}",
        rf"(?<![\w/])(?:(?:~|\.\.?|[A-Z]:)(?:/{_DOTTED}){{1,30}}|(?:/{_DOTTED}){{2,30}})/?",
        rf"(?:{_DOTTED}/){{0,12}}(?:{_NAME}\.){{1,4}}(?:{_EXTENSIONS}|{_EXTENSIONS.upper()})\b",
    ]
)
_CODE = "|".join(
    [
        r"```(?s:.{1,2000}?)```|(?<![\w`])`[^`\s](?:[^`\n]{0,200}[^`\s])?`(?![\w`])",
        r"[A-Za-z_]\w{0,80}+(?:(?:\.|::|->)[A-Za-z_]\w{0,80}+){0,8}\(\)",
        r"[A-Za-z_]\w{0,80}+(?:\.[A-Za-z_]\w{0,80}+){1,8}(?=\(\S)",
        r"[a-z]{2,40}+(?:\.[a-z_]\w{1,80}+){2,8}|[A-Za-z]\w{0,80}+(?:::[A-Za-z]\w{0,80}+){1,8}",
        r"(?:[A-Za-z]\w{0,40}+\.)?[A-Za-z][A-Za-z0-9]{0,40}+(?:_{1,2}[A-Za-z0-9]{1,40}+){1,20}",
        r"(?<!\S)--[a-z][a-z-]{1,40}+(?!\w)(?<!--)(?:=\S{0,80}\w)?",
        r"\$[A-Z_]{3,40}\b|\$\{\w{1,40}\}|%[A-Z_]{3,40}%|\{\{[^{}\n]{1,200}\}\}",
        r"\\(?:begin|end|label|ref|cite[pt]?|usepackage)\{[^{}]{1,200}\}|(?<!\w)\\[A-Za-z]{2,30}",
        r"&(?:[A-Za-z]{2,8}|#\d{1,7}|#x[\dA-Fa-f]{1,6});",
    ]
)
NOT_LANGUAGE = "|".join([_TAG, _ADDRESS, _PATH, _CODE])
# Whatever matches that has one of these. Most sentences have none, and that one is slow to compile.
SIGN = re.compile(r"[<\\`@_{]|\[[/a-z]|[/.:$%&][\w#/:]{2}|/[\w.~$%+-]|\(\)|--[a-z]|\.\w\(")
_TAG_SIGN = re.compile(r"<[A-Za-z/!?]|\[[/a-z]")
_CLOSING_TAGS = re.compile(r"(?:\s{0,80}(?:</[A-Za-z][\w:.-]{0,40}>|\[/[a-z]{1,10}\]))+")
# The elements that a browser sets on lines of their own, and those that it sets within a word.
_BLOCK_TAG = re.compile(
    r"[<\[]/?(?:address|article|aside|blockquote|body|caption|d[dlt]|details|div|fieldset|figcaption"
    r"|figure|footer|form|h[1-6r]|head|header|html|legend|li|main|menu|nav|[ou]l|option|p|pre|quote"
    r"|section|summary|table|tbody|t[dhr]|tfoot|thead|title)(?![\w:.-])",
    re.IGNORECASE,
)
_INLINE_TAG = re.compile(
    r"<!--|[<\[]/?(?:a|abbr|b|bd[io]|big|cite|color|del|dfn|em|font|hi|i|ins|mark|s|size|small|span"
    r"|strike|strong|time|tt|u|url|wbr)(?![\w:.-])",
    re.IGNORECASE,
)


class Block(NamedTuple):
    """Text without its tags. `offsets` gives each character's place in the original."""

    text: str
    offsets: list[int]


@cache
def _whole() -> "regex.Pattern[str]":
    return regex.compile(NOT_LANGUAGE)


def is_language(form: str) -> bool:
    """False for a token that is an address, a path, code or markup."""
    return not (SIGN.search(form) and _whole().fullmatch(form))


def is_tag(form: str) -> bool:
    """Markup that is no part of its sentence, as a path or a piece of code is."""
    return form.startswith(("<", "[")) and not is_language(form)


def is_inline_tag(form: str) -> bool:
    """A tag that takes no room, as `<b>` does. Any other parts two words."""
    return bool(_INLINE_TAG.match(form)) and is_tag(form)


def may_have_tags(text: str) -> bool:
    return bool(_TAG_SIGN.search(text))


def after_closing_tags(text: str, position: int) -> int:
    """Past the closing tags that stand at this position, if any do."""
    found = _CLOSING_TAGS.match(text, position)
    return found.end() if found else position


def marked_blocks(text: str) -> Iterator[Block]:
    """The paragraphs, list items and cells of marked-up text. Blank ones are left out."""
    tags = (found.span() for found in _whole().finditer(text) if is_tag(found[0]))
    shown, position = "", 0
    offsets: list[int] = []
    for start, end in [*tags, (len(text), len(text))]:
        shown += text[position:start]
        offsets += range(position, start)
        position = end
        if start == end or _BLOCK_TAG.match(text, start):
            if shown.strip():
                yield Block(shown, offsets)
            shown, offsets = "", []
        elif not _INLINE_TAG.match(text, start):
            shown += " "
            offsets.append(end - 1)
