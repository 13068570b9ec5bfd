"""Join a user's table of metadata to the documents of a corpus."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from polyseme.base.errors import InputError
from polyseme.base.files import without_compression
from polyseme.base.plurals import counted
from polyseme.corpora.given import Data, table_rows
from polyseme.formats.columns import ReadOptions
from polyseme.formats.metadata import key_named
from polyseme.formats.tables import TableRow, Wanted, cell_text
from polyseme.questions.wording import some_of

_FILE_COLUMNS = ("file", "filename", "file name", "file_name", "fileid", "file_id", "path")
_PATHS = ("file", "folder")


@dataclass(frozen=True)
class _KeyColumns(ReadOptions):
    """Finds the header by a column that can be matched with the documents' `names`."""

    names: Sequence[str] = ()

    def roles(self, header: Sequence[str]) -> dict[str, int]:
        """For each of those names, the position of its column."""
        roles: dict[str, int] = {}
        for position, column in enumerate(name.strip(" :*") for name in header):
            key = key_named(self.names, column) if column else None
            if key := key or ("file" if column.casefold() in _FILE_COLUMNS else None):
                roles.setdefault(key, position)
        return roles


class MetadataTable:
    """Rows are matched by a column `file`, or by one of the `names` that the documents have."""

    def __init__(self, table: Data, names: Sequence[str]) -> None:
        advice = f"It needs a column that the documents have too: {some_of(names, 12)}."
        self._rows = table_rows(table, _KeyColumns(names=names), Wanted(bool, advice))
        self._name, header, roles = self._rows[0].file, self._rows[0].header, self._rows[0].roles
        indexes = {key: _index(self._rows, key) for key in roles}
        # Of several columns, the key is one that tells the rows apart, and `file` if that does.
        self._key = max(roles, key=lambda key: (len(indexes[key]), key == "file"))
        self._column, self._index = header[roles[self._key]], indexes[self._key]
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self._index if self._key in _PATHS else ():
            self._by_name[PurePosixPath(path).name].append(path)
        self._cells: dict[str, dict[str, str]] = {}
        self._used: set[TableRow] = set()

    def joined(self, metadata: Mapping[str, str]) -> Mapping[str, str]:
        """With the cells of its row, which take precedence."""
        if (value := metadata.get(self._key)) is None:
            return metadata
        if value not in self._cells:
            self._cells[value] = self._cells_for(value)
        return {**metadata, **self._cells[value]}

    def _rows_for(self, value: str) -> list[TableRow]:
        spellings = _spellings(value) if self._key in _PATHS else [value]
        if rows := next((self._index[own] for own in spellings if own in self._index), None):
            return rows
        # The table may name more folders than the command did.
        paths = self._by_name.get(PurePosixPath(value).name, ())
        return [row for path in paths if path.endswith(f"/{value}") for row in self._index[path]]

    def _cells_for(self, value: str) -> dict[str, str]:
        if not (rows := self._rows_for(_comparable(value))):
            return {}
        if other := next((row for row in rows if row.values != rows[0].values), None):
            raise InputError(
                f"{self._name}: rows {rows[0].number} and {other.number} both describe "
                f"'{value}', by the column '{self._column}'. Keep one."
            )
        self._used.update(rows)
        cells = zip(rows[0].header, map(cell_text, rows[0].values), strict=True)
        return {
            name: cell
            for name, cell in cells
            if name and name.casefold() not in _PATHS and cell.strip()
        }

    def require_a_match(self) -> None:
        """Refuses a table that fits none of the documents that it has been shown."""
        if self._cells and not self._used:
            raise InputError(
                f"{self._name}: no row matches a document. Its first '{self._column}' is "
                f"'{self._rows[0][self._key]}', and theirs is '{next(iter(self._cells))}'."
            )

    def notes(self) -> Iterator[str]:
        """What is left unmatched on either side, once all the documents have been seen."""
        unused = [f"row {r.number} ({r[self._key]})" for r in self._rows if r not in self._used]
        if unused:
            rows = counted(len(unused), "row")
            yield f"{self._name}: no document matches {rows}: {some_of(unused)}."
        lacking = [value for value in self._cells if not self._rows_for(_comparable(value))]
        if lacking:
            yield f"{self._name} has no row for {some_of(lacking)}."


def _index(rows: Sequence[TableRow], key: str) -> dict[str, list[TableRow]]:
    index: dict[str, list[TableRow]] = defaultdict(list)
    for row in rows:
        if value := _comparable(row[key]):
            index[value].append(row)
    return dict(index)


def _comparable(value: str) -> str:
    """macOS decomposes accents in file names, and Windows writes backslashes."""
    text = unicodedata.normalize("NFC", " ".join(value.split())).casefold()
    return text.replace("\\", "/").removeprefix("./")


def _spellings(path: str) -> Iterator[str]:
    """A path with ever fewer of its folders, each with and without its suffixes."""
    parts = PurePosixPath(path).parts
    for start in range(len(parts)):
        tail = Path(*parts[start:])
        yield tail.as_posix()
        if tail.suffix:
            plain = without_compression(tail)
            yield from (plain.as_posix(), plain.with_suffix("").as_posix())
