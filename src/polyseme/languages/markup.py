"""What stands in running text and is no language: addresses, paths, code and markup.

Each pattern looks only a bounded way ahead, so no text can make the tokeniser slow.
"""

import re
from functools import cache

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


@cache
def _whole() -> "regex.Pattern[str]":
    return regex.compile(NOT_LANGUAGE)


def is_language(form: str) -> bool:
    """False for a token that is an address, a path, code or markup."""
    return not (SIGN.search(form) and _whole().fullmatch(form))


def is_tag(form: str) -> bool:
    """Markup that is no part of its sentence, as a path or a piece of code is."""
    return form.startswith(("<", "[")) and not is_language(form)
