"""The spreadsheet in which a sample is labelled: written out, and read back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from polyseme.base.errors import InputError
from polyseme.base.files import write_bytes
from polyseme.base.outputs import PathName, check_outputs
from polyseme.base.plurals import counted
from polyseme.corpora.given import Data, table_rows
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import TableRow, Wanted
from polyseme.formats.writers.rows import row_kind, workbook_cell
from polyseme.questions.checking.choices import LabelChoices
from polyseme.questions.checking.sample import Stamp, draw, marked_text
from polyseme.questions.reports.blocks import KwicBlock, Remark, ReportBlock
from polyseme.questions.reports.report import Report, check_output
from polyseme.questions.sizes import FEWEST_LINES
from polyseme.questions.survey import Survey
from polyseme.questions.wording import some_of
from polyseme.uses.sources import peeking
from polyseme.uses.use import Listed, Use

_WIDTHS = {"line": 6, "word": 12, "text": 95, "sense": 22, "source": 34, "sample": 20}
_READ = ReadOptions(
    columns={"line": "line", "sentence": "text", "sense": "sense", "sample": "sample"}
)
_HEADER = Wanted(
    bool, "A sample keeps the columns line, text, sense and sample that --sample wrote."
)
_ADVISED_LINES = 30
_REDRAW = "If the corpus has changed, add --sample N -o NEW.xlsx, which reuses the labels."


@dataclass(frozen=True, repr=False)
class SampleSheet(Report):
    """Its column `sense` is empty, as whoever sees the model's answer tends to agree with it.

    Only the lines that were labelled in an earlier sample have `labels`.
    """

    title = "A sample to check"
    columns = tuple(_WIDTHS)

    lines: Sequence[Use]
    labels: Sequence[str | None]
    stamp: Stamp
    choices: Mapping[str, LabelChoices]
    notes: Sequence[str]
    inputs: Sequence[PathName]

    def __repr__(self) -> str:
        return f"<SampleSheet of {counted(len(self.lines), 'line')}>"

    def rows(self) -> Iterator[dict[str, Any]]:
        for number, (use, label) in enumerate(zip(self.lines, self.labels, strict=True), 1):
            cells = number, use.word, marked_text(use), label, use.source, str(self.stamp)
            yield dict(zip(self.columns, cells, strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {"lines": list(self.rows()), "notes": self.cautions()}

    def cautions(self) -> list[str]:
        notes = list(self.notes)
        for word, own in self.choices.items():
            names = some_of([label.name for label in own.glosses], 12)
            notes.append(f"In the column 'sense', label each line of '{word}' as one of: {names}.")
        return [*notes, "Then run the command with --checked SHEET, and without --sample and -o."]

    def blocks(self, *, pictures: bool) -> Iterator[ReportBlock]:
        yield KwicBlock([(str(number), use) for number, use in enumerate(self.lines, 1)], 0)
        yield Remark("To label these lines, write them to a sheet, as with -o check.xlsx.")

    def save(self, path: PathName) -> None:
        """A workbook has the labels in a menu, and their definitions on a second worksheet."""
        kind = row_kind(path := Path(path))
        if kind != "xlsx":
            super().save(path)
            return
        check_outputs([path], self.inputs)
        check_output(path)
        with write_bytes(path) as stream:
            self._write_workbook(stream)

    def _write_workbook(self, stream: IO[bytes]) -> None:
        from openpyxl import Workbook
        from openpyxl.worksheet.datavalidation import DataValidation

        workbook = Workbook(write_only=True)
        sheet, senses = workbook.create_sheet("sample"), workbook.create_sheet("senses")
        labels = [(w, own.name, c.gloss(own)) for w, c in self.choices.items() for own in c.glosses]
        for word in self.choices:
            listed = [row for row, (own, _, _) in enumerate(labels, 2) if own == word]
            menu = DataValidation(
                "list", f"senses!$B${listed[0]}:$B${listed[-1]}", allow_blank=True
            )
            menu.sqref = " ".join(
                f"D{n}" for n, use in enumerate(self.lines, 2) if use.word == word
            )
            if menu.sqref:
                sheet.data_validations.append(menu)
        _fill(sheet, _WIDTHS, [list(row.values()) for row in self.rows()])
        _fill(senses, {"word": 12, "label": 26, "definition": 110}, labels)
        workbook.save(stream)


def _fill(sheet: Any, widths: Mapping[str, int], rows: Sequence[Sequence[Any]]) -> None:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    sheet.freeze_panes = "A2"
    for letter, width in zip("ABCDEF", widths.values(), strict=False):
        sheet.column_dimensions[letter].width = width
    for row in [list(widths), *rows]:
        cells = [workbook_cell(sheet, value) or WriteOnlyCell(sheet) for value in row]
        for position, cell in enumerate(cells):
            cell.alignment = Alignment(vertical="top", wrap_text=position == 2)
        sheet.append(cells)


def _rows(sheet: Data) -> list[TableRow]:
    # The worksheet of definitions would otherwise be reported as having no header.
    with peeking():
        return table_rows(sheet, _READ, _HEADER)


def _letters(text: str) -> str:
    """What no spreadsheet changes, and the word's place among it."""
    return "".join(c for c in text if c.isalnum() or c == "[")


def _carried(earlier: Data, lines: Sequence[Use]) -> list[str | None]:
    """The labels that a person gave to the same lines."""
    rows = (row for row in _rows(earlier) if row["sense"].strip() and not row["decided_by"].strip())
    labels = {_letters(row["sentence"]): row["sense"] for row in rows}
    return [labels.get(_letters(marked_text(use))) for use in lines]


def sample_sheet(survey: Survey, size: int, earlier: Data | None = None) -> SampleSheet:
    """The draw does not depend on the `earlier` sample, so reusing its labels biases nothing."""
    stamp, lines = draw(survey, size, survey.grouping.seed, survey.grouping.by)
    if not lines:
        raise InputError(
            f"There is nothing to sample, as '{some_of(list(survey.words))}' does not occur."
        )
    choices = {word: LabelChoices(word, survey) for word, uses in survey.words.items() if uses}
    notes = list(survey.notes)
    n_strata = len({(use.word, use.group) for use in survey.rows if use.group in survey.groups})
    if len(lines) < size:
        notes.append(f"There are only {counted(len(lines), 'line')}, so the sample has them all.")
    elif size < _ADVISED_LINES * n_strata:
        notes.append(
            f"This is about {size / n_strata:.0f} lines for each word in each group, so intervals "
            f"will be wide. Under {FEWEST_LINES} give no share."
        )
    labels = [None] * len(lines) if earlier is None else _carried(earlier, lines)
    if earlier is not None:
        n_empty = labels.count(None)
        notes.append(f"Labels reused: {len(lines) - n_empty:,}. Still to label: {n_empty:,}.")
    return SampleSheet(lines, labels, stamp, choices, notes, survey.provenance.inputs)


@dataclass(frozen=True)
class CheckedSample:
    """`labels` are a person's, by the `id` of each use that has one."""

    name: str
    stamp: Stamp
    labels: Mapping[int, Listed]


def read_checked(sheet: Data, survey: Survey) -> CheckedSample:
    """Refuses a sheet that is no longer the random sample that was drawn from this corpus."""
    rows = _rows(sheet)
    name, stamp = rows[0].file, _stamp_of(rows)
    if stamp.by and not survey.grouping.by:
        raise _other_groups(name, stamp)
    again, lines = draw(survey, stamp.size, stamp.seed, stamp.by)
    if again != stamp:
        if stamp.by and stamp.by != survey.grouping.by:
            raise _other_groups(name, stamp)
        raise _other_lines(rows, survey)
    choices = {word: LabelChoices(word, survey) for word in {use.word for use in lines}}
    labels = {}
    for row, use in zip(_labelled(_in_order(rows, lines)), lines, strict=False):
        if (label := choices[use.word].named(row["sense"])) is None:
            there = some_of([own.name for own in choices[use.word].glosses], 20)
            raise InputError(
                f"{row.place}: '{row['sense']}' is no label of '{use.word}'. Choose from: {there}."
            )
        labels[id(use)] = label
    return CheckedSample(name, stamp, labels)


def _other_lines(rows: Sequence[TableRow], survey: Survey) -> InputError:
    there = {_letters(marked_text(use)) for uses in survey.words.values() for use in uses}
    cause = "Its own are all there, so others have come or gone, or some have changed group."
    if gone := [row for row in rows if _letters(row["sentence"]) not in there]:
        cause = f"These lack {len(gone):,} of its lines, such as row {gone[0].number}."
    return InputError(
        f"{rows[0].file}: it was drawn from other lines than these. {cause} Give the same files, "
        f"--words, --multiwords, --metadata and --groups as with --sample. {_REDRAW}"
    )


def _other_groups(name: str, stamp: Stamp) -> InputError:
    return InputError(
        f"{name}: it was drawn with --by {stamp.by}, and is random only within those groups. "
        "Give that, or draw a sample with no --by, which serves any."
    )


def _stamp_of(rows: Sequence[TableRow]) -> Stamp:
    stamps = [Stamp.read(row["sample"]) for row in rows]
    usual = max(dict.fromkeys(stamps), key=stamps.count)
    odd = next((row for row, own in zip(rows, stamps, strict=True) if own != usual), rows[0])
    if usual is None or len(set(stamps)) > 1:
        raise InputError(
            f"{odd.place}: its cell 'sample' is not as --sample wrote it. "
            "A row that is added or comes from another sample is not part of the random draw."
        )
    return usual


def _is_same_line(written: str, drawn: str) -> bool:
    """A spreadsheet may change spaces and quotes, and an upgrade where a sentence ends."""

    def sides(text: str) -> tuple[str, str]:
        left, _, right = ("".join(filter(str.isalnum, part)) for part in text.partition("["))
        return left[::-1], right

    pairs = zip(sides(written), sides(drawn), strict=True)
    return "[" in written and all(a.startswith(b) or b.startswith(a) for a, b in pairs)


def _in_order(rows: Sequence[TableRow], lines: Sequence[Use]) -> list[TableRow]:
    """A row for each line, however the sheet was sorted."""
    numbers = {str(number): number for number in range(1, len(lines) + 1)}
    found: dict[int, TableRow] = {}
    for row in rows:
        if (number := numbers.get(row["line"].strip().removesuffix(".0"))) is None:
            raise InputError(f"{row.place}: the sample has no line '{row['line']}'.")
        if found.setdefault(number, row) is not row:
            raise InputError(f"{row.place}: line {number} is in row {found[number].number} too.")
        if not _is_same_line(row["sentence"], text := marked_text(lines[number - 1])):
            raise InputError(
                f"{row.place}: the text of line {number} has been changed, here or in the corpus, "
                f"or was sorted apart from its row. In the corpus it begins {text[:60]!r}. "
                + _REDRAW
            )
    if missing := [str(number) for number in numbers.values() if number not in found]:
        raise InputError(
            f"{rows[0].file}: it has lost line {some_of(missing)}, and is no longer a random "
            "sample. Put back every row. A line that cannot be judged is 'unsure'."
        )
    return [found[number] for number in numbers.values()]


def _labelled(rows: Sequence[TableRow]) -> Sequence[TableRow]:
    """One may stop early, but not skip: the lines that are passed over are the hard ones."""
    if decided := next((row for row in rows if row["decided_by"].strip()), None):
        raise InputError(
            f"{decided.place}: its label was decided by {decided['decided_by']}, and only a "
            "person's counts as a check. Label it yourself, and clear the cell 'decided_by'."
        )
    n_done = next((n for n, row in enumerate(rows) if not row["sense"].strip()), len(rows))
    if any(row["sense"].strip() for row in rows[n_done:]):
        raise InputError(
            f"{rows[n_done].place}: line {n_done + 1} has no label, though later lines have. "
            "To skip lines would bias the sample, so label it, if only as 'unsure'."
        )
    if not n_done:
        raise InputError(f"{rows[0].file}: its column 'sense' is empty. Label the lines first.")
    return rows[:n_done]
