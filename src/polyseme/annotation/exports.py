"""A project as tables, of which the first two are sheets of uses."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, Literal

from polyseme.annotation.actions import IN_ORDER, LIVE
from polyseme.annotation.figures import figures
from polyseme.annotation.labels import VERDICTS
from polyseme.annotation.lines import read_uses
from polyseme.annotation.origins import entry
from polyseme.annotation.project import Project
from polyseme.annotation.standing import DECISIONS, SETTLED
from polyseme.annotation.word import ProjectWord
from polyseme.base.progress import stage
from polyseme.base.words import word_key
from polyseme.formats.columns import ReadOptions
from polyseme.questions.statistics.estimates import Estimate

Table = Literal["labelled", "lines", "figures", "decisions"]
Rows = Iterator[dict[str, Any]]

CONFIRMED, SUGGESTED, DISPUTED = "confirmed", "suggested", "disputed"
_USE_COLUMNS = (
    "word", "sense", "text", "start", "end", "form", "name", "definition", "status", "annotator",
    "time", "suggestion", "confidence", "sample", "source", "line", "settled", "sense_uid",
)  # fmt: skip
COLUMNS: dict[Table, tuple[str, ...]] = {
    "labelled": _USE_COLUMNS,
    "lines": _USE_COLUMNS,
    "figures": ("word", "figure", "of", "lines", "unchecked", "value", "low", "high"),
    "decisions": (
        "word",
        "line",
        "annotator",
        "time",
        "label",
        "settles",
        "undone",
        "text",
        "blind",
    ),
}
_OWN_ROLES = ReadOptions().roles(_USE_COLUMNS)


def table_rows(project: Project, table: Table) -> Rows:
    ids, headwords = project.every_word(), headwords_of(project)
    with stage("Exporting", len(ids)) as advance:
        for word in map(project.word, ids):
            if table == "figures":
                yield from _figures(word)
            elif table == "decisions":
                yield from _decisions(project, word)
            else:
                rows = _uses(project, word, headwords[word.id])
                yield from (row for row in rows if table == "lines" or row["status"] == CONFIRMED)
            advance(1)


def headwords_of(project: Project) -> dict[int, str]:
    """What a sheet calls each word: its lemma, unless two have one, as "bank" and "bank.n" do."""
    names = {
        word.id: (entry(project.wsd, word.text, word.lines).lemma, word.text)
        for word in map(project.word, project.every_word())
    }
    counts = Counter(word_key(lemma) for lemma, _ in names.values())
    return {id_: x if counts[word_key(x)] == 1 else typed for id_, (x, typed) in names.items()}


def _uses(project: Project, word: ProjectWord, headword: str) -> Rows:
    """The sample's unchecked lines get no suggestion, as they may yet be labelled in the sheet."""
    with project.store.reading() as db:
        uses = read_uses(db, word.lines.rows)
        query = (
            f"SELECT line, {DECISIONS.slot}, decisions.annotator, coalesce(dated, time) "
            f"FROM decisions {LIVE} WHERE decisions.word = ? AND stands {IN_ORDER}"
        )
        made = {
            (line, slot): (who, time) for line, slot, who, time in db.execute(query, (word.id,))
        }
    labels, senses, suggested = word.labels, word.senses, word.suggested(None)
    confidences = word.suggestions(None).confidences.tolist()
    names = {name: _carried(name) for name in {n for use in uses.values() for n in use.metadata}}
    for (id_, suggestion), line, confidence in zip(
        suggested.items(), map(uses.__getitem__, suggested), confidences, strict=True
    ):
        label, is_sampled = labels.agreed.get(id_), id_ in word.sample.members
        if is_sampled and label is None:
            suggestion = None
        if label is not None:
            sense, status = (
                (label, CONFIRMED) if isinstance(label, int) else (None, VERDICTS[label])
            )
        elif id_ in labels.disputed:
            sense, status = None, DISPUTED
        else:
            sense, status = suggestion, SUGGESTED if suggestion else ""
        slots = (
            [SETTLED] if id_ in labels.settled else [a for a in labels.by if id_ in labels.by[a]]
        )
        makers = [made[id_, slot] for slot in slots if (id_, slot) in made]
        values = (
            headword,
            senses.code(sense) if sense else "",
            line.text,
            line.start,
            line.end,
            line.form,
            senses[sense].name if sense else "",
            senses[sense].definition if sense else "",
            status,
            "; ".join(who for who, _ in makers),
            max((time for _, time in makers), default=""),
            senses.code(suggestion) if suggestion else "",
            round(confidence, 3) if suggestion and confidence else None,
            "yes" if is_sampled else "no",
            line.source,
            id_,
            "yes" if id_ in labels.settled else "no",
            # With the sense as it was exported, so that an import can tell if it was typed over.
            f"{senses.uids[sense]} {senses.code(sense)}" if sense else "",
        )
        metadata = {names[name]: value for name, value in line.metadata.items()}
        yield dict(zip(_USE_COLUMNS, values, strict=True)) | metadata


def _carried(name: str) -> str:
    """A corpus's own `lemma` or `left` must not be taken for the line's."""
    roles = ReadOptions().roles([*_USE_COLUMNS, name])
    is_taken = name.casefold() in _USE_COLUMNS or roles.keys() - {"id"} != _OWN_ROLES.keys() - {
        "id"
    }
    return f"input {name}" if is_taken else name


def _figures(word: ProjectWord) -> Rows:
    def row(
        figure: str, of: str, n: int, estimate: Estimate | None, unchecked: float | None = None
    ) -> dict[str, Any]:
        numbers = (estimate.value, estimate.low, estimate.high) if estimate else (None,) * 3
        rounded = (x if x is None else round(x, 4) for x in (unchecked, *numbers))
        return dict(zip(COLUMNS["figures"], (word.text, figure, of, n, *rounded), strict=True))

    found = figures(word)
    if found.accuracy:
        yield row("accuracy", word.suggester.model, found.judged, found.accuracy)
    for share in found.shares:
        yield row("share", share.name, share.confirmed, share.corrected, share.uncorrected)
    for pair in found.pairs:
        yield row("kappa", f"{pair.first}; {pair.second}", pair.lines, pair.kappa)
    yield from (row("caution", caution, found.sample, None) for caution in found.cautions)


def _decisions(project: Project, word: ProjectWord) -> Rows:
    """A sense has the last name that it had."""
    with project.store.reading() as db:
        names = dict(db.execute("SELECT id, first_name FROM senses"))
        decisions = db.execute(
            "SELECT line, decisions.annotator, coalesce(dated, time), verdict, sense, settles, "
            "undone, blind FROM decisions JOIN actions ON actions.id = action "
            f"WHERE decisions.word = ? {IN_ORDER}, decisions.id",
            (word.id,),
        ).fetchall()
    names |= {id_: sense.name for id_, sense in word.senses.every.items()}
    for line, annotator, time, verdict, sense, *flags in decisions:
        if line in word.lines.rows:
            label = names[sense] if sense else VERDICTS.get(verdict, verdict)
            settles, undone, blind = ("yes" if flag else "no" for flag in flags)
            text = word.lines[line].text
            values = word.text, line, annotator, time, label, settles, undone, text, blind
            yield dict(zip(COLUMNS["decisions"], values, strict=True))
