"""A self-contained page: the text with definitions on hover, and counts of each word's senses."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path
from typing import TextIO

from polyseme.base.escaping import html_text
from polyseme.base.results import (
    Prediction,
    Tagged,
    doubts,
    is_doubtful,
    is_function_word,
    marked_html,
    meaning,
    runners_up,
)

_HEAD = """<!DOCTYPE html>
<html><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Word senses</title>
<style>
{style}</style></head>
<body><main><h1>Word senses</h1>
<p class="hint">Point at an underlined word, tap it or tab to it. Dotted words are uncertain.</p>
"""
_LONGEST_RUNNER_UP = 140
_KANA = re.compile("[\u3041-\u30fa]")


def write(
    tagged: Iterable[Tagged], stream: TextIO, footnote: Callable[[], str | None] = lambda: None
) -> None:
    """The `footnote` is asked for when the text has been read."""
    stream.write(_HEAD.format(style=Path(__file__).with_name("page.css").read_text("utf-8")))
    counts: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    n_as_content: Counter[str] = Counter()
    for source, sentences in groupby(tagged, lambda pair: pair[0].source):
        stream.write(f"<h2>{html_text(source)}</h2>\n")
        for sentence, targets in sentences:
            marked = marked_html(sentence.text, sentence.start, targets, _mark)
            # Without the language, a browser may draw Japanese with Chinese glyphs.
            code = "ja" if _KANA.search(sentence.text) else sentence.language
            language = f' lang="{html_text(code)}"' if code else ""
            stream.write(f'<p dir="{_direction(sentence.text)}"{language}>{marked}</p>\n')
            for target in targets:
                if target.sense:
                    name = target.own_name or target.name or target.sense
                    counts[target.lemma][name, meaning(target)] += 1
                    n_as_content[target.lemma] += not is_function_word(target)
    if note := footnote():
        stream.write(f'<p class="hint footnote">{html_text(note)}</p>\n')
    stream.write("</main>\n<aside><h1>Senses of each word</h1>\n")
    for lemma, senses in sorted(counts.items(), key=lambda item: (-n_as_content[item[0]], item[0])):
        stream.write(
            f"<table><caption>{html_text(lemma)} <small>{senses.total()}</small></caption>\n"
        )
        for (name, gloss), count in senses.most_common():
            stream.write(
                f'<tr><td>{count}</td><td><meter max="{senses.total()}" value="{count}"></meter>'
                f"</td><td><b>{html_text(name)}</b> {html_text(gloss)}</td></tr>\n"
            )
        stream.write("</table>\n")
    stream.write("</aside></body></html>\n")


def _direction(text: str) -> str:
    """That of most letters. With "auto", one Hebrew word at the start would turn a text round."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def _mark(target: Prediction, word: str, note: str) -> str:
    kind = "unsure" if is_doubtful(target) else "sure"
    remarks = doubts(target) + [
        line if len(line) <= _LONGEST_RUNNER_UP else f"{line[:_LONGEST_RUNNER_UP]}…"
        for line in runners_up(target)
    ]
    more = html_text("".join(f"\n\n{line}" for line in remarks))
    return f'<mark class="{kind}" tabindex="0" data-sense="{note}{more}">{word}</mark>'
