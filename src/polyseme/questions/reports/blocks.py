"""The parts of a report, each of which shows itself in a terminal and on a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote

from rich.cells import cell_len
from rich.text import Text

from polyseme.base.escaping import html_text
from polyseme.formats.writers.kwic import aligned, one_line
from polyseme.questions.reports.drawing import Figure, svg
from polyseme.uses.use import Use

_BAR_CELLS, _OF_A_SOURCE = 20, 26
_ON_A_PAGE, _IN_AN_EXAMPLE = 70, 200


class ReportBlock(Protocol):
    def lines(self, width: int) -> Iterator[Text]: ...

    def html(self) -> str: ...


def _html(text: str) -> str:
    return html_text(one_line(text))


def _anchor(word: str) -> str:
    return "word-" + quote(word, "", errors="replace").replace("%", "_")


@dataclass(frozen=True)
class Link:
    """To the heading of a word on the same page."""

    word: str

    def html(self) -> str:
        return f'<a href="#{_anchor(self.word)}">{_html(self.word)}</a>'


Cell = str | float | Link


@dataclass(frozen=True)
class HeadingBlock:
    """A word's or, with a `colour`, a sense's."""

    name: str
    detail: str
    colour: str | None = None

    def lines(self, width: int) -> Iterator[Text]:
        name = (one_line(self.name), "cyan" if self.colour else "bold underline")
        yield Text()
        yield Text.assemble("  " * bool(self.colour), name, "  ", one_line(self.detail))

    def html(self) -> str:
        text = f"{_html(self.name)} <span>{_html(self.detail)}</span>"
        if self.colour:
            return f'<h3 style="border-color:{self.colour}">{text}</h3>'
        return f'<h2 id="{_anchor(self.name)}">{text}</h2>'


@dataclass(frozen=True)
class Remark:
    text: str
    indent: int = 0
    is_caution: bool = False

    def lines(self, width: int) -> Iterator[Text]:
        yield Text(" " * self.indent + one_line(self.text), "yellow" if self.is_caution else "")

    def html(self) -> str:
        return f'<p class="{"caution" if self.is_caution else "remark"}">{_html(self.text)}</p>'


@dataclass(frozen=True)
class TableBlock:
    """A cell that is a number from 0 to 1 is drawn as a bar. `words` are the columns of text."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    words: tuple[int, ...] = (0,)
    indent: int = 0

    def lines(self, width: int) -> Iterator[Text]:
        rows = [list(map(_terminal_cell, row)) for row in [self.headings, *self.rows]]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for number, row in enumerate(rows):
            cells = [
                cell + gap if column in self.words else gap + cell
                for column, (cell, room) in enumerate(zip(row, widths, strict=True))
                for gap in [" " * (room - cell_len(cell))]
                if room
            ]
            yield Text((" " * self.indent + "  ".join(cells)).rstrip(), "" if number else "dim")

    def html(self) -> str:
        def row(cells: Sequence[Cell], tag: str) -> str:
            kinds = ("" if i in self.words else ' class="n"' for i in range(len(cells)))
            pairs = zip(kinds, map(_page_cell, cells), strict=True)
            return f"<tr>{''.join(f'<{tag}{kind}>{cell}</{tag}>' for kind, cell in pairs)}</tr>"

        body = "".join(row(cells, "td") for cells in self.rows)
        return (
            f'<div class="wide" tabindex="0"><table>{row(self.headings, "th")}{body}</table></div>'
        )


def _terminal_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return one_line(cell)
    if isinstance(cell, Link):
        return one_line(cell.word)
    return f"{'█' * round(cell * _BAR_CELLS):░<{_BAR_CELLS}}"


def _page_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return _html(cell)
    if isinstance(cell, Link):
        return cell.html()
    return f'<span class="bar"><span style="width:{cell:.1%}"></span></span>'


def _ending(source: str) -> str:
    return source if len(source) <= _OF_A_SOURCE else "…" + source[1 - _OF_A_SOURCE :]


@dataclass(frozen=True)
class KwicBlock:
    """Each use comes with a label, such as its group or its sense. If it `cites`, lines end in
    their sources.
    """

    uses: Sequence[tuple[str, Use]]
    indent: int = 4
    window: int | None = None
    cites: bool = False

    def lines(self, width: int) -> Iterator[Text]:
        labels = [one_line(label)[:24] for label, _ in self.uses]
        room = max(map(len, labels), default=0)
        sources = [_ending(one_line(use.source)) * self.cites for _, use in self.uses]
        cited = max(map(len, sources), default=0)
        window = self.window or max((width - self.indent - room - cited - 15) // 2, 15)
        for label, (_, use), source in zip(labels, self.uses, sources, strict=True):
            margin = (f"{' ' * self.indent}{label:{room}}  ", "dim")
            line = Text.assemble(margin, aligned(use.left, use.form, use.right, window))
            line.append(f"  {source}", "dim").rstrip()
            yield line

    def html(self) -> str:
        rows = (
            f'<tr title="{_html(use.source)}"><th>{_html(label)}</th>'
            f'<td class="n">{_html(use.left[-_ON_A_PAGE:])}</td><td><b>{_html(use.form)}</b>'
            f"{_html(use.right[:_ON_A_PAGE])}</td></tr>"
            for label, use in self.uses
        )
        return f'<table class="lines">{"".join(rows)}</table>'


@dataclass(frozen=True)
class Examples:
    """Whole sentences, each with a label such as its group."""

    uses: Sequence[tuple[str, Use]]

    def lines(self, width: int) -> Iterator[Text]:
        return KwicBlock(self.uses).lines(width)

    def html(self) -> str:
        def item(label: str, use: Use) -> str:
            left = "…" * (len(use.left) > _IN_AN_EXAMPLE) + use.left[-_IN_AN_EXAMPLE:]
            right = use.right[:_IN_AN_EXAMPLE] + "…" * (len(use.right) > _IN_AN_EXAMPLE)
            line = f"{_html(left)}<b>{_html(use.form)}</b>{_html(right)}"
            cited = _html(f"{label}: {use.source}")
            return f'<li><span dir="auto">{line}</span> <small>{cited}</small></li>'

        return f"<ul>{''.join(item(*pair) for pair in self.uses)}</ul>"


@dataclass(frozen=True)
class Picture:
    figure: Figure
    word: str

    def lines(self, width: int) -> Iterator[Text]:
        yield from ()

    def html(self) -> str:
        if not self.figure.is_interactive:
            return svg([self.figure])
        after = f"after-{_anchor(self.word)}"
        return (
            f'<a class="skip" href="#{after}">Skip the map</a>{svg([self.figure])}'
            f'<p class="remark" id="{after}">Point at a dot, or Tab to it, to read its line.</p>'
        )
