"""What the workbench's page is sent. Nobody is sent a colleague's label, except to settle it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from polyseme.annotation.actions import read_actions, revision
from polyseme.annotation.labels import Label
from polyseme.annotation.listing import View
from polyseme.annotation.project import Project
from polyseme.annotation.word import ProjectWord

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


def rows(word: ProjectWord, annotator: str, view: View, ids: Iterable[int]) -> list[Reply]:
    own, suggestions = word.labels_of(annotator), word.suggestions(annotator)
    is_blinded = view == "disputed" and word.is_blinded(annotator)
    clashes = word.labels.clashes_of(annotator)

    def opinions(id_: int) -> list[tuple[str, Label]]:
        return [
            (who or "Settled", label)
            for who, label in word.labels.opinions(id_)
            if who == annotator or not is_blinded
        ]

    def row(id_: int) -> Reply:
        line, position = word.lines[id_], word.lines.rows[id_]
        # Two people who see the same suggestion would agree too well.
        is_blind = view in ("second", "disputed") or id_ in word.sample.members
        # Whoever gave a line two labels, in two copies, first chooses between their own.
        is_settling = view == "disputed" and not is_blinded and id_ not in clashes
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
            "blind": is_blind,
            "settles": is_settling,
            "opinions": opinions(id_) if view == "disputed" else None,
        }

    return [row(id_) for id_ in dict.fromkeys(ids) if id_ in word.lines.rows]


def about(word: ProjectWord, annotator: str) -> Reply:
    own = word.labels_of(annotator)
    confirmed = Counter(own.values())
    is_blinded = word.is_blinded(annotator)
    used = set(np.unique(word.suggestions(annotator).best).tolist()).union(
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
                # Which senses a colleague has used would tell of their labels.
                "is_used": is_blinded or id_ in used,
            }
            for id_, sense in word.senses.current.items()
        ],
        "conflicts": [asdict(conflict) for conflict in word.senses.conflicts],
        "is_blinded": is_blinded,
        "counts": {
            "lines": len(word.lines),
            "labelled": len(own),
            "sample": len(word.sample.lines),
            "checked": sum(line in own for line in word.sample.lines),
            "second": len(word.second_opinions(annotator)),
            "disputed": len(word.to_settle(annotator)),
            "clashes": len(word.labels.clashes_of(annotator)),
        },
    }
