"""What the questions give back: a report that can be printed, shown, saved or made a table."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text

from polyseme.base.errors import InputError
from polyseme.base.escaping import html_text, json_text
from polyseme.base.files import check_writable, suffix_of, write_bytes, write_text
from polyseme.base.results import data_frame
from polyseme.formats.writers.rows import KINDS, write_rows
from polyseme.questions.profiles import SenseProfile, Share, WordProfile, counted, percent
from polyseme.questions.reports import figures
from polyseme.questions.reports.blocks import Block, Heading, Lines, Picture, Remark, Table
from polyseme.questions.reports.drawing import Figure, require_png, svg, write_png

_WIDTH = 110
_MOST_GROUPS_LISTED = 30
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def check_output(path: Path) -> None:
    """Before the work, so that none is lost."""
    suffix = suffix_of(path)
    if suffix == ".png":
        require_png()
    elif suffix[1:] not in ("html", "htm", "svg", "txt", *KINDS):
        raise InputError(
            f"{path}: end the name in .html for a page, .svg or .png for the figures, "
            ".csv, .tsv, .xlsx or .jsonl for the table, .json or .txt."
        )
    check_writable(path)


class Report(ABC):
    title: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    @abstractmethod
    def rows(self) -> Iterator[dict[str, Any]]:
        """Its table."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""

    @abstractmethod
    def blocks(self, *, pictures: bool) -> Iterator[Block]: ...

    def figures(self) -> list[Figure]:
        return []

    def cautions(self) -> list[str]:
        return []

    def records(self) -> Iterator[dict[str, Any]]:
        """The lines of its JSONL."""
        return self.rows()

    def to_frame(self) -> Any:
        """The table as a pandas DataFrame."""
        rows = list(self.rows())
        return data_frame(rows, None if rows else self.columns)

    def text(self, width: int = _WIDTH) -> Iterator[Text]:
        return (line for block in self.blocks(pictures=False) for line in block.lines(width))

    def __str__(self) -> str:
        return "\n".join(line.plain for line in self.text()).strip("\n")

    def _repr_html_(self) -> str:
        return self._html()

    def _html(self) -> str:
        style = files(__package__).joinpath("report.css").read_text("utf-8")
        body = "\n".join(block.html() for block in self.blocks(pictures=True))
        # Without the last two classes, notebooks would typeset what lies between dollar signs.
        classes = "polyseme tex2jax_ignore mathjax_ignore"
        return f'<style>{style}</style><div class="{classes}"><h1>{self.title}</h1>\n{body}</div>'

    def _page(self) -> str:
        return (
            '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width,initial-scale=1">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            f"<title>{html_text(self.title)}</title>\n<body>{self._html()}</body></html>"
        )

    def _drawn(self, path: Path) -> list[Figure]:
        if not (drawn := self.figures()):
            raise InputError(f"{path}: there is nothing to draw, as no word has enough uses.")
        return drawn

    def save(self, path: str | os.PathLike[str]) -> None:
        """A page, the figures, the table or all the data, as the name's suffix says."""
        check_output(path := Path(path))
        match suffix_of(path):
            case ".html" | ".htm":
                content = self._page()
            case ".svg":
                content = svg(self._drawn(path))
            case ".json":
                content = json_text(self.to_dict(), indent=2)
            case ".txt":
                content = str(self)
            case ".png":
                with write_bytes(path) as image:
                    write_png(self._drawn(path), image)
                return
            case _:
                is_jsonl = suffix_of(path) == ".jsonl"
                rows = self.records() if is_jsonl else self.rows()
                write_rows(rows, path, columns=() if is_jsonl else self.columns)
                return
        with write_text(path) as stream:
            stream.write(content + "\n")


@dataclass(frozen=True, repr=False)
class WordsReport(Report):
    """The first `top` of the `words` are shown in full. `report["bank"]` is one of them."""

    words: Sequence[WordProfile]
    groups: Sequence[str]
    notes: Sequence[str]
    model: str
    top: int
    seed: int

    def __getitem__(self, word: str) -> WordProfile:
        return {profile.word: profile for profile in self.words}[word]

    def __iter__(self) -> Iterator[WordProfile]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {counted(len(self.words), 'word')}>"

    @abstractmethod
    def word_fields(self, word: WordProfile) -> dict[str, Any]: ...

    def cautions(self) -> list[str]:
        own = [f"{word.word}: {' '.join(word.notes)}" for word in self.words if word.notes]
        more = [f"{len(own) - self.top:,} more words have notes, which --json shows."]
        return [*self.notes, *own[: self.top], *more * (len(own) > self.top)]

    def overview(self) -> Iterator[Block]:
        yield from ()

    def summary(self, word: WordProfile) -> str:
        return counted(word.uses, "use")

    def map_of(self, word: WordProfile) -> Figure | None:
        return figures.map_of_uses(word, *word.mapped, self.seed) if word.mapped else None

    def to_dict(self) -> dict[str, Any]:
        words = [
            {"word": word.word, **self.word_fields(word), "notes": list(word.notes)}
            for word in self.words
        ]
        about = {"model": self.model, "seed": self.seed, "notes": list(self.notes)}
        return {"words": words, "groups": [group for group in self.groups if group], **about}

    def figures(self) -> list[Figure]:
        return [figures.shares(word) for word in self.words[: self.top] if _has_shares(word)]

    def blocks(self, *, pictures: bool) -> Iterator[Block]:
        yield from (Remark(note, is_caution=True) for note in self.notes)
        yield from self.overview()
        for word in self.words[: self.top]:
            yield Heading(word.word, self.summary(word))
            yield from (Remark(note, 2, is_caution=True) for note in word.notes)
            if pictures and _has_shares(word):
                yield Picture(figures.shares(word))
                if drawn := self.map_of(word):
                    yield from (Picture(drawn), Remark("Point at a dot to read its line."))
            for position, sense in enumerate(word.senses[: len(figures.COLOURS)]):
                yield from _sense_blocks(sense, figures.colour(position))
            if rest := word.senses[len(figures.COLOURS) :]:
                yield Heading("Rarer", "", figures.colour(len(word.senses)))
                yield Lines([(f"{s.name} ({s.count:,})", s.typical[0]) for s in rest])
        if (hidden := len(self.words) - self.top) > 0:
            more = counted(hidden, "more word")
            yield Heading(more, "are in the table and the JSON. To show them, raise --top.")


def _has_shares(word: WordProfile) -> bool:
    return bool(word.senses) and any(share.share is not None for share in word.senses[0].shares)


def _sense_blocks(sense: SenseProfile, colour: str) -> Iterator[Block]:
    yield Heading(sense.name + (f" ({sense.trend})" if sense.trend else ""), sense.gloss, colour)
    has_rates = any(share.per_million is not None for share in sense.shares)
    headings = ["", "", "share", "95%", "uses", "documents"]
    shares = sense.shares
    if len(shares) > _MOST_GROUPS_LISTED:
        shares = tuple(sorted(shares, key=lambda share: -share.count)[:_MOST_GROUPS_LISTED])
        yield Remark(f"The {len(shares)} groups that have it most, of {len(sense.shares)}:", 4)
    rows = [_share_cells(share, has_rates) for share in shares]
    yield Table(headings + ["per million", "95%"] * has_rates, rows, (0, 1), 4)
    if sense.collocates:
        yield Remark(f"Near it: {', '.join(sense.collocates)}", 4)
    doubtful = [("doubtful", use) for use in sense.doubtful]
    yield Lines([*((use.group or "typical", use) for use in sense.typical), *doubtful])


def _share_cells(share: Share, has_rates: bool) -> list[str | float]:
    cells: list[str | float] = [share.group, "too few", "", ""]
    if share.share is not None and share.interval:
        low, high = share.interval
        cells[1:] = share.share, percent(share.share), f"{100 * low:.0f}–{high:.0%}"
    cells += [f"{share.count:,} of {share.uses:,}", f"{share.documents:,}"]
    if share.per_million is not None and share.per_million_interval:
        return [*cells, _rate(share.per_million), "–".join(map(_rate, share.per_million_interval))]
    return cells + ["", ""] * has_rates


def _rate(rate: float) -> str:
    return f"{rate:,.0f}" if rate >= 10 or not rate else f"{rate:.1f}"


def share_fields(share: Share) -> dict[str, Any]:
    low, high = share.interval or (None, None)
    return {
        "group": share.group,
        "count": share.count,
        "uses": share.uses,
        "share": share.share,
        "share_low": low,
        "share_high": high,
        "documents": share.documents,
    }
