"""Tell the quotation marks and brackets that come in pairs from the stray ones."""

import re

# A pair further apart than this is more likely two stray marks, or holds many sentences.
_LONGEST_PAIR = 400
_MARK = re.compile(r"""["«»()\[\]]|'(?:(?<!\w')|(?!\w))""")
_OPENING_OF = {")": "(", "]": "["}
_BEFORE_OPENING = frozenset("([{«\"'-–—/")
_ELISION = re.compile(r"\d|(?i:s|t|d|m|n|ll|re|ve|em|tis|twas|til|cause)\b")
_FACE = re.compile(r"(?<!\S)[:;]-?[()]")


def stray_marks(text: str) -> list[int]:
    """The offsets, in order, of the marks that enclose nothing. Quotation marks must be plain."""
    strays: list[int] = []
    waiting: dict[str, list[int]] = {kind: [] for kind in "([\"'«"}
    for match in _MARK.finditer(text):
        mark, at = match[0], match.start()
        opened = waiting["«" if mark == "»" else _OPENING_OF.get(mark, mark)]
        if _is_no_mark(text, at):
            strays.append(at)
        elif mark in "([":
            opened.append(at)
        elif mark not in ")]" and _opens(text, at, bool(opened)):
            strays += opened
            opened[:] = [at]
        elif not opened:
            strays.append(at)
        elif at - (start := opened.pop()) > _LONGEST_PAIR:
            strays += [start, at]
    return sorted(strays + [at for opened in waiting.values() for at in opened])


def _is_no_mark(text: str, at: int) -> bool:
    """The apostrophe of '90s, or the mouth of a smiley."""
    if text[at] == "'":
        return bool(_ELISION.match(text, at + 1))
    return text[at] in "()" and bool(_FACE.search(text, max(at - 2, 0), at + 1))


def _opens(text: str, at: int, is_open: bool) -> bool:
    """By the side on which it touches a word. Where that does not tell, marks take turns."""
    before, after = text[at - 1 : at] or " ", text[at + 1 : at + 2] or " "
    is_free_before = before.isspace() or before in _BEFORE_OPENING
    is_free_after = after.isspace() or after in ".,;:!?)]"
    return is_free_before if is_free_before != is_free_after else not is_open
