"""Take lines and labels from a sheet of uses, all of them or none."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polyseme.annotation.actions import Author, record, tidy_name
from polyseme.annotation.database import Database
from polyseme.annotation.exports import COLUMNS, headwords_of
from polyseme.annotation.labels import VERDICTS, Label, write_decisions
from polyseme.annotation.lines import LineWriter, check_room, read_lines, storable, words
from polyseme.annotation.origins import entry, first_senses
from polyseme.annotation.project import Project
from polyseme.annotation.sense_changes import add_senses
from polyseme.annotation.senses import ProjectSense, Senses, name_key
from polyseme.annotation.sheet_labels import Claim, SheetLabels, named_rows
from polyseme.annotation.sources import add_word, digest_of, register, renamed_use
from polyseme.base.errors import InputError
from polyseme.base.plurals import counted
from polyseme.base.progress import stage
from polyseme.base.words import WordKey, word_key
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import TableRow
from polyseme.model import pipeline_of
from polyseme.uses.sheets import sheet_uses
from polyseme.uses.sources import Source
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Use

_VERDICT_NAMED = {name: verdict for verdict, name in VERDICTS.items()}
_OF_THE_LABEL = {"sense", "definition", "decided_by"}


@dataclass(frozen=True)
class Imported:
    summary: str
    notes: list[str]
    is_change: bool


@dataclass
class _Item:
    """A row on its way in. It is a `line` of the project, or its use gets a point to become one."""

    row: TableRow
    use: Use
    claim: Claim
    word: int | None = None
    line: int | None = None

    def cell(self, name: str) -> str:
        return self.use.metadata.get(name, "").strip()

    def metadata(self) -> dict[str, str]:
        """Of the line, and not of its label, which a second annotator must not see."""
        row, cells = self.row, self.use.metadata
        roles = {row.header[row.roles[role]] for role in row.roles.keys() & _OF_THE_LABEL}
        others = roles | {"annotator", "source", *(COLUMNS["lines"] * ("suggestion" in cells))}
        return {name: cell for name, cell in cells.items() if name not in others}


class _NothingNewError(Exception):
    pass


def import_sheet(
    project: Project,
    author: Author,
    path: Path,
    options: ReadOptions,
    *,
    name: str | None = None,
    renamed: Mapping[str, str] | None = None,
    dry_run: bool = False,
) -> Imported:
    """A row that is already a line of the project only gives it its label.

    `renamed` replaces names in the column `annotator`. A `dry_run` only says what would change.
    """
    name = name or str(path)
    read = _read(project, Source(path, options), name, renamed or {})
    items = [item for item in read if item.use.span]
    if not items:
        raise InputError(f"{name}: no row has a word, and a text in which it can be found.")
    _match(project, items)
    _encode(project, [item for item in items if item.line is None], name, dry_run)
    unused = [item.row.number for item in read if item.line is None and item.use.point is None]
    notes = [f"Left out, as the word could not be placed: {named_rows(unused)}."] * bool(unused)
    labels, n_lines = SheetLabels(author.annotator), 0
    try:
        with project.store.writing(dry_run=dry_run) as db:
            action = record(db, author, "sheet", None, "")
            file = register(db, action, name, digest_of(path), options, is_sheet=True)
            for word, own in _with_words(db, action, items).items():
                n_lines += _add_lines(db, word, file, own, path, name)
                notes += _add_labels(project, db, action, word, own, labels)
            if not n_lines + labels.given.total():
                raise _NothingNewError
            what = f"{counted(n_lines, 'new line')} and {counted(labels.given.total(), 'label')}"
            summary = storable(f"{'Would import' if dry_run else 'Imported'} {what} from {name}")
            db.execute("UPDATE actions SET summary = ? WHERE id = ?", (summary, action))
    except _NothingNewError:
        notes = [*notes[: bool(unused)], *labels.notes()]
        return Imported(f"{name} has nothing that the project lacks", notes, is_change=False)
    notes += labels.notes()
    if "basis" in items[0].row.roles and labels.given:
        notes.append("Its senses count as your labels, even if they are still the model's.")
    return Imported(summary, notes, is_change=True)


def _read(project: Project, source: Source, name: str, renamed: Mapping[str, str]) -> list[_Item]:
    if not source.has_headwords:
        raise InputError(f"{name}: a sheet with columns called word and text, and rows, is needed.")
    rows = list(source.rows())
    if {"settles", "undone"} <= set(rows[0].header):
        raise InputError(
            f"{name} is a project's table of decisions, which is only for reading. To take in "
            "a colleague's decisions, merge their copy of the project (--merge)."
        )
    uses = zip(rows, sheet_uses(pipeline_of(project.wsd), rows), strict=True)
    return [_Item(row, use, Claim.of(row, use.metadata, renamed)) for row, use in uses]


def _encode(project: Project, items: Sequence[_Item], name: str, dry_run: bool) -> None:
    """Encoding is most of the work, and what a dry run says does not depend on the points."""
    own = items[:1] if dry_run else items
    with stage(f"Importing {name}", len(own)) as advance:
        encoded = tag_uses(pipeline_of(project.wsd), [item.use for item in own])
        for item, use in zip(own, encoded, strict=True):
            item.use = use
            advance(1)
    for item in items[len(own) :]:
        item.use = replace(item.use, point=items[0].use.point)


def _likeness(text: str, start: int) -> tuple[str, str]:
    """Spreadsheets change spaces, breaks and quotes, but leave the letters."""
    return "".join(filter(str.isalnum, text[:start])), "".join(filter(str.isalnum, text[start:]))


def _match(project: Project, items: Sequence[_Item]) -> None:
    """Among lines that read alike, the row's own `line` wins, and then the first that is free."""
    wanted = {word_key(item.use.word) for item in items}
    ids: dict[WordKey, int] = {}
    alike: dict[tuple[WordKey, tuple[str, str]], list[tuple[int, int]]] = defaultdict(list)
    headwords = headwords_of(project)
    for word in map(project.word, headwords):
        for key in {word_key(word.text), word_key(headwords[word.id])} & wanted:
            ids.setdefault(key, word.id)
            for id_, line in zip(word.lines.rows, word.lines.uses, strict=True):
                alike[key, _likeness(line.text, line.start)].append((word.id, id_))
    taken: set[tuple[str, int]] = set()
    for item in items:
        key, who = word_key(item.use.word), item.cell("annotator")
        found = alike.get((key, _likeness(item.use.text, item.use.start)), ())
        free = [pair for pair in found if (who, pair[1]) not in taken]
        named = [pair for pair in free if str(pair[1]) == item.cell("line")]
        item.word, item.line = (named or free or [(ids.get(key), None)])[0]  # type: ignore[list-item]
        taken.add((who, item.line or 0))


def _with_words(db: Database, action: int, items: Sequence[_Item]) -> dict[int, list[_Item]]:
    current = words(db)
    ids = {word_key(word): id_ for id_, word in current.items()}
    by_word = defaultdict(list)
    for item in (item for item in items if item.line or item.use.point is not None):
        if item.line and item.word not in current:
            raise InputError("A word was taken out of the project meanwhile. Import again.")
        key = word_key(item.use.word)
        if item.word not in current and key not in ids:
            ids[key] = add_word(db, action, tidy_name(item.use.word, "A word"), "nothing")
        by_word[item.word if item.word and item.word in current else ids[key]].append(item)
    return by_word


def _add_lines(
    db: Database, word: int, file: int, items: Sequence[_Item], path: Path, name: str
) -> int:
    writer, new = LineWriter(db, word, file), [item for item in items if item.use.point is not None]
    for item in new:
        source = item.cell("source") or item.use.source
        use = replace(item.use, source=source, metadata=item.metadata())
        item.line = writer.add(db, renamed_use(use, path, name))
    check_room(db, word, items[0].use.word)
    return len({item.line for item in new})


def _add_labels(
    project: Project,
    db: Database,
    action: int,
    word: int,
    items: Sequence[_Item],
    labels: SheetLabels,
) -> Iterator[str]:
    """Gives a note on the senses that had to be added."""
    for item in items:
        if item.claim.by_model:
            labels.leave_out(item.claim, "model")
    labelled, before = [item for item in items if item.claim.label], Senses(db, word).current
    meant = _senses_for(project, db, action, word, labelled)
    claims = [(item.line or 0, item.claim, meant[_label_key(item.claim)]) for item in labelled]
    senses = Senses(db, word)
    write_decisions(db, action, word, labels.decisions(db, senses, claims))
    if before and (new := [s.name for id_, s in senses.current.items() if id_ not in before]):
        yield f"“{words(db)[word]}” gets {counted(len(new), 'new sense')}: {', '.join(new)}."


def _label_key(claim: Claim) -> tuple[str, str]:
    return name_key(claim.label), claim.sense_uid


def _senses_for(
    project: Project, db: Database, action: int, word: int, items: Sequence[_Item]
) -> dict[tuple[str, str], Label]:
    """What each of the sheet's labels means, once the senses that the word lacks are added."""
    text, lines = words(db)[word], read_lines(db, word)
    labelled = {_label_key(item.claim): item for item in reversed(items)}
    listed = first_senses(project.wsd, text, lines, "inventory")
    inventory = entry(project.wsd, text, lines)

    def key_of(label: str) -> str:
        found = not label.isdigit() and inventory.lexicon.inventory.named(inventory.lemma, label)
        return name_key(found.key if found else label)

    by_label = {name_key(label or ""): s for s in listed for label in (s.name, s.key)}
    # A sheet that uses the inventory, or has no labels, starts a new word from all its senses.
    is_listed = not labelled or any(key_of(i.claim.label) in by_label for i in labelled.values())
    if is_listed and not Senses(db, word).every:
        add_senses(db, action, word, listed)
    meant: dict[tuple[str, str], Label] = {}
    for (label, uid), item in reversed(labelled.items()):
        senses, key = Senses(db, word), key_of(item.claim.label)
        # An export's uid finds a sense that either copy has renamed.
        known = senses.by_label() | {own: senses.heirs[id_] for id_, own in senses.uids.items()}
        found = known.get(uid) or known.get(label) or known.get(key) or _VERDICT_NAMED.get(label)
        if not found:
            definition = _definition(item, items, [*listed, *senses.every.values()])
            sense = by_label.get(key) or ProjectSense(item.claim.label, definition)
            (found,) = add_senses(db, action, word, [sense])
        meant[label, uid] = found
    return meant


def _definition(first: _Item, items: Sequence[_Item], known: Sequence[ProjectSense]) -> str:
    """A new sense's. One that is typed into an export stands beside the old sense's definition."""
    if first.claim.sense_uid:
        return first.row["definition"]
    label = name_key(first.claim.label)
    taken, own = {name_key(sense.definition) for sense in known} | {""}, []
    for item in items:
        if name_key(item.claim.label) == label:
            own.append(item.row["definition"])
        elif item.claim.sense_uid:
            taken.add(name_key(item.row["definition"]))
    return next((text for text in own if name_key(text) not in taken), "")
