"""What the workbench's page is sent. Nobody is sent a colleague's label, except to settle it."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from polyseme.annotation.actions import read_actions, revision
from polyseme.annotation.listing import View
from polyseme.annotation.project import Project
from polyseme.annotation.word import Word

Reply = dict[str, Any]

# Of each side. A "sentence" can run to pages, and the wider context has all of it.
_SHOWN_CHARACTERS = 300
_LEAST_CHANCE = 0.005
# Breaks would spill out of a row, and a stray override would turn the rest of it round.
_SPACES = str.maketrans(
    dict.fromkeys("\n\r\t\f\v\x85\u2028\u2029", " ")
    | dict.fromkeys("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069", "")
)


def done(project: Project, action: int) -> Reply:
    with project.store.reading() as db:
        return {"revision": revision(db), "summary": read_actions(db, "id = ?", action)[0].summary}


def rows(word: Word, annotator: str, view: View, ids: Iterable[int]) -> list[Reply]:
    own, suggestions = word.labels_of(annotator), word.suggestions(annotator)

    def row(id_: int) -> Reply:
        line, position = word.lines[id_], word.lines.rows[id_]
        # Two people who see the same suggestion would agree too well.
        is_blind = view in ("second", "disputed") or id_ in word.sample.members
        is_settling = view == "disputed" and id_ in word.labels.touched
        chances = zip(suggestions.senses, suggestions.chances[position].tolist(), strict=True)
        has_chances = not is_blind and len(suggestions.senses) > 1
        left = line.text[max(line.start - _SHOWN_CHARACTERS, 0) : line.start]
        right = line.text[line.end : line.end + _SHOWN_CHARACTERS]
        return {
            "id": id_,
            "left": "…" * (len(left) < line.start) + left.translate(_SPACES),
            "form": line.form.translate(_SPACES),
            "right": right.translate(_SPACES) + "…" * (line.end + len(right) < len(line.text)),
            "source": line.source,
            "label": (word.labels.settled if is_settling else own).get(id_),
            "suggestion": None if is_blind else int(suggestions.best[position]) or None,
            "chances": {s: round(p, 3) for s, p in chances if has_chances and p > _LEAST_CHANCE},
            "opinions": _opinions(word, id_) if is_settling else None,
        }

    return [row(id_) for id_ in dict.fromkeys(ids) if id_ in word.lines.rows]


def _opinions(word: Word, line: int) -> list[Any]:
    given = [(who, own[line]) for who, own in word.labels.by.items() if line in own]
    return given if len(given) > 1 else []


def about(word: Word, annotator: str) -> Reply:
    own = word.labels_of(annotator)
    confirmed = Counter(own.values())
    used = set(word.suggestions(annotator).best.tolist()).union(
        word.labels.settled.values(), *(labels.values() for labels in word.labels.by.values())
    )
    return {
        "senses": [
            {
                "id": id_,
                "name": sense.name,
                "definition": sense.definition,
                "key": sense.key,
                "confirmed": confirmed[id_],
                "is_used": id_ in used,
            }
            for id_, sense in word.senses.current.items()
        ],
        "counts": {
            "lines": len(word.lines),
            "labelled": len(own),
            "sample": len(word.sample.lines),
            "checked": sum(line in own for line in word.sample.lines),
            "second": len(word.labels.touched) - len(own),
            "disputed": len(word.labels.disputed),
        },
    }
