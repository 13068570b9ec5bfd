"""`concordance`: a line for every occurrence, as `tag --words` gives them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import starmap
from typing import Any

from polyseme.base.outputs import PathName
from polyseme.base.plurals import counted
from polyseme.corpora.given import Data
from polyseme.file_jobs.arrangement import ConcordanceLine, arranged, with_senses
from polyseme.file_jobs.settings import Arrangement
from polyseme.formats.writers.concordance import plain_row
from polyseme.model import Words, pipeline_of
from polyseme.questions.reports.blocks import KwicBlock, Remark, ReportBlock
from polyseme.questions.reports.report import Report
from polyseme.questions.study import Model, Study
from polyseme.uses.find import sentences_of
from polyseme.uses.reader import Request, with_words
from polyseme.uses.use import Use

_IN_A_NOTEBOOK = 200


def concordance(
    data: Data,
    words: Words,
    *,
    sense: Words = None,
    senses: Words = None,
    scheme: Data | None = None,
    multiwords: str = "keep",
    sort: Words = None,
    sample: int | None = None,
    seed: int = 0,
    window: int | None = None,
    min_confidence: float = 0,
    min_fit: float = 0,
    coarse: str | None = None,
    model: Model = None,
    language: str | None = None,
    inventory: PathName | None = None,
    guess: bool = True,
    threads: int | None = None,
    device: str | None = None,
    text_column: str | None = None,
    word_column: str | None = None,
    sense_column: str | None = None,
    encoding: str | None = None,
    input_format: str | None = None,
) -> "Concordance":
    """The options are those of `polyseme tag`. `senses` is another name for `sense`."""
    arguments = locals()
    arrangement, study = Arrangement.of(arguments), Study.of(arguments)
    request, sources = Request(pipeline_of(study.wsd), study.selection), study.sources(data)
    sentences = (sentence for source in sources for sentence in sentences_of(source, request))
    tagged = arranged(with_senses(study.selection, with_words(request, sentences)), arrangement)
    lines = [(sentence, target) for sentence, own in tagged for target in own]
    return Concordance(lines, arrangement.window, study.inputs(sources))


@dataclass(frozen=True, repr=False)
class Concordance(Report):
    title = "Concordance"
    columns = ("source", "left", "word", "right", "sense", "confidence")

    lines: Sequence[ConcordanceLine]
    window: int | None
    inputs: Sequence[PathName]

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
        return starmap(plain_row, self.lines)

    def to_dict(self) -> dict[str, Any]:
        return {"lines": list(self.rows())}

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        yield Remark(counted(len(self), "line"))
        yield KwicBlock(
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
