"""Random work on a project, and a view of a project that does not depend on its file's ids."""

from contextlib import suppress

from polyseme import InputError
from polyseme.annotation.actions import Author
from polyseme.annotation.agreement import pairs
from polyseme.annotation.searching import Searcher
from polyseme.annotation.sense_changes import edit_sense, keep_sense, merge_sense, remove_senses
from polyseme.annotation.senses import ProjectSense
from polyseme.annotation.sources import add_upload, add_words
from polyseme.annotation.undoing import set_undone
from polyseme.formats.columns import ReadOptions

UPLOADS = [b"The bank has a cell.", b"A cell. The bank. The bank."]


def change(project, function, *values, author=Author("Ann")):  # noqa: B008
    with project.store.writing() as db:
        return function(db, author, *values)


def query(project, sql, *values):
    with project.store.reading() as db:
        return db.execute(sql, values).fetchall()


def toggle(project, rng, author):
    """Undoes or redoes any action, mostly a recent one. Gives it as it was, and what was said."""
    actions = query(project, "SELECT id, undone FROM actions WHERE reverses IS NULL")
    id_, undone = rng.choice(actions[-6:] if rng.random() < 0.7 else actions)
    return change(project, set_undone, id_, not undone, author=author)


def work(project, rng, author, *, undoes=True):
    """One random step, on few lines and senses so that people get in each other's way."""
    if not (ids := project.every_word()):
        return add_words(project.store, author, ["bank"], "inventory") and None
    word = project.word(rng.choice([ids[0], *ids]))
    every, current = list(word.lines.rows), list(word.senses.current)
    lines = [rng.choice(every[:4] + every[-2:]) for _ in range(rng.randint(1, 3))] if every else []
    sense, second = (rng.choice(current[:3] + current[-2:] or [0]) for _ in "12")
    label = rng.choice([sense, sense, second, "none", "unsure", None])
    name, text = f"name {rng.randrange(4)}", f"text {rng.randrange(3)}"

    def edit(function, *values):
        return lambda: change(project, function, word.id, *values, author=author)

    def add_file():
        n = rng.randrange(len(UPLOADS))
        add_upload(project.store, author, f"{n}.txt", ReadOptions(), UPLOADS[n])

    steps = [
        *[lambda: lines and project.label(author, word.id, lines, label)] * 8,
        lambda: lines and project.label(author, word.id, lines[:1], label, settles=True),
        lambda: lines and project.accept(author, word.id, lines),
        lambda: project.add_sense(author, word.id, ProjectSense(name), lines[1:]),
        lambda: project.draw(author, word.id, 3, enlarges=rng.random() < 0.5),
        *[edit(edit_sense, sense, *x) for x in [(name, None), (None, text), (name, text)]],
        edit(merge_sense, sense, second),
        edit(remove_senses, [sense]),
        edit(keep_sense, rng.choice([c.sense for c in word.senses.conflicts] or [0])),
        rng.choice([add_file, lambda: add_words(project.store, author, ["cell"], "inventory")]),
        *[lambda: toggle(project, rng, author)] * 4 * undoes,
    ]
    with suppress(InputError):
        rng.choice(steps)()
    Searcher(project).search()
    return None


def view(project):
    """All that people can see, by uid."""
    lines, shown = dict(query(project, "SELECT id, uid FROM lines")), {}
    words = dict(query(project, "SELECT id, uid FROM words"))
    for word in map(project.word, project.every_word()):
        senses, labels = word.senses, word.labels

        def named(own, senses=senses):
            return {lines[line]: senses.uids.get(label, label) for line, label in own.items()}

        shown[words[word.id]] = {
            "lines": {
                lines[id_]: (word.lines[id_].text, word.lines[id_].start) for id_ in word.lines.rows
            },
            "senses": {
                senses.uids[id_]: (s.name, s.definition) for id_, s in senses.current.items()
            },
            "heirs": {senses.uids[id_]: senses.uids[x] for id_, x in senses.heirs.items() if x},
            "conflicts": sorted(conflict.message for conflict in senses.conflicts),
            "labels": {who: named(own) for who, own in labels.by.items()},
            "settled": named(labels.settled),
            "clashes": {
                (who, lines[line], senses.uids.get(label, label))
                for who, own in labels.clashes.items()
                for line, rivals in own.items()
                for label in rivals
            },
            "sample": [lines[line] for line in word.sample.lines],
            "blind": named({line: labels.blind_label(line) for line in word.sample.lines}),
            "agreement": list(pairs(labels)),
        }
    return shown


def decisions(project):
    """The whole log, undone or not: action, line, annotator, whether it settles, label, blind."""
    return set(
        query(
            project,
            "SELECT actions.uid, lines.uid, decisions.annotator, settles, "
            "coalesce(senses.uid, verdict), blind FROM decisions "
            "JOIN actions ON actions.id = action JOIN lines ON lines.id = line "
            "LEFT JOIN senses ON senses.id = sense",
        )
    )
