"""A sheet's column of senses stands for a biased model here, so that nothing is encoded."""

import re
from pathlib import Path

import pytest
from openpyxl import load_workbook

import polyseme
from polyseme.formats.writers.rows import write_rows


def truth(n):
    return ("bank.n.01", "bank.n.02", "bank.n.02", "bank.n.09")[n % 4]


# In the old texts, every use of bank.n.09 is missed.
ROWS = [
    {"word": "bank", "text": f"Line {n} has a bank.", "sense": sense, "era": era}
    for n in range(800)
    for era in ["old" if n < 600 else "new"]
    for sense in ["bank.n.02" if era == "old" and n % 4 == 3 else truth(n)]
]


def filled(rows):
    return [row | {"sense": truth(int(re.search(r"\d+", row["text"])[0]))} for row in rows]


@pytest.fixture(scope="module")
def count(en_small):
    return lambda rows=ROWS, **options: polyseme.count(
        rows, model=en_small, **{"by": "era"} | options
    )


@pytest.fixture(scope="module")
def sample(count):
    return filled(count(sample=120).rows())


def test_a_checked_workbook_corrects_each_group_and_says_so(cli):
    write_rows(ROWS, Path("uses.csv"))
    command = ("count", "uses.csv", "--by", "era")
    unchecked = cli(*command, "-o", "a.svg", "-o", "a.csv")
    assert all(
        "ot checked" in text for text in (unchecked.err, *map(Path.read_text, Path().glob("a.*")))
    )
    assert cli(*command, "--sample", 120, "-o", "check.xlsx").code == 0
    assert cli(*command, "--checked", "check.xlsx").refused("is empty")
    workbook = load_workbook("check.xlsx")
    assert "sloping land" in workbook["senses"]["C2"].value
    assert workbook["sample"].data_validations.dataValidation[0].formula1.startswith("senses!")
    for _, _, text, sense, *_ in workbook["sample"].iter_rows(min_row=2):
        assert sense.value is None
        sense.value = filled([{"text": text.value}])[0]["sense"].upper()
    workbook.save("check.xlsx")
    for again in (("--sample", 120), ()):
        assert cli(*command, *again, "-o", "check.xlsx").refused("has labels")
    assert cli(*command, "--checked", "check.xlsx", "-o", "check.xlsx").refused("also an input")
    result = cli(*command, "--checked", "check.xlsx", "--json")
    (missed,) = [own for own in result.json["words"][0]["senses"] if own["name"] == "bank.n.09"]
    new, old = missed["shares"]
    assert (old["count"], old["checked"], new["checked"]) == (0, 60, 60)
    assert 0.1 < old["interval"][0] < 0.25 < old["interval"][1] < 0.5
    assert new["share"] == 0.25
    assert re.search("800 uses.*uses.csv.*120 lines.*check.xlsx", result.json["method"])
    assert "(new: 60, old: 60)" in result.json["method"]
    assert "Only shares and rates are corrected" in result.json["notes"][-1]
    assert "ot checked" not in result.out + result.err
    assert "worksheet" not in result.err


def test_the_draw_is_fixed_and_does_not_depend_on_the_order_of_the_corpus(count, sample):
    """Users keep their checked sheets, so every later version must draw the same lines."""
    assert sample[0]["sample"] == "120 lines, seed 0, by era, corpus 538c8154"
    assert [row["text"] for row in sample[:2]] == [
        "Line 616 has a [bank].",
        "Line 39 has a [bank].",
    ]
    longer = count(ROWS[::-1], sample=130).rows()
    assert [row["text"] for row in longer][:120] == [row["text"] for row in sample]


def test_a_sheet_may_be_sorted_or_left_unfinished(count, sample):
    retyped = [row | {"line": f"{row['line']}.0", "sense": row["sense"] + "."} for row in sample]
    by_text = sorted(retyped, key=lambda row: row["text"])
    assert count(checked=by_text).to_dict() == count(checked=sample).to_dict()
    begun = sample[:8] + [row | {"sense": ""} for row in sample[8:]]
    word = count(checked=begun)["bank"]
    assert [(own.checked, own.share) for own in word.senses[0].shares] == [(4, None)] * 2
    assert "Too few checked lines" in word.notes[0]


def test_a_sample_drawn_with_no_groups_serves_any_and_a_full_one_is_exact(count):
    everything = filled(count(by=None, sample=9999).rows())
    word = count(checked=everything)["bank"]
    assert [[own.share for own in sense.shares] for sense in word.senses] == [
        [0.5] * 2,
        [0.25] * 2,
        [0.25] * 2,
    ]


def test_a_sense_that_was_never_tagged_gets_a_row(count, sample):
    labels = ["bank.n.03", "none", "unsure"]
    rows = [row | {"sense": own} for row, own in zip(sample, labels, strict=False)] + sample[3:]
    found = {sense.name: sense for sense in count(checked=rows)["bank"].senses}
    for name in ("bank.n.03", "no sense"):
        assert found[name].count == 0 < max(own.share for own in found[name].shares)
        assert len(found[name].typical) == 1
    assert "unsure" not in found


def test_unsure_lines_take_no_share_from_the_senses(count):
    rows = [{"word": "bank", "text": f"Line {n} has a bank.", "sense": "a"} for n in range(40)]
    drawn = count(rows, by=None, sample=20).rows()
    labelled = [row | {"sense": "unsure" if n % 2 else "a"} for n, row in enumerate(drawn)]
    ((share,),) = (sense.shares for sense in count(rows, by=None, checked=labelled)["bank"].senses)
    assert (share.checked, share.share) == (10, 1)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"sense": ""}, "row 3: line 3 has no label"),
        ({"sense": "bnak"}, "row 3: 'bnak' is no label.*bank.n.01"),
        ({"text": "A better [bank]."}, "row 3: the text of line 3 has been changed"),
        ({"line": 2}, "row 3: line 2 is in row 2 too"),
        ({"line": 121}, "row 3: the sample has no line '121'"),
        ({"sample": None}, "row 3: its cell 'sample'"),
        ({"decided_by": "some-llm"}, "row 3: its label was decided by some-llm"),
        (None, "has lost line 3"),
    ],
)
def test_an_altered_sample_is_refused(count, sample, change, said):
    with pytest.raises(polyseme.InputError, match=said):
        count(checked=[*sample[:2], *([sample[2] | change] if change else []), *sample[3:]])


def test_a_sample_of_other_lines_or_groups_is_refused(count, sample):
    for gone, cause in ((0, "others have come or gone"), (39, "lack 1 of its lines.* row 2")):
        with pytest.raises(polyseme.InputError, match=f"drawn from other lines.*{cause}"):
            count(ROWS[:gone] + ROWS[gone + 1 :], checked=sample)
    for by in (None, "file"):
        with pytest.raises(polyseme.InputError, match="drawn with --by era"):
            count(by=by, checked=sample)


def test_labels_are_carried_to_the_sample_of_a_corpus_that_has_grown(count, sample):
    later = [row | {"text": f"Late {row['text']}", "era": "late"} for row in ROWS[:50]]
    guessed = [sample[0] | {"decided_by": "some-llm"}, *sample[1:]]
    drawn = list(count(ROWS + later, sample=150, checked=guessed).rows())
    for row, right in zip(drawn, filled(drawn), strict=True):
        is_new = row["text"].startswith("Late") or row["text"] == sample[0]["text"]
        assert row["sense"] == (None if is_new else right["sense"])
    assert "150 lines" in count(ROWS + later, checked=filled(drawn)).method


def test_the_method_gives_the_forms_what_is_left_out_and_the_agreement(count):
    rows = [
        {"word": "bank", "text": f"{n} bank{'s' * (n < 3)}.", "sense": "ab"[n % 2], "era": era}
        for n, era in enumerate(["old"] * 10 + [""] * 2)
    ]
    drawn = sorted(count(rows, sample=10).rows(), key=lambda row: row["text"])
    labelled = [row | {"sense": label} for row, label in zip(drawn, "bbabababab", strict=True)]
    method = count(rows, checked=labelled).method
    assert "bank (7), banks (3). This leaves out 2 uses" in method
    assert (
        "those senses. The labels agreed with the tags on 9 of 10 (90%; Cohen's κ = 0.80)" in method
    )


def test_results_replace_results_whatever_columns_they_carry(en_small, tmp_path):
    rows = [{"text": "The bank lent money.", "category": "news", "line": 1, "sample": "a"}]
    lines = polyseme.concordance(rows, "bank", model=en_small)
    for _ in range(2):
        lines.save(tmp_path / "lines.csv")
    assert "news" in (tmp_path / "lines.csv").read_text("utf-8")


def test_a_sample_with_no_groups_may_have_a_word_that_the_chosen_groups_lack(count):
    rows = [*ROWS[-20:], {"word": "cell", "text": "Line 0 has a cell.", "sense": "x", "era": "old"}]
    labelled = [
        row | {"sense": "bank.n.01" if row["word"] == "bank" else "unsure"}
        for row in count(rows, by=None, sample=21).rows()
    ]
    (share,) = count(rows, checked=labelled, groups="new")["bank"].senses[0].shares
    assert (share.checked, share.share) == (20, 1)
