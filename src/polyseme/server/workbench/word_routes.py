"""The routes about one word: its lines, labels, senses, sample and figures."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from polyseme.annotation.figures import figures
from polyseme.annotation.lines import read_uses
from polyseme.annotation.listing import LineListing, halves, listed
from polyseme.annotation.origins import first_senses
from polyseme.annotation.people import finish_opinions
from polyseme.annotation.project import Project
from polyseme.annotation.sense_changes import (
    edit_sense,
    keep_sense,
    merge_sense,
    remove_senses,
    replace_senses,
)
from polyseme.annotation.senses import ProjectSense
from polyseme.base.errors import InputError
from polyseme.questions.search_query import MeaningQuery, with_senses
from polyseme.questions.statistics.likeness import LEAST_PRESENCE, NOTHING_LIKE
from polyseme.questions.statistics.maps import flatten
from polyseme.server.routes import reply
from polyseme.server.waiting import on_own_thread, while_wanted
from polyseme.server.workbench import messages, replies
from polyseme.server.workbench.messages import Id
from polyseme.server.workbench.replies import Reply, done

_ORIGINS = {"inventory": "the inventory", "clusters": "clusters", "nothing": "nothing"}


def word_routes(project: Project) -> APIRouter:
    router = APIRouter(prefix="/project/words/{id_}")
    _add_showing(router, project)
    _add_changing(router, project)
    return router


def _add_showing(router: APIRouter, project: Project) -> None:
    places: dict[int, tuple[Any, list[list[float]]]] = {}

    @router.post("/order")
    def order(id_: Id, message: messages.Order) -> Response:
        word, meaning, note = project.word(id_), None, None
        if (sought := message.meaning) and len(word.lines):
            query = MeaningQuery(sought.like, sought.unlike, (), sought.definition, [word.text])
            wsd, language = project.wsd, word.lines.language
            meaning = with_senses(query.meaning(wsd), wsd, [word.text], language)
            note = NOTHING_LIKE if meaning.presence(word.lines.points) < LEAST_PRESENCE else None
        listing = LineListing(**message.model_dump(exclude={"sender", "meaning"}), meaning=meaning)
        ids, own = listed(word, message.annotator, listing), word.labels_of(message.annotator)
        first_open = next((i for i, line in enumerate(ids) if line not in own), 0)
        return reply({"ids": ids, "first_open": first_open, "note": note})

    @router.post("/rows")
    def rows(id_: Id, message: messages.Rows) -> Response:
        word = project.word(id_)
        found = replies.rows(word, message.annotator, message.view, message.ids)
        about = replies.about(word, message.annotator)
        return reply({"revision": word.revision, "rows": found, "about": about})

    @router.post("/context")
    def context(id_: Id, message: messages.OneLine) -> Response:
        lines = project.word(id_).lines
        lines.require([message.line])
        with project.store.reading() as db:
            use = read_uses(db, [message.line])[message.line]
        (before, after), sides = use.context, {"left": use.left, "right": use.right}
        around = {"before": before, "after": after, "metadata": use.metadata}
        return reply({"id": message.line, "form": use.form, **sides, **around})

    @router.post("/map")
    async def map_of_uses(id_: Id, message: messages.Message, request: Request) -> Response:
        def draw() -> Response:
            word = project.word(id_)
            lines, own = word.lines, word.labels_of(message.annotator)
            if places.get(id_, [None])[0] != (version := (lines.files, len(lines))):
                places[id_] = version, flatten(lines.points).astype(float).round(4).tolist()
            suggested = word.suggested(message.annotator)
            dots = [
                (line, x, y, own.get(line), suggested[line])
                for line, (x, y) in zip(lines.rows, places[id_][1], strict=True)
                if line not in word.sample.members
            ]
            names = ("ids", "x", "y", "labels", "suggestions")
            return reply({name: [dot[i] for dot in dots] for i, name in enumerate(names)})

        return await while_wanted(request, on_own_thread(draw))

    @router.post("/senses/halves")
    def proposed_split(id_: Id, message: messages.OneSense) -> Response:
        word, who = project.word(id_), message.annotator
        parts = halves(word, who, message.sense)
        return reply({"halves": [replies.rows(word, who, "lines", part) for part in parts]})

    @router.post("/figures")
    def word_figures(id_: Id, message: messages.Message) -> Response:
        word = project.word(id_)
        if word.is_blinded(message.annotator):
            return reply({"withheld": len(word.second_opinions(message.annotator))})
        return reply(asdict(figures(word)))

    @router.post("/labelled")
    def labelled_among(id_: Id, message: messages.SomeLines) -> Response:
        own = project.word(id_).labels_of(message.annotator)
        return reply({"labelled": len(own.keys() & message.lines)})


def _add_changing(router: APIRouter, project: Project) -> None:
    def changed(change: Any, id_: int, message: messages.Message, *values: object) -> Reply:
        with project.store.writing() as db:
            action = change(db, message.author, id_, *values)
        return done(project, action)

    @router.post("/label")
    def label(id_: Id, it: messages.Labelling) -> Response:
        return reply(
            vars(
                project.label(
                    it.author, id_, it.lines, it.label, settles=it.settles, blind=it.blind
                )
            )
        )

    @router.post("/accept")
    def accept(id_: Id, it: messages.Accepting) -> Response:
        return reply(vars(project.accept(it.author, id_, it.lines, it.shown)))

    @router.post("/finish")
    def finish(id_: Id, it: messages.Message) -> Reply:
        return changed(finish_opinions, id_, it)

    @router.post("/senses/add")
    def add(id_: Id, it: messages.NewSense) -> Reply:
        sense = ProjectSense(it.name, it.definition)
        action = project.add_sense(
            it.author,
            id_,
            sense,
            it.lines,
            it.split_from,
            it.staying,
            settles=it.settles,
            blind=it.blind,
        )
        return done(project, action)

    @router.post("/senses/edit")
    def edit(id_: Id, it: messages.EditedSense) -> Reply:
        return changed(edit_sense, id_, it, it.sense, it.name, it.definition)

    @router.post("/senses/keep")
    def keep(id_: Id, it: messages.OneSense) -> Reply:
        return changed(keep_sense, id_, it, it.sense)

    @router.post("/senses/merge")
    def merge(id_: Id, it: messages.SenseMerge) -> Reply:
        return changed(merge_sense, id_, it, it.sense, it.into)

    @router.post("/senses/remove")
    def remove(id_: Id, it: messages.SomeSenses) -> Reply:
        return changed(remove_senses, id_, it, it.senses)

    @router.post("/senses/start")
    def start(id_: Id, it: messages.Start) -> Reply:
        if it.clusters and it.origin != "clusters":
            raise InputError("A number of clusters is only for senses that start from clusters.")
        word = project.word(id_)
        senses = first_senses(project.wsd, word.text, word.lines, it.origin, it.clusters)
        if not senses and it.origin != "nothing":
            raise InputError(f"“{word.text}” gets no senses from {_ORIGINS[it.origin]}.")
        return changed(replace_senses, id_, it, senses, _ORIGINS[it.origin])

    @router.post("/sample")
    def draw(id_: Id, it: messages.Draw) -> Reply:
        return done(project, project.draw(it.author, id_, it.size, enlarges=it.enlarges))
