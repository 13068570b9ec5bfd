"""What the questions give back: a report that can be printed, shown, saved or made a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar

from rich.text import Text

from polyseme.base.errors import InputError
from polyseme.base.escaping import html_text, json_text
from polyseme.base.files import check_writable, suffix_of, write_bytes, write_text
from polyseme.base.outputs import PathName, check_outputs
from polyseme.base.results import data_frame
from polyseme.formats.writers.rows import KINDS, write_rows
from polyseme.questions.reports.blocks import ReportBlock
from polyseme.questions.reports.drawing import Figure, require_matplotlib, svg, write_image
from polyseme.questions.reports.filled_sheets import refuse_filled_sheet

_WIDTH = 110
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def check_output(path: Path) -> None:
    """Before the work, so that none is lost."""
    suffix = suffix_of(path)
    if suffix in (".png", ".pdf"):
        require_matplotlib()
    elif suffix[1:] not in ("html", "htm", "svg", "txt", *KINDS):
        raise InputError(
            f"{path}: end the name in .html for a page, .svg, .png or .pdf for the figures, "
            ".csv, .tsv, .xlsx or .jsonl for the table, .json or .txt."
        )
    check_writable(path)
    if suffix[1:] in KINDS:
        refuse_filled_sheet(path)


class Report(ABC):
    """It is never saved over one of its `inputs`."""

    inputs: Sequence[PathName]
    title: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]

    @abstractmethod
    def rows(self) -> Iterator[dict[str, Any]]:
        """Its table."""

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """As `--json` prints it."""

    @abstractmethod
    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]: ...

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

    def save(self, path: PathName) -> None:
        """A page, the figures, the table or all the data, as the name's suffix says."""
        check_outputs([path], self.inputs)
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
            case ".png" | ".pdf" as suffix:
                with write_bytes(path) as image:
                    write_image(self._drawn(path), image, suffix[1:])
                return
            case _:
                is_jsonl = suffix_of(path) == ".jsonl"
                rows = self.records() if is_jsonl else self.rows()
                write_rows(rows, path, columns=() if is_jsonl else self.columns)
                return
        with write_text(path) as stream:
            stream.write(content + "\n")
