import bank_lines
import pytest

from polyseme import InputError
from polyseme.annotation.actions import Author, ConflictError, revision
from polyseme.annotation.figures import figures
from polyseme.annotation.listing import LineListing, halves, listed
from polyseme.annotation.origins import first_senses
from polyseme.annotation.sense_changes import (
    edit_sense,
    merge_sense,
    remove_senses,
    replace_senses,
)
from polyseme.annotation.senses import ProjectSense
from polyseme.annotation.undoing import set_undone

ANN, BOB = Author("Ann"), Author("Bob")


def change(project, function, *values, author=ANN):
    with project.store.writing() as db:
        return function(db, author, *values)


def restart(project, origin, n=None):
    senses = first_senses(project.wsd, "bank", project.word(1).lines, origin, n)
    change(project, replace_senses, 1, senses, origin)
    return project.word(1)


def of_sense(word, key):
    return [id_ for id_ in word.lines.rows if bank_lines.SENSE_OF[word.lines[id_].text] == key]


def test_every_occurrence_is_a_line_that_starts_with_the_answer_of_tag(project, en_small):
    word = project.word(1)
    assert [line.text for line in word.lines.uses] == list(bank_lines.SENSE_OF)
    assert {line.form for line in word.lines.uses} == {"bank", "banks"}
    tagged = [t.sense for t in en_small(bank_lines.TEXT, words="bank").targets]
    assert [word.senses[sense].key for sense in word.suggested("Ann").values()] == tagged


def test_from_nothing_one_line_of_each_sense_teaches_the_rest(project):
    word = restart(project, "nothing")
    assert set(word.suggested("Ann").values()) == {None}
    for line in listed(word, "Ann", LineListing("queue"))[:2]:
        sense = ProjectSense(bank_lines.SENSE_OF[word.lines[line].text])
        project.add_sense(ANN, 1, sense, [line])
    word = project.word(1)
    names = [word.senses[sense].name for sense in word.suggested("Ann").values()]
    assert names == list(bank_lines.SENSE_OF.values())


def test_clusters_and_definitions_suggest_but_confirm_nothing(project):
    word = restart(project, "clusters", 2)
    assert (
        len({*zip(word.suggested("Ann").values(), bank_lines.SENSE_OF.values(), strict=True)}) == 2
    )
    assert not word.labels.touched
    restart(project, "nothing")
    for name, definition in [("shore", "the land beside a river"), ("firm", "it lends money")]:
        project.add_sense(ANN, 1, ProjectSense(name, definition), [])
    word = project.word(1)
    assert [word.senses[word.suggested("Ann")[line]].name for line in (1, 2)] == ["shore", "firm"]


def test_a_merge_takes_everyones_labels_and_a_split_is_proposed_along_the_seam(project):
    truth = bank_lines.truth(project.word(1))
    project.label(ANN, 1, [1], truth[1])
    project.label(BOB, 1, [2], truth[2])
    change(project, merge_sense, 1, truth[2], truth[1])
    word = project.word(1)
    assert word.labels.agreed == {1: truth[1], 2: truth[1]}
    parts = [{truth[line] for line in half} for half in halves(word, "Ann", truth[1])]
    assert sorted(map(sorted, parts)) == sorted([[truth[1]], [truth[2]]])


def test_no_change_leaves_a_label_without_its_sense_or_two_senses_alike(project):
    added = project.add_sense(ANN, 1, ProjectSense("Piggy"), [])
    *_, piggy = project.word(1).senses.current
    project.label(BOB, 1, [5], piggy)
    for function, *values, phrase in [
        (remove_senses, 1, [piggy], "left with no sense"),
        (set_undone, added, True, "left with no sense"),
        (edit_sense, 1, 1, " PIGGY ", "", "Two senses"),
        (edit_sense, 1, 1, "Unsure", "", "is a label already"),
        (edit_sense, 1, 1, "x" * 201, "", "200 characters"),
    ]:
        with pytest.raises(InputError, match=phrase):
            change(project, function, *values)
    assert project.word(1).labels.agreed == {5: piggy}


def test_two_tabs_cannot_overwrite_each_other_unseen(project):
    with project.store.reading() as db:
        first, second = (Author("Ann", tab, revision(db)) for tab in "12")
    project.label(first, 1, [1], 1)
    project.label(first, 1, [1], 2)
    change(project, edit_sense, 1, 1, "mine", "", author=first)
    with pytest.raises(ConflictError, match="another tab"):
        project.label(second, 1, [2, 1], 3)
    with pytest.raises(ConflictError):
        change(project, edit_sense, 1, 1, "yours", "", author=second)
    seen = project.label(second, 1, [2], 3).action
    project.label(Author("Bob", "3", 0), 1, [1], 3)
    assert project.word(1).labels.by == {"Ann": {1: 2, 2: 3}, "Bob": {1: 3}}
    change(project, set_undone, seen, True, author=first)
    with pytest.raises(ConflictError):
        project.label(Author("Ann", "2", seen), 1, [2], 1)


def test_colleagues_are_blind_to_each_other_until_they_settle(project):
    untaught = project.word(1).suggestions("Bob").chances
    project.label(ANN, 1, [1, 2], 1)
    mine = project.label(ANN, 1, [3, 4], 2).action
    word = project.word(1)
    assert (word.labels_of("Bob"), (word.suggestions("Bob").chances == untaught).all()) == (
        {},
        True,
    )
    assert listed(word, "Bob", LineListing("second")) == [1, 2, 3, 4]
    with pytest.raises(InputError, match="Only Ann"):
        change(project, set_undone, mine, True, author=BOB)
    project.label(BOB, 1, [1, 2, 3], 1)
    assert listed(project.word(1), "Bob", LineListing("disputed")) == []
    project.label(BOB, 1, [4], 2)
    assert listed(project.word(1), "Ann", LineListing("disputed")) == [3]
    assert 3 not in project.word(1).lessons(None)
    project.label(BOB, 1, [3], "none", settles=True)
    word = project.word(1)
    (pair,) = figures(word).pairs
    assert (pair.lines, pair.observed, pair.kappa.value) == (4, 0.75, pytest.approx(0.5))
    assert (word.labels_of("Ann")[3], word.labels.disputed) == ("none", set())


def test_the_sample_is_kept_from_the_model_and_corrects_its_shares(project):
    truth = bank_lines.truth(project.word(1))
    # A model that has been taught that every bank is a river's.
    project.label(ANN, 1, range(1, 13), truth[1])
    project.draw(ANN, 1, 30)
    before = project.word(1)
    sample = before.sample.lines
    assert min(sample) > 12
    for view in ("queue", "lines"):
        assert not set(listed(before, "Ann", LineListing(view))) & set(sample)
    assert project.accept(ANN, 1, sample).action is None
    for line in sample[1:]:
        project.label(ANN, 1, [line], truth[line])
    assert figures(project.word(1)).accuracy is None
    assert "Line 1 of the sample's 30 has no label" in figures(project.word(1)).cautions[0]
    project.label(ANN, 1, sample[:1], truth[sample[0]])
    word = project.word(1)
    assert (word.suggestions(None).chances == before.suggestions(None).chances).all()
    found = figures(word)
    right = sum(before.suggested(None)[line] == truth[line] for line in sample)
    assert (found.accuracy.value, found.cautions) == (right / 30, [])
    assert found.untaught.value > found.accuracy.value
    money = next(share for share in found.shares if share.label == truth[2])
    assert money.uncorrected < money.corrected.low <= 24 / 60 <= money.corrected.high


def test_a_sample_grows_only_by_lines_that_the_model_has_not_learned_from(project):
    project.draw(ANN, 1, 10)
    project.draw(ANN, 1, 5, enlarges=True)
    sample = project.word(1).sample
    assert sample.lines == list(sample.frame)[:15]
    project.label(ANN, 1, list(sample.frame)[16:17], 1)
    with pytest.raises(InputError, match="Draw a new sample"):
        project.draw(ANN, 1, 5, enlarges=True)


def test_a_new_sense_that_settles_a_line_leaves_both_opinions(project):
    project.label(ANN, 1, [1], 1)
    project.label(BOB, 1, [1], 2)
    project.add_sense(ANN, 1, ProjectSense("towpath"), [1], settles=True)
    word = project.word(1)
    assert word.labels.by == {"Ann": {1: 1}, "Bob": {1: 2}}
    assert word.senses[word.labels.settled[1]].name == "towpath"


def test_a_request_that_is_sent_again_is_done_once(project):
    author = Author("Ann", "tab", request="0" * 32)
    first = project.label(author, 1, [1], 1)
    assert project.label(ANN, 1, [1, 2, 3], 2).summary.endswith("in place of 1 label")
    assert project.label(author, 1, [1], 1).action == first.action
    assert project.word(1).labels.agreed[1] == 2


def test_lines_are_searched_filtered_and_sorted(project):
    word = project.word(1)

    def texts(**listing):
        return [
            word.lines[line].text for line in listed(word, "Ann", LineListing("lines", **listing))
        ]

    assert texts(search="  the  THAMES") == [t for t in bank_lines.SENSE_OF if "Thames" in t]
    assert texts(search="%") == []
    assert "far bank" in texts(sort="left")[0]
    assert "bank a great" in texts(sort="right", search="money")[0]
    assert "grassy" in texts(sort="similar", like=1)[1]
    money = bank_lines.truth(word)[2]
    assert {bank_lines.SENSE_OF[text] for text in texts(filter=money)} == {bank_lines.MONEY}
    assert texts(sort="sure") != texts(sort="doubtful") != texts(sort="random") != texts()
