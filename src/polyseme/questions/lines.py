"""A concordance, as Python gives it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from polyseme.base.escaping import Numeral
from polyseme.file_jobs.arrangement import ConcordanceLine
from polyseme.formats.writers.concordance import concordance_rows
from polyseme.questions.profiles import counted
from polyseme.questions.reports.blocks import Block, Lines, Remark
from polyseme.questions.reports.report import Report
from polyseme.uses.use import Use

_IN_A_NOTEBOOK = 200


@dataclass(frozen=True, repr=False)
class Concordance(Report):
    title = "Concordance"
    columns = ("source", "left", "word", "right", "sense", "confidence")

    lines: Sequence[ConcordanceLine]
    window: int | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def __repr__(self) -> str:
        return f"<Concordance of {counted(len(self), 'line')}>"

    def _repr_html_(self) -> str:
        if len(self) <= _IN_A_NOTEBOOK:
            return self._html()
        rest = Remark(f"These are the first of {len(self):,}. to_frame() and save() have them all.")
        return replace(self, lines=self.lines[:_IN_A_NOTEBOOK])._html() + rest.html()

    def rows(self) -> Iterator[dict[str, Any]]:
        """Those of `tag --format csv`."""
        for sentence, target in self.lines:
            (row,) = concordance_rows([(sentence, [target])])
            plain = {
                name: str(own) if isinstance(own, Numeral) else own for name, own in row.items()
            }
            yield plain | {"confidence": target.confidence, "fit": target.fit}

    def to_dict(self) -> dict[str, Any]:
        return {"lines": list(self.rows())}

    def blocks(self, *, pictures: bool) -> Iterator[Block]:
        yield Remark(counted(len(self), "line"))
        yield Lines(
            [
                (
                    t.own_name or t.name or t.sense or "-",
                    Use("", s.text, (t.start - s.start, t.end - s.start), s.source),
                )
                for s, t in self.lines
            ],
            indent=0,
            window=self.window,
        )
