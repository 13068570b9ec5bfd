"""Take lines and labels from a sheet of uses, all of them or none."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from polyseme.annotation.actions import Author, counted, record, tidy_name
from polyseme.annotation.exports import COLUMNS, SUGGESTED
from polyseme.annotation.labels import SETTLED, VERDICTS, Label, Labels, write_decisions
from polyseme.annotation.lines import Lines, add_line, check_room, read_lines, storable, words
from polyseme.annotation.origins import entry, first_senses
from polyseme.annotation.project import Project
from polyseme.annotation.searching import line_of
from polyseme.annotation.senses import ProjectSense, Senses, add_senses, name_key
from polyseme.annotation.sources import add_word, digest_of, register, unpacked
from polyseme.annotation.store import Database
from polyseme.base.errors import InputError
from polyseme.base.products import Matrix
from polyseme.base.progress import stage
from polyseme.base.words import WordKey, word_key
from polyseme.formats.columns import ReadOptions
from polyseme.formats.tables import Row
from polyseme.model import pipeline_of
from polyseme.uses.sheets import sheet_uses
from polyseme.uses.sources import Source
from polyseme.uses.tagging import tag_uses
from polyseme.uses.use import Use

_VERDICT_NAMED = {name: verdict for verdict, name in VERDICTS.items()}


@dataclass(frozen=True)
class Imported:
    summary: str
    notes: list[str]


@dataclass
class _Item:
    """A row on its way in. It has either a `line` of the project, or a `point` for a new one."""

    row: Row
    use: Use
    label: str
    word: int | None = None
    line: int | None = None
    point: Matrix | None = None

    def cell(self, name: str) -> str:
        return self.use.metadata.get(name, "").strip()

    def metadata(self) -> dict[str, str]:
        """Of the line, and not of its label, which a second annotator must not see."""
        row, cells = self.row, self.use.metadata
        roles = {row.header[row.roles[role]] for role in row.roles.keys() & {"sense", "definition"}}
        others = roles | {"annotator", "source", *(COLUMNS["lines"] * ("suggestion" in cells))}
        return {name: cell for name, cell in cells.items() if name not in others}


class _NothingNewError(Exception):
    pass


def import_upload(
    project: Project, author: Author, name: str, options: ReadOptions, content: bytes
) -> Imported:
    with unpacked(name, content) as path:
        return import_sheet(project, author, path, options, name=name)


def import_sheet(
    project: Project, author: Author, path: Path, options: ReadOptions, *, name: str | None = None
) -> Imported:
    """A row that is already a line of the project only gives it its label."""
    name, source = name or str(path), Source(path, options)
    if not source.has_headwords:
        raise InputError(f"{name}: a sheet with columns called word and text, and rows, is needed.")
    pipeline, rows = pipeline_of(project.wsd), list(source.rows())
    pairs = zip(rows, sheet_uses(pipeline, rows), strict=True)
    read = [_Item(*pair, _label(*pair)) for pair in pairs]
    items = [item for item in read if item.use.span]
    if not items:
        raise InputError(f"{name}: no row has a word, and a text in which it can be found.")
    _match(project, items)
    new = [item for item in items if item.line is None]
    with stage(f"Importing {name}", len(new)) as advance:
        encoded = tag_uses(pipeline, [item.use for item in new])
        for item, use in zip(new, encoded, strict=True):
            item.use, item.point = use, use.point
            advance(1)
    unused = [item.row.number for item in read if item.line is None and item.point is None]
    notes = [_unused_note(unused)] if unused else []
    try:
        with project.store.writing() as db:
            action = record(db, author, "sheet", None, "")
            file = register(db, action, name, digest_of(path), options)
            done: Counter[str] = Counter()
            for word, own in _with_words(db, action, items).items():
                done["line"] += _add_lines(db, word, file, own, path, name)
                _add_labels(project, db, author, action, word, own, done)
            if not done["line"] + done["label"]:
                raise _NothingNewError
            what = f"{counted(done['line'], 'new line')} and {counted(done['label'], 'label')}"
            summary = storable(f"Imported {what} from {name}")
            db.execute("UPDATE actions SET summary = ? WHERE id = ?", (summary, action))
    except _NothingNewError:
        return Imported(f"{name} has nothing that the project lacks", notes)
    if done["replaced"]:
        notes.append(f"{counted(done['replaced'], 'earlier label')} gave way to the sheet's.")
    if done["others"]:
        notes.append(f"{counted(done['others'], 'label')} went under other annotators' names.")
    if "basis" in items[0].row.roles:
        notes.append("Its senses count as your labels. If they are the model's, undo the import.")
    return Imported(summary, notes)


def _unused_note(numbers: Sequence[int]) -> str:
    named = ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
    return f"Left out, as the word could not be placed: {counted(len(numbers), 'row')} ({named})."


def _label(row: Row, use: Use) -> str:
    """An exported suggestion is no label, unless someone has put another sense in its place."""
    sense, status = " ".join(row["sense"].split()), use.metadata.get("status", "").strip()
    if status == SUGGESTED and name_key(sense) == name_key(use.metadata.get("suggestion", sense)):
        return ""
    return sense or (status if status in _VERDICT_NAMED else "")


def _likeness(text: str, start: int) -> tuple[str, str]:
    """Spreadsheets change spaces, breaks and quotes, but leave the letters."""
    return "".join(filter(str.isalnum, text[:start])), "".join(filter(str.isalnum, text[start:]))


def _match(project: Project, items: Sequence[_Item]) -> None:
    """Among lines that read alike, the row's own `line` wins, and then the first that is free."""
    wanted = {word_key(item.use.word) for item in items}
    ids: dict[WordKey, int] = {}
    alike: dict[tuple[WordKey, tuple[str, str]], list[tuple[int, int]]] = defaultdict(list)
    for word in map(project.word, project.every_word()):
        lemma = entry(project.wsd, word.text, word.lines).lemma
        for key in {word_key(word.text), word_key(lemma)} & wanted:
            ids.setdefault(key, word.id)
            for id_, line in zip(word.lines.rows, word.lines.lines, strict=True):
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
    for item in (item for item in items if item.line or item.point is not None):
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
    for number, item in enumerate(items):
        if item.point is not None:
            kept = item.metadata()
            use = replace(item.use, source=item.cell("source") or item.use.source, metadata=kept)
            item.line = add_line(db, word, file, number, *line_of(use, path, name), item.point)
    check_room(db, word, items[0].use.word)
    return sum(item.point is not None for item in items)


def _add_labels(
    project: Project,
    db: Database,
    author: Author,
    action: int,
    word: int,
    items: Sequence[_Item],
    done: Counter[str],
) -> None:
    lines = read_lines(db, word)
    meant = _senses_for(project, db, action, word, lines, items)
    labels, decisions = Labels(db, Senses(db, word), lines.rows), []
    for item in items:
        if item.label and item.line:
            label = meant[name_key(item.label)]
            for who in _annotators(item, item.line, label, labels, author.annotator):
                decisions.append((item.line, who, label))
                done["label"] += 1
                done["replaced"] += who == SETTLED or item.line in labels.by.get(who, ())
                done["others"] += who not in (author.annotator, SETTLED)
    write_decisions(db, action, word, decisions)


def _annotators(
    item: _Item, line: int, label: Label, labels: Labels, importer: str
) -> Iterator[str]:
    """Whom the label is new to. A change to what someone said here is the importer's own."""
    if line in labels.settled:
        if labels.settled[line] != label and not item.cell("annotator"):
            yield SETTLED
        return
    names = filter(str.strip, item.cell("annotator").split("; "))
    named = [tidy_name(name, "An annotator's name") for name in names] or [importer]
    own = (importer if labels.by.get(who, {}).get(line, label) != label else who for who in named)
    yield from (who for who in dict.fromkeys(own) if labels.by.get(who, {}).get(line) != label)


def _senses_for(
    project: Project, db: Database, action: int, word: int, lines: Lines, items: Sequence[_Item]
) -> dict[str, Label]:
    """What each of the sheet's labels means, once the senses that the word lacks are added."""
    text, labelled = words(db)[word], {name_key(i.label): i for i in reversed(items) if i.label}
    listed = first_senses(project.wsd, text, lines, "inventory")
    inventory = entry(project.wsd, text, lines)

    def key_of(label: str) -> str:
        found = not label.isdigit() and inventory.lexicon.inventory.named(inventory.lemma, label)
        return name_key(found.key if found else label)

    by_label = {name_key(label or ""): s for s in listed for label in (s.name, s.key)}
    # A sheet that uses the inventory, or has no labels, starts a new word from all its senses.
    is_listed = not labelled or any(key_of(item.label) in by_label for item in labelled.values())
    if is_listed and not Senses(db, word).every:
        add_senses(db, action, word, listed)
    meant: dict[str, Label] = {}
    for label, item in reversed(labelled.items()):
        known, key = Senses(db, word).by_label(), key_of(item.label)
        if not (found := known.get(label) or known.get(key) or _VERDICT_NAMED.get(label)):
            sense = by_label.get(key) or ProjectSense(item.label, item.row["definition"])
            (found,) = add_senses(db, action, word, [sense])
        meant[label] = found
    return meant
