"""An imported sheet keeps its authors, and never replaces another person's label."""

import pytest
from histories import change

import polyseme
from polyseme import InputError
from polyseme.annotation.actions import Author
from polyseme.annotation.exports import table_rows
from polyseme.annotation.figures import figures
from polyseme.annotation.imports import import_sheet
from polyseme.annotation.sense_changes import edit_sense
from polyseme.formats.columns import ReadOptions
from polyseme.formats.writers.rows import write_rows

ANN, BOB = Author("Ann"), Author("Bob")


@pytest.fixture
def take(project, tmp_path):
    """Ann imports these rows."""

    def take_in(rows, **options):
        write_rows(rows, tmp_path / "sheet.csv")
        return import_sheet(project, ANN, tmp_path / "sheet.csv", ReadOptions(), **options)

    return take_in


def exported(project, table="lines"):
    return list(table_rows(project, table))


def test_a_colleagues_corrections_stay_theirs_and_an_old_export_changes_nothing(
    project, other, take
):
    project.label(ANN, 1, [1, 2], 3)
    other.label(BOB, 1, [1, 2], 1)
    take(first := exported(other))
    other.label(BOB, 1, [1], 2)
    change(other, edit_sense, 1, 2, "firm", None, author=BOB)
    senses, before = project.word(1).senses, project.store.path.read_bytes()
    plan = take(exported(other), dry_run=True)
    assert project.store.path.read_bytes() == before
    assert plan.summary.startswith("Would import 0 new lines and 1 label")
    assert plan.notes == ["Bob gets 1 label, in place of 1 earlier label of theirs."]
    assert take(exported(other)).notes == plan.notes
    assert "1 row (2), as the project has a later decision" in take(first).notes[0]
    assert project.word(1).labels.by == {"Ann": {1: 3, 2: 3}, "Bob": {1: 2, 2: 1}}
    assert project.word(1).senses == senses


def test_a_sheet_does_not_replace_what_another_person_gave_here(project, other, take):
    project.label(BOB, 1, [1], 1)
    project.label(BOB, 1, [2], 1, settles=True)
    rows = [row | {"sense": "bank.n.03"} for row in exported(project, "labelled")]
    rows[1]["annotator"] = "Cy"
    colleague, settled = take(rows).notes
    assert ("a colleague's label" in colleague, "person's settlement" in settled) == (True, True)
    project.label(ANN, 1, [3], 1)
    other.label(ANN, 1, [3], 2)
    assert "If a colleague used your name" in take(exported(other)).notes[0]
    take(exported(other), renamed={"Ann": "Cy"})
    labels = project.word(1).labels
    assert (labels.by, labels.settled) == ({"Ann": {3: 1}, "Bob": {1: 1}, "Cy": {3: 2}}, {2: 1})


def test_agreement_is_not_made_of_the_rows_that_agree(project, other, take):
    other.label(ANN, 1, [1, 2, 3, 4], 1)
    other.label(BOB, 1, [1], 1)
    other.label(BOB, 1, [2, 3, 4], 2)
    other.label(ANN, 1, [2], 2)
    other.label(BOB, 1, [3], 1, settles=True)
    take(exported(other))
    word = project.word(1)
    assert (word.labels.agreed, word.labels.settled) == ({1: 1, 2: 2, 3: 1}, {3: 1})
    assert (figures(word).pairs, "leaves out 2 lines" in figures(word).cautions[0]) == ([], True)


def test_of_a_sheet_only_what_was_typed_into_the_samples_open_rows_is_blind(project, other, take):
    project.draw(ANN, 1, 12)
    open_rows = [row for row in exported(project) if row["sample"] == "yes"]
    other.accept(BOB, 1, range(1, 61))
    take(exported(other))
    assert figures(project.word(1)).accuracy is None
    take([row | {"sense": "bank.n.01"} for row in open_rows])
    assert figures(project.word(1)).judged == 12


def test_a_language_models_answer_is_nobodys_label(project, take):
    rows = [
        {"word": "bank", "text": text, "sense": "bank.n.01", "decided_by": model}
        for text, model in [
            (project.word(1).lines[1].text, "gpt"),
            ("A bank.", "gpt"),
            ("My bank.", ""),
        ]
    ]
    assert "2 rows (2, 3), as a language model" in take(rows).notes[0]
    assert (len(project.word(1).lines), project.word(1).labels.agreed) == (62, {62: 1})


def test_the_table_of_decisions_is_not_taken_for_lines(project, take, tmp_path):
    project.label(ANN, 1, [1], 1)
    with pytest.raises(InputError, match="merge their copy"):
        take(exported(project, "decisions"))
    with pytest.raises(InputError, match="no table 'all'"):
        polyseme.export_project(project, tmp_path / "a.csv", table="all")


def typed(project, line, sense, **cells):
    text = project.word(1).lines[line].text
    return [{"word": "bank", "text": text, "sense": sense, **cells}]


def test_a_namesakes_own_sheet_is_renamed_with_the_rest_of_their_work(
    project, other, take, tmp_path
):
    take(typed(project, 1, "bank.n.01"))
    write_rows(typed(other, 1, "bank.n.02"), tmp_path / "theirs.csv")
    import_sheet(other, ANN, tmp_path / "theirs.csv", ReadOptions())
    assert "--rename" in polyseme.merge_projects(project, other.store.path).notes[0]
    polyseme.merge_projects(project, other.store.path, rename={"Ann": "Bob"})
    assert project.word(1).labels.by == {"Ann": {1: 1}, "Bob": {1: 2}}


def test_labels_that_a_colleague_imported_as_their_own_are_not_typed_over(project, take, tmp_path):
    write_rows(typed(project, 1, "bank.n.01"), tmp_path / "bob.csv")
    import_sheet(project, BOB, tmp_path / "bob.csv", ReadOptions())
    (note,) = take([row | {"sense": "bank.n.02"} for row in exported(project, "labelled")]).notes
    assert "a colleague's label" in note
    assert project.word(1).labels.by == {"Bob": {1: 1}}


def test_a_label_that_is_typed_under_two_names_is_no_agreement(project, take):
    take(typed(project, 1, "bank.n.01", annotator="Ann; Bob"))
    assert figures(project.word(1)).pairs == []
    for author in (ANN, BOB):
        project.label(author, 1, [2], 1)
    take(typed(project, 2, "bank.n.02", annotator="Ann; Bob"))
    (pair,) = figures(project.word(1)).pairs
    assert (pair.lines, pair.observed) == (1, 0)


def test_a_sense_typed_over_another_does_not_take_its_definition(project, take):
    rows = exported(project)[:3]
    assert all(row["definition"] for row in rows)
    rows[0] |= {"sense": "bank.n.99"}
    rows[1] |= {"sense": "store"}
    rows[2] |= {"sense": "store", "definition": "a stock of blood"}
    take(rows)
    defined = {sense.name: sense.definition for sense in project.word(1).senses.current.values()}
    assert (defined["bank.n.99"], defined["store"]) == ("", "a stock of blood")


def test_count_says_how_many_of_an_exports_senses_are_a_persons(project, en_small, tmp_path):
    def method(rows):
        write_rows(rows, tmp_path / "lines.csv")
        return polyseme.count(tmp_path / "lines.csv", model=en_small).method

    project.label(ANN, 1, [1, 2, 3], 1)
    rows = exported(project)
    rows[3]["sense"] = "typed over"
    assert "a person labelled 4 of them, and the model suggested 56." in method(rows)
    assert "The suggestions were not checked" in method(rows)
    assert "not checked" not in method(rows[:4])
    for some, caption in ((rows, "4 of 60 lines. The rest are not"), (rows[:4], "4 of 4 lines.")):
        write_rows(some, tmp_path / "lines.csv")
        counts = polyseme.count(tmp_path / "lines.csv", model=en_small)
        assert f"A person labelled {caption}" in counts.chart(counts.words[0]).basis
