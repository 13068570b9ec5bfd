"""An afternoon's work at the workbench, in real browsers."""

import csv
import shutil
from contextlib import closing
from itertools import cycle

import bank_lines
import pytest
from histories import change

import polyseme
from polyseme.annotation.actions import Author
from polyseme.annotation.project import Project
from polyseme.annotation.sense_changes import edit_sense
from polyseme.annotation.senses import ProjectSense
from polyseme.annotation.store import Store, StoreError

MARKUP = "<img src=x onerror=alert(1)>"
in_both_browsers = pytest.mark.parametrize("page", ["chromium", "firefox"], indirect=True)


def visit(page, view):
    page.click("#views button", view)
    page.find('#views [aria-current="true"]', view)


def submit(page, **values):
    for name, value in values.items():
        page.fill(f'dialog [name="{name}"]', value)
    page.click("dialog .primary")
    page.gone("dialog")


def key_for(page, name):
    return page.text("#senses .pick", name)[0].lower()


def label_truly(page, names, count):
    """Each line in turn, by its sense's key."""
    for _ in range(count):
        sentence = page.text("#context .passage")
        page.press(key_for(page, names[bank_lines.SENSE_OF[sentence]]))
        page.gone(".chip.saving")


def become(page, name):
    page.click("#person")
    submit(page, name=name)
    page.find("#person", name)


@in_both_browsers
def test_from_an_empty_project_to_a_sheet_and_a_model(page, workbench, until, tmp_path):
    page.open(workbench.address)
    page.fill('[name="words"]', "bank")
    page.find('[name="files"]').send_keys(str(bank_lines.write_corpus(tmp_path / "corpus.txt")))
    page.click(".welcome .primary")
    page.find(".line.current .chip.suggested")
    page.gone("#job")
    page.find("#tools", "0 of 60 labelled")

    page.press("ENTER")
    page.find(".chip.confirmed")
    page.press("u")
    page.find(".chip.confirmed", "unsure")
    page.press("z")
    page.find("#status", "Undone")
    page.find("#tools", "1 of 60 labelled")
    page.press("c")
    page.find("#context .passage .note")
    page.press("c")

    page.click('[aria-label="Change bank.n.01"]')
    submit(page, name=MARKUP, definition="the side of a river")
    names = {bank_lines.RIVER: MARKUP, bank_lines.MONEY: "bank.n.02"}
    label_truly(page, names, 3)
    page.find("#tools", "4 of 60 labelled")

    page.press("/", *"mortgage")
    page.find("#tools", "5 lines")
    page.press("ENTER", "CONTROL+a", "+")
    submit(page, name="lender")
    page.find("#status", "labelled 5 lines")
    page.click('[aria-label="Change lender"]')
    page.click("dialog button", "Merge")
    submit(page, into=workbench.project.word(1).senses.by_label()["bank.n.02"])
    until(lambda: page.texts(".chip.confirmed") == ["✓bank.n.02"] * 5)

    visit(page, "Sample")
    page.click("#tools button", "Draw a sample")
    submit(page, size=10)
    page.find("#tools", "0 of 10 checked")
    page.find(".line.current .kwic")
    assert not page.texts(".chip")
    label_truly(page, names, 10)
    visit(page, "Figures")
    page.find("#report", "on 10 lines of the sample")
    page.find("#report tr:has(.whisker)", MARKUP)
    assert not page.texts("img, #alerts > *")

    page.click("#export")
    submit(page)
    rows = list(csv.DictReader(page.downloaded("banks-labelled.csv").open(encoding="utf-8-sig")))
    assert len(rows) == len(workbench.project.word(1).labels.agreed) >= 18
    assert all(row["name"] == names[bank_lines.SENSE_OF[row["text"]]] for row in rows)
    page.click("#export")
    page.click("dialog button", "Save the model")
    page.click("dialog .primary")
    page.find("dialog", "Saved a model of 1 word")
    (target,) = polyseme.load(tmp_path / "banks-model")(
        "Reeds grew on the bank of the lake."
    ).targets
    assert target.sense == MARKUP


@in_both_browsers
def test_clusters_the_map_and_a_split(page, workbench, until):
    workbench.fill()
    page.open(workbench.address)
    page.click("#senses-head button", "Restart")
    submit(page, clusters=2)
    until(lambda: page.texts("#senses b") == ["bank 1", "bank 2"])
    visit(page, "Map")
    page.find("#map[data-dots='60']")
    page.drag("canvas", (0.005, 0.01), (0.5, 0.01), (0.5, 0.99), (0.005, 0.99))
    selected = int(page.text("#selection b", "selected").split()[0])
    assert 0 < selected < 60
    page.press("1")
    page.find("#status", f"Labelled {selected} lines as “bank 1”")
    page.press("SHIFT+TAB", *["="] * 60, "SPACE")
    page.find("#selection", "60 lines selected")
    page.find("#selection", f"It replaces {selected} labels")
    page.press("2")
    page.find("#status", f"Labelled 60 lines as “bank 2”, in place of {selected} labels")

    page.click('[aria-label="Change bank 2"]')
    page.click("dialog button", "Split")
    page.find(".halves")
    submit(page, name="other")
    word = workbench.project.word(1)
    pairs = {
        (sense, bank_lines.SENSE_OF[word.lines[line].text])
        for line, sense in word.labels.agreed.items()
    }
    assert len(pairs) == len({sense for sense, _ in pairs}) == 2


@in_both_browsers
def test_two_people_label_blind_and_settle(page, workbench):
    workbench.fill()
    workbench.project.label(Author("Ann"), 1, [1, 3], 1)
    page.open(workbench.address)
    page.find(".line .kwic")
    become(page, "Bob")
    visit(page, "Agreement")
    page.find("#tools", "Second opinion · 2")
    page.find(".line.current .kwic")
    assert not page.texts(".chip")
    page.press("2")
    page.find("#tools", "Second opinion · 1")
    assert "To settle" in page.texts("#tools button")
    page.press("1")
    page.click("#tools button", "To settle · 1")
    assert page.text(".opinions").count("✓") == 2
    page.press("+")
    submit(page, name="towpath")
    page.find("#tools", "To settle · 0")
    visit(page, "Figures")
    assert "250.0%" in page.text("#report tr", "Ann and Bob")
    visit(page, "History")
    page.click("tr:has(.what) button", "Undo")
    page.find("tr.undone", "settled 1 line")
    assert workbench.project.word(1).labels.disputed == {1}


def test_a_sheet_is_imported_from_the_page(page, workbench, examples):
    page.open(workbench.address)
    page.click("button", "Import a labelled sheet")
    page.find('dialog [name="files"]').send_keys(str(examples / "senses.csv"))
    page.click("dialog .primary", "Preview")
    page.find("dialog", "Would import")
    assert workbench.project.every_word() == []
    submit(page)
    page.find("#words", "driver")
    visit(page, "Lines")
    page.find(".chip.confirmed", "software")


def test_a_copy_is_merged_from_the_page_and_its_conflicts_are_decided(page, workbench, tmp_path):
    workbench.fill()
    project, ann = workbench.project, Author("Ann")
    with closing(Store(shutil.copy(project.store.path, tmp_path / "copy.polyseme"))) as store:
        for label, copy in enumerate((project, Project(store, project.wsd)), 1):
            copy.label(ann, 1, [1], label)
            change(copy, edit_sense, 1, 1, f"name {label}", None)
    page.open(workbench.address)
    page.find(".line .kwic")
    page.click("#add")
    page.click("dialog button", "Merge a copy")
    page.find('dialog [name="files"]').send_keys(str(store.path))
    page.click("dialog .primary", "Preview")
    page.find("dialog", "two different labels by Ann")
    submit(page)
    page.find("#conflicts", "“name 2” was named “name 1” in another copy")
    page.click("#conflicts button", "Keep")
    page.gone("#conflicts li")
    visit(page, "Agreement")
    page.click("#tools button", "To settle · 1")
    page.find(".opinions", "Ann")
    page.press("2")
    page.find("#tools", "To settle · 0")
    assert project.word(1).labels.by == {"Ann": {1: 2}}


def test_every_sense_and_view_is_in_reach_of_the_keys(page, workbench):
    workbench.fill()
    for n in range(20):
        workbench.project.add_sense(Author("Ann"), 1, ProjectSense(f"own {n}"), [])
    page.open(workbench.address)
    visit(page, "Lines")
    page.find(".line.current .kwic")
    page.press(*page.text("#senses .pick", "own 19").partition("own")[0], "ENTER")
    page.find(".chip.confirmed", "own 19")
    page.press(";", *"n 18", "ENTER")
    page.find(".chip.confirmed", "own 18")
    page.run("document.getElementById('sort').focus()")
    page.press("u")
    page.find(".chip.confirmed", "unsure")
    page.driver.back()
    page.find('#views [aria-current="true"]', "Queue")


def test_a_dialog_that_was_refused_can_be_sent_again(page, workbench):
    workbench.fill()
    page.open(workbench.address)
    page.click('[aria-label="Change bank.n.01"]')
    change(workbench.project, edit_sense, 1, 1, "theirs", "their words", author=Author("Bob", "2"))
    page.fill('dialog [name="name"]', "mine")
    page.click("dialog .primary")
    page.find("dialog .error", "changed by Bob")
    submit(page)
    sense = workbench.project.word(1).senses[1]
    assert (sense.name, sense.definition) == ("mine", "their words")


def test_a_full_disk_is_said_and_nothing_is_ticked(page, workbench):
    workbench.fill()
    project = workbench.project
    with project.store.reading() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError):
        for label in cycle([1, 2]):
            project.label(Author("Bob"), 1, range(1, 61), label)
    page.open(f"{workbench.address}/#word=1&view=lines")
    submit(page, name="Ann")
    page.find(".line.current .chip.suggested")
    page.press("CONTROL+a", "n")
    page.find("#alerts", "the disk is full")
    page.find(".chip.unsaved")
    assert not page.texts(".chip.confirmed")
    with project.store.reading() as db:
        db.execute("PRAGMA max_page_count = 100000")
    page.find("#status", "Labelled 60 lines")
    page.gone("#alerts > *")


def test_every_view_fits_a_phone_and_is_reached_by_keyboard(page, workbench):
    workbench.fill()
    page.open(workbench.address, 380)
    page.find(".line.current .kwic")
    for view in ("Lines", "Map", "Sample", "Agreement", "Figures", "History", "Queue"):
        page.press("ARROW_RIGHT")
        page.find('#views [aria-current="true"]', view)
        page.find("#report h2, #tools > :not(.hint)")
        panes = "[...document.querySelectorAll('body, #report, #work, aside')]"
        assert page.run(f"return {panes}.every(pane => pane.scrollWidth <= pane.clientWidth)")
    page.find(".line.current .kwic")
    page.press("END")
    page.find('.line.current[aria-posinset="60"] .kwic')
    assert len(page.texts(".line")) < 30


def test_lines_are_searched_by_meaning(page, workbench):
    workbench.fill()
    page.open(workbench.address)
    visit(page, "Lines")
    page.click("#tools button", "By meaning")
    page.fill('dialog [name="like"]', "Nothing is marked here.")
    page.click("dialog .primary")
    page.find("dialog .error", "put brackets round the word")
    page.fill('dialog [name="like"]', "The pilot had to [bank] the plane steeply.")
    page.click("dialog .primary")
    page.find("dialog", "nothing like this")
    submit(page, like="The bank refused me a mortgage.", unlike="We sat on the river [bank].")
    page.find("#sort", "By meaning")
    page.find(".line.current .chip", "bank.n.02")
    assert bank_lines.SENSE_OF[page.text("#context .passage")] == bank_lines.MONEY
